package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Store.Axis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes layouts that cover a box of indices. */
final class Layouts {
  /**
   * A layout.
   *
   * @param node the source of a tree's leaf, or null for {@code device.field}
   */
  record Layout(String node, List<Axis> axes, boolean sparse, boolean bitmaskedLeaf) {
    /** The source of a new field, in the given node if this is a tree. */
    String field(Type type, String leaf) {
      String sizes = axes.stream().map(a -> ", " + a.size()).collect(Collectors.joining());
      String field =
          node == null
              ? "device.field(" + type.boxed() + ".class" + sizes + ")"
              : leaf + ".place(" + type.boxed() + ".class)";
      return axes.stream().allMatch(a -> a.origin() == 0) ? field : field + withOrigin(axes);
    }
  }

  private Layouts() {}

  static String withOrigin(List<Axis> axes) {
    return ".withOrigin(" + list(axes.stream().mapToInt(Axis::origin)) + ")";
  }

  static String list(IntStream numbers) {
    return numbers.mapToObj(Integer::toString).collect(Collectors.joining(", "));
  }

  /** A layout with the box's origin and at least its size. */
  static Layout covering(List<Axis> box, Dice dice) {
    int rank = box.size();
    if (rank == 0 || !dice.chance(Feature.TREES, 65)) {
      return new Layout(null, box, false, false);
    }
    int[] block = new int[rank];
    Arrays.fill(block, 1);
    int largest = rank == 1 ? 64 : rank == 2 ? 16 : rank == 3 ? 4 : 2;
    boolean powers = dice.chance(55);
    List<String> levels = new ArrayList<>();
    for (int n = dice.pick(0, 1, 1, 1, 2, 2, 3); n > 0; n--) {
      int only = dice.chance(25) ? dice.between(0, rank - 1) : -1;
      int[] used = IntStream.range(0, rank).filter(a -> only < 0 || a == only).toArray();
      int[] sizes = new int[used.length];
      for (int a = 0; a < used.length; a++) {
        int size = powers ? dice.pick(1, 2, 4, 4, 8, 8, 16) : dice.pick(2, 3, 3, 4, 5, 6, 7, 12);
        while (size * block[used[a]] > largest) {
          size /= 2;
        }
        sizes[a] = size;
        block[used[a]] *= size;
      }
      levels.addFirst(level(kind(dice, levels.isEmpty() ? 30 : 65), used, sizes));
    }
    int[] top = new int[rank];
    List<Axis> axes = new ArrayList<>();
    for (int a = 0; a < rank; a++) {
      top[a] = Math.ceilDiv(box.get(a).size(), block[a]);
      axes.add(new Axis(box.get(a).origin(), top[a] * block[a]));
    }
    levels.addFirst(level(kind(dice, 75), IntStream.range(0, rank).toArray(), top));
    return new Layout(
        "device.root()" + String.join("", levels),
        axes,
        levels.stream().anyMatch(level -> !level.startsWith(".dense")),
        levels.getLast().startsWith(".bitmasked"));
  }

  private static String kind(Dice dice, int sparse) {
    return dice.chance(Feature.SPARSE, sparse)
        ? dice.pick("pointer", "pointer", "bitmasked", "bitmasked", "hash")
        : "dense";
  }

  private static String level(String kind, int[] axes, int[] sizes) {
    return ".%s(Axes.of(%s), %s)"
        .formatted(kind, list(IntStream.of(axes)), list(IntStream.of(sizes)));
  }
}
