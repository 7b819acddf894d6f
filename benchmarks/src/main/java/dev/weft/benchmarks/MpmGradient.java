package dev.weft.benchmarks;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.math.Mat2;
import dev.weft.math.Vec2;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * The gradient, by the first velocities, of where the particles of {@code mpm2d} end up: {@code
 * MpmGradient [--small]}.
 *
 * <p>Prints the line that {@code gradient.py} reads: the best seconds for the steps alone, the same
 * with the gradient, and the gradient's checksum.
 */
public final class MpmGradient {
  private static final int RUNS = 6;

  private final Device device;
  private final int steps;
  private final Mpm.Plane fluid;
  private final Field<Vec2> x0;
  private final Field<Vec2> v0;
  private final Field<Float> loss;

  public MpmGradient(Device device, WorkloadSize size) {
    this.device = device;
    steps = size.pick(20, 200);
    fluid = Mpm.plane(device, size);
    x0 = device.field(Vec2.class, fluid.x().shape());
    v0 = device.field(Vec2.class, fluid.v().shape());
    loss = device.field(Float.class);
    x0.copyFrom(fluid.x());
    v0.copyFrom(fluid.v());
  }

  public static void main(String[] args) {
    try (Device device = Device.open()) {
      var run =
          new MpmGradient(
              device, List.of(args).contains("--small") ? WorkloadSize.SMALL : WorkloadSize.FULL);
      double forward = Double.POSITIVE_INFINITY, both = forward, checksum = 0;
      for (int r = 0; r < RUNS; r++) {
        long start = System.nanoTime();
        run.simulate(step -> IntStream.range(0, run.steps).forEach(step));
        device.sync();
        long middle = System.nanoTime();
        checksum = run.checksum();
        forward = Math.min(forward, (middle - start) / 1e9);
        both = Math.min(both, (System.nanoTime() - middle) / 1e9);
      }
      System.out.printf(Locale.ROOT, "gradient %.6f %.6f %.6e%n", forward, both, checksum);
    }
  }

  private void simulate(Consumer<IntConsumer> loop) {
    Field<Vec2> x = fluid.x();
    x.copyFrom(x0);
    fluid.v().copyFrom(v0);
    fluid.affine().fill(Mat2.ZERO);
    fluid.volume().fill(1f);
    loss.set(0f);
    loop.accept(_ -> fluid.step().run());
    x.forEach(p -> loss.add(x.get(p).sub(0.25f).lengthSquared()));
  }

  /** Finds the gradient, and sums it up. */
  public double checksum() {
    try (Tape tape = device.tape().watch(v0)) {
      simulate(step -> tape.steps(steps, step));
      tape.backward(loss);
      try (Field<Vec2> gradient = tape.gradient(v0)) {
        return Data.weighted(gradient.toDoubles());
      }
    }
  }
}
