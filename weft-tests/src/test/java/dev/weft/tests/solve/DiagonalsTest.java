package dev.weft.tests.solve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.math.Mat2;
import dev.weft.math.Vec2;
import dev.weft.solve.EntryType;
import dev.weft.solve.Operator;
import dev.weft.solve.Solver;
import dev.weft.solve.SparseMatrix;
import java.util.Arrays;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A solve that stores its matrix by diagonals has the bits of one that does not. */
class DiagonalsTest {
  private static final int SIDE = 170;
  private static final int ROWS = SIDE * SIDE;

  /** The entry beside the diagonal, from a row to a column. */
  private static Mat2 coupling(int row, int column, float skew) {
    float own = -0.2f - (row + column) % 7 * 0.01f;
    return new Mat2(own, row < column ? 0.1f : 0.05f + skew, row < column ? 0.05f : 0.1f, own);
  }

  private static SparseMatrix<Mat2, Vec2> grid(Device device, float skew, int stray) {
    return SparseMatrix.assemble(
        device,
        EntryType.MAT2,
        ROWS,
        ROWS,
        to ->
            device.forEach(
                ROWS,
                row -> {
                  to.add(row, row, Mat2.IDENTITY.mul(2));
                  for (int step : new int[] {-SIDE, -1, 1, SIDE}) {
                    if (row + step >= 0 && row + step < ROWS) {
                      to.add(row, row + step, coupling(row, row + step, skew));
                    }
                  }
                  if (row == stray) {
                    to.add(row, 0, coupling(row, 0, 0));
                  }
                }));
  }

  /** Whether the solve multiplied by diagonals. */
  @SuppressWarnings("UnnecessaryMethodReference")
  private static boolean solves(
      Device device, SparseMatrix<Mat2, Vec2> a, Function<Operator<Vec2>, Solver<Vec2>> method) {
    Field<Vec2> b = device.field(Vec2.class, ROWS);
    b.forEach(row -> b.set(row, new Vec2(row % 5, 1)));
    Field<Vec2> expected = device.field(Vec2.class, ROWS);
    Field<Vec2> actual = device.field(Vec2.class, ROWS);
    // A solver cannot tell that this one is a matrix.
    Operator<Vec2> opaque = a::apply;
    var _ = method.apply(opaque).steps(8).solve(b, expected);
    long before = launchesOnDiagonals(device);
    var _ = method.apply(a).steps(8).solve(b, actual);
    assertThat(Arrays.equals(actual.toFloats(), expected.toFloats())).isTrue();
    // Two launches store them and check them.
    return launchesOnDiagonals(device) - before > 2;
  }

  private static long launchesOnDiagonals(Device device) {
    return device.profile().kernels().stream()
        .filter(kernel -> kernel.name().startsWith("Diagonals"))
        .mapToLong(Profile.Entry::launches)
        .sum();
  }

  @Test
  void onlyAMatrixThatFitsIsStoredSo() {
    try (Device device = Device.open("cpu")) {
      assertThat(solves(device, grid(device, 0, -1), Solver::conjugateGradients)).isTrue();
      assertThat(solves(device, grid(device, 0.02f, -1), Solver::biCgStab)).isTrue();
      assertThat(solves(device, grid(device, 0.02f, -1), Solver::conjugateGradients)).isFalse();
      assertThat(solves(device, grid(device, 0, ROWS - 3), Solver::biCgStab)).isFalse();
    }
  }
}
