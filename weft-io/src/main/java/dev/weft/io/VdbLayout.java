package dev.weft.io;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.math.DVec3;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;

/**
 * Where things lie in a NanoVDB grid of major version 32, for each type of value. The offsets are
 * those of the structs in NanoVDB.h.
 *
 * <p>A grid is a header, a tree's header, a root with a table of tiles, and three levels of nodes.
 * Level 0 has the leaves, of 8^3 voxels. A node of level 1 has 16^3 children, and one of level 2
 * has 32^3. Where a child is missing, a tile gives one value to all its voxels.
 */
enum VdbLayout {
  FLOAT(1, Float.class, 4, 1),
  DOUBLE(2, Double.class, 8, 1),
  INT32(4, Integer.class, 4, 1),
  INT64(5, Long.class, 8, 1),
  VEC3F(6, Vec3.class, 4, 3),
  VEC3D(7, DVec3.class, 8, 3),
  // Floats, which each leaf keeps as a least value and steps of so many bits.
  FP4(13, Float.class, 4, 1),
  FP8(14, Float.class, 4, 1),
  FP16(15, Float.class, 4, 1),
  FPN(16, Float.class, 4, 1);

  static final ValueLayout.OfShort SHORT =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(LITTLE_ENDIAN);
  static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);
  static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);
  static final ValueLayout.OfFloat SINGLE =
      ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(LITTLE_ENDIAN);
  static final ValueLayout.OfDouble REAL =
      ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(LITTLE_ENDIAN);

  /** "NanoVDB0". Later releases end it with 1 before a bare grid, and with 2 before a file. */
  static final long MAGIC = 0x304244566F6E614EL;

  static final int MAJOR_VERSION = 32;
  static final int MAJOR_SHIFT = 21;

  // A file's header, and the description of each grid that follows it.
  static final int FILE_HEADER = 16;
  static final int DESCRIPTION = 176;
  static final int DESCRIBED_NAME_BYTES = 136;

  // A grid's header.
  static final int GRID_VERSION = 16;
  static final int GRID_BYTES = 32;
  static final int GRID_NAME = 40;
  static final int NAME_ROOM = 256;
  static final int GRID_MATRIX = 384;
  static final int GRID_TRANSLATION = 528;
  static final int GRID_TYPE = 636;

  /** The tree's header, which starts with the offsets from itself to each level and to the root. */
  static final int TREE = 672;

  static final int ROOT = TREE + 64;
  static final int ROOT_TILE_COUNT = 24;
  static final int TILE_CHILD = 8;
  static final int TILE_STATE = 16;
  static final int LEAF_FLAGS = 15;
  static final int LEVELS = 3;

  final int code;
  final Class<?> type;
  final int scalarBytes;
  final int valueBytes;

  VdbLayout(int code, Class<?> type, int scalarBytes, int scalars) {
    this.code = code;
    this.type = type;
    this.scalarBytes = scalarBytes;
    valueBytes = scalarBytes * scalars;
  }

  static VdbLayout of(Class<?> type) {
    List<VdbLayout> plain = Arrays.stream(values()).filter(each -> !each.isQuantised()).toList();
    return plain.stream()
        .filter(each -> each.type.equals(type))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "A NanoVDB grid holds one of %s, not %s"
                        .formatted(
                            plain.stream().map(each -> each.type.getSimpleName()).toList(),
                            type.getSimpleName())));
  }

  boolean isQuantised() {
    return code >= FP4.code;
  }

  /** The children, or voxels, along each axis of a node. */
  static int side(int level) {
    return 8 << level;
  }

  static int entries(int level) {
    return side(level) * side(level) * side(level);
  }

  /** The voxels along each axis of a node; 1 for level -1. */
  static int span(int level) {
    return level < 0 ? 1 : side(level) * span(level - 1);
  }

  /** From a node's first voxel to that of one of its entries. */
  static IVec3 offset(int level, int entry) {
    int side = side(level);
    return new IVec3(entry / side / side, entry / side % side, entry % side).mul(span(level - 1));
  }

  /** The entry that holds a voxel, in whichever node of a level does. */
  static int entry(int level, IVec3 voxel) {
    IVec3 at = voxel.floorDiv(span(level - 1)).floorMod(side(level));
    return (at.x() * side(level) + at.y()) * side(level) + at.z();
  }

  /** What the root's table calls the tile that holds a voxel. */
  static long key(IVec3 voxel) {
    return ((long) (voxel.x() >>> 12) << 42)
        | ((long) (voxel.y() >>> 12) << 21)
        | (voxel.z() >>> 12);
  }

  static IVec3 firstVoxel(long key) {
    return new IVec3((int) (key >> 42) << 12, (int) (key >> 21) << 12, (int) key << 12);
  }

  static boolean bit(MemorySegment bytes, long mask, int entry) {
    return ((bytes.get(ValueLayout.JAVA_BYTE, mask + entry / 8) >> (entry % 8)) & 1) != 0;
  }

  static int activeMask(int level) {
    return level == 0 ? 16 : 32;
  }

  static int childMask(int level) {
    return activeMask(level) + entries(level) / 8;
  }

  /** Where a node's least and greatest values lie, before their mean and deviation. */
  static int statistics(int level) {
    return childMask(level) + (level == 0 ? 0 : entries(level) / 8);
  }

  private int afterStatistics(int start) {
    return align(start + 2 * valueBytes + 2 * scalarBytes, 32);
  }

  /** Where a leaf has a voxel's value, or another node has a tile's value or a child's offset. */
  int slot(int level, int entry) {
    return afterStatistics(statistics(level))
        + entry * (level == 0 ? valueBytes : align(valueBytes, Long.BYTES));
  }

  int nodeBytes(int level) {
    return slot(level, entries(level));
  }

  /** The root's statistics follow it. */
  int background() {
    return align(ROOT_TILE_COUNT + Integer.BYTES, scalarBytes);
  }

  int tileValue() {
    return align(TILE_STATE + Integer.BYTES, scalarBytes);
  }

  /** From the root to one of its tiles. */
  long tile(long number) {
    return afterStatistics(background() + valueBytes)
        + number * align(tileValue() + valueBytes, 32);
  }

  private static int align(int offset, int to) {
    return Math.ceilDiv(offset, to) * to;
  }
}
