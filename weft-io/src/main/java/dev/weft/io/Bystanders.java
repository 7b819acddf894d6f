package dev.weft.io;

import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The fields that a restore is not asked for, but that lie below the sparse nodes that it sets. */
final class Bystanders {
  /** The rows that a node is to lose or shorten, and the activity that it then has. */
  record Change(ActiveRows dropped, ActiveRows next) {}

  private Bystanders() {}

  /** Throws if the changes would drop anything of a field other than the targets. */
  static void requireUnharmed(Map<Node, Change> changes, Collection<Field<?>> targets)
      throws IOException {
    for (Node node : changes.keySet()) {
      if (!NodePath.to(node).sparse().getFirst().equals(node)) {
        continue;
      }
      for (Field<?> other : node.fieldsExcept(targets)) {
        if (isHarmed(other, changes)) {
          throw new IllegalArgumentException(
              other
                  + " is not being restored, but it shares a sparse node with a field that is, and"
                  + " has values in cells that were inactive when that was saved. Save and restore"
                  + " it too, or clear it first");
        }
      }
    }
  }

  private static boolean isHarmed(Field<?> field, Map<Node, Change> changes) throws IOException {
    NodePath branch = NodePath.of(field);
    List<Node> sparse = branch.sparse();
    Node own = sparse.getLast();
    Node shared = sparse.stream().filter(changes::containsKey).toList().getLast();
    Change change = Objects.requireNonNull(changes.get(shared));
    ActiveRows dropped = change.dropped;
    if (dropped.count() == 0) {
      return false;
    }
    if (own.equals(shared)) {
      Cells cells =
          field.isList()
              ? dropped.tailsPast(change.next)
              : branch.contents(Map.of(own, dropped)).cells();
      return hasValues(field, cells);
    }
    // Activity that is the field's own, such as a list of zeros, is worth as much as a value.
    ActiveRows cells = ActiveRows.of(own, field);
    for (int row = 0; row < cells.count(); row++) {
      Index cell = Index.of(Arrays.copyOf(cells.key(row, own).toArray(), own.rank()));
      if (dropped.find(own.rescale(cell, shared)) >= 0) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasValues(Field<?> field, Cells cells) throws IOException {
    int capacity = cells.capacity(FileElement.of(field.type()).struct().bytes());
    boolean[] found = {false};
    try (Stage<?> stage = new Stage<>(field, capacity)) {
      cells.inParts(
          field.device(),
          capacity,
          part -> {
            stage.read(part);
            found[0] |= !Arrays.equals(stage.differences(part), new byte[part.count()]);
          });
    }
    return found[0];
  }
}
