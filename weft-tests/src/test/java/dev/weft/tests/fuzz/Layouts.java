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
      return field(type, leaf, type.boxed() + ".class");
    }

    /** The same for an element that is given as the source of a class or a {@code Quant}. */
    String field(Type type, String leaf, String element) {
      return placed(
          node == null
              ? "device.field(" + type.boxed() + ".class" + sizes() + ")"
              : leaf + ".place(" + element + ")");
    }

    /** The source of a field over native memory, with room for any type that has a size in C. */
    String wrapped(Type type) {
      return placed(
          "device.wrap(Arena.ofAuto().allocate(%d, 8), %s.class%s)"
              .formatted(40 * Data.cells(axes), type.boxed(), sizes()));
    }

    private String sizes() {
      return axes.stream().map(a -> ", " + a.size()).collect(Collectors.joining());
    }

    private String placed(String field) {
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

  /** The source of a packed type that is read as this one, or null if there is none. */
  static String quant(Type type, int fewestBits, Dice dice) {
    return switch (type.code()) {
      case 'I' ->
          "Quant.%s(%d)"
              .formatted(
                  dice.pick("signed", "unsigned"),
                  Math.max(fewestBits, dice.pick(1, 1, 2, 4, 5, 8, 11, 16, 21, 31, 32)));
      case 'F' ->
          dice.pick(
              "Quant.half()",
              "Quant.fixed(12, 50f)",
              "Quant.fixed(32, 64f)",
              "Quant.floating(8, 7)",
              "Quant.floating(4, 9)");
      case 'V' ->
          dice.pick("Quant.half().each(Vec3.class)", "Quant.sharedExponent(Vec3.class, 5, 9)");
      case 'W' -> "Quant.signed(" + dice.pick(7, 16, 20) + ").each(IVec2.class)";
      default -> null;
    };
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
