package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a load whose lanes lie in a row but for a few, as at a clamped or periodic edge. Those in
 * the row are one masked load, and each other element is loaded once for all the lanes that need
 * it.
 *
 * <pre>x[max(n - 1, 0)] for n in [0, 16)  =>  x[-1 .. 14] without its first lane; x[0] for that
 * </pre>
 */
final class BrokenRow {
  /** A row of larger elements is loaded lane by lane in any case. */
  static final int LARGEST_ELEMENT = 16;

  private final Widener w;
  private final Builder b;
  private final Op.Load load;
  private final LaneAddresses.Indexed at;
  private final Value index;

  BrokenRow(Widener widener, Op.Load load, LaneAddresses.Indexed at) {
    w = widener;
    b = widener.b;
    this.load = load;
    this.at = at;
    index = w.vector(at.index());
  }

  /** Takes what loads a row under a mask. */
  List<Value> build(Value mask, BiFunction<LaneAddresses.Address, Value, List<Value>> loadRow) {
    Value linear = unclamped(at.index());
    Value first =
        linear != null
            ? w.scalar(linear)
            : b.add(w.lane(at.index(), Value.i32(w.lanes / 2)), -w.lanes / 2);
    Value inRow = b.equal(index, b.add(w.splat(first), b.value(new Op.Iota(index.type()))));
    // The row may start before the first element, at lanes that are off.
    Value start = b.add(at.base(), b.mul(b.cast(Scalar.I64, first), at.scale()));
    List<Value> row =
        loadRow.apply(
            new LaneAddresses.Address(start, Value.i64(0), at.scale()), b.and(mask, inRow));
    Value strays = b.and(mask, b.not(inRow));
    return b.choose(
        any(strays),
        () -> linear != null ? patchEnds(row, strays) : patchEach(row, strays),
        () -> row);
  }

  /** The linear value that an index is a clamp of, if it is one. */
  private @Nullable Value unclamped(Value value) {
    if (w.uniformity.of(value) == 1) {
      return value;
    }
    return (value.isA(Op.Binary.MIN) || value.isA(Op.Binary.MAX))
        ? unclamped(value.operand(moving(value)))
        : null;
  }

  private int moving(Value clamp) {
    return w.uniformity.isUniform(clamp.operand(0)) ? 1 : 0;
  }

  /** What a clamp makes of a number. */
  private Value clamped(Value value, int number) {
    return w.uniformity.of(value) == 1
        ? Value.i32(number)
        : b.value(
            Objects.requireNonNull(value.op()),
            clamped(value.operand(moving(value)), number),
            w.scalar(value.operand(1 - moving(value))));
  }

  /** What a clamp has changed is one of its two limits, which need no lane to tell them. */
  private List<Value> patchEnds(List<Value> row, Value strays) {
    List<Value> patched = row;
    for (int far : new int[] {Integer.MIN_VALUE, Integer.MAX_VALUE}) {
      Value end = clamped(at.index(), far);
      Value lanes = b.and(strays, b.equal(index, w.splat(end)));
      List<Value> before = patched;
      patched = b.choose(any(lanes), () -> patch(before, end, lanes), () -> before);
    }
    return patched;
  }

  private List<Value> patchEach(List<Value> row, Value strays) {
    Loop loop = b.loop();
    Value left = loop.carry(strays);
    List<Value> before = row.stream().map(loop::carry).toList();
    Value all = b.value(Op.Lanes.PERMUTE, index, w.splat(w.lowest(w.bits(left))));
    Value lanes = b.equal(index, all);
    List<Value> patched = patch(before, b.value(Op.Lanes.EXTRACT, all, Value.i32(0)), lanes);
    for (int v = 0; v < patched.size(); v++) {
      loop.next(before.get(v), patched.get(v));
    }
    loop.next(left, b.and(left, b.not(lanes)));
    loop.end(any(b.and(left, b.not(lanes))));
    return patched.stream().map(loop::export).toList();
  }

  private List<Value> patch(List<Value> vectors, Value element, Value lanes) {
    List<Value> own = b.emit(load, List.of(at.base(), b.mul(b.index(element), at.scale())));
    return IntStream.range(0, own.size())
        .mapToObj(v -> b.select(lanes, w.splat(own.get(v)), vectors.get(v)))
        .toList();
  }

  private Value any(Value lanes) {
    return b.nonZero(w.bits(lanes));
  }
}
