package dev.weft.io;

import static dev.weft.io.FileFormatException.naming;
import static dev.weft.io.FileFormatException.quote;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The state of a simulation in one .npz file, which NumPy opens and which loads on any device:
 * named fields with their activity, lists, packing and origins, and the device's random state.
 *
 * {@snippet :
 * var state = Map.of("particles", particles, "grid", grid, "step", step);
 * if (Files.exists(path)) {
 *   Checkpoint.restore(path, state);
 * }
 * // ... and every so many steps:
 * Checkpoint.save(path, state);
 * }
 *
 * <p>An instance holds the fields that {@link #load} made.
 */
public final class Checkpoint implements AutoCloseable {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_. -]{0,199}");

  private final Map<String, Field<?>> fields = new TreeMap<>();
  private final List<Node> trees = new ArrayList<>();

  private Checkpoint() {}

  /**
   * Saves fields of one device, as they are between two launches. A name has letters, digits,
   * underscores, and after its start dots, hyphens and spaces.
   */
  public static void save(Path path, Map<String, ? extends Field<?>> fields) throws IOException {
    Map<String, Field<?>> sorted = new TreeMap<>(fields);
    Device device = deviceOf(sorted);
    for (String name : sorted.keySet()) {
      if (!NAME.matcher(name).matches()) {
        throw new IllegalArgumentException(
            quote(name) + " cannot name a field in a checkpoint: use letters, digits and _");
      }
    }
    Output.replace(device, path, 0, file -> CheckpointWriter.write(device, sorted, file));
  }

  /**
   * Gives fields the state that was saved under their names, and their device the random state.
   * Other fields in the file are passed over. If it throws, everything is as it was.
   *
   * <p>Each field needs the saved shape, origin, packing and background, and sparse blocks of the
   * saved shapes. Its dense nodes and the kinds of its sparse ones are free.
   *
   * @throws IllegalArgumentException if a field that is left out, but shares a sparse node or a
   *     list, has values in cells that would be dropped
   */
  public static void restore(Path path, Map<String, ? extends Field<?>> fields) throws IOException {
    Map<String, Field<?>> sorted = new TreeMap<>(fields);
    Device device = deviceOf(sorted);
    var _ =
        naming(
            path,
            () -> {
              try (var archive = new Archive(path)) {
                var reader = new CheckpointReader(archive, device);
                for (Map.Entry<String, Field<?>> field : sorted.entrySet()) {
                  reader.match(field.getKey(), field.getValue());
                }
                for (Map.Entry<String, Field<?>> field : sorted.entrySet()) {
                  reader.check(field.getKey(), field.getValue().type());
                }
                reader.restore();
                return reader;
              }
            });
  }

  /**
   * Makes every field of a checkpoint anew, in the saved layouts, and gives the device the random
   * state.
   *
   * @param types your own records and enums that are the elements of fields, which are matched by
   *     their simple names; a file never causes a class to be loaded
   */
  public static Checkpoint load(Device device, Path path, Class<?>... types) throws IOException {
    Map<String, Class<?>> known = new HashMap<>();
    for (Class<?> type : types) {
      if (!known.computeIfAbsent(type.getSimpleName(), _ -> type).equals(type)) {
        throw new IllegalArgumentException("Two types are called " + type.getSimpleName());
      }
    }
    FileElement.standardTypes().forEach(type -> known.putIfAbsent(type.getSimpleName(), type));
    return naming(
        path,
        () -> {
          var checkpoint = new Checkpoint();
          try (var archive = new Archive(path)) {
            checkpoint.rebuild(new CheckpointReader(archive, device), known);
            return checkpoint;
          } catch (IOException | RuntimeException e) {
            checkpoint.close();
            throw e;
          }
        });
  }

  private static Device deviceOf(Map<String, Field<?>> fields) {
    for (Field<?> field : fields.values()) {
      if (NodePath.isPart(field)) {
        throw new IllegalArgumentException("A checkpoint holds whole fields, and not " + field);
      } else if (field.packing().orElse(null) instanceof Quant.SharedExponent shared
          && field.scalars().size() < shared.count()) {
        throw new IllegalArgumentException(
            field
                + " shares its exponent with other members, so a checkpoint needs their whole field");
      }
    }
    List<Device> devices = fields.values().stream().map(Field::device).distinct().toList();
    if (devices.size() != 1) {
      throw new IllegalArgumentException(
          devices.isEmpty()
              ? "A checkpoint needs at least one field"
              : "The fields of a checkpoint must be on one device");
    }
    return devices.getFirst();
  }

  private void rebuild(CheckpointReader reader, Map<String, Class<?>> known) throws IOException {
    Manifest manifest = reader.manifest();
    for (Map.Entry<String, Manifest.Entry> field : manifest.fields().entrySet()) {
      reader.check(field.getKey(), typeOf(field.getValue(), known));
    }
    for (Map.Entry<String, Manifest.Entry> named : manifest.fields().entrySet()) {
      Manifest.Entry entry = named.getValue();
      Field<?> placed = place(manifest, entry, typeOf(entry, known)).named(named.getKey());
      trees.add(NodePath.of(placed).nodes().getFirst());
      int[] origin = entry.origin().stream().mapToInt(Long::intValue).toArray();
      boolean moved = entry.origin().stream().anyMatch(start -> start != 0);
      Field<?> field = moved ? placed.withOrigin(origin) : placed;
      reader.match(named.getKey(), field);
      fields.put(named.getKey(), field);
    }
    reader.fill();
  }

  private static Class<?> typeOf(Manifest.Entry entry, Map<String, Class<?>> known)
      throws FileFormatException {
    Class<?> type = known.get(entry.type());
    if (type == null) {
      throw new FileFormatException(
          "it has a field of " + quote(entry.type()) + ": pass that class to Checkpoint.load");
    }
    return type;
  }

  private static Field<?> place(Manifest manifest, Manifest.Entry entry, Class<?> type)
      throws FileFormatException {
    Node node = entry.node();
    if (entry.background() instanceof String background) {
      return Backgrounds.place(node, type, background);
    }
    Quant.Format packing = entry.packing();

    if (packing != null) {
      try {
        return node.place(quant(packing, type));
      } catch (IllegalArgumentException e) {
        throw new FileFormatException(
            type.getSimpleName() + " cannot be packed as " + packing + ": " + e.getMessage(), e);
      }
    }
    // What device.field made is made by it again, so that it gets the layout that suits its type.
    boolean plain =
        node.kind() == Node.Kind.DENSE
            && node.parent().equals(node.device().root())
            && node.axes().equals(Axes.first(node.rank()))
            && manifest.nodes().stream().noneMatch(other -> other.parent().equals(node))
            && manifest.fields().values().stream().filter(f -> f.node().equals(node)).count() == 1;
    return plain ? node.device().field(type, node.shape()) : node.place(type);
  }

  private static Quant<?> quant(Quant.Format packing, Class<?> type) {
    Quant<?> quant =
        switch (packing) {
          case Quant.Integral(int bits, boolean signed) ->
              signed ? Quant.signed(bits) : Quant.unsigned(bits);
          case Quant.Fixed(int bits, float max) -> Quant.fixed(bits, max);
          case Quant.Floating(int exponent, int fraction) -> Quant.floating(exponent, fraction);
          case Quant.SharedExponent(int _, int exponent, int digits) ->
              Quant.sharedExponent(record(type), exponent, digits);
        };
    return quant.type().equals(type) ? quant : quant.each(record(type));
  }

  private static Class<? extends Record> record(Class<?> type) {
    if (!type.isRecord()) {
      throw new IllegalArgumentException("it is not a record");
    }
    return type.asSubclass(Record.class);
  }

  /** The fields by name, as {@link #save} takes them. */
  public Map<String, Field<?>> fields() {
    return Collections.unmodifiableMap(fields);
  }

  /**
   * One of the fields.
   *
   * @throws IllegalArgumentException if there is none of this name and type
   */
  @SuppressWarnings("unchecked")
  public <T> Field<T> field(String name, Class<T> type) {
    Field<?> field = fields.get(name);
    if (field == null) {
      throw new IllegalArgumentException(
          "The checkpoint has no field '" + name + "', only " + fields.keySet());
    }
    if (!field.type().equals(type)) {
      throw new IllegalArgumentException(
          "'%s' holds %s, not %s"
              .formatted(name, field.type().getSimpleName(), type.getSimpleName()));
    }
    return (Field<T>) field;
  }

  /** Closes the fields. Idempotent. */
  @Override
  public void close() {
    trees.forEach(Node::close);
  }
}
