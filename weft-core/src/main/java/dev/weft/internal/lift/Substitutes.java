package dev.weft.internal.lift;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Kernel code that stands in for parts of the JDK that cannot be lifted. The host never runs it. */
@SuppressWarnings("unused")
final class Substitutes {
  private Substitutes() {}

  static boolean equal(@Nullable Object a, @Nullable Object b) {
    return a == null ? b == null : a.equals(b);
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

  /** Here the lifter does not mind that the arrays' elements may be primitives. */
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
}
