package dev.weft.examples;

import static dev.weft.Axes.IJ;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Maths;
import dev.weft.math.Vec2;

/**
 * Uses a little of everything. The launcher runs this source file once after each build, to teach
 * the JVM's ahead-of-time cache which classes a Weft program loads.
 */
public final class WarmUp {
  private WarmUp() {}

  public static void main(String[] args) {
    try (Device device = Device.open("cpu")) {
      Field<Vec2> points = device.field(Vec2.class, 1 << 16);
      Node blocks = device.root().pointer(IJ, 8);
      Field<Float> grid = blocks.dense(IJ, 8).place(Float.class);
      points.copyFrom(new float[2 << 16]);
      points.forEach(
          p -> points.set(p, Maths.vec2(Maths.randomFloat(), Math.abs(Maths.sin(p))).mul(60)));
      grid.set(0, 0, points.get(0).x());
      blocks.deactivateAll();
      points.forEach(
          p -> {
            for (int i = 0; i < 3; i++) {
              grid.add(points.get(p).toInt().add(i), 1f);
            }
          });
      grid.forEach(
          (i, j) -> {
            float mass = grid.getOr(i - 1, j, 0f);
            while (mass > 1) {
              mass /= 2;
            }
            points.add(64 * i + j, Maths.vec2(mass, 0));
          });
      Field<Double> total = device.field(Double.class);
      for (int step = 0; step < 4; step++) {
        device.forEach(1 << 16, p -> total.add((double) points.get(p).x()));
      }
      System.out.printf("%.1f %d%n", grid.sum((i, j) -> grid.get(i, j)), points.toFloats().length);
    }
  }
}
