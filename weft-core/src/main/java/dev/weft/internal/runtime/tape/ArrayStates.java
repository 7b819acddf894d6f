package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.ArrayCopies.Argument;
import java.lang.reflect.Array;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;

/** Keeps what captured arrays held at each launch. Launches that saw the same share one copy. */
final class ArrayStates {
  private final Map<Object, Object> latest = new WeakHashMap<>();

  /** Copies that nothing will change. */
  List<Argument> freeze(List<Argument> arrays) {
    if (arrays.stream().anyMatch(Argument::written)) {
      return copy(arrays);
    }
    return arrays.stream()
        .map(array -> new Argument(frozen(array.array()), array.word(), false))
        .toList();
  }

  private Object frozen(Object array) {
    Object known = latest.get(array);
    if (known == null || !isSame(known, array)) {
      known = copy(array, new IdentityHashMap<>());
      latest.put(array, known);
    }
    return known;
  }

  /** Frozen arrays as a run can take them. */
  static List<Argument> thaw(List<Argument> frozen) {
    return frozen.stream().anyMatch(Argument::written) ? copy(frozen) : frozen;
  }

  /** Puts back what a launch has written to the user's arrays. */
  static void restore(List<Argument> frozen, List<Argument> arrays) {
    for (int a = 0; a < arrays.size(); a++) {
      if (arrays.get(a).written()) {
        restore(frozen.get(a).array(), arrays.get(a).array());
      }
    }
  }

  private static void restore(Object from, Object to) {
    if (!hasRows(from)) {
      System.arraycopy(from, 0, to, 0, Array.getLength(from));
      return;
    }
    for (int r = 0; r < Array.getLength(from); r++) {
      if (Array.get(from, r) != null) {
        restore(Array.get(from, r), Array.get(to, r));
      }
    }
  }

  private static List<Argument> copy(List<Argument> arrays) {
    var copies = new IdentityHashMap<Object, Object>();
    return arrays.stream()
        .map(array -> new Argument(copy(array.array(), copies), array.word(), array.written()))
        .toList();
  }

  /** An array that is reached in two ways has one copy, as it has in a launch. */
  private static Object copy(Object array, IdentityHashMap<Object, Object> copies) {
    Object copy = copies.get(array);
    if (copy == null) {
      int length = Array.getLength(array);
      copy = Array.newInstance(array.getClass().getComponentType(), length);
      System.arraycopy(array, 0, copy, 0, length);
      for (int r = 0; hasRows(array) && r < length; r++) {
        Object row = Array.get(array, r);
        Array.set(copy, r, row == null ? null : copy(row, copies));
      }
      copies.put(array, copy);
    }
    return copy;
  }

  private static boolean hasRows(Object array) {
    return array.getClass().getComponentType().isArray();
  }

  /** Records are compared by identity, since their own idea of equality may be looser. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isSame(Object one, Object other) {
    if (!(one instanceof Object[] first && other instanceof Object[] second)) {
      return Objects.deepEquals(one, other);
    }
    boolean same = first.length == second.length;
    for (int e = 0; same && e < first.length; e++) {
      boolean rows = hasRows(one) && first[e] != null && second[e] != null;
      same = rows ? isSame(first[e], second[e]) : first[e] == second[e];
    }
    return same;
  }
}
