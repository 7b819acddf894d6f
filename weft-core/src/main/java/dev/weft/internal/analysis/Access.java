package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read or a change of values in a field or in a captured array, before lowering.
 *
 * @param address the operands that say where: a cell's index, or an array's base and offset
 * @param members the member of the cell or the element that each value belongs to
 */
public record Access(Instruction instruction, List<Value> address, List<Member> members) {
  /** One scalar of every cell or element. Accesses can meet only at the same member. */
  public sealed interface Member {}

  /** A member of a field's cells. Only wrapped trees can also share memory with other slots. */
  public record OfField(TreeRef tree, Slot slot) implements Member {}

  /** A member of the elements of all arrays of one class, any two of which may be the same. */
  public record OfArrays(String space, long displacement) implements Member {}

  /** An instruction as an access; null if it is none. */
  public static @Nullable Access of(Instruction instruction) {
    List<Value> operands = instruction.operands();
    return switch (instruction.op()) {
      case FieldOp.CellOp op when !op.slots().isEmpty() ->
          new Access(
              instruction,
              operands.subList(0, op.place().node().rank()),
              op.slots().stream()
                  .<Member>map(slot -> new OfField(op.place().tree(), slot))
                  .toList());
      case Op.Load load when load.order() == Op.Order.PLAIN ->
          ofArray(instruction, load.space(), load.displacement());
      case Op.Store store -> ofArray(instruction, store.space(), store.displacement());
      default -> null;
    };
  }

  private static Access ofArray(Instruction instruction, String space, long displacement) {
    return new Access(
        instruction,
        instruction.operands().subList(0, 2),
        List.of(new OfArrays(space, displacement)));
  }

  /** Whether it only reads. */
  public boolean isRead() {
    return instruction.op() instanceof FieldOp.Read || instruction.op() instanceof Op.Load;
  }

  /** Whether it replaces what was there, without looking at it. */
  public boolean isStore() {
    return instruction.op() instanceof FieldOp.Write || instruction.op() instanceof Op.Store;
  }

  /** Whether it is one of a {@code Cell}'s operations, or an append. */
  public boolean isAtomic() {
    return switch (instruction.op()) {
      case FieldOp.Read read -> read.atomic();
      case FieldOp.Write write -> write.atomic();
      case FieldOp.Add _, Op.Load _, Op.Store _ -> false;
      default -> true;
    };
  }

  /** The operands after the address. */
  public List<Value> values() {
    return instruction.operands().subList(address.size(), instruction.operands().size());
  }

  /** Where the user's code has it, or -1. */
  public int site() {
    return switch (instruction.op()) {
      case FieldOp.CellOp op -> op.place().site();
      case Op.Store store -> store.site();
      default -> -1;
    };
  }

  /**
   * The address of the outermost array that an element is reached from; null for a field. It need
   * not be invariant, if the kernel chooses among arrays.
   */
  public @Nullable Value array() {
    return instruction.op() instanceof FieldOp ? null : place().getFirst();
  }

  /**
   * A cell's index, or an element's subscripts from the outermost {@link #array} in. Each is an
   * i32, except that a constant subscript is an i64 of bytes.
   */
  public List<Value> coordinates() {
    if (instruction.op() instanceof FieldOp) {
      return address;
    }
    return place().stream().skip(1).map(Access::subscript).toList();
  }

  /** A cell's index; or an element's outermost {@link #array}, and its offset in each array. */
  List<Value> place() {
    if (instruction.op() instanceof FieldOp) {
      return address;
    }
    List<Value> place = new ArrayList<>(address);
    while (isRow(place.getFirst())) {
      Value row = place.removeFirst();
      place.addAll(0, List.of(row.operand(0), row.operand(1)));
    }
    return place;
  }

  /** The outermost array that the base of an access is a row of, or else the base itself. */
  public static Value root(Value base) {
    return isRow(base) ? root(base.operand(0)) : base;
  }

  private static boolean isRow(Value base) {
    return base.op() instanceof Op.Load;
  }

  static Value subscript(Value offset) {
    Value widened =
        offset.isA(Op.Binary.MUL) && offset.operand(1).isConstant() ? offset.operand(0) : offset;
    return widened.op() instanceof Op.Convert && widened.operand(0).scalar() == Scalar.I32
        ? widened.operand(0)
        : offset;
  }
}
