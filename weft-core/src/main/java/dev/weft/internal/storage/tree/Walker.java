package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Builds the way from the top of a tree to a cell. It mirrors the host's cursor. */
public final class Walker {
  /**
   * A cell: number {@code number} of those that start at position {@code cells}.
   *
   * @param present false beyond a list's segments, where the cell can only be read
   */
  public record Cell(NodeLayout node, Value cells, Value number, Value active, Value present) {
    public static Cell at(NodeLayout node, Value cells, Value number) {
      return new Cell(node, cells, number, Value.TRUE, Value.TRUE);
    }

    /** The same cell, which is active only if the one above it is. */
    public Cell within(Builder b, Cell above) {
      return new Cell(node, cells, number, b.and(above.active, active), present);
    }

    public Value position(Builder b) {
      return b.add(cells, b.mul(number, node.cellBytes()));
    }
  }

  public final Builder b;
  public final TreeRef tree;
  public final Value base;
  public final Pooling pooling;
  private final int site;
  private final Op.Order order;
  private final Op.Order linkOrder;

  /** What makes each bitmasked cell and list element that was activated on the way active again. */
  private final List<Runnable> confirmations = new ArrayList<>();

  /**
   * Starts at the top.
   *
   * @param stable whether no link, mask or length changes during the launch
   */
  public Walker(Builder b, Pooling pooling, FieldOp.Place place, Value base, boolean stable) {
    this.b = b;
    this.pooling = pooling;
    this.tree = place.tree();
    this.base = base;
    this.site = place.site();
    this.order = stable ? Op.Order.STABLE : Op.Order.PLAIN;
    this.linkOrder = pooling.keepsLinks(tree) ? Op.Order.STABLE : order;
  }

  public TreeRef tree() {
    return tree;
  }

  public Value base() {
    return base;
  }

  /** Whether no link, mask or length changes during the launch. */
  public boolean isStable() {
    return order == Op.Order.STABLE;
  }

  /** Whether no link does. */
  public boolean hasStableLinks() {
    return linkOrder == Op.Order.STABLE;
  }

  /** The cell, above an index of a node, at a depth of its path. */
  public Cell cell(NodeLayout node, List<Value> index, int depth, boolean activating) {
    Cell above = parent(node, index, depth, activating);
    Level level = node.path().get(depth);
    return NodeStorage.of(level.node())
        .find(this, level, container(above, node, depth), index, activating)
        .within(b, above);
  }

  /**
   * The cell of a dense or bitmasked node, other than the top one, by its number in a container.
   * Nothing may deactivate it.
   */
  public Cell inContainer(NodeLayout node, Value container, Value number, boolean activating) {
    return node.kind() == NodeKind.BITMASKED
        ? BitmaskedNode.numbered(this, node, container, number, activating)
        : Cell.at(node, container, number);
  }

  /**
   * The cell of a dense or bitmasked node, given its block's link, which may be a stale zero if
   * activating.
   */
  public Cell inBlock(NodeLayout node, Value link, List<Value> index, boolean activating) {
    int depth = node.path().size() - 1;
    Value block = activating ? orAllocate(link, () -> activateBlock(node, index)) : link;
    Level level = node.path().get(depth);
    return NodeStorage.of(node).find(this, level, b.add(block, node.offset()), index, activating);
  }

  private Value activateBlock(NodeLayout node, List<Value> index) {
    int depth = node.path().size() - 2;
    Level level = node.path().get(depth);
    return ((LinkedNode) NodeStorage.of(level.node()))
        .allocate(this, level, container(node, index, depth, true), index);
  }

  /** The position of the container at a depth of a node's path. */
  public Value container(NodeLayout node, List<Value> index, int depth, boolean activating) {
    return container(parent(node, index, depth, activating), node, depth);
  }

  private Cell parent(NodeLayout node, List<Value> index, int depth, boolean activating) {
    return depth == 0
        ? Cell.at(node, Value.i64(0), Value.i64(0))
        : cell(node, index, depth - 1, activating);
  }

  private Value container(Cell above, NodeLayout node, int depth) {
    return b.add(
        above.position(b),
        depth == 0 ? tree.layout().topOffset() : node.path().get(depth).node().offset());
  }

  /** A link, or if that is zero the result of allocating, which must not be. */
  Value orAllocate(Value link, Supplier<Value> allocate) {
    return b.pick(
        b.nonZero(link),
        () -> link,
        () -> {
          Value made = allocate.get();
          requireMemory(made);
          return made;
        });
  }

  /**
   * Takes what builds the activation of a cell on the way once more; see {@link #confirmActive}.
   */
  void confirmLater(Runnable activation) {
    confirmations.add(activation);
  }

  /** Faults if a routine's result says that memory is exhausted. */
  public void requireMemory(Value result) {
    b.effect(new Op.Check(site), b.nonZero(result));
  }

  /** Loads a word that changes only when a link does. */
  public Value loadLink(Scalar scalar, Value position) {
    return b.value(new Op.Load(scalar, 1, 0, linkOrder, Op.ANY_SPACE), base, position);
  }

  /** Loads a word that changes only when some cell's activity does. */
  public Value load(Scalar scalar, Value position) {
    return b.value(new Op.Load(scalar, 1, 0, order, Op.ANY_SPACE), base, position);
  }

  /** Loads a bit of a mask, at a distance in bits from the base. */
  Value loadBit(Value bit) {
    return b.nonZero(b.value(new Op.LoadBits(Scalar.I32, 1, order), base, bit));
  }

  /**
   * Activates the way again, after a write. If a deactivation raced with it, the cell must not be
   * left inactive with a value in it.
   */
  public void confirmActive() {
    if (!confirmations.isEmpty()) {
      pooling.fence(this);
    }
    confirmations.reversed().forEach(Runnable::run);
  }

  /** The cells in one container. */
  public Value cells(Level level) {
    Value cells = Value.i64(1);
    for (int d = 0; d < level.digits().size(); d++) {
      cells = b.mul(cells, b.index(tree.size(b, level, d)));
    }
    return cells;
  }

  /** A cell's number in its container. Only a dense top node can have more than an int counts. */
  Value number(Level level, List<Value> index) {
    boolean large = level.node().isTop() && level.node().kind() == NodeKind.DENSE;
    return large ? number(level, index, Scalar.I64) : b.index(smallNumber(level, index));
  }

  Value smallNumber(Level level, List<Value> index) {
    return number(level, index, Scalar.I32);
  }

  private Value number(Level level, List<Value> index, Scalar scalar) {
    Value number = Value.constant(Type.of(scalar), 0);
    for (int d = 0; d < level.digits().size(); d++) {
      Value size = b.convert(Op.Conversion.INDEX, scalar, tree.size(b, level, d));
      number =
          b.add(
              b.mul(number, size),
              b.convert(Op.Conversion.INDEX, scalar, coordinate(level.digits().get(d), index)));
    }
    return number;
  }

  public Value coordinate(Level.Digit digit, List<Value> index) {
    Value scaled =
        b.binary(Binary.UNSIGNED_DIV, index.get(digit.position()), Value.i32(digit.below()));
    return digit.first() ? scaled : b.binary(Binary.UNSIGNED_REM, scaled, Value.i32(digit.size()));
  }
}
