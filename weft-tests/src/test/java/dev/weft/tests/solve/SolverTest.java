package dev.weft.tests.solve;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static dev.weft.tests.solve.Systems.*;
import static org.assertj.core.api.Assertions.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.GradientCheck;
import dev.weft.Node;
import dev.weft.RandomState;
import dev.weft.Tape;
import dev.weft.math.Mat2;
import dev.weft.math.Vec2;
import dev.weft.solve.*;
import dev.weft.solve.Convergence;
import dev.weft.solve.ConvergenceException;
import dev.weft.solve.Operator;
import dev.weft.solve.Preconditioner;
import dev.weft.solve.Solver;
import dev.weft.solve.SparseMatrix;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.SlowInSoftware;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.math3.linear.*;
import org.junit.jupiter.api.Test;

class SolverTest {
  private static List<Solver<Double>> unsymmetric(Operator<Double> a) {
    return List.of(Solver.biCgStab(a), Solver.gmres(a, 7));
  }

  private static int iterations(Solver<Double> solver, SparseMatrix<Double, Double> a) {
    double[] b = noise(a.rows(), 1);
    Field<Double> x = vector(a.device(), noise(a.rows(), 2));
    Convergence result = solver.solve(vector(a.device(), b), x);
    assertThat(x.toDoubles()).containsExactly(solve(dense(a, 1), b), within(1e-8));
    assertThat(result.residual()).isBetween(0.0, 1e-10);
    return result.iterations();
  }

  @OnEveryDevice
  void eachMethodAgreesWithElimination(Device device) {
    var symmetric = diffusion(device, 8, 0);
    var windy = diffusion(device, 8, 0.5);
    RandomState before = device.randomState();
    int plain = iterations(Solver.conjugateGradients(symmetric), symmetric);
    assertThat(
            iterations(
                Solver.conjugateGradients(symmetric)
                    .preconditioner(Preconditioner.multigrid(symmetric)),
                symmetric))
        .isLessThan(plain * 2 / 3);
    Preconditioner<Double> jacobi = Preconditioner.jacobi(windy);
    for (Solver<Double> solver : unsymmetric(windy)) {
      assertThat(iterations(solver.preconditioner(jacobi), windy))
          .isCloseTo(iterations(solver, windy), within(3));
    }
    assertThat(device.randomState()).isEqualTo(before);
  }

  @Test
  void multigridTakesFewMoreIterationsOnAFinerGrid() {
    try (Device device = Device.open("cpu")) {
      var a = diffusion(device, 300, 0);
      Field<Double> x = device.field(Double.class, a.rows());
      Convergence result =
          Solver.conjugateGradients(a)
              .preconditioner(Preconditioner.multigrid(a))
              .solve(vector(device, noise(a.rows(), 1)), x);
      assertThat(result.iterations()).isBetween(5, 35);
    }
  }

  /** Two scalars that diffuse, and are coupled in each cell. */
  private static void coupled(Field<Vec2> in, Field<Vec2> out) {
    out.forEach2(
        at -> {
          Vec2 around = Vec2.ZERO;
          for (int axis = 0; axis < 2; axis++) {
            around =
                around
                    .add(in.getOr(at.shift(axis, -1), Vec2.ZERO))
                    .add(in.getOr(at.shift(axis, 1), Vec2.ZERO));
          }
          out.set(at, new Mat2(4.01f, -0.01f, -0.01f, 4.01f).mul(in.get(at)).sub(around));
        });
  }

  @OnCompiledDevices
  @SlowInSoftware
  void aStencilOnSparseCellsIsSolvedAndPreconditioned(Device device) {
    Node cells = device.root().pointer(IJ, 6).bitmasked(IJ, 8);
    Field<Vec2> x = cells.place(Vec2.class).withOrigin(-24, -24);
    Field<Vec2> b = cells.place(Vec2.class).withOrigin(-24, -24);
    Field<Vec2> image = cells.place(Vec2.class).withOrigin(-24, -24);
    device
        .range(ivec2(-20, -20), ivec2(20, 20))
        .forEach2(
            at -> {
              if (at.length() < 20) {
                b.set(at, vec2(1, at.x() * 0.1f));
              }
            });
    long active = b.activeCount();
    Solver<Vec2> solver = Solver.conjugateGradients(SolverTest::coupled).tolerance(1e-4);
    int plain = solver.solve(b, x).iterations();
    x.fill(Vec2.ZERO);
    long before = device.stats().bytesInUse();
    try (var multigrid = Preconditioner.multigrid(SolverTest::coupled, x, 1)) {
      assertThat(solver.preconditioner(multigrid).solve(b, x).iterations()).isLessThan(plain / 3);
    }
    assertThat(device.stats().bytesInUse()).isLessThanOrEqualTo(before);
    coupled(x, image);
    assertThat(image.toFloats()).containsExactly(b.toFloats(), within(2e-3f));
    assertThat(x.activeCount()).isEqualTo(active);
    assertThatThrownBy(() -> Preconditioner.jacobi(SolverTest::coupled, x, 0))
        .hasMessageContaining("reads further than 0 cells");
  }

  @OnEveryDevice
  void aSolveThatFailsSaysHowFarItCameAndChangesNothing(Device device) {
    var a = diffusion(device, 6, 0);
    Field<Double> b = vector(device, noise(36, 1));
    Field<Double> x = device.field(Double.class, 36);
    assertThatThrownBy(() -> Solver.conjugateGradients(a).mostIterations(3).solve(b, x))
        .isInstanceOf(ConvergenceException.class)
        .hasMessageMatching(
            "Conjugate gradients has not converged after 3 iterations, with a residual of 0[.].*");
    for (Solver<Double> solver : unsymmetric((_, out) -> out.fill(0.0))) {
      assertThatThrownBy(() -> solver.solve(b, x))
          .hasMessageContaining("broke down after 0 iterations, with a residual of 1.00");
    }
    assertThatThrownBy(() -> Solver.conjugateGradients(a).solve(vector(device, 1), x))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("shape of the unknowns");
    assertThat(x.toDoubles()).containsOnly(0);
    Convergence few = Solver.conjugateGradients(a).steps(3).solve(b, x);
    assertThat(few.iterations()).isEqualTo(3);
    assertThat(few.residual()).isBetween(0.01, 0.9);
    a.values().set(5, Double.NaN);
    assertThatThrownBy(() -> Solver.biCgStab(a).solve(b, x)).hasMessageContaining("met a NaN");
    a.values().fill(0.0);
    assertThatThrownBy(() -> Preconditioner.jacobi(a)).hasMessageContaining("in row 0 is zero");
  }

  @OnEveryDevice
  void systemsThatAreSolvedAtOnceEndCleanly(Device device) {
    Operator<Double> twice = (in, out) -> out.forEach(i -> out.set(i, 2 * in.get(i)));
    for (Solver<Double> solver :
        List.of(
            Solver.conjugateGradients(twice),
            Solver.biCgStab(twice),
            Solver.gmres(twice, 5),
            Solver.gmres(twice, 5).steps(9))) {
      Field<Double> x = vector(device, 0, 0, 0);
      assertThat(solver.solve(vector(device, 0, 4, 0), x)).isEqualTo(new Convergence(1, 0));
      assertThat(x.toDoubles()).containsExactly(0, 2, 0);
      assertThat(solver.solve(vector(device, 0, 0, 0), x)).isEqualTo(new Convergence(0, 0));
      assertThat(x.toDoubles()).containsOnly(0);
    }
  }

  @Test
  void floatsStopWhereRoundingAllowsNoLess() {
    try (Device device = Device.open("cpu")) {
      Field<Float> b = device.field(Float.class, 300);
      b.fill(1f / 3);
      Operator<Float> line =
          (in, out) ->
              out.forEach(
                  i -> out.set(i, 2 * in.get(i) - in.getOr(i - 1, 0f) - in.getOr(i + 1, 0f)));
      Field<Float> x = device.field(Float.class, 300);
      assertThat(Solver.conjugateGradients(line).solve(b, x).residual()).isBetween(1e-5, 1e-2);
      assertThat(x.get(149)).isCloseTo(150 * 151 / 6f, withinPercentage(0.1));
    }
  }

  @OnCompiledDevices
  void gradientsReachTheRightHandSideAndWhatTheMatrixWasMadeOf(Device device) {
    Field<Double> b = vector(device, noise(9, 1));
    Field<Double> stiffness = vector(device, 3, 4, 5, 3, 4, 5, 3, 4, 5);
    Field<Double> x = device.field(Double.class, 9);
    Field<Double> next = device.field(Double.class, 9);
    Field<Double> loss = device.field(Double.class);
    var a = diffusion(device, 3, 0);
    Consumer<Tape> steps =
        tape -> {
          next.copyFrom(b);
          for (int step = 1; step <= 2; step++) {
            double wind = step * 0.3;
            a.reassemble(
                to ->
                    device.forEach(
                        9,
                        i -> {
                          to.add(i, i, stiffness.get(i) + next.get(i));
                          if (i % 3 > 0) {
                            to.add(i, i - 1, wind * stiffness.get(i - 1));
                          }
                        }));
            try (var jacobi = tape.constant(() -> Preconditioner.jacobi(a))) {
              Solver.gmres(a, 9).preconditioner(jacobi).tolerance(1e-14).solve(tape, next, x);
            }
            next.copyFrom(x);
          }
          x.forEach(i -> loss.add(x.get(i) * (i + x.get(i))));
        };
    GradientCheck.of(loss, steps, b, stiffness).require(1e-5);
  }

  @OnCompiledDevices
  void gradientsReachWhatAStencilReads(Device device) {
    Field<Double> b = vector(device, noise(9, 1));
    Field<Double> mass = vector(device, 3, 4, 5, 3, 4, 5, 3, 4, 5);
    Field<Double> x = device.field(Double.class, 9);
    Field<Double> loss = device.field(Double.class);
    Operator<Double> a =
        (in, out) ->
            out.forEach(
                i ->
                    out.set(
                        i, mass.get(i) * in.get(i) - in.getOr(i - 1, 0.0) - in.getOr(i + 1, 0.0)));
    GradientCheck.of(
            loss,
            tape -> {
              Solver.conjugateGradients(a).tolerance(1e-14).solve(tape, b, x);
              x.forEach(i -> loss.add(x.get(i) * x.get(i)));
            },
            b,
            mass)
        .require(1e-5);
    try (Tape tape = device.tape()) {
      assertThatThrownBy(() -> Solver.biCgStab(a).solve(tape, b, x))
          .hasMessageContaining("needs the operator's transpose");
    }
  }
}
