package dev.weft.io;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec3;
import dev.weft.math.Index;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The blocks of 8^3 cells in which a field has an active one, in the order of a NanoVDB tree. */
final class VdbLeaves<T> implements AutoCloseable {
  private static final int SIDE = VdbLayout.span(0);
  private static final int VOXELS = VdbLayout.entries(0);
  private static final int BATCH = 256;

  /** The first voxel of each. */
  final List<IVec3> firsts;

  private final Field<T> field;
  private final int valueBytes;
  private final int capacity;
  private final Field<IVec3> corners;
  private final Field<T> staged;
  private final Field<Byte> stagedFlags;
  private final MemorySegment values;
  private final byte[] flags;

  /** The first leaf of those that are on the host. */
  private int fetched = -BATCH;

  VdbLeaves(Field<T> field) {
    this.field = field;
    valueBytes = VdbLayout.of(field.type()).valueBytes;
    firsts = list(field);
    capacity = Math.clamp(firsts.size(), 1, BATCH);
    corners = field.device().field(IVec3.class, capacity);
    staged = field.device().field(field.type(), capacity, VOXELS);
    stagedFlags = field.device().field(Byte.class, capacity, VOXELS);
    values = MemorySegment.ofArray(new byte[capacity * VOXELS * valueBytes]);
    flags = new byte[capacity * VOXELS];
  }

  /** The bytes of the field's background; null if it has none. */
  @Nullable MemorySegment background() {
    if (field.background().isEmpty()) {
      return null;
    }
    try (Field<T> one = field.device().field(field.type())) {
      MemorySegment bytes = MemorySegment.ofArray(new byte[valueBytes]);
      one.set(field.background().get());
      one.copyTo(bytes);
      return bytes;
    }
  }

  private static List<IVec3> list(Field<?> field) {
    Device device = field.device();
    IVec3 origin = new IVec3(field.origin(0), field.origin(1), field.origin(2));
    IVec3 size = ((IVec3) Index.of(field.shape())).div(SIDE).add(2);
    try (Node table = device.root().hash(Axes.IJK, size)) {
      Field<Byte> marks = table.place(Byte.class).withOrigin(origin.floorDiv(SIDE).toArray());
      Node blocks = marks.parent();
      field.forEach3(cell -> blocks.activate(cell.floorDiv(SIDE)));
      return marks.activeIndices().stream()
          .map(block -> ((IVec3) block).mul(SIDE))
          .sorted(
              Comparator.<IVec3, IVec3>comparing(first -> first.floorDiv(VdbLayout.span(2)))
                  .thenComparingInt(first -> VdbLayout.entry(2, first))
                  .thenComparingInt(first -> VdbLayout.entry(1, first)))
          .toList();
    }
  }

  /** All the values of a leaf, with zeros for inactive voxels. Leaves are asked for in order. */
  MemorySegment values(int leaf) {
    if (leaf >= fetched + capacity) {
      fetch(leaf);
    }
    return values.asSlice(
        (long) (leaf - fetched) * VOXELS * valueBytes, (long) VOXELS * valueBytes);
  }

  /** Of the leaf whose {@link #values} were asked for last. */
  boolean isActive(int leaf, int voxel) {
    return flags[(leaf - fetched) * VOXELS + voxel] != 0;
  }

  private void fetch(int from) {
    fetched = Math.min(from, firsts.size() - capacity);
    corners.copyFrom(firsts.subList(fetched, fetched + capacity));
    staged.copyFrom(values.fill((byte) 0));
    staged.forEach(
        (leaf, voxel) -> {
          IVec3 cell = corners.get(leaf).add(VdbLayout.offset(0, voxel));
          boolean isActive = field.contains(cell) && field.isActive(cell);
          stagedFlags.set(leaf, voxel, (byte) (isActive ? 1 : 0));
          if (isActive) {
            staged.copyCell(Index.of(leaf, voxel), field, cell);
          }
        });
    staged.copyTo(values);
    stagedFlags.copyTo(flags);
  }

  @Override
  public void close() {
    try (corners;
        staged) {
      stagedFlags.close();
    }
  }
}
