package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.function.Supplier;

/** Builds accesses to the 32-bit words at i64 positions from a base. */
record Words(Builder b, Value base) {
  static Words control(Builder b) {
    return new Words(b, Given.CONTROL.i64(b));
  }

  Value load(Value position, Op.Order order) {
    return b.value(new Op.Load(Scalar.I32, 1, 0, order, Op.ANY_SPACE), base, position);
  }

  /** Loads a word that does not change during the dispatch. */
  Value constant(Value position) {
    return load(position, Op.Order.STABLE);
  }

  Value acquire(Value position) {
    return load(position, Op.Order.ATOMIC);
  }

  void store(Value position, Value word) {
    b.effect(new Op.Store(0, Op.Order.PLAIN, Op.ANY_SPACE, -1), base, position, word);
  }

  /** Returns the old word. */
  Value atomic(Op.Binary how, Value position, Value operand) {
    return b.value(new Op.Atomic(how, 0), base, position, operand);
  }

  Value compareAndSet(Value position, Value expected, Value word) {
    return b.value(new Op.CompareAndSet(0), base, position, expected, word);
  }

  /** Sets some bits of a word. Most threads find them set, and need no atomic. */
  void raise(Value position, Value bits) {
    b.when(
        b.not(b.equal(b.and(acquire(position), bits), bits)),
        () -> {
          var _ = atomic(Op.Binary.OR, position, bits);
        });
  }

  /** Stores a word unless one that is not zero is there, and returns the one that stays. */
  Value settle(Value position, Supplier<Value> word) {
    Value seen = acquire(position);
    return b.pick(
        b.nonZero(seen),
        () -> seen,
        () -> {
          Value own = word.get();
          var _ = compareAndSet(position, Value.i32(0), own);
          Value now = acquire(position);
          // A racing deactivation may have cleared it again.
          return b.select(b.nonZero(now), now, own);
        });
  }

  /** The position that a stored link leads to. */
  Value follow(Value link) {
    return b.mul(b.convert(Op.Conversion.UNSIGNED, Scalar.I64, link), 8);
  }

  /** The stored form of a link to a position. */
  Value linkTo(Value position) {
    return b.cast(Scalar.I32, b.shiftRight(position, 3));
  }
}
