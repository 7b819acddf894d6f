package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Complex;
import dev.weft.math.DComplex;
import dev.weft.solve.EntryType;
import dev.weft.solve.Fft;
import dev.weft.solve.Operator;
import dev.weft.solve.Preconditioner;
import dev.weft.solve.Solver;
import dev.weft.solve.SparseMatrix;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/**
 * As {@link Benchmarks}, for weft-solve. The twins are in {@code scipy_solve.py} and {@code
 * taichi_solve.py}.
 */
public final class SolveBenchmarks {
  private static final int STEPS = 50;

  private SolveBenchmarks() {}

  public static void main(String[] args) {
    SequencedMap<String, BiFunction<Device, WorkloadSize, Run>> all = new LinkedHashMap<>();
    all.put("cg_matrix", SolveBenchmarks::onMatrix);
    all.put("cg_stencil", SolveBenchmarks::onStencil);
    all.put("multigrid", SolveBenchmarks::multigrid);
    all.put("fft_floats", (device, size) -> fft(device, size, Complex.class));
    all.put("fft_doubles", (device, size) -> fft(device, size, DComplex.class));
    Benchmarks.run(all, new ArrayList<>(List.of(args)));
  }

  private static SparseMatrix<Double, Double> laplacian(Device device, int n) {
    return SparseMatrix.assemble(
        device,
        EntryType.DOUBLE,
        n * n,
        n * n,
        to ->
            device.forEach(
                n,
                n,
                (i, j) -> {
                  to.add(i * n + j, i * n + j, 4.0);
                  for (int side = -1; side <= 1; side += 2) {
                    if (i + side >= 0 && i + side < n) {
                      to.add(i * n + j, (i + side) * n + j, -1.0);
                    }
                    if (j + side >= 0 && j + side < n) {
                      to.add(i * n + j, i * n + j + side, -1.0);
                    }
                  }
                }));
  }

  private static Run solving(
      Device device, BiConsumer<Field<Double>, Field<Double>> solve, int... shape) {
    Field<Double> b = device.field(Double.class, shape), x = device.field(Double.class, shape);
    b.copyFrom(noise((int) b.activeCount(), 1));
    return new Run(
        6,
        () -> {
          x.fill(0.0);
          solve.accept(b, x);
        },
        () -> weighted(x.toDoubles()));
  }

  /** Fifty iterations on a million unknowns. */
  private static Run onMatrix(Device device, WorkloadSize size) {
    int n = size.side(40, 1000);
    return solving(
        device, Solver.conjugateGradients(laplacian(device, n)).steps(STEPS)::solve, n * n);
  }

  /** The same without a matrix. */
  private static Run onStencil(Device device, WorkloadSize size) {
    int n = size.side(40, 1000);
    Operator<Double> stencil =
        (in, out) ->
            out.forEach(
                (i, j) ->
                    out.set(
                        i,
                        j,
                        4 * in.get(i, j)
                            - in.getOr(i - 1, j, 0.0)
                            - in.getOr(i + 1, j, 0.0)
                            - in.getOr(i, j - 1, 0.0)
                            - in.getOr(i, j + 1, 0.0)));
    return solving(device, Solver.conjugateGradients(stencil).steps(STEPS)::solve, n, n);
  }

  /** A whole solve to 1e-8, with the making of its preconditioner. */
  private static Run multigrid(Device device, WorkloadSize size) {
    int n = size.side(40, 1000);
    var a = laplacian(device, n);
    return solving(
        device,
        (b, x) -> {
          try (var cycle = Preconditioner.multigrid(a)) {
            var _ = Solver.conjugateGradients(a).preconditioner(cycle).tolerance(1e-8).solve(b, x);
          }
        },
        n * n);
  }

  private static <T> Run fft(Device device, WorkloadSize size, Class<T> type) {
    int n = size.side(48, 2048);
    Field<T> signal = device.field(type, n, n), spectrum = device.field(type, n, n);
    signal.copyFrom(noise(2 * n * n, 1, 1, -0.5f));
    Fft fft = Fft.of(device, n, n);
    return new Run(40, () -> fft.forward(signal, spectrum), () -> weighted(spectrum.toDoubles()));
  }
}
