package dev.weft.tests.layout;

import dev.weft.Axes;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import dev.weft.tests.layout.ModelNode.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A random tree, built both on a device and as a model. */
final class RandomTree {
  /** The most cells on a path, hash nodes and lists apart, so that the model can list them. */
  private static final int MOST_CELLS = 300;

  /** A node and its model. */
  record Twin(Node node, ModelNode model) {}

  /**
   * A field and its model.
   *
   * @param dropped a node at or above the field whose cells can be deactivated, or null
   * @param cells the few that operations pick from, so that they often meet
   */
  record Placed<T>(
      Field<T> field,
      Sample<T> sample,
      ModelNode node,
      Map<List<Integer>, T> values,
      Twin dropped,
      List<List<Integer>> cells) {
    T valueAt(List<Integer> cell) {
      return values.getOrDefault(cell, sample.make().apply(0));
    }

    @Override
    public String toString() {
      return sample + " in " + node;
    }
  }

  final List<Twin> nodes = new ArrayList<>();
  final List<Placed<?>> fields = new ArrayList<>();
  private final Random random;
  private final int axisCount;

  RandomTree(Node root, Random random) {
    this.random = random;
    axisCount = random.nextInt(4) == 0 ? 8 : 1 + random.nextInt(4);
    grow(root, List.of(), 1);
  }

  private void grow(Node parent, List<Twin> above, int cellsAbove) {
    ModelNode model = nextModel(above.isEmpty() ? null : above.getLast().model(), cellsAbove);
    Axes axes = Axes.of(ints(model.sizes.keySet()));
    int[] sizes = ints(model.sizes.values());
    Node node =
        switch (model.kind) {
          case DENSE -> parent.dense(axes, sizes);
          case BITMASKED -> parent.bitmasked(axes, sizes);
          case POINTER -> parent.pointer(axes, sizes);
          case HASH -> parent.hash(axes, sizes);
          case DYNAMIC -> parent.dynamic(axes, sizes[0]);
        };
    nodes.add(new Twin(node.withOrigin(nextOrigin(model)), model));
    List<Twin> path = new ArrayList<>(above);
    path.add(nodes.getLast());
    boolean leaf = model.kind == Kind.DYNAMIC || random.nextInt(4) < above.size();
    for (int n = random.nextInt(4) / 3 + (leaf ? 1 : 0); n > 0; n--) {
      place(node, path, pick(Sample.ALL));
    }
    int cells = cellsAbove;
    for (int size : sizes) {
      cells *= model.kind == Kind.HASH ? 1 : size;
    }
    for (int n = leaf ? 0 : 1 + random.nextInt(4) / 3; n > 0; n--) {
      grow(node, path, cells);
    }
  }

  private ModelNode nextModel(ModelNode parent, int cellsAbove) {
    SortedMap<Integer, Integer> used = parent == null ? new TreeMap<>() : parent.shape;
    SortedMap<Integer, Integer> sizes = new TreeMap<>();
    Kind kind = pick(List.of(Kind.values()));
    int newAxis = used.isEmpty() ? 0 : used.lastKey() + 1;
    if (kind == Kind.DYNAMIC && newAxis < 8) {
      sizes.put(random.nextInt(newAxis, 8), pick(List.of(1, 7, 16, 17, 64, 130)));
      return new ModelNode(parent, kind, sizes);
    }
    kind = kind == Kind.DYNAMIC ? Kind.DENSE : kind;
    boolean huge = kind == Kind.HASH && random.nextBoolean();
    int room = MOST_CELLS / cellsAbove;
    for (int n = 1 + random.nextInt(2 * axisCount); n > 0; n--) {
      int axis = random.nextInt(axisCount);
      if (sizes.containsKey(axis)) {
        continue;
      }
      // What is left of an int on this axis must also hold the nodes below.
      int left = Integer.MAX_VALUE / used.getOrDefault(axis, 1) / room;
      int small = random.nextInt(8) == 0 ? 70 : 5;
      int most = kind == Kind.HASH ? Math.min(left, huge ? left : small) : Math.min(room, small);
      int size = 1 + random.nextInt(Math.max(most, 1));
      room /= kind == Kind.HASH ? 1 : size;
      sizes.put(axis, size);
    }
    return new ModelNode(parent, kind, sizes);
  }

  private <T> void place(Node node, List<Twin> path, Sample<T> sample) {
    ModelNode model = path.getLast().model();
    Field<T> field = sample.placeIn(node).withOrigin(nextOrigin(model));
    List<Twin> sparse = path.stream().filter(twin -> twin.model().canDeactivate()).toList();
    Twin dropped = sparse.isEmpty() ? null : pick(sparse);
    fields.add(new Placed<>(field, sample, model, model.place(), dropped, nextCells(model)));
  }

  /** Corners, which siblings share, and cells that differ from another on one axis only. */
  private List<List<Integer>> nextCells(ModelNode model) {
    List<Integer> shape = List.copyOf(model.shape.values());
    List<List<Integer>> cells = new ArrayList<>();
    cells.add(shape.stream().map(_ -> 0).toList());
    cells.add(shape.stream().map(size -> size - 1).toList());
    while (cells.size() < 20) {
      List<Integer> cell = new ArrayList<>(pick(cells));
      int axis = random.nextInt(shape.size());
      int size = shape.get(axis);
      cell.set(axis, random.nextBoolean() ? random.nextInt(size) : (cell.get(axis) + 1) % size);
      cells.add(cell);
    }
    return cells;
  }

  private int[] nextOrigin(ModelNode model) {
    boolean moved = random.nextBoolean();
    return model.shape.values().stream()
        .mapToInt(
            size ->
                switch (moved ? random.nextInt(8) : 0) {
                  case 0 -> 0;
                  case 1 -> Integer.MIN_VALUE;
                  case 2 -> Integer.MAX_VALUE - size + 1;
                  default -> -random.nextInt(20);
                })
        .toArray();
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static int[] ints(Collection<Integer> numbers) {
    return numbers.stream().mapToInt(Integer::intValue).toArray();
  }

  /** The index by which a domain knows a model's cell. */
  static Index indexIn(Domain domain, List<Integer> cell) {
    return Index.of(
        IntStream.range(0, cell.size()).map(n -> cell.get(n) + domain.origin(n)).toArray());
  }

  /** The inverse of {@link #indexIn}. */
  static List<Integer> cellOf(Domain domain, Index index) {
    return IntStream.range(0, index.rank()).mapToObj(n -> index.get(n) - domain.origin(n)).toList();
  }
}
