package dev.weft.internal.lower;

import dev.weft.internal.analysis.Emission;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.Lists;
import dev.weft.internal.storage.tree.Walker;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Keeps a thread's {@link Emission}s waiting in its scratch memory, so that one atomic add serves
 * hundreds, and threads write their output far apart. The memory holds a count and then records of
 * the inputs.
 */
final class EmissionQueue {
  private static final int CAPACITY = 256;
  private static final int HEADER_BYTES = 64;

  /**
   * The header has the count of records, how many of a flush's are not yet begun, and the counter
   * as the flush left it.
   */
  private static final int COUNT = 0;

  private static final int UNBEGUN = 4;
  private static final int RESERVED = 8;

  private static final String SPACE = "queue";

  private final Lowering pass;
  private final Builder b;
  private final Emission emission;
  private final Set<Instruction> deferred;
  private final long start;
  private final int lanes;

  /** Where each input that is not invariant lies in a record. */
  private final Map<Value, Integer> offsets = new LinkedHashMap<>();

  private int recordBytes;
  private boolean flushing;

  /** Takes how much scratch memory is in use. */
  EmissionQueue(Lowering pass, Builder b, Emission emission, long used, int lanes) {
    this.pass = pass;
    this.b = b;
    this.emission = emission;
    this.lanes = lanes;
    deferred = Set.copyOf(emission.deferred());
    start = Math.ceilDiv(used, HEADER_BYTES) * HEADER_BYTES;
    for (Scalar word : List.of(Scalar.I64, Scalar.I32)) {
      for (Value input : emission.inputs()) {
        if (word(input) == word && !pass.effects.indices().isInvariant(input)) {
          offsets.put(input, recordBytes);
          recordBytes += word.bytes();
        }
      }
    }
    recordBytes = Math.ceilDiv(recordBytes, Long.BYTES) * Long.BYTES;
  }

  private static Scalar word(Value value) {
    return value.scalar().bits() == Long.SIZE ? Scalar.I64 : Scalar.I32;
  }

  /** How much scratch memory is in use with it. */
  long end() {
    return start + HEADER_BYTES + (long) (CAPACITY + lanes) * recordBytes;
  }

  private Value scratch() {
    return b.argument(Abi.SCRATCH, Scalar.I64);
  }

  void begin() {
    set(COUNT, Value.i32(0));
    set(UNBEGUN, Value.i32(0));
  }

  private void set(int word, Value value) {
    b.effect(new Op.Store(start + word, Op.Order.PLAIN, SPACE, -1), scratch(), Value.i64(0), value);
  }

  private Value get(int word, Scalar scalar) {
    return b.value(
        new Op.Load(scalar, 1, start + word, Op.Order.PLAIN, SPACE), scratch(), Value.i64(0));
  }

  private Value count() {
    return get(COUNT, Scalar.I32);
  }

  /** Whether an instruction is left for a flush. */
  boolean holdsBack(Instruction instruction) {
    return !flushing && (instruction.equals(emission.take()) || deferred.contains(instruction));
  }

  /** Builds what follows a region in place of the instructions that were held back. */
  void endOf(Region region, Value lane) {
    if (region != emission.take().region()) {
      return;
    }
    // An atomic, though no other thread has this memory, since that numbers the lanes.
    Value number =
        b.value(new Op.Atomic(Binary.ADD, start + COUNT), scratch(), Value.i64(0), Value.i32(1));
    offsets.forEach(
        (input, offset) -> {
          Value value = pass.get(input);
          b.effect(
              new Op.Store(start + HEADER_BYTES + offset, Op.Order.PLAIN, SPACE, -1),
              scratch(),
              b.mul(b.index(number), recordBytes),
              value.scalar().isFloat()
                  ? b.bits(value)
                  : b.convert(Op.Conversion.UNSIGNED, word(value), value));
        });
    b.when(
        b.less(Value.i32(CAPACITY - 1), count()),
        () -> {
          b.effect(Op.Signal.COLD);
          flush(lane);
        });
  }

  /** Builds the last flush. */
  void finish() {
    b.faultScope(() -> b.when(b.nonZero(count()), () -> flush(Value.i32(0))));
    if (emission.take().op() instanceof FieldOp.Update) {
      Value unbegun = get(UNBEGUN, Scalar.I32);
      b.when(b.nonZero(unbegun), () -> giveBack(unbegun));
    }
  }

  /**
   * After a fault in a flush, returns the slots that it did not reach, unless later ones have been
   * handed out.
   */
  private void giveBack(Value unbegun) {
    var update = (FieldOp.Update) emission.take().op();
    List<Value> index =
        new ArrayList<>(
            pass.get(emission.take().operands()).stream().map(pass::outermost).toList());
    Value step = index.removeLast();
    Value reserved = get(RESERVED, step.scalar());
    Value reached = b.sub(reserved, b.mul(step, b.cast(step.scalar(), unbegun)));
    var _ =
        pass.cell(
            new FieldOp.Swap(update.place(), update.slots()), index, List.of(reserved, reached));
  }

  /** All its values are uniform, so a vector of iterations runs it once. */
  private void flush(Value lane) {
    List<Value> inIteration = pass.get(emission.inputs());
    emission.inputs().stream()
        .filter(input -> !offsets.containsKey(input))
        .forEach(input -> pass.bind(input, pass.outermost(pass.get(input))));
    Value count = count();
    // A fault below must not leave the records for the last flush to do again.
    set(COUNT, Value.i32(0));
    flushing = true;
    UnaryOperator<Value> taken =
        emission.take().op() instanceof FieldOp.Append append
            ? appendAll(append, lane, count)
            : countAll(lane, count);
    forEachRecord(
        count,
        number -> {
          pass.bind(emission.take().result(), taken.apply(number));
          emission.deferred().forEach(pass::copy);
        });
    flushing = false;
    pass.bind(emission.inputs(), inIteration);
  }

  /** Builds a loop over the records, in which the inputs are bound to each one's. */
  private void forEachRecord(Value count, Consumer<Value> body) {
    b.count(
        Value.i32(0),
        count,
        number -> {
          offsets.forEach((input, offset) -> pass.bind(input, load(input, number, offset)));
          body.accept(number);
        });
  }

  /** Adds to the counter for all records, and gives what builds the result for one of them. */
  private UnaryOperator<Value> countAll(Value lane, Value count) {
    Instruction take = emission.take();
    var update = (FieldOp.Update) take.op();
    Value step = pass.get(take.operands().getLast());
    Value amount = b.mul(step, b.cast(step.scalar(), count));
    Value first =
        inOneLane(
            lane,
            amount.type(),
            () -> pass.cell(update, pass.get(update.index(take)), List.of(amount)).getFirst());
    set(RESERVED, b.add(first, amount));
    return number -> {
      set(UNBEGUN, b.sub(count, b.add(number, 1)));
      return b.add(first, b.mul(step, b.cast(step.scalar(), number)));
    };
  }

  /**
   * As {@link #countAll}, for a list. Its elements are written before anything can fault. If they
   * do not all fit, each is appended by itself, so that the list fills up.
   */
  private UnaryOperator<Value> appendAll(FieldOp.Append append, Value lane, Value count) {
    Instruction take = emission.take();
    List<Value> index = pass.get(append.index(take));
    Supplier<List<Value>> values =
        () -> pass.get(take.operands().subList(index.size(), take.operands().size()));
    NodeLayout node = append.place().node();
    Walker walker = pass.walker(append.place());
    Value list = walker.container(node, index, node.path().size() - 1, true);
    Value first =
        inOneLane(lane, Type.I32, () -> new NativePooling(b).append(walker, node, list, count));
    Value allFit = b.less(Value.i32(Lists.FULL), first);
    b.when(
        allFit,
        () ->
            forEachRecord(
                count,
                number -> pass.fill(append, walker, list, b.add(first, number), values.get())));
    return number ->
        b.pick(
            allFit,
            () -> b.add(first, number),
            () ->
                inOneLane(lane, Type.I32, () -> pass.cell(append, index, values.get()).getFirst()));
  }

  /** Has one lane compute an integer, and gives it to all. */
  private Value inOneLane(Value lane, Type type, Supplier<Value> compute) {
    Value own =
        b.pick(
            lane.isConstant() ? Value.TRUE : b.equal(lane, b.value(new Op.LeastOfLanes(), lane)),
            compute,
            () -> new Op.Accumulator(0, type, Binary.MIN).identity());
    return b.value(new Op.LeastOfLanes(), own);
  }

  private Value load(Value input, Value number, int offset) {
    Value word =
        b.value(
            new Op.Load(word(input), 1, start + HEADER_BYTES + offset, Op.Order.PLAIN, SPACE),
            scratch(),
            b.mul(b.index(number), recordBytes));
    Scalar scalar = input.scalar();
    return scalar.isFloat()
        ? b.convert(Op.Conversion.BITS, scalar, word)
        : scalar == Scalar.BOOL ? b.nonZero(word) : b.cast(scalar, word);
  }
}
