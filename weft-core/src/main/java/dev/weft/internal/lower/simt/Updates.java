package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Builds atomic changes that a device has no instruction for. Each returns the old value. */
final class Updates {
  /**
   * After this many iterations a thread waits more slowly, since some drivers allow only so many.
   */
  private static final int EAGER_TRIPS = 64;

  private static final int SLOW_LOOKS = 32;

  private Updates() {}

  static Value word(Words words, Value position, UnaryOperator<Value> change) {
    return swapping(words, position, Scalar.I32, change);
  }

  /** Changes an integer by compare-and-set. It writes nothing if nothing changes. */
  static Value swapping(Words words, Value position, Scalar scalar, UnaryOperator<Value> change) {
    Builder b = words.b();
    Loop loop = b.loop();
    Value old =
        b.value(new Op.Load(scalar, 1, 0, Op.Order.ATOMIC, Op.ANY_SPACE), words.base(), position);
    Value changed = change.apply(old);
    loop.end(
        b.not(
            b.pick(
                b.equal(old, changed),
                () -> Value.TRUE,
                () -> words.compareAndSet(position, old, changed))));
    return loop.export(old);
  }

  /**
   * Builds work under the lock of a position. The lock is taken and released within one iteration
   * of the loop, so lanes that run in step never wait for each other.
   */
  static Value locked(Builder b, Value position, Supplier<Value> work) {
    Words control = Words.control(b);
    Value hash = b.mul(b.cast(Scalar.I32, b.shiftRight(position, 2)), 0x9E3779B1);
    Value number = b.shiftRight(hash, 32 - Integer.numberOfTrailingZeros(Control.LOCK_COUNT));
    Value lock = b.add(b.mul(b.index(number), 4), Control.LOCKS);
    Loop loop = b.loop();
    Value trip = loop.carry(Value.i32(0));
    Value taken = control.compareAndSet(lock, Value.i32(0), Value.i32(1));
    Value result =
        b.pick(
            taken,
            () -> {
              b.effect(GridOp.Sync.FENCE);
              Value old = work.get();
              b.effect(GridOp.Sync.FENCE);
              var _ = control.atomic(Op.Binary.AND, lock, Value.i32(0));
              return old;
            },
            () -> Value.undefined(Type.I64));
    b.when(
        b.less(Value.i32(EAGER_TRIPS), trip),
        () -> {
          for (int look = 0; look < SLOW_LOOKS; look++) {
            var _ = control.atomic(Op.Binary.OR, lock, Value.i32(0));
          }
        });
    loop.next(trip, b.add(trip, 1));
    loop.end(b.not(taken));
    return loop.export(result);
  }
}
