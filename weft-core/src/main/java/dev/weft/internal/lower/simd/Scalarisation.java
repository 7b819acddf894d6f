package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a loop in which lanes take turns at an instruction that has no vector form. Neighbouring
 * iterations often want the same block, counter or list, so where the instruction allows it, one
 * round serves all the lanes that have the same operands.
 */
final class Scalarisation {
  /**
   * What one round did.
   *
   * @param served the bits of the lanes that need no other round
   * @param results a vector for each of the instruction's, right in those lanes; or a scalar, if
   *     only the round's own lane was served
   */
  private record Round(Value served, List<Value> results) {}

  private final Widener w;
  private final Builder b;
  private final Instruction instruction;

  Scalarisation(Widener widener, Instruction instruction) {
    this.w = widener;
    this.b = widener.b;
    this.instruction = instruction;
  }

  /** Takes a mask in which some lane is on. */
  List<Value> build(Value mask) {
    Value all = w.bits(mask);
    Loop loop = b.loop();
    Value left = loop.carry(all);
    Value lane = w.lowest(left);
    Round round =
        round(instruction.operands().stream().map(operand -> w.lane(operand, lane)).toList(), left);
    List<Value> vectors = new ArrayList<>();
    for (Value result : round.results()) {
      // Conditions are gathered as integers, since no machine inserts into a mask.
      Value part =
          result.scalar() == Scalar.BOOL
              ? b.convert(Op.Conversion.UNSIGNED, Scalar.I32, result)
              : result;
      Value vector = loop.carry(Value.undefined(new Type(part.scalar(), w.lanes)));
      vectors.add(
          part.type().isVector()
              ? b.select(b.value(new Op.BitsMask(w.lanes), round.served()), part, vector)
              : b.value(Op.Lanes.INSERT, vector, lane, part));
      loop.next(vector, vectors.getLast());
    }
    Value rest = b.and(left, b.not(round.served()));
    loop.next(left, rest);
    loop.end(b.nonZero(rest));
    List<Value> results = new ArrayList<>();
    for (Value vector : vectors) {
      boolean condition = instruction.results().get(results.size()).scalar() == Scalar.BOOL;
      results.add(condition ? b.nonZero(loop.export(vector)) : loop.export(vector));
    }
    return results;
  }

  private Round round(List<Value> operands, Value left) {
    Op op = instruction.op();
    Value own = b.and(left, b.unary(Op.Unary.NEGATE, left));
    if (op instanceof Op.Call call && call.idempotent()) {
      return new Round(alike(operands, left), b.emit(op, operands).stream().map(w::splat).toList());
    } else if (op instanceof Op.Atomic atomic
        && atomic.how() == Op.Binary.ADD
        && !operands.getLast().scalar().isFloat()) {
      Value served = alike(operands, left);
      return numbered(served, runFor(served, operands), operands.getLast());
    } else if (op instanceof Op.Call call && call.sharing() == Op.Sharing.COUNTED) {
      Value alike = alike(operands, left);
      Value first = runFor(alike, operands);
      Value refused = b.less(first, Value.i32(0));
      return numbered(
          b.select(refused, own, alike),
          b.pick(refused, () -> b.emit(op, operands).getFirst(), () -> first),
          operands.getLast());
    }
    return new Round(own, b.emit(op, operands));
  }

  /** Those of some lanes in which the instruction has these operands, all of them integers. */
  private Value alike(List<Value> operands, Value among) {
    for (int o = 0; o < operands.size(); o++) {
      Value old = instruction.operand(o);
      if (!w.uniformity.isUniform(old)) {
        among = b.and(among, w.bits(b.equal(w.vector(old), w.splat(operands.get(o)))));
      }
    }
    return among;
  }

  /** Runs the instruction with its last operand multiplied by a number of lanes. */
  private Value runFor(Value served, List<Value> operands) {
    List<Value> all = new ArrayList<>(operands);
    Value step = all.removeLast();
    all.add(b.mul(step, b.cast(step.scalar(), b.unary(Op.Unary.BIT_COUNT, served))));
    return b.emit(instruction.op(), all).getFirst();
  }

  /** Gives the lanes that were served a first value, and then a step more for each. */
  private Round numbered(Value served, Value first, Value step) {
    Scalar word = w.lanes <= 32 ? Scalar.I32 : Scalar.I64;
    Value iota = b.value(new Op.Iota(new Type(word, w.lanes)));
    Value below = b.add(b.binary(Op.Binary.SHIFT_LEFT, iota.like(1), iota), -1);
    Value before = b.unary(Op.Unary.BIT_COUNT, b.and(w.splat(b.cast(word, served)), below));
    return new Round(
        served,
        List.of(b.add(w.splat(first), b.mul(b.cast(step.scalar(), before), w.splat(step)))));
  }
}
