package dev.weft.io;

import dev.weft.Field;
import dev.weft.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The nodes from the top of a tree down to a field's own. None of them is a view. */
record NodePath(List<Node> nodes) {
  static NodePath of(Field<?> field) {
    return to(Stage.fromZero(field).parent());
  }

  /** Whether a field is a region or a slice of the one in its node. */
  static boolean isPart(Field<?> field) {
    return !Arrays.equals(field.shape(), field.parent().shape());
  }

  static NodePath to(Node last) {
    List<Node> nodes = new ArrayList<>();
    for (Node node = last; !node.equals(last.device().root()); node = node.parent()) {
      nodes.addFirst(node);
    }
    return new NodePath(nodes);
  }

  int[] shape() {
    return nodes.getLast().shape();
  }

  /** The nodes that have activity of their own, from the top down. */
  List<Node> sparse() {
    return nodes.stream().filter(node -> node.kind() != Node.Kind.DENSE).toList();
  }

  /** Where each coordinate of a node's index lies in the field's index. */
  private int[] positionsOf(Node node) {
    int[] all = axesDownTo(nodes.getLast());
    return Arrays.stream(axesDownTo(node)).map(axis -> Arrays.binarySearch(all, axis)).toArray();
  }

  private int[] axesDownTo(Node node) {
    return nodes.subList(0, nodes.indexOf(node) + 1).stream()
        .flatMapToInt(each -> IntStream.of(each.axes().toArray()))
        .distinct()
        .sorted()
        .toArray();
  }

  /** The shape of the field's cells that lie below one cell of a node. */
  private int[] block(Node node) {
    int[] block = shape();
    int[] positions = positionsOf(node);
    for (int axis = 0; axis < positions.length; axis++) {
      block[positions[axis]] /= Math.max(node.size(axis), 1);
    }
    return block;
  }

  /**
   * How activity divides the field, in words. Two fields of one shape can hold the same state just
   * if this is equal, whatever their dense nodes and whichever kinds their sparse ones are.
   */
  String sparsity() {
    List<String> levels = new ArrayList<>();
    for (Node node : sparse()) {
      levels.add(
          node.kind() == Node.Kind.DYNAMIC
              ? "lists"
              : "sparse blocks of %s on axes %s"
                  .formatted(tuple(block(node)), tuple(positionsOf(node))));
    }
    return levels.isEmpty() ? "no sparse nodes" : String.join(", then ", levels);
  }

  static Literals.Tuple tuple(int[] numbers) {
    return new Literals.Tuple(NpyHeader.longs(numbers));
  }

  /** Some cells of a field, and the shape of an array that has a value for each. */
  record Contents(Cells cells, List<Long> shape) {}

  /** The field's active cells: its whole shape, its blocks or its lists. */
  Contents contents(Map<Node, ActiveRows> activities) {
    if (sparse().isEmpty()) {
      return new Contents(Box.of(shape(), false), NpyHeader.longs(shape()));
    }
    Node node = sparse().getLast();
    ActiveRows activity = Objects.requireNonNull(activities.get(node));
    return node.kind() == Node.Kind.DYNAMIC ? lists(activity) : blocks(node, activity);
  }

  private static Contents lists(ActiveRows activity) {
    Cells cells = activity.listCells();
    return new Contents(cells, List.of(cells.count()));
  }

  private Contents blocks(Node node, ActiveRows activity) {
    int[] positions = positionsOf(node);
    int[] block = block(node);
    List<Long> shape = new ArrayList<>(List.of((long) activity.count()));
    shape.addAll(NpyHeader.longs(block));
    BoxList.Placement placement =
        (row, from, size) -> {
          System.arraycopy(block, 0, size, 0, block.length);
          for (int axis = 0; axis < positions.length; axis++) {
            from[positions[axis]] = activity.get(row, axis) * block[positions[axis]];
          }
        };
    long count = NpyHeader.product(shape);
    return new Contents(new BoxList(block.length, activity.count(), count, placement), shape);
  }
}
