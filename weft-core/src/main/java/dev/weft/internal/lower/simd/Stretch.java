package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The numbers of a parallel for, from some start on, that meet a growing set of conditions. Its
 * ends are built as i64s, so wrapping cannot hide anything.
 */
final class Stretch {
  private final Builder b;
  final Value start;
  private Value low = Value.i64(0);
  private Value high = Value.i64(Integer.MAX_VALUE);
  private Value possible = Value.TRUE;
  private final Map<List<Object>, Value> loaded = new HashMap<>();

  Stretch(Builder b, Value start) {
    this.b = b;
    this.start = start;
  }

  /** Empties the stretch unless a condition holds. */
  void require(Value condition) {
    possible = b.and(possible, condition);
  }

  /** All that has been required. */
  Value required() {
    return possible;
  }

  /**
   * Narrows it to where {@code stride * number + offset} is below a limit, or else is not.
   *
   * @param falls whether the stride is expected to be negative; a wrong guess empties the stretch
   */
  void bound(Value stride, boolean falls, Value offset, Value limit, boolean below) {
    Value room = b.sub(limit, offset);
    if (stride.is(0)) {
      Value isBelow = b.less(Value.i64(0), room);
      require(below ? isBelow : b.not(isBelow));
    } else if (falls) {
      bound(b.unary(Op.Unary.NEGATE, stride), false, room, Value.i64(1), !below);
    } else {
      require(b.less(Value.i64(0), stride));
      Value first = b.binary(Binary.DIV, b.add(room, b.add(stride, -1)), stride);
      high = below ? b.binary(Binary.MIN, high, first) : high;
      low = below ? low : b.binary(Binary.MAX, low, first);
    }
  }

  /**
   * Loads a constant ahead of the stretch. Its address is good if a condition and all that has been
   * required hold; otherwise the result is unspecified.
   */
  Value load(Op.Load load, List<Value> address, Value condition) {
    return loaded.computeIfAbsent(
        List.of(load, address, condition),
        _ -> {
          Value at = b.add(b.add(address.get(0), address.get(1)), load.displacement());
          Value safe =
              b.select(b.and(possible, condition), at, b.argument(Abi.MESSAGE, Scalar.I64));
          return b.value(
              new Op.Load(load.scalar(), 1, 0, load.order(), load.space()), safe, Value.i64(0));
        });
  }

  /** How many numbers from the start, and below {@code to}, lie in it. */
  Value length(Value to) {
    Value from = b.cast(Scalar.I64, start);
    Value reached = b.and(possible, b.compare(Op.Compare.LESS_EQUAL, low, from));
    Value end = b.binary(Binary.MIN, high, b.cast(Scalar.I64, to));
    Value length = b.binary(Binary.MAX, b.sub(end, from), Value.i64(0));
    return b.select(reached, b.cast(Scalar.I32, length), Value.i32(0));
  }
}
