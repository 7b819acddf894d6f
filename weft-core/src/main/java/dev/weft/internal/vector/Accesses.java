package dev.weft.internal.vector;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Combiner;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.opt.Shapes;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds the memory accesses and other effects of a vector of iterations. What has no vector form
 * runs for each lane of the mask in turn.
 */
final class Accesses {
  private final Widener w;
  private final Builder b;
  private final Shapes shapes;

  Accesses(Widener widener) {
    this.w = widener;
    this.b = widener.b;
    this.shapes = widener.shapes;
  }

  /**
   * The first two operands of a vector access.
   *
   * @param stride between lanes, if the offset is a scalar
   */
  private record Address(Value base, Value offset, long stride) {}

  /** Whether an instruction of a short arm is safe and quick when no lane is on. */
  boolean isCheapWithoutLanes(Instruction instruction, Region arm) {
    Op op = instruction.op();
    if (op instanceof Op.Load load && load.order() != Op.Order.ATOMIC && load.count() == 1) {
      return shapes.isUniform(instruction.operand(0))
          && shapes.of(instruction.operand(1)) == load.scalar().bytes()
          && load.scalar().bytes() >= 4;
    }
    return arm.instructions().size() <= 12
        && (op instanceof Op.Pure || op instanceof Op.Accumulate);
  }

  List<Value> build(Instruction instruction, Value mask) {
    Op op = instruction.op();
    List<Value> operands = instruction.operands();
    boolean once =
        op instanceof Op.Load
            || op instanceof Op.Store
            || op instanceof Op.Prefetch
            || op instanceof Op.Check
            || op instanceof Op.Signal
            || (op instanceof Op.Call call && call.idempotent());
    if (once && shapes.areUniform(operands)) {
      return b.emit(op, operands.stream().map(w::scalar).toList());
    } else if (op instanceof Op.Load load && load.order() != Op.Order.ATOMIC) {
      Address at = address(instruction);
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
      return b.emit(vector, List.of(at.base(), at.offset(), mask));
    } else if (op instanceof Op.Store store && store.order() == Op.Order.PLAIN) {
      Address at = address(instruction);
      List<Value> vectors = new ArrayList<>(List.of(at.base(), at.offset(), mask));
      operands.subList(2, operands.size()).forEach(value -> vectors.add(w.vector(value)));
      return b.emit(new Op.VectorStore(store.displacement(), at.stride()), vectors);
    } else if (op instanceof Op.Packed) {
      return new PackedRows(w, instruction).build(mask);
    } else if (op instanceof Op.AddTo add) {
      add(add, instruction, mask);
    } else if (op instanceof Op.Check) {
      Value failed = w.bits(b.and(mask, b.not(w.vector(operands.getFirst()))));
      Value any =
          shapes.isUniform(operands.getFirst())
              ? b.not(w.scalar(operands.getFirst()))
              : b.nonZero(failed);
      b.when(
          any,
          () ->
              fail(
                  instruction,
                  lowest(shapes.isUniform(operands.getFirst()) ? w.bits(mask) : failed)));
    } else if (op instanceof Op.Accumulate(var scalar)) {
      Op.Accumulator into = Vectoriser.widen(scalar, w.lanes);
      b.effect(
          new Op.Accumulate(into), b.select(mask, w.vector(operands.getFirst()), into.identity()));
    } else {
      return eachLane(instruction, mask);
    }
    return List.of();
  }

  private Value lowest(Value bits) {
    return b.cast(Scalar.I32, b.unary(Op.Unary.TRAILING_ZEROS, bits));
  }

  private void fail(Instruction check, Value lane) {
    List<Value> operands = new ArrayList<>(List.of(Value.FALSE));
    check
        .operands()
        .subList(1, check.operands().size())
        .forEach(detail -> operands.add(w.lane(detail, lane)));
    var _ = b.emit(check.op(), operands);
  }

  private Address address(Instruction access) {
    Value base = access.operand(0);
    Value offset = access.operand(1);
    long stride = shapes.of(offset);
    if (shapes.isUniform(base) && stride != Shapes.VARYING && stride > 0) {
      return new Address(w.scalar(base), w.scalar(offset), stride);
    }
    return scattered(access);
  }

  /** An address with an offset for each lane, and all that the lanes share in its base. */
  private Address scattered(Instruction access) {
    Value base = Value.i64(0);
    Value offset = w.splat(base);
    List<Value> terms = new ArrayList<>(access.operands().subList(0, 2));
    while (!terms.isEmpty()) {
      Value term = terms.removeLast();
      if (shapes.isUniform(term)) {
        base = b.add(base, w.scalar(term));
      } else if (term.isA(Op.Binary.ADD)
          && (shapes.isUniform(term.operand(0)) || shapes.isUniform(term.operand(1)))) {
        terms.addAll(List.of(term.operand(0), term.operand(1)));
      } else {
        offset = b.add(offset, w.vector(term));
      }
    }
    return new Address(base, offset, 0);
  }

  private void add(Op.AddTo add, Instruction instruction, Value mask) {
    Value mode = w.scalar(instruction.operand(2));
    List<Value> values =
        instruction.operands().subList(3, instruction.operands().size()).stream()
            .map(w::vector)
            .toList();
    Scalar scalar = values.getFirst().scalar();
    if (shapes.areUniform(instruction.operands().subList(0, 2))) {
      List<Value> operands =
          new ArrayList<>(
              List.of(w.scalar(instruction.operand(0)), w.scalar(instruction.operand(1)), mode));
      Value nothing = new Op.Accumulator(0, values.getFirst().type(), Combiner.ADD).identity();
      values.forEach(value -> operands.add(b.value(Op.Lanes.SUM, b.select(mask, value, nothing))));
      var _ = b.emit(add, operands);
      return;
    }
    Address at = address(instruction);
    Value apart =
        at.stride() == scalar.bytes() && add.count() == 1
            ? b.not(b.equal(mode, Value.i32(Op.AddMode.SHARED.ordinal())))
            : Value.FALSE;
    var _ =
        b.choose(
            apart,
            () -> addContiguous(add, at, mode, values.getFirst(), mask),
            () -> {
              Address each = scattered(instruction);
              List<Value> operands = new ArrayList<>(List.of(each.base(), each.offset(), mode));
              operands.addAll(values);
              operands.add(mask);
              return b.emit(add, operands);
            });
  }

  private List<Value> addContiguous(Op.AddTo add, Address at, Value mode, Value value, Value mask) {
    Value old =
        b.value(
            new Op.VectorLoad(value.scalar(), 1, add.displacement(), at.stride(), Op.Order.PLAIN),
            at.base(),
            at.offset(),
            mask);
    Value sum = b.add(old, value);
    if (value.scalar().isFloat()) {
      Value flipped = b.unary(Op.Unary.NEGATE, b.sub(value, old));
      sum = b.select(b.equal(mode, Value.i32(Op.AddMode.SHADOW.ordinal())), flipped, sum);
    }
    return b.emit(
        new Op.VectorStore(add.displacement(), at.stride()),
        List.of(at.base(), at.offset(), mask, sum));
  }

  private List<Value> eachLane(Instruction instruction, Value mask) {
    Value all = w.bits(mask);
    Loop loop = b.loop();
    Value left = loop.carry(all);
    Value lane = lowest(left);
    List<Value> operands =
        instruction.operands().stream().map(operand -> w.lane(operand, lane)).toList();
    List<Value> scalars = b.emit(instruction.op(), operands);
    // Neighbouring iterations often want the same block, and one call can answer them all.
    Value served =
        instruction.op() instanceof Op.Call call && call.idempotent()
            ? lanesWith(instruction, operands, mask)
            : null;
    List<Value> vectors = new ArrayList<>();
    for (Value result : scalars) {
      // Conditions are gathered as integers, since no machine inserts into a mask.
      Value element =
          result.scalar() == Scalar.BOOL
              ? b.convert(Op.Conversion.UNSIGNED, Scalar.I32, result)
              : result;
      Value vector = loop.carry(Value.undefined(new Type(element.scalar(), w.lanes)));
      vectors.add(
          served == null
              ? b.value(Op.Lanes.INSERT, vector, lane, element)
              : b.select(served, w.splat(element), vector));
      loop.next(vector, vectors.getLast());
    }
    Value rest = b.and(left, served == null ? b.add(left, -1) : b.not(w.bits(served)));
    loop.next(left, rest);
    loop.end(b.nonZero(rest));
    List<Value> results = new ArrayList<>();
    for (Value vector : vectors) {
      boolean condition = instruction.results().get(results.size()).scalar() == Scalar.BOOL;
      results.add(condition ? b.nonZero(loop.export(vector)) : loop.export(vector));
    }
    return results;
  }

  /** The lanes of a mask in which an instruction has these operands, all of which are integers. */
  private Value lanesWith(Instruction instruction, List<Value> operands, Value mask) {
    for (int o = 0; o < operands.size(); o++) {
      Value old = instruction.operand(o);
      mask =
          shapes.isUniform(old)
              ? mask
              : b.and(mask, b.equal(w.vector(old), w.splat(operands.get(o))));
    }
    return mask;
  }
}
