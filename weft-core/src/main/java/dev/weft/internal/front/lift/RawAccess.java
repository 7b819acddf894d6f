package dev.weft.internal.front.lift;

import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the JDK's code does to raw memory, for the objects that a kernel makes of its classes:
 * buffers over arrays, and atomic numbers, which no other iteration can see.
 */
final class RawAccess {
  private RawAccess() {}

  static boolean isRaw(Class<?> type) {
    return type.getName().equals("jdk.internal.misc.Unsafe")
        || type.getName().equals("jdk.internal.misc.ScopedMemoryAccess");
  }

  /** Whether an object is one whose methods would be refused if other threads could use it. */
  static boolean isPrivateAtomic(Val object) {
    return object instanceof Val.Mutable
        && (object.type() == AtomicInteger.class
            || object.type() == AtomicLong.class
            || object.type() == Random.class);
  }

  static Val call(Context cx, Call call) {
    String name = call.name();
    if (name.matches("(get|put)(Char|Short|Int|Long)Unaligned")
        && call.rest().size() >= 4
        && call.argument(2).options().stream()
            .allMatch(base -> References.is(base.value(), byte[].class))) {
      return bytes(cx, call);
    } else if (name.matches("(getAndAdd|getAndSet|compareAndSet|weakCompareAndSet)(Int|Long).*")
        && isPrivateAtomic(call.argument(1))) {
      return atomic(cx, call);
    }
    throw cx.refuse(
        "it works on raw memory, which a kernel cannot; call it before the launch and capture the result, or write it as a loop");
  }

  /** The arguments are a session, an array, an offset, any value, and whether it is big-endian. */
  private static Val bytes(Context cx, Call call) {
    boolean puts = call.name().startsWith("put");
    Class<?> type = puts ? call.parameter(3) : Calls.erased(call.signature().returnType());
    Value first =
        Hosts.readStatic(
                cx, ClassFields.find(ByteBuffer.allocate(0).getClass(), "ARRAY_BASE_OFFSET"))
            .value();
    Val at = new Val.Num(cx.b.cast(Scalar.I32, cx.b.sub(call.argument(3).value(), first)));
    Val count = Hosts.primitive(Scalar.storing(type).bytes());
    if (puts) {
      return Calls.helper(
          cx,
          Substitutes.class,
          "putBytes",
          call.argument(2),
          at,
          count,
          call.argument(5),
          new Val.Num(cx.b.cast(Scalar.I64, call.argument(4).value())));
    }
    Value bits =
        Calls.helper(
                cx, Substitutes.class, "getBytes", call.argument(2), at, count, call.argument(4))
            .value();
    return new Val.Num(Leaves.widen(cx.b, cx.b.cast(Scalar.storing(type), bits), type));
  }

  /** The arguments are the object, its field's offset, and one or two values. */
  private static Val atomic(Context cx, Call call) {
    Val object = call.argument(1);
    Field field = ClassFields.find(object.type(), "value");
    Value old = Instances.read(cx, object, field).value();
    Value given = call.argument(3).value();
    if (call.name().startsWith("getAnd")) {
      Instances.write(
          cx,
          object,
          field,
          new Val.Num(call.name().startsWith("getAndAdd") ? cx.b.add(old, given) : given));
      return new Val.Num(old);
    }
    Instances.write(
        cx,
        object,
        field,
        new Val.Num(cx.b.select(cx.b.equal(old, given), call.argument(4).value(), old)));
    return cx.flag(cx.b.equal(old, given));
  }
}
