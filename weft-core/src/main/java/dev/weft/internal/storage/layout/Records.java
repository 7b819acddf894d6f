package dev.weft.internal.storage.layout;

import dev.weft.Components;
import dev.weft.internal.front.bytecode.ClassCache;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.math.Index;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.SoftReference;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes, on the host, the record that has given components.
 *
 * <p>Java makes a record only through its canonical constructor, which may reject its arguments or
 * store others. So each result is checked. A record that its constructor would not make again is
 * kept when its components are taken, for as long as the heap has room, and is given back for them.
 */
public final class Records {
  private static final ClassCache<Records> ALL =
      new ClassCache<>(
          type -> {
            try {
              return new Records(type);
            } catch (ReflectiveOperationException e) {
              throw new InaccessibleObjectException(e.toString());
            }
          });

  private final Class<?> type;
  private final List<MethodHandle> getters = new ArrayList<>();
  private final MethodHandle constructor;

  /** Weft's vectors and matrices store what they are given, so they need no checks. */
  private final boolean trusted;

  private final boolean mayChange;
  private volatile SoftReference<@Nullable Map<Object, Object>> kept = new SoftReference<>(null);

  private Records(Class<?> type) throws ReflectiveOperationException {
    this.type = type;
    List<Class<?>> types = new ArrayList<>();
    // An accessor may be overridden, and give something else.
    for (Field field : Components.of(type)) {
      types.add(field.getType());
      field.setAccessible(true);
      getters.add(
          MethodHandles.lookup().unreflectGetter(field).asType(MethodType.genericMethodType(1)));
    }
    Constructor<?> canonical = type.getDeclaredConstructor(types.toArray(new Class<?>[0]));
    canonical.setAccessible(true);
    constructor =
        MethodHandles.lookup()
            .unreflectConstructor(canonical)
            .asFixedArity()
            .asType(MethodType.genericMethodType(types.size()))
            .asSpreader(Object[].class, types.size());
    trusted = isMaths(type);
    mayChange = !trusted && !storesItsArguments(MethodType.methodType(void.class, types));
  }

  /**
   * The maker of a record class.
   *
   * @throws InaccessibleObjectException if its module does not open its package
   */
  public static Records of(Class<?> type) {
    return ALL.get(type);
  }

  /** Whether a class is one of Weft's vectors, matrices or indices. */
  public static boolean isMaths(Class<?> type) {
    return type.getPackageName().equals(Index.class.getPackageName());
  }

  /** Whether the canonical constructor's code shows that it at most checks its arguments. */
  private boolean storesItsArguments(MethodType signature) {
    List<Instruction> code;
    try {
      code = Method.find(type, "<init>", signature.descriptorString()).graph().instructions();
    } catch (Unreadable e) {
      return false;
    }
    Map<String, Integer> slots = new HashMap<>();
    int end = 1;
    for (Field component : Components.of(type)) {
      slots.put(component.getName(), end);
      end += TypeKind.from(component.getType()).slotSize();
    }
    for (int at = 0; at < code.size(); at++) {
      boolean harmless =
          switch (code.get(at)) {
            case StoreInstruction store -> store.slot() >= end;
            case IncrementInstruction increment -> increment.slot() >= end;
            case FieldInstruction put when put.opcode() == Opcode.PUTFIELD ->
                loads(code.get(at - 2), 0)
                    && loads(code.get(at - 1), slots.getOrDefault(put.name().stringValue(), -1));
            default -> true;
          };
      if (!harmless) {
        return false;
      }
    }
    return true;
  }

  private static boolean loads(Instruction instruction, int slot) {
    return instruction instanceof LoadInstruction load && load.slot() == slot;
  }

  /** Whether {@link #keep} has anything to do. */
  public boolean mayChange() {
    return mayChange;
  }

  /** What a record stores for a component. */
  @Nullable Object component(Object record, int position) {
    try {
      return (Object) getters.get(position).invokeExact(record);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  private @Nullable Object[] components(Object record) {
    @Nullable Object[] components = new Object[getters.size()];
    Arrays.setAll(components, position -> component(record, position));
    return components;
  }

  /** Notes a record of plain data whose components are being stored, in case they are read back. */
  public void keep(Object record) {
    if (!mayChange) {
      return;
    }
    @Nullable Object[] components = components(record);
    try {
      var _ = make(components);
    } catch (IllegalStateException notAgain) {
      table().put(key(components), record);
    }
  }

  private synchronized Map<Object, Object> table() {
    Map<Object, Object> table = kept.get();
    if (table == null) {
      table = new ConcurrentHashMap<>();
      kept = new SoftReference<>(table);
    }
    return table;
  }

  /**
   * A record with exactly these components.
   *
   * @throws IllegalStateException if there is no way to make it
   */
  public Object make(@Nullable Object[] components) {
    Map<Object, Object> table = kept.get();
    Object made = table == null ? null : table.get(key(components));
    if (made != null) {
      return made;
    }
    try {
      made = (Object) constructor.invokeExact(components);
    } catch (RuntimeException | AssertionError e) {
      throw new IllegalStateException(problem(components, "rejects them"), e);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
    for (int c = 0; !trusted && c < components.length; c++) {
      if (!same(components[c], component(made, c))) {
        throw new IllegalStateException(problem(components, "changes them"));
      }
    }
    return made;
  }

  /** A defensive copy of an array or a list is as good as the original. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean same(@Nullable Object given, @Nullable Object stored) {
    return given == stored || Objects.deepEquals(content(given), content(stored));
  }

  private static List<@Nullable Object> key(@Nullable Object[] components) {
    List<@Nullable Object> key = new ArrayList<>();
    for (Object component : components) {
      key.add(content(component));
    }
    return key;
  }

  /** A value whose {@code equals} is not the user's. */
  private static @Nullable Object content(@Nullable Object value) {
    if (value != null && value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value))
          .mapToObj(e -> content(Array.get(value, e)))
          .toList();
    }
    return value != null && Components.isComposite(value.getClass())
        ? List.of(value.getClass(), key(of(value.getClass()).components(value)))
        : value;
  }

  private String problem(@Nullable Object[] components, String what) {
    return "The host cannot make a %s with the components %s, because its constructor %s;"
            .formatted(type.getName(), Arrays.deepToString(components), what)
        + " move that code to a static factory method, or read the components through member";
  }
}
