package dev.weft.internal.front.lift;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Kernel code that stands in for streams of all four kinds. Each stage pushes boxed elements into
 * the next. Boxes and stages exist only at compile time, so a stream becomes a plain loop. {@link
 * Streams} finds these methods by their names. The host never runs them.
 */
@SuppressWarnings("unused")
final class StreamStages {
  private StreamStages() {}

  /** Takes an element, and says whether it wants more. */
  interface Sink {
    boolean take(Object element);
  }

  /** Pushes elements into a sink, and says whether that wanted them all. */
  interface Pusher {
    boolean into(Sink sink);
  }

  /** A stream's elements, and their count if Java's stream would know it without running. */
  record Source(boolean sized, long size, Pusher elements) {
    Source(Pusher elements) {
      this(false, 0, elements);
    }
  }

  /** Calls a function that a stream was given, whatever its interface, and boxes the result. */
  static native Object apply(Object function, @Nullable Object... arguments);

  /** Uses a stream up. */
  static native Source source(Object stream);

  /** A boxed element of an array of any kind. Characters are given as integers. */
  static native Object load(Object[] array, int index);

  static native void store(Object[] array, int index, Object box);

  static boolean test(Object predicate, Object element) {
    return (Boolean) apply(predicate, element);
  }

  static Source range(Object from, Object to) {
    if (from instanceof Integer first && to instanceof Integer end) {
      return new Source(
          true,
          Math.max((long) end - first, 0),
          sink -> {
            for (int i = first; i < end; i++) {
              if (!sink.take(i)) {
                return false;
              }
            }
            return true;
          });
    }
    long first = (Long) from;
    long end = (Long) to;
    return new Source(
        true,
        first < end ? end - first : 0,
        sink -> {
          for (long i = first; i < end; i++) {
            if (!sink.take(i)) {
              return false;
            }
          }
          return true;
        });
  }

  static Source rangeClosed(Object from, Object to) {
    long first = ((Number) from).longValue();
    long last = ((Number) to).longValue();
    return new Source(
        true,
        first <= last ? last - first + 1 : 0,
        sink -> {
          boolean more = first <= last;
          for (long i = first; more; more = i++ < last) {
            if (!sink.take(from instanceof Integer ? (Object) (int) i : (Object) i)) {
              return false;
            }
          }
          return true;
        });
  }

  static Source array(Object[] array) {
    return slice(array, 0, array.length);
  }

  static Source slice(Object[] array, int from, int to) {
    if (from > to || from < 0 || to > array.length) {
      throw new ArrayIndexOutOfBoundsException(
          "Range [" + from + ", " + to + ") out of bounds for length " + array.length);
    }
    return new Source(
        true,
        (long) to - from,
        sink -> {
          for (int i = from; i < to; i++) {
            if (!sink.take(load(array, i))) {
              return false;
            }
          }
          return true;
        });
  }

  static Source collection(Collection<Object> elements) {
    return new Source(
        true,
        elements.size(),
        sink -> {
          for (Object element : elements) {
            if (!sink.take(element)) {
              return false;
            }
          }
          return true;
        });
  }

  static Source empty() {
    return new Source(true, 0, _ -> true);
  }

  static Source of(Object element) {
    return new Source(true, 1, sink -> sink.take(element));
  }

  static Source concat(Object first, Object second) {
    Source one = source(first);
    Source other = source(second);
    return new Source(
        one.sized && other.sized,
        one.size + other.size,
        sink -> one.elements.into(sink) && other.elements.into(sink));
  }

  static Source generate(Object supplier) {
    return new Source(
        sink -> {
          while (sink.take(apply(supplier))) {}
          return false;
        });
  }

  static Source iterate(Object seed, @Nullable Object hasNext, Object next) {
    return new Source(
        sink -> {
          for (Object element = seed;
              hasNext == null || test(hasNext, element);
              element = apply(next, element)) {
            if (!sink.take(element)) {
              return false;
            }
          }
          return true;
        });
  }

  static Source iterate(Object seed, Object next) {
    return iterate(seed, null, next);
  }

  private static Source convert(Source in, UnaryOperator<Object> change) {
    return new Source(
        in.sized, in.size, sink -> in.elements.into(element -> sink.take(change.apply(element))));
  }

  static Source map(Source in, Object function) {
    return convert(in, element -> apply(function, element));
  }

  static Source asLongStream(Source in) {
    return convert(in, element -> ((Number) element).longValue());
  }

  static Source asDoubleStream(Source in) {
    return convert(in, element -> ((Number) element).doubleValue());
  }

  static Source peek(Source in, Object action) {
    return convert(
        in,
        element -> {
          apply(action, element);
          return element;
        });
  }

  static Source filter(Source in, Object predicate) {
    return new Source(
        sink -> in.elements.into(element -> !test(predicate, element) || sink.take(element)));
  }

  static Source flatMap(Source in, Object function) {
    return new Source(
        sink ->
            in.elements.into(
                element -> {
                  Object inner = apply(function, element);
                  return inner == null || source(inner).elements.into(sink);
                }));
  }

  static Source limit(Source in, Object most) {
    long count = notNegative(most);
    return new Source(
        in.sized,
        Math.min(in.size, count),
        sink -> {
          long[] left = {count};
          boolean[] wanted = {true};
          if (count > 0) {
            in.elements.into(
                element -> {
                  wanted[0] = sink.take(element);
                  return wanted[0] && --left[0] > 0;
                });
          }
          return wanted[0];
        });
  }

  static Source skip(Source in, Object skipped) {
    long count = notNegative(skipped);
    return new Source(
        in.sized,
        Math.max(in.size - count, 0),
        sink -> {
          long[] seen = {0};
          return in.elements.into(element -> seen[0]++ < count || sink.take(element));
        });
  }

  private static long notNegative(Object boxed) {
    long count = (Long) boxed;
    if (count < 0) {
      throw new IllegalArgumentException(Long.toString(count));
    }
    return count;
  }

  static Source takeWhile(Source in, Object predicate) {
    return new Source(
        sink -> {
          boolean[] wanted = {true};
          in.elements.into(
              element -> {
                if (!test(predicate, element)) {
                  return false;
                }
                wanted[0] = sink.take(element);
                return wanted[0];
              });
          return wanted[0];
        });
  }

  static Source dropWhile(Source in, Object predicate) {
    return new Source(
        sink -> {
          boolean[] dropping = {true};
          return in.elements.into(
              element -> {
                dropping[0] = dropping[0] && test(predicate, element);
                return dropping[0] || sink.take(element);
              });
        });
  }

  static Source sorted(Source in) {
    return sortedBy(in, null);
  }

  static Source sorted(Source in, Object order) {
    return sortedBy(in, (a, b) -> (Integer) apply(order, a, b));
  }

  private static Source sortedBy(Source in, @Nullable Comparator<Object> order) {
    return new Source(
        in.sized,
        in.size,
        sink -> {
          List<Object> all = StreamResults.gather(in);
          all.sort(order);
          return collection(all).elements.into(sink);
        });
  }

  static Source distinct(Source in) {
    return new Source(
        sink -> {
          Set<Object> seen = new HashSet<>();
          return in.elements.into(element -> !seen.add(element) || sink.take(element));
        });
  }
}
