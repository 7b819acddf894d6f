package dev.weft.internal.front.capture;

import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Schemas;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the captured lists that are views of an array that the kernel writes, so that the kernel
 * reads them from that array's copy and not from a snapshot.
 *
 * <p>The JDK does not tell what is behind {@code Arrays.asList}, a sublist or a wrapper. So where
 * the array holds an element of such a list, that element is swapped for a moment, to see whether
 * the list follows.
 */
public final class ListViews {
  /** The lists that are known to hold their own elements, by the start of their class's name. */
  private static final List<String> OWNERS =
      List.of(
          "java.util.ArrayList",
          "java.util.LinkedList",
          "java.util.Vector",
          "java.util.ImmutableCollections",
          "java.util.concurrent.");

  private static final int UNRELATED = -1;

  /** The list depends on the array, but is not a run of its elements in order. */
  private static final int IRREGULAR = -2;

  /**
   * A list that depends on what the kernel writes.
   *
   * @param backing the class of the array that it is a run of, or null if it is no such thing
   */
  public record Alias(int slot, @Nullable Class<?> backing) {}

  /** The slots of a list and of its snapshot, and the argument for its start in an array or -1. */
  private record Use(int list, int elements, int start) {}

  private final Changes changes;
  private final List<Use> uses = new ArrayList<>();

  ListViews(Changes changes) {
    this.changes = changes;
  }

  void note(Binding binding, int list, int elements, int start) {
    if (mayBeView(binding.object(list).getClass())) {
      uses.add(new Use(list, elements, start));
    }
  }

  boolean isEmpty() {
    return uses.isEmpty();
  }

  static boolean mayBeView(Class<?> type) {
    String name = type.getName();
    return List.class.isAssignableFrom(type)
        && name.startsWith("java.")
        && OWNERS.stream().noneMatch(name::startsWith);
  }

  static boolean isViewOfAny(Object object, Set<Object> arrays) {
    return mayBeView(object.getClass())
        && arrays.stream().anyMatch(array -> start((List<?>) object, array) != UNRELATED);
  }

  /**
   * Puts each array in the place of its views' snapshots, and returns a view that the kernel was
   * not compiled for, if there is one.
   */
  @Nullable Alias link(Binding binding) {
    for (Object array : changes.arrays(binding)) {
      for (Use use : array instanceof Object[] ? uses : List.<Use>of()) {
        int start = start((List<?>) binding.object(use.list()), array);
        if (start == UNRELATED) {
          continue;
        } else if (start == IRREGULAR) {
          return new Alias(use.list(), null);
        } else if (use.start() < 0
            || binding.object(use.elements()).getClass() != array.getClass()) {
          return new Alias(use.list(), array.getClass());
        }
        binding.objects[use.elements()] = array;
        binding.words[use.start()] = start;
      }
    }
    return null;
  }

  /**
   * As {@link #link}, for the launch that is being compiled. It also finds a wrapper round a list
   * of the user's that reads fields or primitives, which would take too long at each launch.
   */
  @Nullable Alias unexpected(Binding binding) {
    for (Use use : uses) {
      var list = (List<?>) binding.object(use.list());
      try {
        var _ = changes.withoutTrees(binding, list::toArray, ReadsTree::new);
      } catch (ReadsTree e) {
        return new Alias(use.list(), null);
      }
      if (list.getClass().getEnclosingClass() != Arrays.class
          && changes.arrays(binding).stream()
              .anyMatch(array -> !(array instanceof Object[]) && start(list, array) != UNRELATED)) {
        return new Alias(use.list(), null);
      }
    }
    return link(binding);
  }

  private static final class ReadsTree extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ReadsTree(String name) {
      super(name);
    }
  }

  /** Where a list starts in an array, or {@link #UNRELATED} or {@link #IRREGULAR}. */
  private static int start(List<?> list, Object array) {
    if (!array.getClass().isArray()) {
      return UNRELATED;
    }
    Object[] elements = list.toArray();
    int size = elements.length;
    int length = Array.getLength(array);
    Set<@Nullable Object> held =
        array instanceof Object[]
            ? Collections.newSetFromMap(new IdentityHashMap<>())
            : new HashSet<>();
    for (Object element : elements) {
      // Hashing anything but a box would run the user's code.
      if (array instanceof Object[] || (element != null && Boxes.isBox(element.getClass()))) {
        held.add(element);
      }
    }
    // Any run of this size covers exactly one of these places.
    for (long place = size - 1L; !held.isEmpty() && place < length; place += size) {
      int at = (int) place;
      int position =
          held.contains(Array.get(array, at)) ? follower(list, elements, array, at) : UNRELATED;
      if (position != UNRELATED) {
        int start = at - position;
        return position >= 0
                && start >= 0
                && start <= length - size
                && follower(list, elements, array, start) == 0
                && follower(list, elements, array, start + size - 1) == size - 1
            ? start
            : IRREGULAR;
      }
    }
    return UNRELATED;
  }

  /** Which of a list's elements changes with one of an array's. No other thread's write is lost. */
  private static int follower(List<?> list, Object[] elements, Object array, int at) {
    VarHandle cell = MethodHandles.arrayElementVarHandle(array.getClass());
    Object old = Array.get(array, at);
    Object other;
    try {
      other = otherThan(old, array);
    } catch (IllegalStateException noInstance) {
      return IRREGULAR;
    }
    if (!cell.compareAndSet(array, at, old, other)) {
      return UNRELATED;
    }
    try {
      // An object is swapped with null, so none of the user's methods need compare them.
      Function<@Nullable Object, Object> look =
          element ->
              element != null && Boxes.isBox(element.getClass())
                  ? element
                  : element == null ? "null" : "object";
      return Arrays.mismatch(
          Arrays.stream(list.toArray()).map(look).toArray(),
          Arrays.stream(elements).map(look).toArray());
    } finally {
      boolean _ = cell.compareAndSet(array, at, other, old);
    }
  }

  /** Another value that an array of plain data can hold. */
  private static @Nullable Object otherThan(@Nullable Object old, Object array) {
    Class<?> component = array.getClass().getComponentType();
    if (old != null) {
      return component.isPrimitive() ? Boxes.box(component, Boxes.bits(old) == 0 ? 1 : 0) : null;
    }
    return Arrays.stream((Object[]) array)
        .filter(Objects::nonNull)
        .findAny()
        .orElseGet(() -> sample(Schemas.ofArray(component).orElseThrow()));
  }

  /** An object of zeros or, if its constructor will not have those, of ones. */
  private static Object sample(Schema schema) {
    List<Class<?>> types = schema.leaves();
    long[] leaves = new long[types.size()];
    leaves[0] = 1;
    try {
      return Objects.requireNonNull(schema.build(leaves, 0));
    } catch (IllegalStateException rejected) {
      Arrays.setAll(
          leaves,
          l ->
              types.get(l) == float.class
                  ? Boxes.bits(1f)
                  : types.get(l) == double.class ? Boxes.bits(1.0) : types.get(l).isEnum() ? 0 : 1);
      return Objects.requireNonNull(schema.build(leaves, 0));
    }
  }
}
