package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import java.util.List;

/**
 * Builds the operations that depend on how a device keeps its blocks. Each takes the walker of the
 * access that it is part of, and positions in that walker's tree. What allocates gives zero if
 * memory is exhausted.
 */
public interface Pooling {
  /** The link at a position. */
  Value link(Walker walker, Value position);

  /** Gives the link at a position a block of the pool with an i32 number, unless it has one. */
  Value allocate(Walker walker, Value pool, Value position);

  /** The link of an index's key in a container of a hash level, or zero. */
  Value find(Walker walker, Level level, Value container, List<Value> index);

  /** As {@link #find}, but gives the key a block first. */
  Value allocateKey(Walker walker, Level level, Value container, List<Value> index);

  /** Clears the link at a position. Its block is recycled after the launch. */
  void drop(Walker walker, Value pool, Value position);

  /** The same for a key. */
  void dropKey(Walker walker, Level level, Value container, List<Value> index);

  /** The same for every key of a container. */
  void dropTable(Walker walker, NodeLayout node, Value container);

  /** What {@code FieldOp.Table} gives. */
  Value table(Walker walker, Value container);

  /** What {@code FieldOp.TableRoom} gives. */
  Value tableRoom(Walker walker, Level level, Value table);

  /** What {@code FieldOp.TableKey} gives. */
  Value tableKey(Walker walker, Level level, Value table, Value number, int digit);

  /** The length of the list at a position. */
  Value length(Walker walker, NodeLayout node, Value list);

  /** As {@code Lists.append}, for one element. */
  Value append(Walker walker, NodeLayout node, Value list);

  /** Makes a list at least so long. */
  void extend(Walker walker, Value list, Value length);

  /** As {@code Bits.update}, for a slot. */
  Value updateBits(
      Walker walker, Value bit, NodeLayout node, Slot slot, int how, Value operand, Value expected);

  /** Zeroes a part of a cell. */
  void zero(Walker walker, Value position, Value bytes);

  /** Records that a cell's activity has changed. */
  void noteChange(Walker walker);

  /** Orders a plain write against an atomic, unless atomics do that themselves. */
  void fence(Walker walker);

  /** Whether the links of a tree stay as they are even though its cells are activated. */
  boolean keepsLinks(TreeRef tree);

  /** Whether {@link #link} and {@link #find} build only loads and calls. */
  boolean findsWithoutBranches();
}
