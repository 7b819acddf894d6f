package dev.weft.internal.vector;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Op.Compare;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds, at run time, a stretch of a spread's numbers in which its bounds checks pass, its boundary
 * tests go the usual way, and its clamps and wraps change nothing.
 *
 * <p>It follows the values that are the spread's number plus something from outside. Each test of
 * one holds on an interval of the number, worked out in 64 bits so that wrapping cannot hide
 * anything, and the stretch is what all those intervals share. Guessing the usual way wrongly only
 * makes it shorter.
 */
final class Interior {
  /** A wrap with a shorter period would leave no room for whole vectors. */
  private static final int SHORTEST_PERIOD = 64;

  private final Builder b;
  private final Rewriter outside;
  private final Set<Region> regions = new HashSet<>();
  private final Value start;

  /** For each value that is the number plus something, that something. */
  private final Map<Value, Value> offsets = new HashMap<>();

  /** The values that are the same throughout the stretch, though they were not before. */
  private final Map<Value, Value> fixed = new HashMap<>();

  /** How the conditions that decide between much and little work are expected to come out. */
  private final Map<Value, Boolean> expected = new HashMap<>();

  private Value low = Value.i64(0);
  private Value high = Value.i64(Integer.MAX_VALUE);
  private Value possible = Value.TRUE;

  /** Builds the bounds of the stretch around the number {@code start}. */
  Interior(Builder b, Rewriter outside, Region body, Value start) {
    this.b = b;
    this.outside = outside;
    this.start = start;
    regions.add(body);
    body.forEachNested(instruction -> regions.addAll(instruction.regions()));
    offsets.put(body.parameters().getFirst(), Value.i32(0));
    body.forEachNested(this::noteExpectation);
    body.forEachNested(this::follow);
  }

  /** How many numbers from the start, and below {@code to}, lie in the stretch. */
  Value length(Value to) {
    Value reached = b.and(possible, b.compare(Compare.LESS_EQUAL, low, wide(start)));
    Value length =
        b.binary(
            Binary.MAX, b.sub(b.binary(Binary.MIN, high, wide(to)), wide(start)), Value.i64(0));
    return b.select(reached, b.cast(Scalar.I32, length), Value.i32(0));
  }

  /** What a value of the body is within the stretch, at a number; null if it is what it was. */
  @Nullable Value simplified(Value value, Value number) {
    Value offset = offsets.get(value);
    return offset != null ? b.add(number, offset) : fixed.get(value);
  }

  /** The conditions from outside that the stretch makes sure of. */
  Value assumed() {
    return possible;
  }

  private void noteExpectation(Instruction instruction) {
    if (instruction.op() instanceof Op.Check) {
      expect(instruction.operand(0), true, true);
    } else if (instruction.op() == Op.Control.IF) {
      int then = work(instruction.body());
      int otherwise = work(instruction.regions().get(1));
      // A lone branch around little work is as likely to be a boundary's special case as its guard.
      if (Math.min(then, otherwise) <= 0
          && Math.max(then, otherwise) > 0
          && !testsEquality(instruction.operand(0))) {
        expect(instruction.operand(0), then > otherwise, false);
      }
    }
  }

  /** The memory accesses in a region, or -1 if it only faults. */
  private static int work(Region arm) {
    int[] accesses = {0};
    arm.forEachNested(
        instruction ->
            accesses[0] +=
                instruction.op() instanceof Op.Memory || instruction.op() == Op.Control.LOOP
                    ? 1
                    : 0);
    boolean faults =
        arm.instructions().stream().anyMatch(i -> i.op() instanceof Op.Check && i.operand(0).is(0));
    return faults ? -1 : accesses[0];
  }

  private static boolean testsEquality(Value condition) {
    return condition.isA(Compare.EQUAL) || condition.isA(Compare.NOT_EQUAL);
  }

  private void expect(Value condition, boolean holds, boolean checked) {
    if (condition.isA(Op.Unary.NOT)) {
      expect(condition.operand(0), !holds, checked);
    } else if (condition.isA(holds ? Binary.AND : Binary.OR)) {
      expect(condition.operand(0), holds, checked);
      expect(condition.operand(1), holds, checked);
    } else if (!isOutside(condition)) {
      expected.putIfAbsent(condition, holds);
    } else if (checked && !condition.isConstant()) {
      require(holds ? outside.get(condition) : b.not(outside.get(condition)));
    }
  }

  private boolean isOutside(Value value) {
    return !regions.contains(value.region());
  }

  /** A value that is the same throughout the stretch, as it is before the stretch; or null. */
  private @Nullable Value free(Value value) {
    return isOutside(value) ? outside.get(value) : fixed.get(value);
  }

  private void follow(Instruction instruction) {
    if (!(instruction.op() instanceof Op.Pure op)) {
      return;
    }
    Value result = instruction.result();
    if (instruction.operands().stream().allMatch(operand -> free(operand) != null)) {
      fixed.put(
          result, b.emit(op, instruction.operands().stream().map(this::free).toList()).getFirst());
    } else if (op == Op.Ternary.SELECT
        || ((op == Binary.AND || op == Binary.OR) && result.scalar() == Scalar.BOOL)) {
      choose(instruction);
    } else if (instruction.operands().size() == 2
        && instruction.operand(0).type().equals(Type.I32)) {
      boolean leftMoves = offsets.containsKey(instruction.operand(0));
      Value offset = offsets.get(instruction.operand(leftMoves ? 0 : 1));
      Value other = free(instruction.operand(leftMoves ? 1 : 0));
      if (offset != null && other != null && op instanceof Binary binary) {
        arithmetic(binary, result, offset, other, leftMoves);
      } else if (offset != null && other != null && op instanceof Compare compare) {
        comparison(compare, result, offset, other, leftMoves);
      } else if (op == Compare.LESS && instruction.operand(1).is(0)) {
        signTest(result, instruction.operand(0), false);
      } else if (op == Compare.LESS_EQUAL && instruction.operand(0).is(0)) {
        signTest(result, instruction.operand(1), true);
      }
    }
  }

  private void choose(Instruction instruction) {
    Value first = free(instruction.operand(0));
    if (instruction.op() != Op.Ternary.SELECT) {
      Value decisive = Value.of(instruction.op() == Binary.OR);
      if (Objects.equals(first, decisive)
          || Objects.equals(free(instruction.operand(1)), decisive)) {
        fixed.put(instruction.result(), decisive);
      }
    } else if (first != null && first.isConstant()) {
      Value chosen = instruction.operand(first.is(1) ? 1 : 2);
      offsets.compute(instruction.result(), (_, _) -> offsets.get(chosen));
      fixed.compute(instruction.result(), (_, _) -> free(chosen));
    }
  }

  private void arithmetic(Binary op, Value result, Value offset, Value other, boolean leftMoves) {
    boolean longPeriod = leftMoves && (!other.isConstant() || other.bits() >= SHORTEST_PERIOD - 1);
    if (op == Binary.ADD || (op == Binary.SUB && leftMoves)) {
      offsets.put(result, b.binary(op, offset, other));
    } else if (op == Binary.MIN || op == Binary.MAX) {
      bound(offset, wide(other), op == Binary.MIN);
      offsets.put(result, offset);
    } else if ((op == Binary.REM || op == Binary.DIV) && longPeriod) {
      Value turns = b.binary(Binary.DIV, b.add(start, offset), other);
      require(b.less(Value.i32(0), other));
      withinPeriod(offset, b.mul(turns, other), wide(other));
      if (op == Binary.REM) {
        offsets.put(result, b.sub(offset, b.mul(turns, other)));
      } else {
        fixed.put(result, turns);
      }
    } else if (op == Binary.AND && longPeriod) {
      Value first = b.and(b.add(start, offset), b.not(other));
      require(b.equal(b.and(other, b.add(other, 1)), Value.i32(0)));
      withinPeriod(offset, first, b.add(wide(other), 1));
      offsets.put(result, b.sub(offset, first));
    }
  }

  private void withinPeriod(Value offset, Value first, Value period) {
    bound(offset, b.binary(Binary.MAX, wide(first), Value.i64(0)), false);
    bound(offset, b.add(wide(first), period), true);
  }

  private void comparison(Compare op, Value result, Value offset, Value other, boolean leftMoves) {
    boolean unsigned = op == Compare.UNSIGNED_LESS || op == Compare.UNSIGNED_LESS_EQUAL;
    // A test against a constant is usually about the first cells, and any other about the last.
    boolean below = unsigned || !other.isConstant();
    if (testsEquality(result)) {
      bound(offset, b.add(wide(other), below ? 0 : 1), below);
      fixed.put(result, Value.of(op == Compare.NOT_EQUAL));
      return;
    }
    Boolean holds = expected.get(result);
    below = (holds == null || unsigned) ? below : holds == leftMoves;
    boolean strict = op == Compare.LESS || op == Compare.UNSIGNED_LESS;
    bound(offset, b.add(wide(other), strict == leftMoves ? 0 : 1), below);
    if (unsigned) {
      bound(offset, Value.i64(0), false);
    }
    fixed.put(result, Value.of(below == leftMoves));
  }

  /** The sign of {@code a ^ b}, by which floorMod and floorDiv ask whether two signs differ. */
  private void signTest(Value result, Value signs, boolean whenAlike) {
    Value offset = signs.isA(Binary.XOR) ? offsets.get(signs.operand(0)) : null;
    Value divisor = offset != null ? free(signs.operand(1)) : null;
    if (offset != null && divisor != null) {
      require(b.less(Value.i32(-1), divisor));
      bound(offset, Value.i64(0), false);
      fixed.put(result, Value.of(whenAlike));
    }
  }

  /**
   * Narrows the stretch to where number plus offset is below a limit, or not, and does not wrap.
   */
  private void bound(Value offset, Value limit, boolean below) {
    Value unwrapped = Value.i64(1L << 31);
    high =
        b.binary(
            Binary.MIN,
            high,
            b.sub(below ? b.binary(Binary.MIN, limit, unwrapped) : unwrapped, wide(offset)));
    if (!below) {
      low = b.binary(Binary.MAX, low, b.sub(limit, wide(offset)));
    }
  }

  private void require(Value condition) {
    possible = b.and(possible, condition);
  }

  private Value wide(Value value) {
    return b.cast(Scalar.I64, value);
  }
}
