package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.magnitude;
import static dev.weft.benchmarks.Data.noise;

import dev.weft.Device;
import dev.weft.Field;

/** Workloads whose time goes to memory traffic or to the launch itself. */
final class Streaming {
  private Streaming() {}

  static Run saxpy(Device device, WorkloadSize size) {
    int n = size.count(1000, 1 << 24);
    Field<Float> x = device.field(Float.class, n), y = device.field(Float.class, n);
    x.copyFrom(noise(n, 1));
    Runnable step = () -> device.forEach(n, i -> y.set(i, 0.5f * x.get(i) + y.get(i)));
    return new Run(30, step, () -> magnitude(y.toFloats()));
  }

  static Run dot(Device device, WorkloadSize size) {
    int n = size.count(1000, 1 << 21);
    Field<Float> x = device.field(Float.class, n), y = device.field(Float.class, n);
    Field<Double> total = device.field(Double.class);
    x.copyFrom(noise(n, 1));
    y.copyFrom(noise(n, 2));
    Runnable step = () -> device.forEach(n, i -> total.add((double) (x.get(i) * y.get(i))));
    return new Run(100, step, total::get);
  }

  private static void relax(Field<Float> src, Field<Float> dst) {
    int n = src.size(0);
    src.forEach(
        (i, j) -> {
          if (i > 0 && j > 0 && i < n - 1 && j < n - 1) {
            float around =
                src.get(i - 1, j) + src.get(i + 1, j) + src.get(i, j - 1) + src.get(i, j + 1);
            dst.set(i, j, 0.25f * around);
          }
        });
  }

  static Run jacobi(Device device, WorkloadSize size) {
    int n = size.side(20, 1024);
    Field<Float> a = device.field(Float.class, n, n), b = device.field(Float.class, n, n);
    a.copyFrom(noise(n * n, 1));
    return new Run(
        50,
        () -> {
          relax(a, b);
          relax(b, a);
        },
        () -> magnitude(a.toFloats()));
  }

  private static void bump(Field<Float> x, float by) {
    x.forEach(i -> x.add(i, by));
  }

  static Run launch(Device device, WorkloadSize size) {
    Field<Float> x = device.field(Float.class, size.count(16, 16));
    int launches = size.pick(10, 1000);
    Runnable step =
        () -> {
          for (int n = launches; n > 0; n--) bump(x, 1);
        };
    return new Run(50, step, () -> magnitude(x.toFloats()));
  }
}
