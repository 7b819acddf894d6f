package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value for each bit of a vector of words, as a table of scalars that some {@link BitPlanes}
 * index. Any pure operation can be done to the entries, and only its result is put into planes:
 *
 * <pre>(rule >> n) &amp; 1, with n in [0, 8]  =>  nine entries: (rule >> 0) &amp; 1, and so on
 * </pre>
 *
 * @param keys none if all bits share the value
 * @param entries one for each combination of the keys' integers, with the first key fastest
 * @param isKey whether it is just its one key
 */
record SlicedValue(List<BitPlanes> keys, List<Value> entries, boolean isKey) {
  /** Integers have planes up to this size, which also bounds a table. */
  private static final int LARGEST = 127;

  static SlicedValue shared(Value scalar) {
    return new SlicedValue(List.of(), List.of(scalar), false);
  }

  /** Null if the planes' integers are too large. */
  static @Nullable SlicedValue of(BitPlanes planes, Type type) {
    if (planes.low() < -LARGEST || planes.high() > LARGEST) {
      return null;
    }
    List<Value> integers =
        LongStream.rangeClosed(planes.low(), planes.high())
            .mapToObj(each -> Value.constant(type, each))
            .toList();
    return new SlicedValue(List.of(planes), integers, true);
  }

  /** Builds a pure operation for vectors of a type; null if that would take too large a table. */
  static @Nullable SlicedValue apply(
      Builder b, Type words, Op op, List<SlicedValue> operands, Type result) {
    if (operands.stream().allMatch(operand -> operand.interval() != null)) {
      IntFunction<BitPlanes> planes = at -> operands.get(at).planes(b, words);
      BitPlanes direct =
          switch (op) {
            case Binary.ADD, Binary.SUB ->
                result.scalar() == Scalar.BOOL
                    ? null
                    : planes.apply(0).plus(b, planes.apply(1), op == Binary.SUB);
            case Binary.AND, Binary.OR, Binary.XOR ->
                planes.apply(0).bitwise(b, (Binary) op, planes.apply(1));
            case Op.Ternary.SELECT ->
                BitPlanes.select(b, planes.apply(0).plane(0), planes.apply(1), planes.apply(2));
            default -> null;
          };
      if (direct != null) {
        return of(direct, result);
      }
    }
    return tabulate(b, op, operands);
  }

  private static @Nullable SlicedValue tabulate(Builder b, Op op, List<SlicedValue> operands) {
    List<BitPlanes> keys =
        operands.stream().flatMap(operand -> operand.keys.stream()).distinct().toList();
    double size = keys.stream().mapToDouble(BitPlanes::size).reduce(1, (x, y) -> x * y);
    if (size > 2 * LARGEST + 1) {
      return null;
    }
    List<Value> entries = new ArrayList<>();
    for (int row = 0; row < size; row++) {
      List<Value> scalars = new ArrayList<>();
      for (SlicedValue operand : operands) {
        scalars.add(operand.entry(keys, row));
      }
      entries.add(b.emit(op, scalars).getFirst());
    }
    return new SlicedValue(keys, entries, false);
  }

  /** The entry that goes with a row of a table whose keys include this one's. */
  private Value entry(List<BitPlanes> all, int row) {
    int own = 0;
    for (BitPlanes key : all) {
      own += keys.contains(key) ? row % key.size() * stride(keys.indexOf(key)) : 0;
      row /= key.size();
    }
    return entries.get(own);
  }

  private int stride(int position) {
    return keys.subList(0, position).stream().mapToInt(BitPlanes::size).reduce(1, (x, y) -> x * y);
  }

  /** What the entries lie in; null unless they are conditions or small integers. */
  private @Nullable LongSummaryStatistics interval() {
    var interval = new LongSummaryStatistics();
    for (Value entry : entries) {
      if (entry.scalar().isFloat() || !include(entry, interval)) {
        return null;
      }
    }
    return interval.getMin() >= -LARGEST && interval.getMax() <= LARGEST ? interval : null;
  }

  private static boolean include(Value scalar, LongSummaryStatistics interval) {
    if (scalar.isConstant()) {
      interval.accept(scalar.bits());
    } else if (scalar.scalar() == Scalar.BOOL) {
      interval.accept(0);
      interval.accept(1);
    } else if (scalar.isA(Binary.AND) && scalar.operand(1).bits() > 0) {
      interval.accept(0);
      interval.accept(scalar.operand(1).bits());
    } else {
      return scalar.isA(Op.Ternary.SELECT)
          && Stream.of(scalar.operand(1), scalar.operand(2))
              .allMatch(arm -> arm.isConstant() && include(arm, interval));
    }
    return true;
  }

  private BitPlanes planes(Builder b, Type words) {
    LongSummaryStatistics interval = Objects.requireNonNull(interval());
    return isKey
        ? keys.getFirst()
        : BitPlanes.of(interval.getMin(), interval.getMax(), k -> plane(b, words, k));
  }

  /** Builds one bit of an integer or a condition. */
  Value plane(Builder b, Type words, int k) {
    return isKey ? keys.getFirst().plane(k) : plane(b, words, k, keys.size() - 1, 0);
  }

  private Value plane(Builder b, Type words, int k, int position, int row) {
    if (position >= 0) {
      BitPlanes key = keys.get(position);
      return key.lookUp(
          b,
          at -> plane(b, words, k, position - 1, row + (int) (at - key.low()) * stride(position)));
    }
    Value entry = entries.get(row);
    Value set =
        entry.scalar() == Scalar.BOOL
            ? entry
            : b.nonZero(b.and(b.shiftRight(entry, k), entry.like(1)));
    return b.value(new Op.Splat(words.lanes()), b.select(set, Value.i64(-1), Value.i64(0)));
  }
}
