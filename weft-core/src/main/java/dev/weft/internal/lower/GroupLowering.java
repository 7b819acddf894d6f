package dev.weft.internal.lower;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.PlainPhases;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Lowers the phases of groups for a thread that runs one group at a time, with its vectors along
 * each phase. The arrays that a phase shares lie in the thread's buffer, after those of its lanes.
 */
final class GroupLowering {
  /** A masked vector of a local array is moved whole, so it may reach this far past either end. */
  private static final int MARGIN = 64 * Long.BYTES;

  private static final int LINE_BYTES = 64;

  /** Lanes take turns at an update. That pays only beside this many other instructions. */
  private static final int WORTH_AN_UPDATE = 40;

  private final Builder b;
  private final int lanes;
  private final Map<FieldOp.Local, Long> offsets = new HashMap<>();
  private long end;
  private boolean inVectors;

  /** Takes the room that the lanes' own arrays need. */
  GroupLowering(Builder b, int lanes, long laneBytes) {
    this.b = b;
    this.lanes = lanes;
    end = laneBytes + MARGIN;
  }

  /** The room that the buffer needs. */
  long bytes() {
    return end + MARGIN;
  }

  /** Builds the loop over a call's groups. */
  void groups(Consumer<Value> body) {
    b.count(
        b.cast(Scalar.I32, b.argument(Abi.BEGIN, Scalar.I64)),
        b.cast(Scalar.I32, b.argument(Abi.END, Scalar.I64)),
        group -> {
          b.effect(Op.Signal.POLL);
          body.accept(group);
        });
  }

  /** Whether a phase is quicker in vectors than as the loop that it is. */
  boolean vectorises(Phase phase) {
    Region body = phase.loop().body();
    Set<Value> used = body.used();
    var uniformity = new Uniformity(body, 1);
    int[] updates = {0};
    body.forEachNested(each -> updates[0] += takesTurns(each, used, uniformity) ? 1 : 0);
    return lanes > 1 && !phase.count().is(1) && body.size() >= WORTH_AN_UPDATE * updates[0];
  }

  private static boolean takesTurns(
      Instruction instruction, Set<Value> used, Uniformity uniformity) {
    return instruction.op() instanceof FieldOp.LocalSwap
        || (instruction.op() instanceof FieldOp.LocalUpdate update
            && (update.how() != Op.Binary.ADD
                || used.contains(instruction.result())
                || !uniformity.isUniform(instruction.operand(0))));
  }

  /** Builds a phase as parallel fors, whose body takes the index and the lane. */
  void phase(Value count, BiConsumer<Value, Value> body) {
    inVectors = true;
    if (count.isConstant() && count.bits() <= Phase.SHORT) {
      b.parallelFor(Op.Control.PARALLEL_FOR, Value.i32(0), count, body);
    } else {
      b.when(b.less(Value.i32(0), count), () -> inStrips(count, body));
    }
    inVectors = false;
  }

  private void inStrips(Value count, BiConsumer<Value, Value> body) {
    Loop loop = b.loop();
    Value from = loop.carry(Value.i32(0));
    b.effect(Op.Signal.POLL);
    Value to = b.add(from, b.binary(Op.Binary.MIN, b.sub(count, from), Value.i32(Phase.SHORT)));
    b.parallelFor(Op.Control.PARALLEL_FOR, from, to, body);
    loop.next(from, to);
    loop.end(b.less(to, count));
  }

  /**
   * Builds an access to a shared array.
   *
   * @param isUsed whether anything takes its result
   */
  List<Value> access(FieldOp op, FieldOp.Local array, List<Value> operands, boolean isUsed) {
    Value base = b.argument(Abi.SCRATCH, Scalar.I64);
    Value offset =
        b.add(b.mul(b.index(operands.getFirst()), array.scalar().bytes()), offsetOf(array));
    Value value = operands.getLast();
    if (inVectors && op instanceof FieldOp.LocalSwap) {
      return b.emit(new Op.CompareAndSet(0), List.of(base, offset, operands.get(1), value));
    } else if (inVectors && op instanceof FieldOp.LocalUpdate(_, Op.Binary how)) {
      if (isUsed || how != Op.Binary.ADD) {
        return b.emit(new Op.Atomic(how, 0), List.of(base, offset, value));
      }
      Value owned = Value.i32(Op.AddMode.OWNED.ordinal());
      b.effect(new Op.AddTo(1, 0, how), base, offset, owned, value);
      return List.of(Value.undefined(value.type()));
    }
    return PlainPhases.access(
        b,
        op,
        operands,
        () ->
            b.value(
                new Op.Load(array.scalar(), 1, 0, Op.Order.PLAIN, Op.LOCAL_SPACE), base, offset),
        stored ->
            b.effect(new Op.Store(0, Op.Order.PLAIN, Op.LOCAL_SPACE, -1), base, offset, stored));
  }

  private long offsetOf(FieldOp.Local array) {
    return offsets.computeIfAbsent(
        array,
        _ -> {
          long start = Math.ceilDiv(end, LINE_BYTES) * LINE_BYTES;
          end = start + (long) array.length() * array.scalar().bytes();
          return start;
        });
  }
}
