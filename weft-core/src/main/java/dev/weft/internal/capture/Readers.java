package dev.weft.internal.capture;

import dev.weft.internal.bytecode.Unreadable;
import dev.weft.internal.layout.Boxes;
import dev.weft.internal.layout.Handles;
import dev.weft.internal.layout.Schemas;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the parts of Java objects. */
final class Readers {
  private Readers() {}

  /** Reads one part of an object; a primitive comes boxed. */
  @FunctionalInterface
  interface Reader {
    @Nullable Object read(@Nullable Object owner);
  }

  /** Reads an instance field, or a static one, whose owner is then ignored. */
  static Reader of(Field field) {
    MethodHandle getter;
    try {
      field.setAccessible(true);
      getter = MethodHandles.lookup().unreflectGetter(field);
    } catch (IllegalAccessException | InaccessibleObjectException e) {
      throw Unreadable.closed(field.getDeclaringClass(), e);
    }
    if (Modifier.isStatic(field.getModifiers())) {
      getter = MethodHandles.dropArguments(getter, 0, Object.class);
    }
    MethodHandle handle = getter.asType(MethodType.genericMethodType(1));
    return owner -> {
      try {
        return (Object) handle.invokeExact(owner);
      } catch (Throwable e) {
        throw Handles.unchecked(e);
      }
    };
  }

  /** A list's elements, in an array whose type is plain data if one such type covers them all. */
  static Object[] snapshot(List<?> list) {
    Object[] elements = list.toArray();
    if (elements.length == 0 || elements[0] == null) {
      return elements;
    }
    Class<?> first = elements[0] instanceof Enum<?> constant ? constant.getDeclaringClass() : elements[0].getClass();
    List<Class<?>> candidates = new ArrayList<>(List.of(first));
    for (int c = 0; c < candidates.size() && !Boxes.isBox(first); c++) {
      candidates.addAll(List.of(candidates.get(c).getInterfaces()));
    }
    // The widest type keeps the kernel's key the same as the mix of elements changes.
    for (Class<?> type : candidates.reversed()) {
      if (Schemas.ofArray(type).isPresent() && list.stream().allMatch(e -> e == null || type.isInstance(e))) {
        return list.toArray((Object[]) Array.newInstance(type, 0));
      }
    }
    return elements;
  }
}
