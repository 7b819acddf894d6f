package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Store.Axis;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The source of an int made of counters and indices, with bounds that its value always keeps. So an
 * index can be kept inside its field without a mask, which would hide its form from the compiler.
 *
 * @param text an operand of any operator; it has no holes
 * @param high included
 */
record Affine(String text, int low, int high) {
  static Affine of(int constant) {
    return new Affine(constant < 0 ? "(" + constant + ")" : "" + constant, constant, constant);
  }

  /** The loop's indices, counted from zero. */
  static List<Affine> ofLaunch(Data data) {
    List<Affine> indices = new ArrayList<>();
    for (Axis axis : data.box) {
      String name = data.indices().get(indices.size());
      String text = axis.origin() == 0 ? name : "(" + Accesses.plus(name, -axis.origin()) + ")";
      indices.add(new Affine(text, 0, axis.size() - 1));
    }
    return indices;
  }

  /** The position in row-major order, of indices that are counted from zero. */
  static Affine flat(List<Affine> index) {
    return index.stream()
        .reduce((outer, inner) -> outer.times(of(inner.span())).plus(inner))
        .orElseThrow();
  }

  int span() {
    return high - low + 1;
  }

  Affine plus(int by) {
    return by == 0 ? this : new Affine("(" + Accesses.plus(text, by) + ")", low + by, high + by);
  }

  Affine plus(Affine other) {
    return new Affine("(" + text + " + " + other.text + ")", low + other.low, high + other.high);
  }

  Affine minus(Affine other) {
    return new Affine("(" + text + " - " + other.text + ")", low - other.high, high - other.low);
  }

  Affine times(Affine other) {
    var corners =
        IntStream.of(low * other.low, low * other.high, high * other.low, high * other.high)
            .summaryStatistics();
    return new Affine("(" + text + " * " + other.text + ")", corners.getMin(), corners.getMax());
  }

  Affine over(int divisor) {
    return new Affine("(" + text + " / " + divisor + ")", low / divisor, high / divisor);
  }

  Affine shifted(int bits) {
    return new Affine("(" + text + " >> " + bits + ")", low >> bits, high >> bits);
  }

  Affine floorOver(int divisor) {
    return new Affine(
        "Math.floorDiv(" + text + ", " + divisor + ")",
        Math.floorDiv(low, divisor),
        Math.floorDiv(high, divisor));
  }

  Affine modulo(int divisor) {
    String form = low < 0 ? "Math.floorMod(%s, %d)" : "(%s %% %d)";
    return new Affine(form.formatted(text, divisor), 0, divisor - 1);
  }

  Affine atMost(int most) {
    return new Affine(
        "Math.min(" + text + ", " + most + ")", Math.min(low, most), Math.min(high, most));
  }

  Affine atLeast(int least) {
    return new Affine(
        "Math.max(" + text + ", " + least + ")", Math.max(low, least), Math.max(high, least));
  }
}
