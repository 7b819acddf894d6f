package dev.weft.internal.lower.simt;

import static java.util.Objects.requireNonNull;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Struct;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The local arrays that the phases of a group share. They lie in shared memory, those that are used
 * most for their size first. One that does not fit there, or needs atomics that shared memory
 * lacks, lies in the group's own part of {@link Given#SCRATCH}.
 */
final class GroupArrays {
  private final Builder b;
  private final IndexAnalysis indices;
  private final Set<Value> used;
  private final Map<FieldOp.Local, GridOp.Shared> near = new HashMap<>();
  private final Map<FieldOp.Local, Integer> far = new HashMap<>();
  private final long threadBytes;
  private int farBytes;

  /**
   * Places a program's arrays.
   *
   * @param room the bytes of shared memory that they may take
   * @param scratch those that each thread has in the scratch buffer, before any group's
   */
  GroupArrays(Builder b, ThreadBlock block, Region body, boolean pointers, int room, int scratch) {
    this.b = b;
    indices = new IndexAnalysis(body);
    used = body.used();
    threadBytes = (long) scratch * block.size();
    Map<FieldOp.Local, Integer> accesses = new LinkedHashMap<>();
    Set<FieldOp.Local> atomic = new HashSet<>();
    body.forEachNested(
        each -> {
          if (FieldOp.Local.of(each.op()) instanceof FieldOp.Local array && array.shared()) {
            accesses.merge(array, 1, Integer::sum);
            if (each.op() instanceof FieldOp.LocalUpdate
                || each.op() instanceof FieldOp.LocalSwap) {
              atomic.add(array);
            }
          }
        });
    List<FieldOp.Local> arrays = new ArrayList<>(accesses.keySet());
    arrays.sort(
        Comparator.comparingDouble(
            array -> (double) array.length() / accesses.getOrDefault(array, 1)));
    for (FieldOp.Local array : arrays) {
      int size = array.scalar().bytes();
      // A shader keeps each byte or short in a word.
      long bytes = Struct.align((long) array.length() * (pointers ? size : Math.max(size, 4)), 8);
      if (bytes <= room && (!atomic.contains(array) || size == 4 || (size == 8 && pointers))) {
        near.put(array, block.share(array.scalar().asInteger(), Math.max(array.length(), 1)));
        room -= (int) bytes;
      } else {
        far.put(array, farBytes);
        farBytes += (int) Struct.align((long) array.length() * size, 8);
      }
    }
  }

  /** The same program with its other local arrays side by side, and with only those counted. */
  static Program compact(Program program) {
    Map<FieldOp.Local, FieldOp.Local> moved = new HashMap<>();
    int[] bytes = {0};
    UnaryOperator<FieldOp.Local> place =
        array -> {
          var placed = new FieldOp.Local(bytes[0], array.scalar(), array.length());
          bytes[0] += (int) Struct.align((long) array.length() * array.scalar().bytes(), 8);
          return placed;
        };
    Function compacted =
        new Rewriter(new Builder()) {
          @Override
          protected List<Value> rewrite(Instruction instruction) {
            if (!(FieldOp.Local.of(instruction.op()) instanceof FieldOp.Local array)
                || array.shared()) {
              return super.rewrite(instruction);
            }
            FieldOp.Local placed = moved.computeIfAbsent(array, place);
            return b.emit(
                instruction.op() instanceof FieldOp.LocalLoad
                    ? new FieldOp.LocalLoad(placed)
                    : new FieldOp.LocalStore(placed),
                get(instruction.operands()));
          }
        }.copy(program.iteration());
    return program.with(compacted, bytes[0]);
  }

  /** What each group needs in the scratch buffer. */
  int scratchBytes() {
    return farBytes;
  }

  /** Builds an access to one of the arrays, given its operands as they are now. */
  List<Value> access(Instruction access, FieldOp.Local array, List<Value> operands) {
    GridOp.Shared shared = near.get(array);
    return shared != null
        ? inShared(access, shared, array.scalar(), operands)
        : inScratch(access, array, operands);
  }

  /**
   * Whether a load is in a phase that swaps in its array, and so may meet other threads' writes.
   */
  private boolean retries(Instruction load, FieldOp.Local array) {
    Instruction loop = indices.parent(load);
    while (loop != null && Phase.of(loop) == null) {
      loop = indices.parent(loop);
    }
    return loop != null
        && loop.body().contains(each -> each.op().equals(new FieldOp.LocalSwap(array)));
  }

  private List<Value> inScratch(Instruction access, FieldOp.Local array, List<Value> operands) {
    Value start =
        b.add(
            b.mul(b.index(b.value(GridOp.Where.GROUPS)), threadBytes),
            b.mul(b.index(b.value(GridOp.Where.GROUP)), farBytes));
    List<Value> lowered = new ArrayList<>(operands);
    lowered.set(0, b.add(start, b.mul(b.index(operands.getFirst()), array.scalar().bytes())));
    lowered.addFirst(Given.SCRATCH.i64(b));
    int offset = requireNonNull(far.get(array));
    Op op =
        switch (access.op()) {
          case FieldOp.LocalStore _ -> new Op.Store(offset, Op.Order.PLAIN, Op.ANY_SPACE, -1);
          case FieldOp.LocalUpdate update -> new Op.Atomic(update.how(), offset);
          case FieldOp.LocalSwap _ -> new Op.CompareAndSet(offset);
          default -> {
            Op.Order order = retries(access, array) ? Op.Order.ATOMIC : Op.Order.PLAIN;
            yield new Op.Load(array.scalar(), 1, offset, order, Op.ANY_SPACE);
          }
        };
    return b.emit(op, lowered);
  }

  private List<Value> inShared(
      Instruction access, GridOp.Shared array, Scalar scalar, List<Value> operands) {
    Value index = operands.getFirst();
    Value value = operands.getLast();
    return switch (access.op()) {
      case FieldOp.LocalLoad load -> {
        Value bits =
            retries(access, load.array())
                ? peek(array, index)
                : b.value(new GridOp.SharedLoad(array), index);
        yield List.of(b.convert(Op.Conversion.BITS, scalar, bits));
      }
      case FieldOp.LocalSwap _ -> {
        Value expected = b.bits(operands.get(1));
        Value old = b.value(new GridOp.SharedSwap(array), index, expected, b.bits(value));
        yield List.of(b.equal(old, expected));
      }
      case FieldOp.LocalUpdate(_, Op.Binary how) ->
          List.of(update(array, index, how, value, used.contains(access.result())));
      default -> b.emit(new GridOp.SharedStore(array), List.of(index, b.bits(value)));
    };
  }

  /** Loads an element that other threads may be changing. */
  private Value peek(GridOp.Shared array, Value index) {
    Value zero = Value.constant(Type.of(array.scalar()), 0);
    return b.value(new GridOp.SharedAtomic(array, Op.Binary.OR), index, zero);
  }

  /** Builds an atomic update, and gives the old element if that is wanted. */
  private Value update(
      GridOp.Shared array, Value index, Op.Binary how, Value value, boolean wanted) {
    if (!value.scalar().isFloat()) {
      return b.value(new GridOp.SharedAtomic(array, how), index, value);
    } else if (how == Op.Binary.ADD && value.scalar() == Scalar.F32 && !wanted) {
      var floats = new GridOp.Shared(array.id(), Scalar.F32, array.length());
      b.effect(new GridOp.SharedAdd(floats), index, value);
      return Value.undefined(value.type());
    }
    Value first = peek(array, index);
    Loop loop = b.loop();
    Value seen = loop.carry(first);
    Value old = b.convert(Op.Conversion.BITS, value.scalar(), seen);
    Value found =
        b.value(new GridOp.SharedSwap(array), index, seen, b.bits(b.binary(how, old, value)));
    loop.next(seen, found);
    loop.end(b.not(b.equal(found, seen)));
    return loop.export(old);
  }
}
