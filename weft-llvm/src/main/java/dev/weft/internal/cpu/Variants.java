package dev.weft.internal.cpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.Nest;
import dev.weft.internal.vector.Width;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which other variants of a kernel are worth a trial: code without vectors where it
 * gathers, or with them where it started without; and code for a launch's own sizes where its rows
 * are short. Each waits until the kernel has run for some multiple of the time that it took to
 * compile.
 */
final class Variants {
  private static final double PATIENCE_FOR_ROWS = 0.5;
  private static final double PATIENCE_IF_UNCERTAIN = 2;
  private static final double PATIENCE = 4;

  /** A smaller launch takes the usual code, whatever its rows. */
  private static final long FEWEST_ITERATIONS = 1 << 12;

  /**
   * A trial would change the order of a reduction's sum from launch to launch, so one with short
   * rows gets its own code at once if it has this many iterations, and otherwise never.
   */
  private static final long FEWEST_REDUCED = 1 << 18;

  /** Compiles a variant. */
  interface Source {
    Variant compile(int lanes, @Nullable Map<Integer, Integer> shortSizes);
  }

  /**
   * How a kernel was first compiled.
   *
   * @param lanes the width of its vectors, whether or not the first variant has them
   * @param fixedWidth whether the user has asked for that width
   */
  record First(Variant variant, Nest nest, int lanes, boolean fixedWidth, long compileNanos) {}

  private final First first;
  private final Source source;
  private final boolean reduces;
  private final boolean uncertain;
  final Tuning usual;
  private final Map<Map<Integer, Integer>, Tuning> forShortRows = new HashMap<>();

  Variants(Program program, First first, Source source) {
    this.first = first;
    this.source = source;
    reduces = program.reduces();
    uncertain = Width.isUncertain(program);
    usual = new Tuning(first.variant(), reduces ? List.of() : List.of(otherWidth(null)));
  }

  Tuning choose(long[] words, long iterations) {
    Map<Integer, Integer> sizes =
        first.variant().lanes() == 1 || iterations < (reduces ? FEWEST_REDUCED : FEWEST_ITERATIONS)
            ? null
            : first.nest().shortSizes(words);
    return sizes == null ? usual : forShortRows.computeIfAbsent(sizes, this::tuning);
  }

  private Tuning tuning(Map<Integer, Integer> sizes) {
    if (reduces) {
      return new Tuning(source.compile(first.lanes(), sizes), List.of());
    }
    var joined =
        new Tuning.Challenger(
            PATIENCE_FOR_ROWS * (double) first.compileNanos(),
            _ -> true,
            () -> source.compile(first.lanes(), sizes));
    return new Tuning(first.variant(), List.of(joined, otherWidth(sizes)));
  }

  private Tuning.Challenger otherWidth(@Nullable Map<Integer, Integer> sizes) {
    return new Tuning.Challenger(
        (uncertain ? PATIENCE_IF_UNCERTAIN : PATIENCE) * (double) first.compileNanos(),
        current ->
            first.lanes() > 1
                && !first.fixedWidth()
                && (uncertain || current.census().gathers() + current.census().perLane() > 0),
        () -> source.compile(first.variant().lanes() == 1 ? first.lanes() : 1, sizes));
  }
}
