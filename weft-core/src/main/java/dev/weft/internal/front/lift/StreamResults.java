package dev.weft.internal.front.lift;

import static dev.weft.internal.front.lift.StreamStages.apply;
import static dev.weft.internal.front.lift.StreamStages.asLongStream;
import static dev.weft.internal.front.lift.StreamStages.collection;
import static dev.weft.internal.front.lift.StreamStages.store;
import static dev.weft.internal.front.lift.StreamStages.test;

import dev.weft.internal.front.lift.StreamStages.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The operations that end a stream of {@link StreamStages}. The host never runs them. */
@SuppressWarnings("unused")
final class StreamResults {
  private StreamResults() {}

  /** The result so far of a stream that may be empty. */
  static final class Result {
    boolean present;
    @Nullable Object value;
  }

  static List<Object> gather(Source in) {
    List<Object> all = new ArrayList<>();
    each(in, all::add);
    return all;
  }

  static Object toList(Source in) {
    return Collections.unmodifiableList(gather(in));
  }

  /** Runs a stream to find its size. */
  static Source buffered(Source in) {
    return collection(gather(in));
  }

  private static void each(Source in, Consumer<Object> action) {
    in.elements()
        .into(
            element -> {
              action.accept(element);
              return true;
            });
  }

  static void forEach(Source in, Object action) {
    each(in, element -> apply(action, element));
  }

  private static Object fold(Source in, Object identity, BinaryOperator<Object> combine) {
    Object[] total = {identity};
    each(in, element -> total[0] = combine.apply(total[0], element));
    return total[0];
  }

  private static Result fold(Source in, BinaryOperator<Object> combine) {
    var result = new Result();
    each(
        in,
        element -> {
          result.value = result.present ? combine.apply(result.value, element) : element;
          result.present = true;
        });
    return result;
  }

  static Result reduce(Source in, Object function) {
    return fold(in, (a, b) -> apply(function, a, b));
  }

  static Object reduce(Source in, Object identity, Object function) {
    return fold(in, identity, (a, b) -> apply(function, a, b));
  }

  static Object reduce(Source in, Object identity, Object function, Object combiner) {
    return reduce(in, identity, function);
  }

  static Object collect(Source in, Object supplier, Object accumulator, Object combiner) {
    Object container = apply(supplier);
    each(in, element -> apply(accumulator, container, element));
    return container;
  }

  static Object count(Source in) {
    return in.sized() ? (Object) in.size() : fold(in, 0L, (count, _) -> (Long) count + 1);
  }

  static Result min(Source in, Object order) {
    return fold(in, (a, b) -> (Integer) apply(order, a, b) <= 0 ? a : b);
  }

  static Result max(Source in, Object order) {
    return fold(in, (a, b) -> (Integer) apply(order, a, b) >= 0 ? a : b);
  }

  static Result min(Source in) {
    return fold(in, (a, b) -> extreme(a, b, true));
  }

  static Result max(Source in) {
    return fold(in, (a, b) -> extreme(a, b, false));
  }

  private static Object extreme(Object a, Object b, boolean least) {
    if (a instanceof Integer x && b instanceof Integer y) {
      return least ? Math.min(x, y) : Math.max(x, y);
    } else if (a instanceof Long x && b instanceof Long y) {
      return least ? Math.min(x, y) : Math.max(x, y);
    }
    return least ? Math.min((Double) a, (Double) b) : Math.max((Double) a, (Double) b);
  }

  static Object sumOfInt(Source in) {
    return fold(in, 0, (a, b) -> (Integer) a + (Integer) b);
  }

  static Object sumOfLong(Source in) {
    return fold(in, 0L, (a, b) -> (Long) a + (Long) b);
  }

  /** The JDK's statistics compensate for rounding just as its streams do. */
  static Object sumOfDouble(Source in) {
    return summaryStatisticsOfDouble(in).getSum();
  }

  static Result averageOfInt(Source in) {
    return averageOfLong(asLongStream(in));
  }

  static Result averageOfLong(Source in) {
    LongSummaryStatistics all = summaryStatisticsOfLong(in);
    return average(all.getCount(), all.getAverage());
  }

  static Result averageOfDouble(Source in) {
    DoubleSummaryStatistics all = summaryStatisticsOfDouble(in);
    return average(all.getCount(), all.getAverage());
  }

  private static Result average(long count, double mean) {
    var result = new Result();
    result.present = count > 0;
    result.value = mean;
    return result;
  }

  static IntSummaryStatistics summaryStatisticsOfInt(Source in) {
    var all = new IntSummaryStatistics();
    each(in, element -> all.accept((Integer) element));
    return all;
  }

  static LongSummaryStatistics summaryStatisticsOfLong(Source in) {
    var all = new LongSummaryStatistics();
    each(in, element -> all.accept((long) (Long) element));
    return all;
  }

  static DoubleSummaryStatistics summaryStatisticsOfDouble(Source in) {
    var all = new DoubleSummaryStatistics();
    each(in, element -> all.accept((Double) element));
    return all;
  }

  static Object anyMatch(Source in, Object predicate) {
    return !in.elements().into(element -> !test(predicate, element));
  }

  static Object allMatch(Source in, Object predicate) {
    return in.elements().into(element -> test(predicate, element));
  }

  static Object noneMatch(Source in, Object predicate) {
    return in.elements().into(element -> !test(predicate, element));
  }

  static Result findFirst(Source in) {
    var result = new Result();
    in.elements()
        .into(
            element -> {
              result.present = true;
              result.value = element;
              return false;
            });
    return result;
  }

  static void fill(Source in, Object[] array) {
    int[] next = {0};
    each(in, element -> store(array, next[0]++, element));
  }

  static Optional<Object> toOptional(Result result) {
    return result.present ? Optional.of(value(result)) : Optional.empty();
  }

  static OptionalInt toOptionalInt(Result result) {
    return result.present ? OptionalInt.of((Integer) value(result)) : OptionalInt.empty();
  }

  static OptionalLong toOptionalLong(Result result) {
    return result.present ? OptionalLong.of((Long) value(result)) : OptionalLong.empty();
  }

  static OptionalDouble toOptionalDouble(Result result) {
    return result.present ? OptionalDouble.of((Double) value(result)) : OptionalDouble.empty();
  }

  private static Object value(Result result) {
    return Objects.requireNonNull(result.value);
  }
}
