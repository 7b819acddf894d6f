package dev.weft.internal.front.lift;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** What earlier attempts at lifting a kernel found out, too late to act on it. */
final class Lessons {
  /** The form that each {@code new} of an array needs. */
  final Map<Object, LocalArrays.Form> arrayForms = new HashMap<>();

  /** The calls of loop methods that must list their cells before they visit any. */
  final Set<Trace> listedLoops = new HashSet<>();

  /** The classes whose {@code toString} cannot be lifted. */
  final Set<Class<?>> describedByHost = new HashSet<>();

  /** The class of the array behind each list that is a view of one that the kernel writes. */
  final IdentityHashMap<Object, Class<?>> listViews = new IdentityHashMap<>();
}
