package dev.weft.internal.front.lift;

import dev.weft.Field;
import dev.weft.math.Index;
import java.util.Comparator;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Kernel code that stands in for parts of the JDK that cannot be lifted. The host never runs it.
 */
@SuppressWarnings("unused")
final class Substitutes {
  private Substitutes() {}

  static boolean equal(@Nullable Object a, @Nullable Object b) {
    return a == null ? b == null : identical(a, b) || a.equals(b);
  }

  /** As {@code ==} where that can matter to {@link #equal} and is known, and otherwise false. */
  static native boolean identical(Object a, @Nullable Object b);

  static <T> void copyCell(Field<T> target, Index index, Field<T> source, Index from) {
    target.set(index, source.get(from));
  }

  static int checkIndex(int index, int length) {
    if (index < 0 || index >= length) {
      throw new IndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
    }
    return index;
  }

  static Object listElement(Object[] elements, int index) {
    return elements[checkIndex(index, elements.length)];
  }

  static Object listEnd(Object[] elements, boolean last) {
    if (elements.length == 0) {
      throw new NoSuchElementException();
    }
    return elements[last ? elements.length - 1 : 0];
  }

  static int listIndexOf(Object[] elements, @Nullable Object wanted) {
    for (int e = 0; e < elements.length; e++) {
      if (wanted == null ? elements[e] == null : wanted.equals(elements[e])) {
        return e;
      }
    }
    return -1;
  }

  static Iterator<Object> listIterator(Object[] elements) {
    return new Iterator<>() {
      private int next;

      @Override
      public boolean hasNext() {
        return next < elements.length;
      }

      @Override
      public Object next() {
        if (next >= elements.length) {
          throw new NoSuchElementException();
        }
        return elements[next++];
      }
    };
  }

  static void listForEach(Object[] elements, Consumer<Object> action) {
    for (Object element : elements) {
      action.accept(element);
    }
  }

  /** The value of the last run that starts at or before a key, or else of the first. */
  static int valueOfRun(int[] runs, int key) {
    int run = 0;
    for (int step = Integer.highestOneBit(runs.length / 2); step > 0; step /= 2) {
      int later = Math.min(run + step, runs.length / 2 - 1);
      run = runs[2 * later] <= key ? later : run;
    }
    return runs[2 * run + 1];
  }

  /** Takes a character's value in the greatest radix. */
  static int digitIn(int value, int radix) {
    boolean valid = radix >= Character.MIN_RADIX && radix <= Character.MAX_RADIX;
    return valid && value < radix ? value : -1;
  }

  @SuppressWarnings("unchecked")
  static Comparator<Object> naturalOrder() {
    return (a, b) -> ((Comparable<Object>) a).compareTo(b);
  }

  static Comparator<Object> reversed(@Nullable Comparator<Object> order) {
    Comparator<Object> forwards = order == null ? naturalOrder() : order;
    return (a, b) -> forwards.compare(b, a);
  }

  static Comparator<Object> reverseOrder() {
    return reversed(null);
  }

  /** An element as an object: the lifter lets the {@code Object[]}s below hold primitives. */
  static native Object boxed(Object[] array, Object element);

  static boolean arraysEqual(Object @Nullable [] a, Object @Nullable [] b) {
    if (a == null || b == null) {
      return a == null && b == null;
    }
    if (identical(a, b)) {
      return true;
    }
    boolean same = a.length == b.length;
    for (int e = 0; same && e < a.length; e++) {
      same = equal(boxed(a, a[e]), boxed(b, b[e]));
    }
    return same;
  }

  static int arrayHash(Object @Nullable [] array) {
    if (array == null) {
      return 0;
    }
    int hash = 1;
    for (Object element : array) {
      hash = 31 * hash + Objects.hashCode(boxed(array, element));
    }
    return hash;
  }

  /** Shell's sort, which needs neither a stack nor a second array. */
  @SuppressWarnings("unchecked")
  static void sort(Object[] array, int from, int to) {
    if (from > to) {
      throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
    } else if (from < 0 || to > array.length) {
      throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
    }
    for (int gap = to - from; gap > 1; ) {
      gap = gap / 3 + 1;
      for (int next = from + gap; next < to; next++) {
        Object held = array[next];
        var key = (Comparable<Object>) boxed(array, held);
        int at = next;
        for (; at - gap >= from && key.compareTo(boxed(array, array[at - gap])) < 0; at -= gap) {
          array[at] = array[at - gap];
        }
        array[at] = held;
      }
    }
  }

  static void arraycopy(Object[] from, int start, Object[] to, int at, int count) {
    if (start < 0 || at < 0 || count < 0 || count > from.length - start || count > to.length - at) {
      throw new ArrayIndexOutOfBoundsException(
          "arraycopy: " + count + " elements from " + start + " to " + at + " do not fit");
    }
    // Going away from the overlap, if there is one, reads each element before it is overwritten.
    for (int n = 0; n < count; n++) {
      int e = at > start ? count - 1 - n : n;
      to[at + e] = from[start + e];
    }
  }

  static char[] toCharArray(String text) {
    char[] characters = new char[text.length()];
    for (int c = 0; c < characters.length; c++) {
      characters[c] = text.charAt(c);
    }
    return characters;
  }
}
