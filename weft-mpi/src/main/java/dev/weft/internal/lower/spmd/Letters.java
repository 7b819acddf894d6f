package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/**
 * Changes to cells as records of ints, which one process writes to a list and another carries out.
 * A record is the number of its {@link Kind}, an index, and the values for each operation.
 */
public final class Letters {
  /**
   * The site of the check that the first kind's list has room. Those of the others are below it.
   */
  public static final int FULL_LIST = -16;

  public static final int FULL_OUTBOX = -15;

  /** Some operations on one cell. */
  public record Kind(FieldOp.Place place, List<FieldOp.CellOp> operations) {
    private List<Scalar> values() {
      return operations.stream().flatMap(op -> op.slots().stream()).map(Slot::scalar).toList();
    }

    private int words() {
      return 1
          + place.node().rank()
          + values().stream().mapToInt(each -> Math.ceilDiv(each.bits(), 32)).sum();
    }
  }

  public final List<Kind> kinds;

  /** The ints in a record. */
  public final int width;

  /** A list of records, and a dense array of them. */
  public final TreeRef outbox;

  public final TreeRef inbox;

  /** The argument that says how many records the inbox has. */
  public final int count;

  /** Whether records must be carried out in the order that they were written. */
  private final boolean ordered;

  private final boolean areSums;

  /** How the records of one sender are carried out. */
  enum Delivery {
    IN_ORDER,
    IN_ANY_ORDER,
    /** In any order, and their adds may be gathered first. */
    AS_SUMS
  }

  Letters(List<Kind> kinds, Delivery delivery, Signature signature) {
    areSums = delivery == Delivery.AS_SUMS;
    this.kinds = kinds;
    ordered = delivery == Delivery.IN_ORDER;
    width = kinds.stream().mapToInt(Kind::words).max().orElseThrow();
    outbox = signature.tree(Scratch.layout(NodeKind.DYNAMIC, Integer.class, width));
    inbox = signature.tree(Scratch.layout(NodeKind.DENSE, Integer.class, width));
    count = signature.arguments(1);
  }

  /** Builds the writing of a record, given an index and the values. */
  void post(Builder b, int number, List<Value> operands) {
    List<Value> record = new ArrayList<>(List.of(Value.i32(0), Value.i32(number)));
    for (Value operand : operands) {
      Value bits = b.bits(operand);
      record.add(b.cast(Scalar.I32, bits));
      if (bits.scalar() == Scalar.I64) {
        record.add(b.cast(Scalar.I32, b.shiftRight(bits, Integer.SIZE)));
      }
    }
    record.addAll(Collections.nCopies(1 + width - record.size(), Value.i32(0)));
    var place = new FieldOp.Place(outbox, outbox.layout().top(), kinds.get(number).place.site());
    Value element = b.emit(new FieldOp.Append(place, Scratch.slots(outbox)), record).getFirst();
    b.effect(new Op.Check(FULL_OUTBOX), b.less(Value.i32(Lists.FULL), element));
  }

  /** The program that carries out the records in the inbox. */
  public Program delivery() {
    var b = new Builder();
    if (ordered) {
      b.count(Value.i32(0), b.argument(count, Scalar.I32), number -> deliver(b, number));
    } else {
      deliver(b, b.parameter(Type.I32));
    }
    return new Program(
        b.finish("deliver", List.of()),
        ordered ? new Program.Once() : new Program.Box(List.of(count)),
        0);
  }

  /** The cells of the loop that delivers some records. */
  public long cells(int records) {
    return ordered ? 1 : records;
  }

  private void deliver(Builder b, Value number) {
    var place = new FieldOp.Place(inbox, inbox.layout().top(), -1);
    List<Value> record =
        b.emit(new FieldOp.Read(place, Scratch.slots(inbox), false), List.of(number));
    for (int kind = 0; kind < kinds.size(); kind++) {
      int which = kind;
      b.when(
          kinds.size() == 1 ? Value.TRUE : b.equal(record.getFirst(), Value.i32(kind)),
          () -> carryOut(b, which, record));
    }
  }

  private void carryOut(Builder b, int number, List<Value> record) {
    Kind kind = kinds.get(number);
    List<Value> index = record.subList(1, 1 + kind.place.node().rank());
    Iterator<Value> words = record.listIterator(1 + index.size());
    for (FieldOp.CellOp op : kind.operations) {
      List<Value> operands = new ArrayList<>(index);
      op.slots().forEach(slot -> operands.add(value(b, slot.scalar(), words)));
      List<Value> results = areSums ? b.emit(op, operands) : apply(b, op, operands);
      if (op instanceof FieldOp.Append) {
        List<Value> check = new ArrayList<>(index);
        check.addFirst(b.less(Value.i32(Lists.FULL), results.getFirst()));
        var _ = b.emit(new Op.Check(FULL_LIST - number), check);
      }
    }
  }

  /**
   * Builds an operation that was no sum in the user's kernel. A device would take an add of floats
   * whose cell nothing reads for one, and round it otherwise; an atomic read prevents that.
   */
  static List<Value> apply(Builder b, FieldOp.CellOp op, List<Value> operands) {
    boolean adds =
        op instanceof FieldOp.Add
            || (op instanceof FieldOp.Update update && update.how() == Combiner.ADD);
    if (adds && op.slots().stream().anyMatch(slot -> slot.scalar().isFloat())) {
      var _ =
          b.emit(
              new FieldOp.Read(op.place(), op.slots(), true),
              operands.subList(0, op.place().node().rank()));
    }
    return b.emit(op, operands);
  }

  private static Value value(Builder b, Scalar type, Iterator<Value> words) {
    Value bits = words.next();
    if (type.bits() == Long.SIZE) {
      Value high =
          b.binary(Op.Binary.SHIFT_LEFT, b.cast(Scalar.I64, words.next()), Value.i64(Integer.SIZE));
      bits = b.or(high, b.convert(Op.Conversion.UNSIGNED, Scalar.I64, bits));
    }
    return b.convert(Op.Conversion.BITS, type, b.cast(type.asInteger(), bits));
  }
}
