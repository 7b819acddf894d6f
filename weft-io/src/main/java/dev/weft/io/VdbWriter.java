package dev.weft.io;

import static dev.weft.io.VdbLayout.INT;
import static dev.weft.io.VdbLayout.LONG;
import static dev.weft.io.VdbLayout.SINGLE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.math.IVec3;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one field as a segment of a NanoVDB file. Each level's place is known from the list of
 * leaves, so a node is written when its children are, and only one of each level is in memory.
 */
final class VdbWriter {
  /** Version 32.3.3, which every reader of major version 32 takes. */
  private static final int VERSION =
      (VdbLayout.MAJOR_VERSION << VdbLayout.MAJOR_SHIFT) | (3 << 10) | 3;

  /** The nodes have boxes and extremes, and lie level by level. */
  private static final int GRID_FLAGS = 2 | 4 | 32;

  private static final int HAS_BOX = 2;
  private static final int LEVEL_SET = 1;

  /** A node that has been written, and whether a level set is negative at its two ends. */
  private record Written(long at, VdbSummary summary, boolean startsInside, boolean endsInside) {}

  private final FileSink file;
  private final VdbLeaves<?> leaves;
  private final VdbLayout layout;
  private final byte[] name;
  private final double spacing;

  /** A level set's background; zero for any other grid. */
  private final float width;

  private final @Nullable MemorySegment background;

  /** Where the segment starts in the file, and where its grid does. */
  private final long segment;

  private final long start;

  private final int[] counts = new int[VdbLayout.LEVELS];

  /** From the grid's start to each level, and to the place for its next node. */
  private final long[] levels = new long[VdbLayout.LEVELS];

  private final long[] next;
  private final long bytes;
  private int leaf;

  VdbWriter(FileSink file, NanoVdb.Member member, VdbLeaves<?> leaves, double spacing)
      throws IOException {
    this.file = file;
    this.leaves = leaves;
    this.spacing = spacing;
    layout = VdbLayout.of(member.field().type());
    name = (member.name() + '\0').getBytes(UTF_8);
    width = member.width();
    background = width > 0 ? null : leaves.background();
    segment = file.size();
    start = segment + VdbLayout.FILE_HEADER + VdbLayout.DESCRIPTION + name.length;
    for (int level = 0; level < VdbLayout.LEVELS; level++) {
      int span = VdbLayout.span(level);
      counts[level] = (int) leaves.firsts.stream().map(at -> at.floorDiv(span)).distinct().count();
    }
    long end = VdbLayout.ROOT + layout.tile(counts[2]);
    for (int level = VdbLayout.LEVELS - 1; level >= 0; level--) {
      levels[level] = end;
      end += (long) counts[level] * layout.nodeBytes(level);
    }
    next = levels.clone();
    bytes = end;
  }

  void write() throws IOException {
    MemorySegment head = zeros(levels[2]);
    MemorySegment root = head.asSlice(VdbLayout.ROOT);
    var all = new VdbSummary(layout);
    for (int n = 0; n < counts[2]; n++) {
      root.set(LONG, layout.tile(n), VdbLayout.key(leaves.firsts.get(leaf)));
      Written child = node(VdbLayout.LEVELS - 1);
      root.set(LONG, layout.tile(n) + VdbLayout.TILE_CHILD, child.at - VdbLayout.ROOT);
      all.add(child.summary);
    }
    all.writeBox(root, 0);
    root.set(INT, VdbLayout.ROOT_TILE_COUNT, counts[2]);
    root.set(SINGLE, layout.background(), width);
    if (background != null) {
      root.asSlice(layout.background()).copyFrom(background);
    }
    all.writeExtremes(root, layout.background() + layout.valueBytes);
    gridHeader(head, all);
    Output.write(file.position(segment), description(all));
    Output.write(file, head);
  }

  private static MemorySegment zeros(long bytes) {
    return MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
  }

  /** Writes the node of a level that holds the next leaf, and all that is below it. */
  private Written node(int level) throws IOException {
    long at = next[level];
    next[level] += layout.nodeBytes(level);
    MemorySegment node = zeros(layout.nodeBytes(level));
    var summary = new VdbSummary(layout);
    var signs = new VdbSigns(VdbLayout.side(level));
    if (level == 0) {
      fillLeaf(node, summary, signs);
    } else {
      int span = VdbLayout.span(level);
      IVec3 own = leaves.firsts.get(leaf).floorDiv(span);
      while (leaf < counts[0] && leaves.firsts.get(leaf).floorDiv(span).equals(own)) {
        int entry = VdbLayout.entry(level, leaves.firsts.get(leaf));
        Written child = node(level - 1);
        setBit(node, VdbLayout.childMask(level), entry);
        node.set(LONG, layout.slot(level, entry), child.at - at);
        summary.add(child.summary);
        signs.know(entry, child.startsInside, child.endsInside);
      }
      summary.writeBox(node, 0);
      node.set(LONG, 24, HAS_BOX);
    }
    summary.writeExtremes(node, VdbLayout.statistics(level));
    if (width > 0) {
      signs.flood(
          (entry, inside) -> node.set(SINGLE, layout.slot(level, entry), inside ? -width : width));
    } else if (background instanceof MemorySegment value) {
      signs.flood((entry, _) -> node.asSlice(layout.slot(level, entry)).copyFrom(value));
    }
    Output.write(file.position(start + at), node);
    return new Written(at, summary, signs.startsInside(), signs.endsInside());
  }

  private void fillLeaf(MemorySegment node, VdbSummary summary, VdbSigns signs) {
    MemorySegment values = leaves.values(leaf);
    MemorySegment.copy(values, 0, node, layout.slot(0, 0), values.byteSize());
    for (int voxel = 0; voxel < VdbLayout.entries(0); voxel++) {
      if (leaves.isActive(leaf, voxel)) {
        long at = (long) voxel * layout.valueBytes;
        setBit(node, VdbLayout.activeMask(0), voxel);
        summary.add(leaves.firsts.get(leaf).add(VdbLayout.offset(0, voxel)), values, at);
        boolean inside = width > 0 && values.get(SINGLE, at) < 0;
        signs.know(voxel, inside, inside);
      }
    }
    for (int axis = 0; axis < 3; axis++) {
      node.set(INT, 4L * axis, summary.low.get(axis));
      node.set(JAVA_BYTE, 12 + axis, (byte) summary.high.sub(summary.low).get(axis));
    }
    node.set(JAVA_BYTE, VdbLayout.LEAF_FLAGS, (byte) HAS_BOX);
    leaf++;
  }

  private static void setBit(MemorySegment node, long mask, int entry) {
    long at = mask + entry / 8;
    node.set(JAVA_BYTE, at, (byte) (node.get(JAVA_BYTE, at) | (1 << (entry % 8))));
  }

  /** NanoVDB's GridData and TreeData, member by member. A checksum of all ones means none. */
  private void gridHeader(MemorySegment head, VdbSummary all) {
    ByteBuffer out = head.asByteBuffer().order(LITTLE_ENDIAN);
    out.putLong(VdbLayout.MAGIC).putLong(-1).putInt(VERSION).putInt(GRID_FLAGS);
    // It is grid 0 of 1 in its segment.
    out.putInt(0).putInt(1).putLong(bytes).put(name);
    // The matrix, its inverse, the translation and the taper, in floats and then in doubles.
    double[] map = new double[22];
    for (int axis = 0; axis < 3; axis++) {
      map[4 * axis] = spacing;
      map[9 + 4 * axis] = 1 / spacing;
    }
    map[21] = 1;
    out.position(VdbLayout.GRID_NAME + VdbLayout.NAME_ROOM);
    Arrays.stream(map).forEach(number -> out.putFloat((float) number));
    Arrays.stream(map).forEach(out::putDouble);
    putWorldBox(out, all);
    out.putDouble(spacing).putDouble(spacing).putDouble(spacing);
    out.putInt(gridClass()).putInt(layout.code).putLong(bytes);
    out.position(VdbLayout.TREE);
    Arrays.stream(levels).forEach(level -> out.putLong(level - VdbLayout.TREE));
    out.putLong(VdbLayout.ROOT - VdbLayout.TREE);
    Arrays.stream(counts).forEach(out::putInt);
    // No tiles are active.
    out.put(new byte[12]).putLong(all.voxels);
  }

  private int gridClass() {
    return width > 0 ? LEVEL_SET : 0;
  }

  private void putWorldBox(ByteBuffer out, VdbSummary all) {
    Arrays.stream(all.low.toDouble().mul(spacing).toArray()).forEach(out::putDouble);
    Arrays.stream(all.high.toDouble().add(1).mul(spacing).toArray()).forEach(out::putDouble);
  }

  /** NanoVDB's FileHeader for one grid without compression, its FileMetaData and its name. */
  private byte[] description(VdbSummary all) {
    ByteBuffer out = ByteBuffer.allocate((int) (start - segment)).order(LITTLE_ENDIAN);
    out.putLong(VdbLayout.MAGIC).putInt(VERSION).putShort((short) 1).putShort((short) 0);
    // Readers look a grid up by this hash of its name.
    long key = 0;
    for (int n = 0; n < name.length - 1; n++) {
      key = 67 * key + (name[n] & 255) + (key >>> 56);
    }
    out.putLong(bytes).putLong(bytes).putLong(key).putLong(all.voxels);
    out.putInt(layout.code).putInt(gridClass());
    putWorldBox(out, all);
    Stream.of(all.low, all.high)
        .flatMapToInt(at -> Arrays.stream(at.toArray()))
        .forEach(out::putInt);
    out.putDouble(spacing).putDouble(spacing).putDouble(spacing).putInt(name.length);
    Arrays.stream(counts).forEach(out::putInt);
    // One root, no active tiles, and no codec.
    return out.putInt(1).put(new byte[16]).putInt(VERSION).put(name).array();
  }
}
