package dev.weft.internal.front.lift;

import dev.weft.KernelCompileException;
import dev.weft.internal.front.bytecode.Lambda;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What earlier attempts at lifting a kernel found out, too late to act on it. */
final class Lessons {
  /** The form that each {@code new} of an array needs. */
  final Map<Object, LocalArrays.Form> arrayForms = new HashMap<>();

  /** Each {@code new} whose arrays must lie in memory, since a phase changes them. */
  final Set<Object> sharedArrays = new HashSet<>();

  /** The calls of loop methods that must list their cells before they visit any. */
  final Set<Trace> listedLoops = new HashSet<>();

  /** The classes whose {@code toString} cannot be lifted. */
  final Set<Class<?>> describedByHost = new HashSet<>();

  /** The class of the array behind each list that is a view of one that the kernel writes. */
  final IdentityHashMap<Object, Class<?>> listViews = new IdentityHashMap<>();

  /** The methods that are called rather than inlined. */
  final Set<Method> subroutines = new HashSet<>();

  /** Whether calls of a subroutine from different lines must share its code, to save room. */
  boolean sharesCode;

  /** What each class of captured lambdas runs, which the JVM is slow to tell. */
  final Map<Class<?>, Lambda> lambdas = new HashMap<>();

  /** The classes that each link of the table of objects may lead to. */
  final Map<Object, Set<Class<?>>> linked = new HashMap<>();

  /** The classes of which the kernel reaches so many objects that they must lie in that table. */
  final Set<Class<?>> tabled = new HashSet<>();

  /** The refusal of an attempt that used that table, after which the next does without. */
  @Nullable KernelCompileException refusedWithTable;

  /** The widest scalar that each captured buffer or segment can be taken as an array of. */
  final IdentityHashMap<Object, Scalar> units = new IdentityHashMap<>();

  /** Whether the kernel is lifted for a tape, which keeps copies of what it captured. */
  final boolean forTape;

  Lessons(boolean forTape) {
    this.forTape = forTape;
  }

  /** The class of the elements of each collection that the kernel makes. */
  final Map<Trace, Class<?>> elementTypes = new HashMap<>();
}
