package dev.weft.benchmarks;

import static dev.weft.Axes.IJK;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;
import static dev.weft.math.Maths.ivec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec3;

/** Counts the pixels of a depth image into voxels and into a histogram, all in integers. */
final class Fusion {
  /** The side of the cube that the voxels fill, in the units of depth. */
  private static final int EXTENT = 40960;

  private Fusion() {}

  /** A sloping, corrugated wall, which noise makes four voxels thick. */
  private static int[] depthImage(int width, int voxel) {
    float[] error = noise(width * width, 1);
    int[] depths = new int[width * width];
    for (int p = 0; p < depths.length; p++) {
      int slope = p % width * 10000 / width, ripple = p / width * 40000 / width % 7000;
      depths[p] = 15000 + slope + ripple + (int) (error[p] * (4 * voxel));
    }
    return depths;
  }

  static Run histogram(Device device, WorkloadSize size) {
    int width = size.side(40, 1000), n = size.side(32, 512, 2, 32);
    int voxel = EXTENT / n, bins = 256, binWidth = EXTENT / bins;
    Field<Integer> depth = device.field(Integer.class, width * width);
    Field<Integer> histogram = device.field(Integer.class, bins);
    Node blocks = device.root().hash(IJK, n / 8);
    Field<Integer> hits = blocks.dense(IJK, 8).place(Integer.class);
    depth.copyFrom(depthImage(width, voxel));
    Runnable step =
        () -> {
          blocks.deactivateAll();
          depth.forEach(
              p -> {
                int z = depth.get(p), u = p % width - width / 2, v = p / width - width / 2;
                IVec3 point = ivec3(Math.floorDiv(u * z, width), Math.floorDiv(v * z, width), z);
                hits.add(point.floorDiv(voxel).add(ivec3(n / 2, n / 2, 0)), 1);
                histogram.add(z / binWidth, 1);
              });
        };
    return new Run(
        size.pick(3, 10),
        step,
        () ->
            weighted(histogram.toDoubles())
                + hits.sum(
                    (i, j, k) -> hits.get(i, j, k) * hits.get(i, j, k) * ((i + 2 * j + k) % 7)));
  }
}
