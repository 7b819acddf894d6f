package dev.weft.internal.storage.layout;

import dev.weft.Quant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The layout of one node. It leaves out the top node's sizes, so that trees can share kernels. */
public final class NodeLayout {
  private final @Nullable NodeLayout parent;
  private final int id;
  private final NodeKind kind;
  private final int[] axes;
  private final int[] sizes;
  private final int[] indexAxes;
  private final boolean planar;
  private final List<Level> path;
  private final List<NodeLayout> children = new ArrayList<>();
  private final List<Element> fields = new ArrayList<>();
  private final int firstPool;
  private long offset;
  private long cellBytes;
  private long cellBits;
  private int alignment = 1;
  private @Nullable Traversal traversal;

  /** Hands out the numbers of a tree's nodes and pools, in order. */
  static final class Numbering {
    final List<NodeLayout> nodes = new ArrayList<>();
    int pools;
  }

  NodeLayout(NodeSpec spec, @Nullable NodeLayout parent, boolean planar, Numbering numbering) {
    this.parent = parent;
    this.planar = planar;
    id = numbering.nodes.size();
    numbering.nodes.add(this);
    kind = spec.kind();
    axes = spec.axes();
    sizes = parent == null ? new int[axes.length] : spec.sizes();
    indexAxes = spec.indexAxes();
    path = levels();
    firstPool = numbering.pools;
    numbering.pools += poolCount();
    spec.fields.forEach(type -> fields.add(type.packing() == null ? plain(type) : unplaced(type)));
    pack(spec.children.isEmpty());
    for (NodeSpec childSpec : spec.children) {
      NodeLayout child = new NodeLayout(childSpec, this, false, numbering);
      child.offset = append(child.containerBytes(child.cells()), child.containerAlignment());
      children.add(child);
    }
    cellBytes = Struct.align(cellBytes, alignment);
  }

  /** A copy with slots of its own, which is far quicker to make than to lay out again. */
  NodeLayout(NodeLayout like, @Nullable NodeLayout parent, List<NodeLayout> nodes) {
    this.parent = parent;
    nodes.add(this);
    id = like.id;
    kind = like.kind;
    axes = like.axes;
    sizes = like.sizes;
    indexAxes = like.indexAxes;
    planar = like.planar;
    firstPool = like.firstPool;
    offset = like.offset;
    cellBytes = like.cellBytes;
    cellBits = like.cellBits;
    alignment = like.alignment;
    List<Level> levels = new ArrayList<>();
    for (Level level : like.path) {
      levels.add(new Level(nodes.get(level.node().id), level.digits(), level.whole()));
    }
    path = List.copyOf(levels);
    for (Element field : like.fields) {
      List<Slot> slots = new ArrayList<>(field.slots());
      slots.replaceAll(Slot::twin);
      fields.add(new Element(field.type(), List.copyOf(slots)));
    }
    for (NodeLayout child : like.children) {
      children.add(new NodeLayout(child, this, nodes));
    }
  }

  private long append(long bytes, int aligned) {
    long start = Struct.align(cellBytes, aligned);
    cellBytes = Math.addExact(start, bytes);
    alignment = Math.max(alignment, aligned);
    return start;
  }

  private Element plain(ElementType type) {
    Struct struct = Struct.of(type.schema());
    long start = append(struct.bytes(), struct.alignment());
    List<Slot> slots = new ArrayList<>();
    for (List<Scalar> plane : Planes.of(type.schema())) {
      long first = start + struct.offsets().get(slots.size());
      int bytes = plane.size() * plane.getFirst().bytes();
      plane.forEach(
          scalar ->
              slots.add(
                  new Slot(
                      (type.mask(slots.size()) == 0 || !scalar.isFloat())
                          ? scalar
                          : scalar == Scalar.F32 ? Scalar.I32 : Scalar.I64,
                      start + struct.offsets().get(slots.size()),
                      0,
                      planar ? first : 0,
                      planar ? bytes : 0)));
    }
    return new Element(type, List.copyOf(slots));
  }

  private static Element unplaced(ElementType type) {
    return new Element(type, List.of());
  }

  /** Places the packed fields. Unless the whole node is packed, none crosses a 64-bit word. */
  private void pack(boolean leaf) {
    boolean toTheBit = kind == NodeKind.DENSE && leaf && cellBytes == 0;
    long total = 0;
    for (Element field : fields) {
      Quant.Format format = field.type().packing();
      total += format == null ? 0 : (long) format.bits() * field.type().slotCount();
    }
    if (total == 0) {
      return;
    }
    int word = Math.clamp(Long.highestOneBit(2 * total - 1) / 8, 1, 8);
    long start = toTheBit ? 0 : 8 * append(0, word);
    long bit = start;
    for (int f = 0; f < fields.size(); f++) {
      ElementType type = fields.get(f).type();
      Quant.Format format = type.packing();
      if (format == null) {
        continue;
      }
      List<Slot> slots = new ArrayList<>();
      for (int s = 0; s < type.slotCount(); s++) {
        if (!toTheBit && (bit - start) % 64 + format.bits() > 64) {
          bit = start + Struct.align(bit - start, 64);
        }
        slots.add(new Slot(format.bits() > 32 ? Scalar.I64 : Scalar.I32, bit, format.bits()));
        bit += format.bits();
      }
      fields.set(f, new Element(type, List.copyOf(slots)));
    }
    if (toTheBit) {
      cellBits = bit;
    } else {
      cellBytes = (bit + 7) / 8;
    }
  }

  private List<Level> levels() {
    List<Level> levels = new ArrayList<>();
    int[] below = new int[indexAxes.length];
    Arrays.fill(below, 1);
    for (NodeLayout node = this; node != null; node = node.parent) {
      List<Level.Digit> whole =
          Arrays.stream(node.indexAxes)
              .map(this::position)
              .mapToObj(at -> new Level.Digit(at, below[at], 0, true))
              .toList();
      List<Level.Digit> digits = new ArrayList<>();
      for (int a = 0; a < node.axes.length; a++) {
        int position = position(node.axes[a]);
        boolean first = node.parent == null || node.parent.position(node.axes[a]) < 0;
        digits.add(new Level.Digit(position, below[position], node.sizes[a], first));
        below[position] *= node.sizes[a];
      }
      levels.addFirst(new Level(node, List.copyOf(digits), whole));
    }
    return List.copyOf(levels);
  }

  /** The position of an axis number in this node's index, or a negative number. */
  public int position(int axis) {
    return Arrays.binarySearch(indexAxes, axis);
  }

  /** The axis number at each position of this node's index. */
  public int[] indexAxes() {
    return indexAxes.clone();
  }

  public int rank() {
    return indexAxes.length;
  }

  /** This node's place in {@link TreeLayout#nodes}. */
  public int id() {
    return id;
  }

  public NodeKind kind() {
    return kind;
  }

  public @Nullable NodeLayout parent() {
    return parent;
  }

  public boolean isTop() {
    return parent == null;
  }

  /** The nodes from the top down to this one. */
  public List<Level> path() {
    return path;
  }

  /** How a loop covers its active cells. */
  public Traversal traversal() {
    Traversal known = traversal;
    if (known == null) {
      known = Traversal.of(this);
      traversal = known;
    }
    return known;
  }

  /** The depth in {@link #path} of the last node that is not dense, or -1. */
  public int lastSparseDepth() {
    int depth = path.size() - 1;
    while (depth >= 0 && path.get(depth).node().kind == NodeKind.DENSE) {
      depth--;
    }
    return depth;
  }

  /** The depth in {@link #path} of the last node that has pools, or -1. */
  public int lastLinkedDepth() {
    int depth = path.size() - 1;
    while (depth >= 0 && path.get(depth).node().poolCount() == 0) {
      depth--;
    }
    return depth;
  }

  public boolean isAlwaysActive() {
    return lastSparseDepth() < 0;
  }

  /** Whether this node or one below it has memory outside its container. */
  public boolean hasLinks() {
    return poolCount() > 0 || children.stream().anyMatch(NodeLayout::hasLinks);
  }

  public List<NodeLayout> children() {
    return children;
  }

  public List<Element> fields() {
    return fields;
  }

  /** The cells in one container; zero for a top node with axes, whose sizes are not known here. */
  public long cells() {
    long cells = 1;
    for (int size : sizes) {
      cells *= size;
    }
    return cells;
  }

  /** The offset of this node's container in its parent's cell. */
  public long offset() {
    return offset;
  }

  /** The distance between cells; zero if the node is packed to the bit. */
  public long cellBytes() {
    return cellBytes;
  }

  /** The distance between cells if the node is packed to the bit, and otherwise zero. */
  public long cellBits() {
    return cellBits;
  }

  /** A power of two, up to 64, that divides the address in bits of every cell. */
  public long bitAlignment() {
    return cellBits == 0 ? 8L * alignment : Long.lowestOneBit(cellBits | 64);
  }

  /** Whether its slots lie in {@link Planes}, each at its offset times {@link #planeCells}. */
  public boolean isPlanar() {
    return planar;
  }

  /**
   * The cells in a plane: an odd number of cache lines, so that planes use different cache sets.
   */
  public static long planeCells(long cells) {
    return Struct.align(cells, 16) | 16;
  }

  /** Whether a packed slot can lie in two 64-bit words. */
  public boolean straddles() {
    return cellBits != 0 && 64 % cellBits != 0;
  }

  /** The first of this node's pools: one for a linked node, and one for each segment of a list. */
  public int firstPool() {
    return firstPool;
  }

  /** The pool after the last that belongs to this node or to one below it. */
  public int endPool() {
    return children.isEmpty() ? firstPool + poolCount() : children.getLast().endPool();
  }

  public int poolCount() {
    if (kind == NodeKind.DYNAMIC) {
      return Segments.of((isTop() ? Integer.MAX_VALUE : sizes[0]) - 1) + 1;
    }
    return kind.isLinked() ? 1 : 0;
  }

  /** The 64-bit words in a key of a hash node, each holding two coordinates. */
  public int keyWords() {
    return (axes.length + 1) / 2;
  }

  /** The offset of the mask in a bitmasked container. */
  public long maskOffset(long cells) {
    return Struct.align(Math.multiplyExact(cells, cellBytes), 8);
  }

  /**
   * The size of a container.
   *
   * @throws ArithmeticException if it overflows
   */
  public long containerBytes(long cells) {
    return switch (kind) {
      case DENSE ->
          cellBits != 0
              ? Struct.align(Math.multiplyExact(cells, cellBits), 64) / 8
              : Math.multiplyExact(planar ? planeCells(cells) : cells, cellBytes);
      case BITMASKED -> Math.addExact(maskOffset(cells), Struct.align(cells, 64) / 8);
      case POINTER -> 8 * cells;
      case HASH -> 8;
      case DYNAMIC -> Segments.LINKS + 8L * poolCount();
    };
  }

  private int containerAlignment() {
    return kind == NodeKind.DENSE && cellBits == 0 ? alignment : 8;
  }

  /** Describes all that a kernel compiled for this node depends on, apart from element classes. */
  void sign(StringBuilder out) {
    out.append(kind).append(planar ? "*" : "").append(Arrays.toString(axes));
    out.append(Arrays.toString(sizes)).append('{');
    fields.forEach(
        field ->
            out.append(field.slots())
                .append(field.type().packing())
                .append(field.type().background()));
    children.forEach(child -> child.sign(out));
    out.append('}');
  }

  @Override
  public String toString() {
    return kind.toString() + id;
  }
}
