package dev.weft.tests.solve;

import static dev.weft.Axes.I;
import static dev.weft.tests.solve.Systems.*;
import static org.assertj.core.api.Assertions.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.solve.*;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Systems whose fields are shared or sparse, whose scale is extreme, or that have no solution. */
class SolverCornersTest {
  @AutoClose final Device device = Device.open("cpu");

  private static Operator<Double> times(double[] factor) {
    return (in, out) -> out.forEach(i -> out.set(i, factor[0] * in.get(i)));
  }

  @Test
  void aSolveInPlaceHasItsGradient() {
    var a = diffusion(device, 3, 0);
    Field<Double> u = vector(device, noise(9, 1));
    try (Tape tape = device.tape().watch(u)) {
      Solver.conjugateGradients(a).solve(tape, u, u);
      tape.backwardSum(u, i -> u.get(i));
      double[] ones = new double[9];
      Arrays.fill(ones, 1);
      assertThat(tape.gradient(u).toDoubles())
          .containsExactly(solve(dense(a, 1), ones), within(1e-9));
    }
  }

  @Test
  void aTapeAddsNoCopiesAndNoDotProductsToAMatrixsSolve() {
    var a = diffusion(device, 3, 0);
    Field<Double> b = vector(device, noise(9, 1));
    Field<Double> plain = vector(device, noise(9, 2));
    Field<Double> taped = vector(device, noise(9, 2));
    Solver.conjugateGradients(a).solve(b, plain);
    long copies = launches("Solver.java");
    long arithmetic = launches("Scalars.java");
    try (Tape tape = device.tape().watch(b)) {
      Solver.conjugateGradients(a).solve(tape, b, taped);
    }
    assertThat(copies).isPositive();
    assertThat(launches("Solver.java") - copies).isEqualTo(copies);
    // The one more subtracts A x from b.
    assertThat(launches("Scalars.java") - arithmetic).isEqualTo(arithmetic + 1);
    assertThat(taped.toList()).isEqualTo(plain.toList());
  }

  private long launches(String file) {
    return device.profile().kernels().stream()
        .filter(kernel -> kernel.name().startsWith(file))
        .mapToLong(Profile.Entry::launches)
        .sum();
  }

  @Test
  void anOperatorThatChangesBeforeBackwardIsRefused() {
    Field<Double> b = vector(device, 1);
    Field<Double> x = vector(device, 1);
    double[] factor = {2};
    try (Tape tape = device.tape().watch(b)) {
      Solver.conjugateGradients(times(factor)).solve(tape, b, x);
      factor[0] = 2.001;
      assertThatThrownBy(() -> tape.backwardSum(x, i -> x.get(i)))
          .hasMessageContaining("has changed since its solve");
    }
    Operator<Double> lagged = (in, out) -> out.forEach(i -> out.set(i, (1 + x.get(i)) * in.get(i)));
    try (Tape tape = device.tape().watch(x)) {
      Solver.conjugateGradients(lagged).solve(tape, b, x);
      assertThatThrownBy(() -> tape.backwardSum(x, i -> x.get(i)))
          .hasMessageContaining("has been written since");
    }
  }

  @Test
  void tangentsAreRefusedWithTheReason() {
    Field<Double> b = vector(device, 1);
    try (Tangents _ = device.tangents().watch(b, vector(device, 1))) {
      assertThatThrownBy(() -> Solver.biCgStab(times(new double[] {2})).solve(b, vector(device, 0)))
          .hasMessageContaining("Tangents do not pass through a solve");
    }
  }

  @Test
  void theScaleOfTheRightHandSideDoesNotMatter() {
    var a = diffusion(device, 3, 0);
    double[] expected = solve(dense(a, 1), noise(9, 1));
    for (double scale : new double[] {1e-170, 1e160}) {
      for (Solver<Double> solver :
          List.of(Solver.conjugateGradients(a), Solver.biCgStab(a), Solver.gmres(a, 9))) {
        Field<Double> x = device.field(Double.class, 9);
        solver.solve(vector(device, Arrays.stream(noise(9, 1)).map(v -> v * scale).toArray()), x);
        assertThat(Arrays.stream(x.toDoubles()).map(v -> v / scale).toArray())
            .containsExactly(expected, within(1e-9));
      }
    }
    assertThatThrownBy(
            () ->
                Solver.gmres(times(new double[] {1e-20}), 2)
                    .solve(vector(device, 1e300), vector(device, 0)))
        .hasMessageContaining("too large for its type");
  }

  @Test
  void aSystemWithNoSolutionIsNotTakenForRounding() {
    int n = 20;
    var a =
        SparseMatrix.assemble(
            device,
            EntryType.DOUBLE,
            n,
            n,
            to ->
                device.forEach(
                    n - 1,
                    i -> {
                      to.add(i, i, 1.0);
                      to.add(i + 1, i + 1, 1.0);
                      to.add(i, i + 1, -1.0);
                      to.add(i + 1, i, -1.0);
                    }));
    for (int seed = 0; seed < 3; seed++) {
      double[] noise = noise(n, seed);
      double shift = 1e-3 - Arrays.stream(noise).sum() / n;
      Field<Double> b = vector(device, Arrays.stream(noise).map(v -> v + shift).toArray());
      assertThatThrownBy(
              () -> Solver.gmres(a, n).mostIterations(200).solve(b, device.field(Double.class, n)))
          .isInstanceOf(ConvergenceException.class);
    }
  }

  @Test
  void aLongSolveInFloatsEndsAtOneRoundingOfItsSolution() {
    int n = 256;
    Operator<Float> laplacian =
        (in, out) ->
            out.forEach(
                (i, j) ->
                    out.set(
                        i,
                        j,
                        4 * in.get(i, j)
                            - in.getOr(i - 1, j, 0f)
                            - in.getOr(i + 1, j, 0f)
                            - in.getOr(i, j - 1, 0f)
                            - in.getOr(i, j + 1, 0f)));
    Field<Float> b = device.field(Float.class, n, n);
    Field<Float> x = device.field(Float.class, n, n);
    b.fill(1f);
    Convergence result = Solver.conjugateGradients(laplacian).solve(b, x);
    assertThat(result.iterations()).isLessThan(3 * n);
    assertThat(result.residual()).isLessThan(2.0 * Math.ulp(x.get(n / 2, n / 2)));
  }

  @Test
  void aMatrixHasAnUnknownInEveryCellOfASparseField() {
    var a = diffusion(device, 2, 0);
    Field<Double> b = device.root().bitmasked(I, 4).place(Double.class);
    Field<Double> x = device.root().pointer(I, 4).place(Double.class, 5.0);
    b.set(0, 1.0);
    Solver.conjugateGradients(a).solve(b, x);
    assertThat(x.toDoubles()).containsExactly(solve(dense(a, 1), b.toDoubles()), within(1e-9));
  }

  @Test
  void aProductMayReplaceAViewOfWhatItReads() {
    var a = diffusion(device, 2, 0);
    Field<Double> x = vector(device, 1, 2, 4, 8);
    double[] expected = dense(a, 1).operate(x.toDoubles());
    a.apply(x, x.withOrigin(3));
    assertThat(x.toDoubles()).containsExactly(expected);
  }

  @Test
  void optimisersTakeLargeNumbers() {
    Field<Float> x = device.field(Float.class, 1);
    Field<Float> slope = device.field(Float.class, 1);
    slope.fill(1e21f);
    try (Adam<Float> adam = Adam.of(x)) {
      adam.step(slope, 0.1);
      adam.step(slope, 0.1);
    }
    assertThat(x.get(0)).isCloseTo(-0.2f, within(1e-6f));
    Lbfgs.remembering(3)
        .minimise(
            x,
            gradient -> {
              gradient.set(0, 2 * (x.get(0) - 1e8f));
              return (x.get(0) - 1e8f) * (x.get(0) - 1e8f);
            });
    assertThat(x.get(0)).isCloseTo(1e8f, within(16f));
  }
}
