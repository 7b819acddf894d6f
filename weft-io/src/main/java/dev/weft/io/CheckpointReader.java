package dev.weft.io;

import static dev.weft.io.FileFormatException.naming;
import static dev.weft.io.FileFormatException.quote;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads a checkpoint in two steps: it checks all that it will read, and only then writes. */
final class CheckpointReader {
  /** The arrays of one field, which have been checked. */
  private record Checked(Cells cells, NpyArray values, List<NpyArray> steps) {}

  /** A sparse node to be restored, a field below it, and the node that it was saved as. */
  private record Match(Field<?> below, Node saved) {}

  private final Archive archive;
  private final Device device;
  private final Manifest manifest;
  private final Map<Node, ActiveRows> activities = new HashMap<>();
  private final Map<String, Checked> checked = new HashMap<>();

  /** Parents come before their children. */
  private final Map<Node, Match> matches = new LinkedHashMap<>();

  private final Map<String, Field<?>> targets = new LinkedHashMap<>();

  CheckpointReader(Archive archive, Device device) throws IOException {
    this.archive = archive;
    this.device = device;
    manifest = Manifest.read(archive, device);
  }

  Manifest manifest() {
    return manifest;
  }

  private Manifest.Entry entry(String name) throws FileFormatException {
    Manifest.Entry entry = manifest.fields().get(name);
    if (entry == null) {
      throw new FileFormatException(
          "it has no field '%s', only %s".formatted(name, quote(manifest.fields().keySet())));
    }
    return entry;
  }

  /** Checks that a saved field is whole, and that it can be read as a type. */
  void check(String name, Class<?> type) throws IOException {
    Manifest.Entry entry = entry(name);
    FileElement element = FileElement.of(type);
    NodePath branch = NodePath.to(entry.node());
    for (Node node : branch.sparse()) {
      if (!activities.containsKey(node)) {
        String array = manifest.activityArray(node);
        activities.put(node, naming(array, () -> ActiveRows.read(archive.array(array), node)));
      }
    }
    requireEnums(name, entry, element);
    NodePath.Contents contents = branch.contents(activities);
    List<NpyArray> steps = new ArrayList<>();
    for (int scalar = 0; scalar < entry.steppedScalars(element); scalar++) {
      steps.add(array(Manifest.stepsArray(name, scalar), FileElement.of(Integer.class), contents));
    }
    checked.put(name, new Checked(contents.cells(), array(name, element, contents), steps));
  }

  private NpyArray array(String name, FileElement element, NodePath.Contents contents)
      throws IOException {
    return naming(
        "array " + quote(name),
        () -> {
          var array = new NpyArray(archive.array(name), element);
          array.requireShape(contents.shape(), "the saved layout");
          if (array.isColumnMajor()) {
            throw new FileFormatException("it is not in row-major order");
          }
          array.check();
          return array;
        });
  }

  /** Ordinals must mean what they did, so an enum may only have grown at its end. */
  private static void requireEnums(String name, Manifest.Entry entry, FileElement element)
      throws FileFormatException {
    for (Column column : element.struct().columns()) {
      List<String> saved = entry.enums().getOrDefault(column.name(), List.of());
      List<String> now = column.constants();
      if (now.size() < saved.size() || !now.subList(0, saved.size()).equals(saved)) {
        throw new FileFormatException(
            "%s was saved with the constants %s, but now has %s"
                .formatted(
                    quote(column.name().isEmpty() ? name : name + "." + column.name()),
                    quote(saved),
                    now));
      }
    }
  }

  /** Checks that a field can take the state that was saved under a name, and makes it a target. */
  void match(String name, Field<?> field) throws FileFormatException {
    Manifest.Entry saved = entry(name);
    Manifest.Entry now = Manifest.Entry.of(field);
    NodePath from = NodePath.to(saved.node());
    NodePath to = NodePath.of(field);
    require(name, "shape", NodePath.tuple(from.shape()), NodePath.tuple(to.shape()));
    require(name, "origin", new Literals.Tuple(saved.origin()), new Literals.Tuple(now.origin()));
    require(name, "sparsity", from.sparsity(), to.sparsity());
    require(
        name,
        "packing",
        Objects.requireNonNullElse(saved.packing(), "none"),
        Objects.requireNonNullElse(now.packing(), "none"));
    require(
        name,
        "background",
        Objects.requireNonNullElse(saved.background(), "none"),
        Objects.requireNonNullElse(now.background(), "none"));
    for (int level = 0; level < to.sparse().size(); level++) {
      Node node = from.sparse().get(level);
      Match match = matches.computeIfAbsent(to.sparse().get(level), _ -> new Match(field, node));
      if (!match.saved.equals(node)) {
        throw new FileFormatException(
            "'%s' shares a sparse node with another field, but was saved apart from it"
                .formatted(name));
      }
    }
    targets.put(name, field);
  }

  private static void require(String name, String property, Object saved, Object now)
      throws FileFormatException {
    if (!saved.equals(now)) {
      throw new FileFormatException(
          "the %s of '%s' differs: the file has %s, and the field has %s"
              .formatted(property, name, saved, now));
    }
  }

  /** Writes every target, each of which has been checked and is new, and sets the random state. */
  void fill() throws IOException {
    device.aside(
        () -> {
          activate();
          write();
          // A GPU reports a fault only when it is asked.
          device.sync();
          device.seed(manifest.random());
        });
  }

  /** As {@link #fill}, for targets that are in use. If it throws, nothing has changed. */
  void restore() throws IOException {
    device.aside(
        () -> {
          Map<Node, Bystanders.Change> changes = new LinkedHashMap<>();
          Transaction.run(device, transaction -> overwrite(transaction, changes));
          // Dropping cells cannot be undone, but neither can it fail, so it comes last.
          matches.forEach(
              (node, match) ->
                  activity(match)
                      .drop(
                          Objects.requireNonNull(changes.get(node)).dropped(), node, match.below));
          device.seed(manifest.random());
        });
  }

  /** Activates and writes the saved cells, and finds those that each node is to drop. */
  private void overwrite(Transaction transaction, Map<Node, Bystanders.Change> changes)
      throws IOException {
    targets.values().forEach(transaction::watch);
    matches.forEach(
        (node, match) -> {
          ActiveRows dropped = transaction.before(node).without(activity(match), node);
          changes.put(node, new Bystanders.Change(dropped, activity(match)));
        });
    Bystanders.requireUnharmed(changes, targets.values());
    activate();
    for (Map.Entry<String, Field<?>> target : targets.entrySet()) {
      transaction.keep(target.getValue(), arrays(target.getKey()).cells);
    }
    write();
  }

  private void activate() throws IOException {
    for (Map.Entry<Node, Match> match : matches.entrySet()) {
      Node node = match.getKey();
      if (node.kind() == Node.Kind.POINTER || node.kind() == Node.Kind.HASH) {
        node.reserve(activity(match.getValue()).count());
      }
      activity(match.getValue()).activate(node);
    }
  }

  private void write() throws IOException {
    for (Map.Entry<String, Field<?>> target : targets.entrySet()) {
      fill(target.getValue(), arrays(target.getKey()));
    }
  }

  private Checked arrays(String name) {
    return Objects.requireNonNull(checked.get(name));
  }

  private ActiveRows activity(Match match) {
    return Objects.requireNonNull(activities.get(match.saved));
  }

  private static void fill(Field<?> field, Checked arrays) throws IOException {
    arrays.values.readInto(field, arrays.cells, Stage::write);
    for (int scalar = 0; scalar < arrays.steps.size(); scalar++) {
      arrays.steps.get(scalar).readInto(field.steps(scalar), arrays.cells, Stage::write);
    }
  }
}
