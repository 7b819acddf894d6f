package dev.weft.internal.intrinsic;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Prints the largest errors that docs/maths.md reports.
 *
 * <p>Usage: {@code AccuracySweep float STRIDE [NAME...]} or {@code AccuracySweep double SAMPLES
 * [NAME...]}.
 */
final class AccuracySweep {
  private AccuracySweep() {}

  public static void main(String[] args) {
    int effort = Integer.parseInt(args[1]);
    List<String> names = List.of(args).subList(2, args.length);
    if (args[0].equals("float")) {
      FloatFunction.all().stream()
          .filter(f -> names.isEmpty() || names.contains(f.name()))
          .forEach(f -> print(f.name(), sweep(f, effort)));
    } else {
      Stream.concat(DoubleFunction.substitutes().stream(), DoubleFunction.extras().stream())
          .filter(f -> names.isEmpty() || names.contains(f.name()))
          .forEach(f -> print(f.name(), f.worst(effort)));
    }
  }

  /** Densely where the function has its features, and 101 times less so everywhere. */
  private static Worst sweep(FloatFunction f, int stride) {
    Worst middle = f.worst(0x1p-8f, 0x1p17f, stride);
    return f.worst(0, Float.POSITIVE_INFINITY, 101 * stride)
        .or(middle.ulps(), middle.x(), middle.y());
  }

  private static void print(String name, Worst worst) {
    System.out.printf(
        Locale.ROOT, "%-12s %.3f ulps at %s, %s%n", name, worst.ulps(), worst.x(), worst.y());
  }
}
