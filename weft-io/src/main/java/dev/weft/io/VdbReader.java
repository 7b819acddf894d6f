package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static dev.weft.io.VdbLayout.INT;
import static dev.weft.io.VdbLayout.LONG;
import static dev.weft.io.VdbLayout.REAL;
import static dev.weft.io.VdbLayout.SINGLE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.DMat3;
import dev.weft.math.DMat4;
import dev.weft.math.DVec3;
import dev.weft.math.IVec3;
import dev.weft.math.Index;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/** One NanoVDB grid, which is checked whole before anything is made of it. */
final class VdbReader {
  /** A tile can stand for 2^36 voxels in a few bytes, and a field stores each one. */
  static final long MOST_VOXELS = 1L << 31;

  private static final int LEAF_SIDE = VdbLayout.span(0);
  private static final int BATCH = 1 << 16;

  /** A leaf, or else a cube of active voxels that all have the value at {@code at}. */
  private record Piece(IVec3 first, int side, long at, boolean isLeaf) {}

  private final MemorySegment grid;
  private final VdbLayout layout;
  private final long root;
  private final List<Piece> pieces = new ArrayList<>();
  private long voxels;

  /** The bytes of the nodes so far. More than the grid has would mean that some are shared. */
  private long claimed;

  VdbReader(MemorySegment grid, Class<?> type) throws FileFormatException {
    this.grid = grid;
    int code = grid.get(INT, VdbLayout.GRID_TYPE);
    layout =
        Arrays.stream(VdbLayout.values())
            .filter(each -> each.code == code)
            .findAny()
            .orElseThrow(
                () ->
                    new FileFormatException(
                        "it holds NanoVDB's type " + code + ", not numbers or vectors of three"));
    if (!layout.type.equals(type)) {
      throw new FileFormatException(
          "it holds %s, not %s".formatted(layout.type.getSimpleName(), type.getSimpleName()));
    }
    root = claim(VdbLayout.TREE + grid.get(LONG, VdbLayout.TREE + 24), layout.tile(0));
    long tiles = Integer.toUnsignedLong(grid.get(INT, root + VdbLayout.ROOT_TILE_COUNT));
    var _ = claim(root + layout.tile(0), layout.tile(tiles) - layout.tile(0));
    for (long n = 0; n < tiles; n++) {
      long tile = root + layout.tile(n);
      IVec3 first = VdbLayout.firstVoxel(grid.get(LONG, tile));
      long child = grid.get(LONG, tile + VdbLayout.TILE_CHILD);
      if (child != 0) {
        node(VdbLayout.LEVELS - 1, root + child, first);
      } else if (grid.get(INT, tile + VdbLayout.TILE_STATE) != 0) {
        add(new Piece(first, VdbLayout.span(2), tile + layout.tileValue(), false));
      }
    }
  }

  private long claim(long at, long bytes) throws FileFormatException {
    claimed += bytes;
    if (at < VdbLayout.ROOT || at > grid.byteSize() - bytes || claimed > grid.byteSize()) {
      throw new FileFormatException("it is damaged: its nodes do not fit in it");
    }
    return at;
  }

  private void node(int level, long at, IVec3 first) throws FileFormatException {
    if (level == 0) {
      long values = claim(at, layout.slot(0, 0)) + layout.slot(0, 0);
      var _ = claim(values, VdbLayout.entries(0) * bits(at) / 8);
      add(new Piece(first, LEAF_SIDE, at, true));
      return;
    }
    var _ = claim(at, layout.nodeBytes(level));
    for (int entry = 0; entry < VdbLayout.entries(level); entry++) {
      if (VdbLayout.bit(grid, at + VdbLayout.childMask(level), entry)) {
        long child = at + grid.get(LONG, at + layout.slot(level, entry));
        node(level - 1, child, first.add(VdbLayout.offset(level, entry)));
      } else if (VdbLayout.bit(grid, at + VdbLayout.activeMask(level), entry)) {
        IVec3 corner = first.add(VdbLayout.offset(level, entry));
        add(new Piece(corner, VdbLayout.span(level - 1), at + layout.slot(level, entry), false));
      }
    }
  }

  /** The bits of each value in a leaf. */
  private int bits(long leaf) throws FileFormatException {
    int bits =
        switch (layout) {
          case FP4 -> 4;
          case FP8 -> 8;
          case FP16 -> 16;
          case FPN -> 1 << ((grid.get(JAVA_BYTE, leaf + VdbLayout.LEAF_FLAGS) & 255) >> 5);
          default -> 8 * layout.valueBytes;
        };
    if (layout.isQuantised() && bits > 16) {
      throw new FileFormatException("it is damaged: a leaf has steps of " + bits + " bits");
    }
    return bits;
  }

  private void add(Piece piece) throws FileFormatException {
    pieces.add(piece);
    voxels += (long) piece.side * piece.side * piece.side;
    if (voxels > MOST_VOXELS) {
      throw new FileFormatException(
          "its leaves and active tiles have more than " + count(MOST_VOXELS) + " voxels");
    }
  }

  DMat4 transform() {
    double[] m = grid.asSlice(VdbLayout.GRID_MATRIX, 72).toArray(REAL);
    double[] t = grid.asSlice(VdbLayout.GRID_TRANSLATION, 24).toArray(REAL);
    return DMat4.affine(
        new DMat3(m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8]),
        new DVec3(t[0], t[1], t[2]));
  }

  <T> T background(Device device, Class<T> type) {
    try (Field<T> one = device.field(type)) {
      one.copyFrom(grid.asSlice(root + layout.background(), layout.valueBytes));
      return one.get();
    }
  }

  <T> Field<T> load(Device device, Class<T> type) throws FileFormatException {
    Field<T> field = place(device, type);
    try {
      copyInto(field);
      device.sync();
      return field;
    } catch (FileFormatException | RuntimeException e) {
      NodePath.of(field).nodes().getFirst().close();
      throw e;
    }
  }

  /** An empty block on each side lets stencils and samples reach past the outermost voxels. */
  private <T> Field<T> place(Device device, Class<T> type) throws FileFormatException {
    DVec3 low = pieces.isEmpty() ? DVec3.ZERO : pieces.getFirst().first.toDouble();
    DVec3 high = low;
    for (Piece piece : pieces) {
      low = low.min(piece.first.toDouble());
      high = high.max(piece.first.toDouble().add(piece.side));
    }
    low = low.sub(LEAF_SIDE);
    high = high.add(LEAF_SIDE);
    DVec3 size = high.sub(low);
    if (size.max(low.neg()).max(high).maxComponent() > Integer.MAX_VALUE) {
      throw new FileFormatException("its voxels are too far apart, or too far out, for a field");
    }
    IVec3 blocks = size.toInt().div(LEAF_SIDE);
    // A pointer is quicker than a hash, and is used while its table is small beside the voxels.
    boolean isCompact = blocks.toDouble().product() <= Math.max((double) voxels / 4, 1 << 12);
    Node top =
        isCompact ? device.root().pointer(Axes.IJK, blocks) : device.root().hash(Axes.IJK, blocks);
    return top.bitmasked(Axes.IJK, LEAF_SIDE).place(type).withOrigin(low.toInt().toArray());
  }

  private <T> void copyInto(Field<T> field) throws FileFormatException {
    Device device = field.device();
    int capacity = Math.clamp(voxels, 1, BATCH);
    int[] indices = new int[3 * capacity];
    MemorySegment values = MemorySegment.ofArray(new byte[capacity * layout.valueBytes]);
    try (Field<IVec3> at = device.field(IVec3.class, capacity);
        Field<T> staged = device.field(field.type(), capacity)) {
      IntConsumer flush =
          count -> {
            at.copyFrom(indices);
            staged.copyFrom(values);
            device.forEach(count, n -> field.copyCell(at.get(n), staged, Index.of(n)));
          };
      int filled = 0;
      for (Piece piece : pieces) {
        int side = piece.side;
        for (int n = 0; n < side * side * side; n++) {
          if (piece.isLeaf && !VdbLayout.bit(grid, piece.at + VdbLayout.activeMask(0), n)) {
            continue;
          }
          indices[3 * filled] = piece.first.x() + n / side / side;
          indices[3 * filled + 1] = piece.first.y() + n / side % side;
          indices[3 * filled + 2] = piece.first.z() + n % side;
          copyValue(piece, n, values, (long) filled * layout.valueBytes);
          if (++filled == capacity) {
            flush.accept(filled);
            filled = 0;
          }
        }
      }
      flush.accept(filled);
    }
  }

  private void copyValue(Piece piece, int voxel, MemorySegment target, long offset)
      throws FileFormatException {
    if (!piece.isLeaf || !layout.isQuantised()) {
      long from = piece.at + (piece.isLeaf ? layout.slot(0, voxel) : 0);
      MemorySegment.copy(grid, from, target, offset, layout.valueBytes);
      return;
    }
    int bits = bits(piece.at);
    int word = grid.get(INT, piece.at + layout.slot(0, 0) + voxel * bits / 32 * 4L);
    int steps = (word >>> (voxel * bits % 32)) & ((1 << bits) - 1);
    long least = piece.at + VdbLayout.statistics(0);
    target.set(SINGLE, offset, steps * grid.get(SINGLE, least + 4) + grid.get(SINGLE, least));
  }
}
