package dev.weft.internal.front.lift;

import dev.weft.Field;
import dev.weft.math.Index;
import java.util.AbstractList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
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

  static String nullParameter(String name) {
    return "Parameter specified as non-null is null: parameter " + name;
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
    checkRange(array, from, to);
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

  static int indexOfCodePoint(String text, int code) {
    boolean pair = Character.isSupplementaryCodePoint(code);
    for (int c = 0; c < text.length() - (pair ? 1 : 0); c++) {
      if (pair
          ? text.charAt(c) == Character.highSurrogate(code)
              && text.charAt(c + 1) == Character.lowSurrogate(code)
          : text.charAt(c) == code) {
        return c;
      }
    }
    return -1;
  }

  static long getBytes(byte[] array, int at, int count, boolean bigEndian) {
    long bits = 0;
    for (int n = 0; n < count; n++) {
      bits |= (array[at + n] & 0xFFL) << (8 * (bigEndian ? count - 1 - n : n));
    }
    return bits;
  }

  static void putBytes(byte[] array, int at, int count, boolean bigEndian, long bits) {
    for (int n = 0; n < count; n++) {
      array[at + n] = (byte) (bits >> (8 * (bigEndian ? count - 1 - n : n)));
    }
  }

  /** An insertion sort, which keeps equal elements in order as Java's sort of objects must. */
  static void sortList(List<Object> list, int from, int to, @Nullable Comparator<Object> given) {
    Comparator<Object> order = given == null ? naturalOrder() : given;
    for (int next = from + 1; next < to; next++) {
      Object held = list.get(next);
      int at = next;
      for (; at > from && order.compare(held, list.get(at - 1)) < 0; at--) {
        list.set(at, list.get(at - 1));
      }
      list.set(at, held);
    }
  }

  static void sortObjects(Object[] array, int from, int to, @Nullable Comparator<Object> order) {
    checkRange(array, from, to);
    sortList(
        new AbstractList<>() {
          @Override
          public int size() {
            return array.length;
          }

          @Override
          public Object get(int index) {
            return array[index];
          }

          @Override
          public Object set(int index, Object element) {
            array[index] = element;
            return element;
          }
        },
        from,
        to,
        order);
  }

  private static void checkRange(Object[] array, int from, int to) {
    if (from > to) {
      throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
    } else if (from < 0 || to > array.length) {
      throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
    }
  }

  static int mismatch(Object[] a, int aFrom, Object[] b, int bFrom, int length) {
    for (int e = 0; e < length; e++) {
      if (!equal(boxed(a, a[aFrom + e]), boxed(b, b[bFrom + e]))) {
        return e;
      }
    }
    return -1;
  }

  static int stringHash(char[] characters) {
    int hash = 0;
    for (char c : characters) {
      hash = 31 * hash + c;
    }
    return hash;
  }

  static char[] decimalDigits(long number) {
    int count = number < 0 ? 2 : 1;
    for (long rest = number / 10; rest != 0; rest /= 10) {
      count++;
    }
    char[] digits = new char[count];
    digits[0] = '-';
    long rest = number;
    do {
      digits[--count] = (char) ('0' + Math.abs(rest % 10));
      rest /= 10;
    } while (rest != 0);
    return digits;
  }

  static char[] joined(char[] first, char[] second) {
    char[] both = new char[first.length + second.length];
    for (int c = 0; c < both.length; c++) {
      both[c] = c < first.length ? first[c] : second[c - first.length];
    }
    return both;
  }

  static boolean sameCharacters(char[] a, char[] b) {
    boolean same = a.length == b.length;
    for (int c = 0; same && c < a.length; c++) {
      same = a[c] == b[c];
    }
    return same;
  }
}
