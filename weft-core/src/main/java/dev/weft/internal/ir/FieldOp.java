package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operations that lowering removes. They keep what cannot be recovered from addresses.
 *
 * <p>The operands of a {@link CellOp} start with an index of its node, counted from zero and
 * already checked. A packed slot is read and written as its bits.
 */
public sealed interface FieldOp extends Op {
  /** Whether it changes nothing. */
  default boolean isQuery() {
    return this instanceof IsActive
        || this instanceof Length
        || this instanceof Table
        || this instanceof TableRoom
        || this instanceof TableKey
        || this instanceof LocalLoad
        || (this instanceof Read read && !read.atomic());
  }

  /**
   * A node in a kernel.
   *
   * @param site where the user's code touches it; reported if memory is exhausted there
   */
  record Place(TreeRef tree, NodeLayout node, int site) {
    @Override
    public String toString() {
      return tree + "." + node;
    }
  }

  /** An operation on a cell, or a list, of a node. */
  sealed interface CellOp extends FieldOp {
    Place place();

    /** The leading operands of an instruction of this operation. */
    default List<Value> index(Instruction instruction) {
      return instruction.operands().subList(0, place().node().rank());
    }

    /** The slots that it reads or writes. */
    default List<Slot> slots() {
      return List.of();
    }
  }

  /** {@code (index) -> values}; zeros if the cell is inactive. */
  record Read(Place place, List<Slot> slots, boolean atomic) implements CellOp {}

  /** {@code (index, values)}. It activates the cell, as do the next four. */
  record Write(Place place, List<Slot> slots, boolean atomic) implements CellOp {}

  /**
   * {@code (index, values)}: atomic, but others need not see it before the launch ends.
   *
   * @param how ADD, or BINNED in a tree of exact sums
   */
  record Add(Place place, List<Slot> slots, Binary how) implements CellOp {
    public Add(Place place, List<Slot> slots) {
      this(place, slots, Binary.ADD);
    }
  }

  /** {@code (index, values) -> old values}, atomically. On packed slots, only a wrapping add. */
  record Update(Place place, List<Slot> slots, Combiner how) implements CellOp {}

  /** {@code (index, expected, value) -> whether the one slot had the expected bits}. */
  record Swap(Place place, List<Slot> slots) implements CellOp {}

  /** {@code (index)}. */
  record Activate(Place place) implements CellOp {}

  /** {@code (index)}. On a list, it drops the elements from the last coordinate on. */
  record Deactivate(Place place) implements CellOp {}

  /** {@code (index) -> whether the cell's ancestor at this depth of the path is active}. */
  record IsActive(Place place, int depth) implements CellOp {}

  /**
   * {@code (index, values) -> the new last element, or -1 if the list is full}; as for {@link
   * Length}.
   */
  record Append(Place place, List<Slot> slots) implements CellOp {}

  /** {@code (index) -> the length of a list}. It ignores the last coordinate. */
  record Length(Place place) implements CellOp {}

  /** {@code (index) -> an i64 that stands for the hash table at this depth of the cell's path}. */
  record Table(Place place, int depth) implements CellOp {}

  /** {@code (index, table) -> i64}: how many entries of a table there are to look at. */
  record TableRoom(Place place, int depth) implements CellOp {}

  /**
   * {@code (index, table, i64 entry) -> i32}: one of an active entry's own coordinates; or, for a
   * digit of -1, whether the entry is active.
   */
  record TableKey(Place place, int depth, int digit) implements CellOp {}

  /**
   * An array that belongs to one iteration.
   *
   * @param offset of its first byte among the kernel's local arrays
   * @param shared whether iterations that run side by side, such as those of a {@link Phase}, have
   *     one between them instead
   * @param stack whether it is the stack of a {@link StateMachine}, which keeps nothing from one
   *     run of that to the next
   */
  record Local(int offset, Scalar scalar, int length, boolean shared, boolean stack) {
    public Local(int offset, Scalar scalar, int length, boolean shared) {
      this(offset, scalar, length, shared, false);
    }

    public Local(int offset, Scalar scalar, int length) {
      this(offset, scalar, length, false);
    }

    /** The array that an operation accesses, if any. */
    public static @Nullable Local of(Op op) {
      return switch (op) {
        case LocalLoad load -> load.array();
        case LocalStore store -> store.array();
        case LocalUpdate update -> update.array();
        case LocalSwap swap -> swap.array();
        default -> null;
      };
    }

    /** The same array, as the lifter made it. */
    public Local unshared() {
      return new Local(offset, scalar, length, false, stack);
    }

    /** The same array, as one that is shared. */
    public Local sharing() {
      return new Local(offset, scalar, length, true, stack);
    }
  }

  /** {@code (checked index) -> element}. */
  record LocalLoad(Local array) implements FieldOp {}

  /** {@code (checked index, element)}. */
  record LocalStore(Local array) implements FieldOp {}

  /**
   * {@code (checked index, value) -> the old element}, atomically among the iterations of a phase:
   * ADD, MIN, MAX, AND, OR or XOR.
   */
  record LocalUpdate(Local array, Binary how) implements FieldOp {}

  /** {@code (checked index, expected, value) -> whether the bits were as expected}, likewise. */
  record LocalSwap(Local array) implements FieldOp {}

  /**
   * {@code (i32 index, i32 count)}: says that the loop round it is a {@link Phase}, and does
   * nothing.
   *
   * @param outer the arrays that the group has made before it, and which its iterations share
   * @param site where the user's code has the phase, or -1
   */
  record PhaseStart(List<Local> outer, int site) implements FieldOp {}

  /** {@code (f64 term)}: this iteration's part in a reduction. */
  record Contribute(Combiner how) implements FieldOp {}
}
