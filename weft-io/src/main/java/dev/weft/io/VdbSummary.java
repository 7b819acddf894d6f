package dev.weft.io;

import static dev.weft.io.VdbLayout.INT;
import static dev.weft.io.VdbLayout.LONG;
import static dev.weft.io.VdbLayout.REAL;
import static dev.weft.io.VdbLayout.SINGLE;

import dev.weft.math.IVec3;
import java.lang.foreign.MemorySegment;

/** What a NanoVDB node says of the active voxels below it: their box, count and extreme values. */
final class VdbSummary {
  IVec3 low = IVec3.ONE.mul(Integer.MAX_VALUE);
  IVec3 high = IVec3.ONE.mul(Integer.MIN_VALUE);
  long voxels;

  private final VdbLayout layout;

  /** The least value, and then the greatest. Vectors are ordered by their lengths. */
  private final MemorySegment extremes;

  private double least = Double.POSITIVE_INFINITY;
  private double most = Double.NEGATIVE_INFINITY;

  VdbSummary(VdbLayout layout) {
    this.layout = layout;
    extremes = MemorySegment.ofArray(new byte[2 * layout.valueBytes]);
  }

  void add(IVec3 voxel, MemorySegment values, long at) {
    low = low.min(voxel);
    high = high.max(voxel);
    voxels++;
    consider(values, at);
  }

  void add(VdbSummary child) {
    low = low.min(child.low);
    high = high.max(child.high);
    voxels += child.voxels;
    // A child that holds only NaNs has no extremes.
    if (child.least <= child.most) {
      consider(child.extremes, 0);
      consider(child.extremes, layout.valueBytes);
    }
  }

  private void consider(MemorySegment values, long at) {
    double size =
        switch (layout) {
          case INT32 -> values.get(INT, at);
          case INT64 -> (double) values.get(LONG, at);
          case DOUBLE -> values.get(REAL, at);
          case VEC3F, VEC3D ->
              square(values, at, 0) + square(values, at, 1) + square(values, at, 2);
          default -> values.get(SINGLE, at);
        };
    if (size <= least) {
      least = size;
      MemorySegment.copy(values, at, extremes, 0, layout.valueBytes);
    }
    if (size >= most) {
      most = size;
      MemorySegment.copy(values, at, extremes, layout.valueBytes, layout.valueBytes);
    }
  }

  private double square(MemorySegment values, long at, long axis) {
    double component =
        layout == VdbLayout.VEC3F
            ? values.get(SINGLE, at + 4 * axis)
            : values.get(REAL, at + 8 * axis);
    return component * component;
  }

  void writeExtremes(MemorySegment node, long at) {
    MemorySegment.copy(extremes, 0, node, at, extremes.byteSize());
  }

  /** Both corners, which are inside the box. */
  void writeBox(MemorySegment node, long at) {
    MemorySegment.copy(low.toArray(), 0, node, INT, at, 3);
    MemorySegment.copy(high.toArray(), 0, node, INT, at + 12, 3);
  }
}
