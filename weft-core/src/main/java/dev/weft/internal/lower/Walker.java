package dev.weft.internal.lower;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Level;
import dev.weft.internal.layout.NodeKind;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Segments;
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
    static Cell at(NodeLayout node, Value cells, Value number) {
      return new Cell(node, cells, number, Value.TRUE, Value.TRUE);
    }

    Value position(Builder b) {
      return b.add(cells, b.mul(number, node.cellBytes()));
    }
  }

  final Builder b;
  final TreeRef tree;
  final Value base;
  final Pooling pooling;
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
  Walker(Builder b, Pooling pooling, FieldOp.Place place, Value base, boolean stable) {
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
    Cell cell = step(node.path().get(depth), container(above, node, depth), index, activating);
    return new Cell(
        cell.node(),
        cell.cells(),
        cell.number(),
        b.and(above.active(), cell.active()),
        cell.present());
  }

  /** The cell of a dense node, given its block's link, which may be a stale zero if activating. */
  Cell inBlock(NodeLayout node, Value link, List<Value> index, boolean activating) {
    int depth = node.path().size() - 1;
    Value block = activating ? orElse(link, () -> activateBlock(node, index)) : link;
    return Cell.at(node, b.add(block, node.offset()), number(node.path().get(depth), index));
  }

  private Value activateBlock(NodeLayout node, List<Value> index) {
    int depth = node.path().size() - 2;
    Level level = node.path().get(depth);
    return allocate(level, container(node, index, depth, true), index);
  }

  /** Finds or makes the block of a linked node's cell. */
  private Value allocate(Level level, Value container, List<Value> index) {
    return required(
        level.node().kind() == NodeKind.HASH
            ? pooling.allocateKey(this, level, container, index)
            : pooling.allocate(
                this, Value.i32(level.node().firstPool()), link(level, container, index)));
  }

  private Value required(Value made) {
    requireMemory(made);
    return made;
  }

  /** The position of the container at a depth of a node's path. */
  Value container(NodeLayout node, List<Value> index, int depth, boolean activating) {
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

  private Cell step(Level level, Value container, List<Value> index, boolean activating) {
    NodeLayout node = level.node();
    return switch (node.kind()) {
      case DENSE -> Cell.at(node, container, number(level, index));
      case BITMASKED -> {
        Value word = maskWord(level, container, index);
        Value bit = maskBit(level, index);
        Value active = b.nonZero(b.and(load(Scalar.I32, word), bit));
        if (activating) {
          b.when(b.not(active), () -> setBit(word, bit));
          confirmations.add(() -> setBit(word, bit));
        }
        yield new Cell(
            node, container, number(level, index), activating ? Value.TRUE : active, Value.TRUE);
      }
      case POINTER, HASH -> {
        Value found =
            node.kind() == NodeKind.HASH
                ? pooling.find(this, level, container, index)
                : pooling.link(this, link(level, container, index));
        Value link = activating ? orElse(found, () -> allocate(level, container, index)) : found;
        yield new Cell(node, link, Value.i64(0), b.nonZero(link), Value.TRUE);
      }
      case DYNAMIC -> element(node, container, index.getLast(), activating);
    };
  }

  /**
   * The length of the list at a position. A loop over the list usually follows, so the link to its
   * first segment is loaded here too, once; it is dead code if no element is read.
   */
  Value length(NodeLayout node, Value container) {
    var _ = firstSegment(container);
    return pooling.length(this, node, container);
  }

  private Value firstSegment(Value container) {
    return pooling.link(this, b.add(container, Segments.LINKS));
  }

  /** An element of the list at a position. */
  Cell element(NodeLayout node, Value list, Value element, boolean activating) {
    boolean zerosCoverFirst = Segments.FIRST * node.cellBytes() + 8 <= tree.layout().topOffset();
    List<Value> found =
        b.choose(
            isStable() && zerosCoverFirst
                ? b.less(element, Value.i32(Segments.FIRST))
                : Value.FALSE,
            () ->
                List.of(
                    firstSegment(list),
                    b.add(firstSegment(list), b.mul(b.index(element), node.cellBytes()))),
            () -> inAnySegment(node, list, element, activating));
    Value inside = b.less(element, load(Scalar.I32, list));
    if (activating) {
      b.when(b.not(inside), () -> extend(list, element));
      confirmations.add(() -> confirmLength(list, element));
    }
    return new Cell(
        node,
        found.getLast(),
        Value.i64(0),
        inside,
        activating ? Value.TRUE : b.nonZero(found.getFirst()));
  }

  /**
   * The link to an element's segment, and the element's position: that of zeros, if it has none.
   */
  private List<Value> inAnySegment(NodeLayout node, Value list, Value element, boolean activating) {
    Value segment = segment(node, element);
    Value start =
        b.add(b.binary(Binary.SHIFT_LEFT, Value.i32(Segments.FIRST), segment), -Segments.FIRST);
    Value pool = b.add(segment, node.firstPool());
    Value position = segmentLink(list, segment);
    Value found = pooling.link(this, position);
    Value link =
        activating ? orElse(found, () -> required(pooling.allocate(this, pool, position))) : found;
    Value own = b.add(link, b.mul(b.index(b.sub(element, start)), node.cellBytes()));
    return List.of(link, activating ? own : b.select(b.nonZero(link), own, link));
  }

  /** The segment of a list that holds an element. */
  public Value segment(NodeLayout node, Value element) {
    Value zeros =
        b.unary(Op.Unary.LEADING_ZEROS, b.add(b.shiftRight(element, Segments.FIRST_SHIFT), 1));
    return node.poolCount() == 1 ? Value.i32(0) : b.sub(Value.i32(31), zeros);
  }

  /** The position of the link to a segment of a list. */
  public Value segmentLink(Value list, Value segment) {
    return b.add(b.add(list, b.mul(b.index(segment), 8)), Segments.LINKS);
  }

  private Value orElse(Value link, Supplier<Value> ifZero) {
    return b.pick(b.nonZero(link), () -> link, ifZero);
  }

  /** Faults if a routine's result says that memory is exhausted. */
  public void requireMemory(Value result) {
    b.effect(new Op.Check(site), b.nonZero(result));
  }

  /** Loads a word that changes only when a link does. */
  Value loadLink(Scalar scalar, Value position) {
    return b.value(new Op.Load(scalar, 1, 0, linkOrder, Op.ANY_SPACE), base, position);
  }

  /** Loads a word that changes only when some cell's activity does. */
  public Value load(Scalar scalar, Value position) {
    return b.value(new Op.Load(scalar, 1, 0, order, Op.ANY_SPACE), base, position);
  }

  private void setBit(Value word, Value bit) {
    b.effect(new Op.Atomic(Binary.OR, 0), base, word, bit);
    pooling.noteChange(this);
  }

  /**
   * Activates the way again, after a write. If a deactivation raced with it, the cell must not be
   * left inactive with a value in it.
   */
  void confirmActive() {
    if (!confirmations.isEmpty()) {
      pooling.fence(this);
    }
    confirmations.reversed().forEach(Runnable::run);
  }

  /**
   * Makes a list reach an element again. The atomic orders the write before the look at the length.
   */
  void confirmLength(Value list, Value element) {
    pooling.fence(this);
    b.effect(new Op.Atomic(Binary.OR, 0), base, list, Value.i32(0));
    extend(list, element);
  }

  private void extend(Value list, Value element) {
    pooling.extend(this, list, b.add(element, 1));
  }

  /** The position of the link to a pointer node's cell. */
  Value link(Level level, Value container, List<Value> index) {
    return b.add(container, b.mul(number(level, index), 8));
  }

  /** The position of the 32 bits of a mask that hold a cell's. Masks are little-endian. */
  Value maskWord(Level level, Value container, List<Value> index) {
    Value bytes = b.mul(cells(level), level.node().cellBytes());
    Value masks = b.and(b.add(bytes, 7), Value.i64(-8));
    return b.add(
        b.add(container, masks), b.mul(b.index(b.shiftRight(smallNumber(level, index), 5)), 4));
  }

  Value maskBit(Level level, List<Value> index) {
    return b.binary(Binary.SHIFT_LEFT, Value.i32(1), smallNumber(level, index));
  }

  /** The cells in one container. */
  Value cells(Level level) {
    Value cells = Value.i64(1);
    for (int d = 0; d < level.digits().size(); d++) {
      cells = b.mul(cells, b.index(tree.size(b, level, d)));
    }
    return cells;
  }

  /** A cell's number in its container. Only a dense top node can have more than an int counts. */
  private Value number(Level level, List<Value> index) {
    boolean large = level.node().isTop() && level.node().kind() == NodeKind.DENSE;
    return large ? number(level, index, Scalar.I64) : b.index(smallNumber(level, index));
  }

  private Value smallNumber(Level level, List<Value> index) {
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
