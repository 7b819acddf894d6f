package dev.weft.solve;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Takes a signal through passes, by way of fields that hold it in between. */
final class Passes {
  private Passes() {}

  /** Makes new fields for what lies between. The two ends may be one field. */
  static <C> void run(
      List<Pass<C>> passes, Signal<C> from, Signal<C> to, Pass.Ends ends, Holder holder) {
    Map<Integer, Signal<C>> two = new HashMap<>();
    run(
        passes,
        from,
        to,
        ends,
        number -> two.computeIfAbsent(number % 2, _ -> to.another(holder, to.field().shape())));
  }

  /** Takes where the result of each pass but the last goes, by its number. */
  static <C> void run(
      List<Pass<C>> passes,
      Signal<C> from,
      Signal<C> to,
      Pass.Ends ends,
      IntFunction<Signal<C>> between) {
    Signal<C> source = from;
    for (int number = 0; number < passes.size(); number++) {
      boolean isLast = number == passes.size() - 1;
      // A single pass cannot write where it reads.
      Signal<C> target = (isLast && number > 0) ? to : between.apply(number);
      passes.get(number).run(source, target, ends.at(number == 0, isLast));
      source = target;
    }
    if (passes.size() < 2) {
      Signal<C> last = source;
      Pass.Ends left = passes.isEmpty() ? ends : Pass.Ends.NONE;
      to.update(at -> left.out(left.in(last.get(at))));
    }
  }
}
