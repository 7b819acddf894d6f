package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Branch;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Builds the body of a parallel for for a vector of iterations. A varying value becomes a vector; a
 * uniform or linear one stays a scalar, that of the first lane.
 *
 * <p>Code that does more than arithmetic runs only if some lane of its mask is on. That is what
 * makes it safe to do a uniform load, check or call once, without a mask.
 */
final class Widener {
  /** An arm of at most this much arithmetic runs without asking whether any lane needs it. */
  private static final int UNGUARDED = 24;

  private static final int LARGEST_PERMUTED = 250;

  final Builder b;
  final Uniformity uniformity;
  final int lanes;
  private final RowPrefetches prefetches;
  private final Rewriter copies;
  private final VectorAccesses accesses;

  /** Takes whether it is one of a run of vectors. */
  Widener(
      Rewriter copies,
      Builder b,
      Region body,
      int lanes,
      boolean hasNext,
      Predicate<Instruction> streams) {
    this.copies = copies;
    this.b = b;
    uniformity = new Uniformity(body, 1);
    this.lanes = lanes;
    var addresses = new LaneAddresses(this, body.parameters().getFirst());
    prefetches = new RowPrefetches(this, addresses);
    if (hasNext) {
      prefetches.plan(body, streams);
    }
    accesses =
        new VectorAccesses(
            this, addresses, lanes >= 8 && lanes <= 16 && body.size() <= LARGEST_PERMUTED, streams);
  }

  /** A value's first lane, if it is not varying. */
  Value scalar(Value old) {
    return copies.get(old);
  }

  /**
   * The same as an i64 index. It is widened at its lowest lane, the only one that is sure not to
   * have wrapped.
   */
  Value index(Value old) {
    long fall = Math.min(uniformity.of(old), 0) * (lanes - 1);
    return b.add(b.index(b.add(scalar(old), fall)), -fall);
  }

  /** A vector with its lanes in the opposite order. */
  Value reversed(Value vector) {
    Value iota = b.value(new Op.Iota(new Type(Scalar.I32, lanes)));
    return b.value(Op.Lanes.PERMUTE, vector, b.sub(iota.like(lanes - 1), iota));
  }

  Value vector(Value old) {
    long shape = uniformity.of(old);
    Value copy = copies.get(old);
    if (shape == Uniformity.VARYING) {
      return copy;
    }
    Value all = splat(copy);
    return shape == 0 ? all : b.add(all, b.mul(b.value(new Op.Iota(all.type())), shape));
  }

  Value splat(Value scalar) {
    return b.value(new Op.Splat(lanes), scalar);
  }

  /** What a value is in one lane. */
  Value lane(Value old, Value lane) {
    long shape = uniformity.of(old);
    Value copy = copies.get(old);
    if (shape != Uniformity.VARYING) {
      return shape == 0 ? copy : b.add(copy, b.mul(b.cast(copy.scalar(), lane), shape));
    }
    return old.scalar() == Scalar.BOOL
        ? b.nonZero(
            b.and(
                b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, bits(copy), b.index(lane)), Value.i64(1)))
        : b.value(Op.Lanes.EXTRACT, copy, lane);
  }

  Value bits(Value mask) {
    return b.value(Op.Lanes.MASK_BITS, mask);
  }

  /** The first lane that is on in a mask's bits. */
  Value lowest(Value bits) {
    return b.cast(Scalar.I32, b.unary(Op.Unary.TRAILING_ZEROS, bits));
  }

  /** A value in the form that another value, which it flows into, is kept in. */
  private Value as(Value target, Value old) {
    return uniformity.of(target) == Uniformity.VARYING ? vector(old) : scalar(old);
  }

  private List<Value> as(List<Value> targets, List<Value> old) {
    List<Value> values = new ArrayList<>();
    for (Value target : targets) {
      values.add(as(target, old.get(values.size())));
    }
    return values;
  }

  /** Builds a region whose parameters are bound. */
  void region(Region region, Value mask) {
    for (Instruction instruction : region.instructions()) {
      copies.bind(instruction.results(), instruction(instruction, mask));
    }
  }

  private List<Value> instruction(Instruction instruction, Value mask) {
    Op op = instruction.op();
    if (op instanceof Op.Convert(var how, _)
        && how == Op.Conversion.INDEX
        && instruction.result().scalar() == Scalar.I64
        && uniformity.of(instruction.result()) != Uniformity.VARYING) {
      return List.of(index(instruction.operand(0)));
    } else if (op instanceof Op.Pure) {
      return b.emit(op, pureOperands(instruction));
    } else if (op == Op.Control.IF) {
      return branch(instruction, mask);
    } else if (op == Op.Control.LOOP) {
      return loop(instruction, mask);
    }
    prefetches.before(instruction);
    return accesses.build(instruction, mask);
  }

  private List<Value> pureOperands(Instruction instruction) {
    List<Value> operands = new ArrayList<>();
    for (Value operand : instruction.operands()) {
      boolean uniformChoice =
          operands.isEmpty()
              && instruction.op() == Op.Ternary.SELECT
              && uniformity.isUniform(operand);
      operands.add(uniformChoice ? scalar(operand) : as(instruction.result(), operand));
    }
    return operands;
  }

  private List<Value> arm(Instruction branch, int which, Value mask) {
    Region arm = branch.regions().get(which);
    region(arm, mask);
    return as(branch.results(), arm.yields());
  }

  private List<Value> branch(Instruction branch, Value mask) {
    Value condition = branch.operand(0);
    if (uniformity.isUniform(condition)) {
      return b.choose(scalar(condition), () -> arm(branch, 0, mask), () -> arm(branch, 1, mask));
    }
    Value taken = vector(condition);
    List<Value> first = maskedArm(branch, 0, b.and(mask, taken));
    List<Value> second = maskedArm(branch, 1, b.and(mask, b.not(taken)));
    List<Value> results = new ArrayList<>();
    for (int r = 0; r < first.size(); r++) {
      boolean onlySecond = branch.body().yields().get(r).isUndefined();
      boolean onlyFirst = branch.regions().get(1).yields().get(r).isUndefined();
      results.add(
          onlyFirst
              ? first.get(r)
              : onlySecond ? second.get(r) : b.select(taken, first.get(r), second.get(r)));
    }
    return results;
  }

  private List<Value> maskedArm(Instruction branch, int which, Value mask) {
    Region arm = branch.regions().get(which);
    if (Branch.cost(arm) <= UNGUARDED
        || arm.instructions().stream().allMatch(i -> accesses.isCheapWithoutLanes(i, arm))) {
      return arm(branch, which, mask);
    }
    List<Value> unused = new ArrayList<>();
    for (Value result : branch.results()) {
      unused.add(
          Value.undefined(
              new Type(result.scalar(), uniformity.of(result) == Uniformity.VARYING ? lanes : 1)));
    }
    return b.choose(b.nonZero(bits(mask)), () -> arm(branch, which, mask), () -> unused);
  }

  /**
   * A loop that lanes leave at different times runs until the last does, and keeps what each left
   * with.
   */
  private List<Value> loop(Instruction old, Value mask) {
    List<Value> parameters = old.body().parameters();
    boolean divergent = !uniformity.isUniform(Loop.condition(old));
    List<Value> initial = as(parameters, old.operands());
    Loop loop = b.loop();
    copies.bind(parameters, initial.stream().map(loop::carry).toList());
    Value running = divergent ? loop.carry(mask) : mask;
    region(old.body(), running);
    List<Value> next = as(parameters, Loop.nextValues(old));
    for (int p = 0; p < parameters.size(); p++) {
      loop.next(copies.get(parameters.get(p)), next.get(p));
    }
    List<Value> exits = as(old.results(), Loop.exitValues(old));
    if (divergent) {
      exits.replaceAll(
          exit -> {
            Value kept = loop.carry(Value.undefined(exit.type()));
            loop.next(kept, b.select(running, exit, kept));
            return b.select(running, exit, kept);
          });
      Value again = b.and(running, vector(Loop.condition(old)));
      loop.next(running, again);
      loop.end(b.nonZero(bits(again)));
    } else {
      loop.end(scalar(Loop.condition(old)));
    }
    return exits.stream().map(loop::export).toList();
  }
}
