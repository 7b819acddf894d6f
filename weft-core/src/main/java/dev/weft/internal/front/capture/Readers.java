package dev.weft.internal.front.capture;

import dev.weft.internal.front.bytecode.JdkFields;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.layout.Schemas;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the parts of Java objects. */
final class Readers {
  /** Fields that the JDK closes, but whose values its methods give. */
  @SuppressWarnings("EnumOrdinal")
  private static final Map<String, Reader> CLOSED =
      Map.ofEntries(
          part(Enum.class, "name", constant -> ((Enum<?>) constant).name()),
          part(Enum.class, "ordinal", constant -> ((Enum<?>) constant).ordinal()),
          part(Optional.class, "value", optional -> ((Optional<?>) optional).orElse(null)),
          part(OptionalInt.class, "isPresent", optional -> ((OptionalInt) optional).isPresent()),
          part(OptionalInt.class, "value", optional -> ((OptionalInt) optional).orElse(0)),
          part(OptionalLong.class, "isPresent", optional -> ((OptionalLong) optional).isPresent()),
          part(OptionalLong.class, "value", optional -> ((OptionalLong) optional).orElse(0)),
          part(
              OptionalDouble.class,
              "isPresent",
              optional -> ((OptionalDouble) optional).isPresent()),
          part(OptionalDouble.class, "value", optional -> ((OptionalDouble) optional).orElse(0)),
          part(BitSet.class, "words", bits -> ((BitSet) bits).toLongArray()),
          part(
              BitSet.class,
              "wordsInUse",
              bits -> Math.ceilDiv(((BitSet) bits).length(), Long.SIZE)),
          empty(Optional.empty()),
          empty(OptionalInt.empty()),
          empty(OptionalLong.empty()),
          empty(OptionalDouble.empty()));

  private Readers() {}

  /** Reads one part of an object; a primitive comes boxed. */
  @FunctionalInterface
  interface Reader {
    @Nullable Object read(@Nullable Object owner);
  }

  private static Map.Entry<String, Reader> part(
      Class<?> type, String name, Function<Object, @Nullable Object> getter) {
    return Map.entry(
        type.getName() + "." + name, owner -> getter.apply(Objects.requireNonNull(owner)));
  }

  private static Map.Entry<String, Reader> empty(Object optional) {
    return Map.entry(optional.getClass().getName() + ".EMPTY", _ -> optional);
  }

  static Class<?> initialise(Class<?> type) {
    try {
      return Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new NoClassDefFoundError(type.getName());
    }
  }

  /** Reads an instance field, or a static one, whose owner is then ignored. */
  static Reader of(Field field) {
    Reader closed = CLOSED.get(field.getDeclaringClass().getName() + "." + field.getName());
    if (closed != null) {
      return closed;
    }
    MethodHandle getter;
    try {
      if (!field.trySetAccessible() && !JdkFields.open(field)) {
        field.setAccessible(true);
      }
      getter = MethodHandles.lookup().unreflectGetter(field);
    } catch (IllegalAccessException | InaccessibleObjectException e) {
      throw Unreadable.closed(field.getDeclaringClass(), e);
    }
    if (Modifier.isStatic(field.getModifiers())) {
      getter = MethodHandles.dropArguments(getter, 0, Object.class);
    }
    return new Getter(getter.asType(MethodType.genericMethodType(1)));
  }

  private record Getter(MethodHandle handle) implements Reader {
    @Override
    public @Nullable Object read(@Nullable Object owner) {
      try {
        return (Object) handle.invokeExact(owner);
      } catch (Throwable e) {
        throw Handles.unchecked(e);
      }
    }
  }

  /** A list's elements, in an array whose type is plain data if one such type covers them all. */
  static Object[] snapshot(Collection<?> list, @Nullable Class<?> preferred) {
    Object[] elements = list.toArray();
    if (preferred != null && holdsAll(preferred.getComponentType(), elements)) {
      return typed(preferred.getComponentType(), elements);
    }
    Object sample = Arrays.stream(elements).filter(Objects::nonNull).findFirst().orElse(null);
    if (sample == null) {
      return elements;
    }
    Class<?> first =
        sample instanceof Enum<?> constant ? constant.getDeclaringClass() : sample.getClass();
    List<Class<?>> candidates = new ArrayList<>(List.of(first));
    for (int c = 0; c < candidates.size() && !Boxes.isBox(first); c++) {
      candidates.addAll(List.of(candidates.get(c).getInterfaces()));
    }
    // The widest type keeps the kernel's key the same as the mix of elements changes.
    for (Class<?> type : candidates.reversed()) {
      if (Schemas.ofArray(type).isPresent() && holdsAll(type, elements)) {
        return typed(type, elements);
      }
    }
    return elements;
  }

  private static boolean holdsAll(Class<?> type, Object[] elements) {
    return Arrays.stream(elements).allMatch(e -> e == null || type.isInstance(e));
  }

  private static Object[] typed(Class<?> type, Object[] elements) {
    return Arrays.asList(elements).toArray((Object[]) Array.newInstance(type, 0));
  }

  static boolean looksForNull(List<?> list) {
    try {
      var _ = list.contains(null);
      return true;
    } catch (NullPointerException refused) {
      return false;
    }
  }
}
