package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;

import dev.weft.Device;
import dev.weft.Field;

/** Conjugate gradients on a sparse matrix with rows of uneven length, in double precision. */
final class ConjugateGradient {
  private static final int ITERATIONS = 10;

  private ConjugateGradient() {}

  private record Matrix(Field<Integer> starts, Field<Integer> columns, Field<Double> values) {
    Matrix(Device device, CsrMatrix source) {
      this(
          device.field(Integer.class, source.starts().length),
          device.field(Integer.class, source.columns().length),
          device.field(Double.class, source.values().length));
      starts.copyFrom(source.starts());
      columns.copyFrom(source.columns());
      values.copyFrom(source.values());
    }

    void multiply(Field<Double> vector, Field<Double> product) {
      product.forEach(
          i -> {
            double sum = 0;
            for (int e = starts.get(i); e < starts.get(i + 1); e++)
              sum += values.get(e) * vector.get(columns.get(e));
            product.set(i, sum);
          });
    }
  }

  private static double dot(Field<Double> a, Field<Double> b) {
    return a.sum(i -> a.get(i) * b.get(i));
  }

  static Run spmv(Device device, WorkloadSize size) {
    int n = size.count(300, 1 << 17);
    Matrix matrix = new Matrix(device, CsrMatrix.laplacian(n));
    Field<Double> b = device.field(Double.class, n), x = device.field(Double.class, n);
    Field<Double> r = device.field(Double.class, n), p = device.field(Double.class, n);
    Field<Double> q = device.field(Double.class, n);
    b.copyFrom(noise(n, 4, 1, -0.5f));
    // Each step starts afresh, since a converged solver would divide zero by zero.
    Runnable step =
        () -> {
          x.forEach(
              i -> {
                x.set(i, 0.0);
                r.set(i, b.get(i));
                p.set(i, b.get(i));
              });
          double residual = dot(r, r);
          for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            matrix.multiply(p, q);
            double alpha = residual / dot(p, q);
            x.forEach(
                i -> {
                  x.set(i, x.get(i) + alpha * p.get(i));
                  r.set(i, r.get(i) - alpha * q.get(i));
                });
            double next = dot(r, r), beta = next / residual;
            p.forEach(i -> p.set(i, r.get(i) + beta * p.get(i)));
            residual = next;
          }
        };
    return new Run(size.pick(3, 10), step, () -> weighted(x.toDoubles()));
  }
}
