package dev.weft.internal.front.capture;

import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.TreeDomain;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The trees and the captured arrays that a kernel writes.
 *
 * <p>The host runs a {@code toString} that cannot be lifted when it gets the kernel's message, and
 * would then see these as they were at some other time. This class makes that an error.
 */
public final class Changes {
  private final Set<Integer> trees = new HashSet<>();
  private final Set<Integer> arraySlots = new LinkedHashSet<>();

  Changes() {}

  /** Notes a tree, by its number in the kernel. */
  public void noteTree(int number) {
    trees.add(number);
  }

  boolean writesTree(int number) {
    return trees.contains(number);
  }

  void noteArray(int slot) {
    arraySlots.add(slot);
  }

  /** The arrays that a launch writes, with the rows in place of an array of arrays. */
  Set<Object> arrays(Binding binding) {
    Set<Object> arrays = Collections.newSetFromMap(new IdentityHashMap<>());
    arraySlots.forEach(slot -> addRows(binding.object(slot), arrays));
    return arrays;
  }

  /** Whether {@link #arrays} may hold an array of objects. */
  boolean hasObjectArrays(Binding binding) {
    return arraySlots.stream()
        .map(slot -> binding.object(slot).getClass())
        .anyMatch(Changes::holdsObjects);
  }

  private static boolean holdsObjects(Class<?> type) {
    return type.isArray()
        && (type.getComponentType().isArray()
            ? holdsObjects(type.getComponentType())
            : !type.getComponentType().isPrimitive());
  }

  static void addRows(@Nullable Object array, Set<Object> into) {
    if (array instanceof Object[] rows && rows.getClass().getComponentType().isArray()) {
      for (Object row : rows) {
        addRows(row, into);
      }
    } else if (array != null) {
      into.add(array);
    }
  }

  /** Runs host code, and throws if it uses a tree that the launch writes. */
  <T extends @Nullable Object> T withoutTrees(
      Binding binding, Supplier<T> work, Function<String, RuntimeException> failure) {
    return HostDomain.watching(
        domain -> {
          if (domain instanceof TreeDomain cells
              && trees.stream().anyMatch(tree -> cells.tree().holds(binding.trees.get(tree)))) {
            throw failure.apply(domain.name());
          }
        },
        work);
  }

  /**
   * A recipe for text that throws rather than show the wrong state.
   *
   * @param slots of the captured objects that the text shows
   * @param trace the calls that lead to where the text is used
   */
  public Site.Recipe guard(Site.Recipe text, List<Integer> slots, List<StackTraceElement> trace) {
    return (details, binding) -> {
      Set<Object> arrays = arrays(binding);
      for (int slot : slots) {
        if (!arrays.isEmpty() && reaches(binding.object(slot), arrays)) {
          throw stale("an array behind a " + binding.object(slot).getClass().getName(), trace);
        }
      }
      return this.<@Nullable Object>withoutTrees(
          binding, () -> text.build(details, binding), name -> stale(name, trace));
    };
  }

  private static RuntimeException stale(String what, List<StackTraceElement> trace) {
    // A result has no line in the kernel, so the host's frames give one.
    List<StackTraceElement> frames = new ArrayList<>(trace);
    if (frames.isEmpty()) {
      frames.addAll(List.of(new Throwable().getStackTrace()));
    }
    return new IllegalStateException(
        Faults.located(
            "The kernel changes "
                + what
                + ", so a toString that only the host can run would not see it as it is then:"
                + " join the numbers with + instead",
            frames.toArray(new StackTraceElement[0])));
  }

  /** Whether an object's methods could come to one of some arrays. */
  private static boolean reaches(Object start, Set<Object> arrays) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<@Nullable Object> pending = new ArrayList<>(List.of(start));
    while (!pending.isEmpty()) {
      Object object = pending.removeLast();
      if (object == null || !seen.add(object)) {
        continue;
      }
      if (arrays.contains(object) || ListViews.isViewOfAny(object, arrays)) {
        return true;
      }
      addParts(object, pending);
    }
    return false;
  }

  private static void addParts(Object object, List<@Nullable Object> parts) {
    if (Faults.isLibrary(object.getClass().getName()) || object instanceof Object[]) {
      switch (object) {
        case Object[] elements -> parts.addAll(Arrays.asList(elements));
        case Collection<?> elements -> parts.addAll(elements);
        case Map<?, ?> map -> parts.addAll(map.entrySet());
        case Map.Entry<?, ?> entry -> parts.addAll(Arrays.asList(entry.getKey(), entry.getValue()));
        case Optional<?> optional -> parts.add(optional.orElse(null));
        case Buffer buffer when buffer.hasArray() -> parts.add(buffer.array());
        default -> {}
      }
      return;
    }
    for (Class<?> type = object.getClass();
        type != null && !Faults.isLibrary(type.getName());
        type = type.getSuperclass()) {
      addFields(type, object, parts);
      for (Class<?> outer = type.getEnclosingClass();
          outer != null;
          outer = outer.getEnclosingClass()) {
        addFields(outer, null, parts);
      }
    }
  }

  /** Adds the objects in a class's static fields, and in an instance's if there is one. */
  private static void addFields(
      Class<?> type, @Nullable Object instance, List<@Nullable Object> parts) {
    for (Field field : type.getDeclaredFields()) {
      if (!field.getType().isPrimitive()
          && (instance != null || Modifier.isStatic(field.getModifiers()))
          && field.trySetAccessible()) {
        parts.add(Readers.of(field).read(instance));
      }
    }
  }
}
