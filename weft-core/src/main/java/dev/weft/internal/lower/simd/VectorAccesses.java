package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Slopes;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.simd.LaneAddresses.Address;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Builds the memory accesses and other effects of a vector of iterations. What has no vector form
 * is left to {@link Scalarisation}.
 */
final class VectorAccesses {
  private final Widener w;
  private final Builder b;
  private final Uniformity uniformity;
  private final LaneAddresses addresses;

  private final boolean mayPermute;
  private final Predicate<Instruction> streams;

  /** Takes whether the code is short enough for some of its gathers to be built in two ways. */
  VectorAccesses(
      Widener widener,
      LaneAddresses addresses,
      boolean mayPermute,
      Predicate<Instruction> streams) {
    this.streams = streams;
    this.mayPermute = mayPermute;
    this.addresses = addresses;
    this.w = widener;
    this.b = widener.b;
    this.uniformity = widener.uniformity;
  }

  /** Whether an instruction of a short arm is safe and quick when no lane is on. */
  boolean isCheapWithoutLanes(Instruction instruction, Region arm) {
    Op op = instruction.op();
    if (op instanceof Op.Load load && load.order() != Op.Order.ATOMIC && load.count() == 1) {
      return uniformity.isUniform(instruction.operand(0))
          && uniformity.of(instruction.operand(1)) == load.scalar().bytes()
          && load.scalar().bytes() >= 4
          && !load.space().equals(Op.LOCAL_SPACE);
    }
    return arm.instructions().size() <= 12
        && (op instanceof Op.Pure || op instanceof Op.Accumulate);
  }

  List<Value> build(Instruction instruction, Value mask) {
    Op op = instruction.op();
    List<Value> operands = instruction.operands();
    boolean once =
        op instanceof Op.Store
            || op instanceof Op.Prefetch
            || op instanceof Op.Check
            || op instanceof Op.Signal
            || (op instanceof Op.Call call && call.idempotent());
    if (op instanceof Op.Load && uniformity.areUniform(operands)) {
      Address at = addresses.shared(instruction);
      return b.emit(op, List.of(at.base(), at.offset()));
    } else if (once && uniformity.areUniform(operands)) {
      return b.emit(op, operands.stream().map(w::scalar).toList());
    } else if (op instanceof Op.Load load && load.order() != Op.Order.ATOMIC) {
      return load(load, instruction, mask);
    } else if (op instanceof Op.Store store && store.order() == Op.Order.PLAIN) {
      store(store, instruction, mask);
    } else if (op instanceof Op.LeastOfLanes && uniformity.areUniform(operands)) {
      return List.of(w.scalar(operands.getFirst()));
    } else if (op instanceof Op.LeastOfLanes && operands.getFirst().scalar() == Scalar.BOOL) {
      return List.of(b.not(b.nonZero(w.bits(b.and(mask, b.not(w.vector(operands.getFirst())))))));
    } else if (op instanceof Op.LeastOfLanes) {
      Value own = w.vector(operands.getFirst());
      return List.of(
          b.value(
              Op.Lanes.MIN,
              b.select(mask, own, new Op.Accumulator(0, own.type(), Op.Binary.MIN).identity())));
    } else if (op instanceof Op.CountOfLanes) {
      Value holding = w.bits(b.and(mask, w.vector(operands.getFirst())));
      return List.of(b.cast(Scalar.I32, b.unary(Op.Unary.BIT_COUNT, holding)));
    } else if (op instanceof Op.Scan(var into)) {
      Value terms = w.vector(operands.getFirst());
      terms = b.select(mask, terms, terms.like(0));
      Value sums = b.value(Op.Lanes.RUNNING_SUM, terms);
      Value before = b.value(new Op.Total(into));
      b.effect(
          new Op.Accumulate(into),
          b.add(before, b.value(Op.Lanes.EXTRACT, sums, Value.i32(w.lanes - 1))));
      return List.of(b.add(w.splat(before), b.sub(sums, terms)));
    } else if (op instanceof Op.Prefetch) {
      prefetch(instruction);
    } else if (op instanceof Op.Packed) {
      return new PackedRows(w, instruction).build(mask);
    } else if (op instanceof Op.AddTo add) {
      add(add, instruction, mask);
    } else if (op instanceof Op.Check) {
      Value failed = w.bits(b.and(mask, b.not(w.vector(operands.getFirst()))));
      Value any =
          uniformity.isUniform(operands.getFirst())
              ? b.not(w.scalar(operands.getFirst()))
              : b.nonZero(failed);
      b.when(
          any,
          () ->
              fail(
                  instruction,
                  w.lowest(uniformity.isUniform(operands.getFirst()) ? w.bits(mask) : failed)));
    } else if (op instanceof Op.Accumulate(var scalar)) {
      Op.Accumulator into = Vectoriser.widen(scalar, w.lanes);
      b.effect(
          new Op.Accumulate(into), b.select(mask, w.vector(operands.getFirst()), into.identity()));
    } else if (op instanceof Op.Atomic atomic
        && (atomic.how() == Op.Binary.MIN || atomic.how() == Op.Binary.MAX)) {
      return extreme(atomic, instruction, mask);
    } else {
      return new Scalarisation(w, instruction).build(mask);
    }
    return List.of();
  }

  private List<Value> load(Op.Load load, Instruction instruction, Value mask) {
    if (falls(instruction, load.scalar(), load.count())) {
      return load(load, addresses.reversed(instruction), w.reversed(mask)).stream()
          .map(w::reversed)
          .toList();
    }
    if (isLocalRow(load.space(), instruction, load.scalar())) {
      return load(load, addresses.of(instruction), mask.like(1));
    }
    int bytes = load.count() * load.scalar().bytes();
    if (w.lanes >= 4
        && bytes <= BrokenRow.LARGEST_ELEMENT
        && addresses.stride(instruction) == Uniformity.VARYING
        && addresses.indexed(instruction, bytes) instanceof LaneAddresses.Indexed row
        && Slopes.isBrokenRow(row.index(), uniformity)) {
      return new BrokenRow(w, load, row).build(mask, (at, on) -> load(load, at, on));
    }
    Supplier<List<Value>> usual =
        () -> {
          Address spared =
              addresses.stride(instruction) > 0 ? null : addresses.withoutMask(instruction, mask);
          return spared != null
              ? load(load, spared, mask.like(1))
              : load(load, addresses.of(instruction), mask);
        };
    LaneAddresses.Indexed near =
        mayPermute
                && load.count() == 1
                && load.scalar().bytes() == 4
                && addresses.stride(instruction) == Uniformity.VARYING
            ? addresses.indexed(instruction, 4)
            : null;
    return near != null && Slopes.isGentle(near.index(), uniformity)
        ? permuted(load, near, mask, usual)
        : usual.get();
  }

  /** Such a row is moved whole, since a load must wait for a masked store to reach the cache. */
  private boolean isLocalRow(String space, Instruction access, Scalar scalar) {
    return space.equals(Op.LOCAL_SPACE) && addresses.stride(access) == scalar.bytes();
  }

  private List<Value> load(Op.Load load, Address at, Value mask) {
    // Where each lane's record is loaded by itself, four scalars are cheaper than three.
    boolean padded =
        load.count() == 3
            && load.scalar().bytes() == 4
            && at.stride() != 12
            && load.space().equals(Op.ANY_SPACE);
    var vector =
        new Op.VectorLoad(
            load.scalar(),
            padded ? 4 : load.count(),
            load.displacement(),
            at.stride(),
            load.order());
    return unmaskedIfWhole(
        at, load.scalar(), mask, on -> b.emit(vector, List.of(at.base(), at.offset(), on)));
  }

  /** Lanes that lie a known, long way apart need no vector of addresses if all are on. */
  private List<Value> unmaskedIfWhole(
      Address at, Scalar scalar, Value mask, Function<Value, List<Value>> access) {
    if (at.offset().type().isVector() || at.stride() <= 4L * scalar.bytes() || mask.is(1)) {
      return access.apply(mask);
    }
    return b.choose(
        b.nonZero(w.bits(b.not(mask))), () -> access.apply(mask), () -> access.apply(mask.like(1)));
  }

  /**
   * * Loads all from the first lane's element to the last's and permutes it, if that is short and
   * covers every lane.
   */
  private List<Value> permuted(
      Op.Load load, LaneAddresses.Indexed at, Value mask, Supplier<List<Value>> otherwise) {
    Value bits = w.bits(mask);
    Value first = w.lane(at.index(), w.lowest(bits));
    Value last =
        w.lane(
            at.index(),
            b.sub(
                Value.i32(Long.SIZE - 1),
                b.cast(Scalar.I32, b.unary(Op.Unary.LEADING_ZEROS, bits))));
    Value span = b.sub(last, first);
    Value lanes = b.sub(w.vector(at.index()), w.splat(first));
    Value strays = b.and(mask, b.compare(Op.Compare.UNSIGNED_LESS, w.splat(span), lanes));
    return b.choose(
        b.and(b.within(span, Value.i32(w.lanes)), b.not(b.nonZero(w.bits(strays)))),
        () -> {
          Value covered =
              b.compare(Op.Compare.LESS_EQUAL, b.value(new Op.Iota(lanes.type())), w.splat(span));
          Value row =
              load(load, new Address(at.base(), b.mul(b.index(first), 4), 4), covered).getFirst();
          return List.of(b.value(Op.Lanes.PERMUTE, row, lanes));
        },
        otherwise);
  }

  private void store(Op.Store store, Instruction instruction, Value mask) {
    List<Value> values = instruction.operands().subList(2, instruction.operands().size());
    if (isLocalRow(store.space(), instruction, values.getFirst().scalar()) && !mask.is(1)) {
      Address at = addresses.of(instruction);
      var load =
          new Op.Load(
              values.getFirst().scalar(), 1, store.displacement(), Op.Order.PLAIN, store.space());
      Value merged =
          b.select(mask, w.vector(values.getFirst()), load(load, at, mask.like(1)).getFirst());
      b.effect(
          new Op.VectorStore(store.displacement(), at.stride(), false),
          at.base(),
          at.offset(),
          mask.like(1),
          merged);
      return;
    }
    boolean falls = falls(instruction, values.getFirst().scalar(), values.size());
    Address at = falls ? addresses.reversed(instruction) : addresses.of(instruction);
    List<Value> vectors = new ArrayList<>(List.of(mask));
    values.forEach(value -> vectors.add(w.vector(value)));
    vectors.replaceAll(vector -> falls ? w.reversed(vector) : vector);
    var op = new Op.VectorStore(store.displacement(), at.stride(), streams.test(instruction));
    var _ =
        unmaskedIfWhole(
            at,
            values.getFirst().scalar(),
            vectors.removeFirst(),
            on ->
                b.emit(
                    op,
                    Stream.concat(Stream.of(at.base(), at.offset(), on), vectors.stream())
                        .toList()));
  }

  /** Whether each lane's record lies just below that of the one before. */
  private boolean falls(Instruction access, Scalar scalar, int count) {
    long stride = addresses.stride(access);
    return stride <= (long) -count * scalar.bytes() && stride >= -4L * scalar.bytes();
  }

  /** It does no harm in masked lanes. */
  private void prefetch(Instruction instruction) {
    Address at = addresses.of(instruction);
    boolean apart = at.offset().type().isVector();
    for (int lane = 0; lane < (apart || at.stride() >= 64 ? w.lanes : 1); lane++) {
      b.effect(
          instruction.op(),
          at.base(),
          apart
              ? b.value(Op.Lanes.EXTRACT, at.offset(), Value.i32(lane))
              : b.add(at.offset(), lane * at.stride()));
    }
  }

  private void fail(Instruction check, Value lane) {
    List<Value> operands = new ArrayList<>(List.of(Value.FALSE));
    check
        .operands()
        .subList(1, check.operands().size())
        .forEach(detail -> operands.add(w.lane(detail, lane)));
    var _ = b.emit(check.op(), operands);
  }

  private void add(Op.AddTo add, Instruction instruction, Value mask) {
    Value mode = w.scalar(instruction.operand(2));
    List<Value> values =
        instruction.operands().subList(3, instruction.operands().size()).stream()
            .map(w::vector)
            .toList();
    Scalar scalar = values.getFirst().scalar();
    if (add.how() != Op.Binary.BINNED
        && uniformity.areUniform(instruction.operands().subList(0, 2))) {
      List<Value> operands =
          new ArrayList<>(
              List.of(w.scalar(instruction.operand(0)), w.scalar(instruction.operand(1)), mode));
      Value nothing = new Op.Accumulator(0, values.getFirst().type(), add.how()).identity();
      if (values.size() == w.lanes && mode.is(Op.AddMode.PRIVATE_COPY.ordinal())) {
        Value sums = sums(values.stream().map(value -> b.select(mask, value, nothing)).toList());
        sums = add.how() == Op.Binary.SUM ? b.cast(Scalar.F64, sums) : sums;
        CopyAdds.contiguous(
            b,
            new Op.AddTo(add.count(), add.displacement(), Op.Binary.ADD),
            operands.get(0),
            operands.get(1),
            mode,
            sums,
            mask.like(1));
        return;
      }
      values.forEach(value -> operands.add(b.value(Op.Lanes.SUM, b.select(mask, value, nothing))));
      var _ = b.emit(add, operands);
      return;
    }
    Address at = addresses.of(instruction);
    Value apart =
        at.stride() == scalar.bytes() && add.count() == 1
            ? b.not(b.equal(mode, Value.i32(Op.AddMode.SHARED.ordinal())))
            : Value.FALSE;
    b.either(
        apart,
        () -> CopyAdds.contiguous(b, add, at.base(), at.offset(), mode, values.getFirst(), mask),
        () -> {
          Address each = addresses.scattered(instruction);
          List<Value> operands = new ArrayList<>(List.of(each.base(), each.offset(), mode));
          operands.addAll(values);
          operands.add(mask);
          var _ = b.emit(add, operands);
        });
  }

  /** For as many vectors as lanes, the sum of each in one lane. Each round halves their number. */
  private Value sums(List<Value> vectors) {
    int half = vectors.size() / 2;
    if (half == 0) {
      return vectors.getFirst();
    }
    Value lane = b.value(new Op.Iota(vectors.getFirst().type().with(Scalar.I32)));
    Value upper = b.nonZero(b.and(lane, lane.like(half)));
    Value across = b.binary(Op.Binary.XOR, lane, lane.like(half));
    List<Value> folded = new ArrayList<>();
    for (int v = 0; v < half; v++) {
      Value low = vectors.get(v);
      Value high = vectors.get(v + half);
      folded.add(
          b.add(
              b.select(upper, high, low),
              b.value(Op.Lanes.PERMUTE, b.select(upper, low, high), across)));
    }
    return sums(folded);
  }

  /**
   * An atomic minimum or maximum. Most change nothing, and those are done once they have seen their
   * cell.
   */
  private List<Value> extreme(Op.Atomic atomic, Instruction instruction, Value mask) {
    Scalar scalar = instruction.result().scalar();
    Value old;
    if (uniformity.areUniform(instruction.operands().subList(0, 2))) {
      var load = new Op.Load(scalar, 1, atomic.displacement(), Op.Order.ATOMIC, Op.ANY_SPACE);
      old =
          w.splat(
              b.value(load, w.scalar(instruction.operand(0)), w.scalar(instruction.operand(1))));
    } else {
      Address at = addresses.of(instruction);
      var load = new Op.VectorLoad(scalar, 1, atomic.displacement(), at.stride(), Op.Order.PLAIN);
      old = b.value(load, at.base(), at.offset(), mask);
    }
    Value kept = b.binary(atomic.how(), old, w.vector(instruction.operand(2)));
    Value changing = b.and(mask, b.not(b.equal(b.bits(old), b.bits(kept))));
    return List.of(
        b.pick(
            b.nonZero(w.bits(changing)),
            () ->
                b.select(
                    changing, new Scalarisation(w, instruction).build(changing).getFirst(), old),
            () -> old));
  }
}
