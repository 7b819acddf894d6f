package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Lambda;
import dev.weft.internal.front.capture.Captures;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads objects on the Java heap. A final field of a constant object is a constant; everything else
 * is read at each launch.
 */
final class Hosts {
  private Hosts() {}

  /** An object that is the same in every launch. */
  static Val constant(Context cx, @Nullable Object object) {
    if (object == null) {
      return Val.Null.NULL;
    }
    if (object instanceof Enum<?> constant) {
      return Val.Struct.of(
          new Kind.Constant(constant.getDeclaringClass()), List.of(ordinal(constant)));
    }
    if (Boxes.isBox(object.getClass())) {
      return box(object.getClass(), primitive(object));
    }
    return new Val.Host(cx.captures().constant(object), object, true);
  }

  /** The number that stands for an enum constant in a kernel. */
  @SuppressWarnings("EnumOrdinal")
  static Value ordinal(Object constant) {
    return Value.i32(((Enum<?>) constant).ordinal());
  }

  /** The object in a slot. */
  static Val captured(Context cx, int slot) {
    Object sample = cx.captures().sample(slot);
    if (sample == null || Captures.isKeyed(sample)) {
      return constant(cx, sample);
    }
    if (Boxes.isBox(sample.getClass())) {
      return box(
          sample.getClass(),
          argument(cx, cx.captures().unboxed(slot), Boxes.unwrap(sample.getClass())));
    }
    return new Val.Host(slot, sample, false);
  }

  static Val box(Class<?> type, Val value) {
    return new Val.Struct(new Kind.Box(type), List.of(value), null);
  }

  /** The constant that a box holds. */
  static Val primitive(Object box) {
    return new Val.Num(
        Value.constant(Type.of(Scalar.computing(Boxes.unwrap(box.getClass()))), Boxes.bits(box)));
  }

  private static Val argument(Context cx, int word, Class<?> primitive) {
    return new Val.Num(cx.b.argument(word, Scalar.computing(primitive)));
  }

  /** A number that each launch works out from a captured object. The key says which. */
  static Value derived(
      Context cx, Val.Host owner, Object key, Scalar scalar, ToLongFunction<Object> make) {
    return cx.b.argument(cx.captures().derivedWord(owner.slot(), key, make), scalar);
  }

  /** As {@link #derived}, for a number that the kernel is then compiled for. */
  static long pinned(Context cx, Val.Host owner, Object key, ToLongFunction<Object> make) {
    return cx.captures().pin(cx.captures().derivedWord(owner.slot(), key, make));
  }

  static Val read(Context cx, Val.Host owner, Field field) {
    return read(cx, owner.slot(), owner.sample(), owner.constant(), field);
  }

  /** Initialises a class. If that fails, only the iterations that get here fault. */
  static void initialise(Context cx, Class<?> type) {
    try {
      cx.captures().initialise(type);
    } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
      throw cx.fail(
          message -> new NoClassDefFoundError(message).initCause(e),
          (_, _) -> "Could not initialize class " + type.getName());
    }
  }

  /** Initialises a class of the user's, as a {@code new} or a call of a static method does. */
  static void initialiseForUse(Context cx, Class<?> type) {
    if (!cx.isRoutine() && !type.isHidden() && !Faults.isLibrary(type.getName())) {
      initialise(cx, type);
    }
  }

  static Val readStatic(Context cx, Field field) {
    Class<?> owner = field.getDeclaringClass();
    String name = field.getName();
    if (owner == System.class) {
      return Reports.stream(cx, name);
    }
    if (!cx.isRoutine()) {
      initialise(cx, owner);
    }
    if (name.equals("$assertionsDisabled") && !field.trySetAccessible()) {
      return primitive(!owner.getNestHost().desiredAssertionStatus());
    } else if (name.startsWith("$SwitchMap$") || name.startsWith("$EnumSwitchMapping$")) {
      return table((int[]) Objects.requireNonNull(Captures.readNow(field, null)));
    }
    return read(cx, 0, null, !mayBeUnassigned(field), field);
  }

  /** A kernel that a static initialiser launches can see a final field before it has its value. */
  private static boolean mayBeUnassigned(Field field) {
    Object value = Captures.readNow(field, null);
    return (value == null || (field.getType().isPrimitive() && Boxes.bits(value) == 0))
        && LargeStack.isInitialising(field.getDeclaringClass()::equals);
  }

  static Val table(int[] entries) {
    return Val.Struct.of(new Kind.Table(Arrays.stream(entries).boxed().toList()), List.of());
  }

  private static Val read(
      Context cx, int slot, @Nullable Object owner, boolean constant, Field field) {
    boolean primitive = field.getType().isPrimitive();
    if (constant && Modifier.isFinal(field.getModifiers())) {
      Object value = Captures.readNow(field, owner);
      return primitive
          ? primitive(Objects.requireNonNull(value))
          : cx.columns.ifMany(constant(cx, value));
    }
    return primitive
        ? argument(cx, cx.captures().number(slot, field), field.getType())
        : cx.columns.ifMany(captured(cx, cx.captures().reference(slot, field)));
  }

  /** A struct as it is, or a record on the heap as the struct of its components. */
  static Val.Struct byValue(Context cx, Val value) {
    if (!(value instanceof Val.Host host)) {
      return (Val.Struct) value;
    }
    List<Val> parts = new ArrayList<>();
    for (Field field : ClassFields.of(host.type()).instance) {
      parts.add(read(cx, host, field));
    }
    return new Val.Struct(new Kind.Fields(host.type()), parts, identity(cx, host));
  }

  static Val.Identity identity(Context cx, Val.Host host) {
    return new Val.Identity(
        Value.i64(0), cx.b.argument(cx.captures().identity(host.slot()), Scalar.I32));
  }

  /** A lambda, whether it was made on the host or in the kernel; null for any other object. */
  static Val.@Nullable Struct closure(Context cx, Val value) {
    if (value instanceof Val.Host host && Lambda.isLambda(host.type())) {
      List<Val> captured = new ArrayList<>();
      for (int c = 0; c < ClassFields.of(host.type()).instance.size(); c++) {
        captured.add(read(cx, host, ClassFields.find(host.type(), Lambda.captureField(c))));
      }
      return new Val.Struct(
          new Kind.Closure(
              cx.lessons.lambdas.computeIfAbsent(host.type(), _ -> Lambda.of(host.sample())),
              List.<Class<?>>of(host.type().getInterfaces())
                  .subList(1, host.type().getInterfaces().length)),
          captured,
          null);
    }
    return value instanceof Val.Struct struct && struct.kind() instanceof Kind.Closure
        ? struct
        : null;
  }

  /** Lifts an action once for each constant that an enum value may be. */
  static Val forEachConstant(Context cx, Val.Struct value, Function<Val.Host, Val> action) {
    List<Val.Option> options = new ArrayList<>();
    for (Object constant : value.type().getEnumConstants()) {
      Value guard = cx.b.equal(value.value(0), ordinal(constant));
      if (!guard.is(0)) {
        options.add(
            new Val.Option(guard, new Val.Host(cx.captures().constant(constant), constant, true)));
      }
    }
    return cx.dispatch(Val.Choice.of(options), constant -> action.apply((Val.Host) constant));
  }
}
