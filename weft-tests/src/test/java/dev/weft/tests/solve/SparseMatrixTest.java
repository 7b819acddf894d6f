package dev.weft.tests.solve;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static dev.weft.tests.solve.Systems.*;
import static org.assertj.core.api.Assertions.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Mat2;
import dev.weft.math.Vec2;
import dev.weft.solve.*;
import dev.weft.solve.EntryType;
import dev.weft.solve.Solver;
import dev.weft.solve.SparseMatrix;
import dev.weft.tests.OnEveryDevice;
import java.util.Random;
import org.apache.commons.math3.linear.*;

class SparseMatrixTest {
  /** Blocks at random places, many of them twice, which it also adds to a dense matrix. */
  private static SparseMatrix<Mat2, Vec2> blocks(Device device, RealMatrix expected, long seed) {
    int rows = expected.getRowDimension() / 2;
    int columns = expected.getColumnDimension() / 2;
    int[] places =
        new Random(seed).ints(300, 0, rows * columns).map(place -> place / 3 * 3).toArray();
    for (int k = 0; k < 4 * places.length; k++) {
      expected.addToEntry(
          places[k / 4] / columns * 2 + k / 2 % 2,
          places[k / 4] % columns * 2 + k % 2,
          k / 4 % 5 + k % 4);
    }
    return SparseMatrix.assemble(
        device,
        EntryType.MAT2,
        rows,
        columns,
        to ->
            device.forEach(
                places.length,
                k ->
                    to.add(
                        places[k] / columns,
                        places[k] % columns,
                        new Mat2(k % 5, k % 5 + 1, k % 5 + 2, k % 5 + 3))));
  }

  @OnEveryDevice
  void productsAndTheTransposeAreThoseOfDenseMatrices(Device device) {
    RealMatrix left = new Array2DRowRealMatrix(14, 140);
    RealMatrix right = new Array2DRowRealMatrix(140, 22);
    var a = blocks(device, left, 1);
    var b = blocks(device, right, 2);
    assertThat(dense(a, 2)).isEqualTo(left);
    assertThat(dense(a.transpose(), 2)).isEqualTo(left.transpose());
    assertThat(dense(a.times(b), 2)).isEqualTo(left.multiply(right));
    Field<Vec2> x = device.root().pointer(I, 10).dense(I, 7).place(Vec2.class).withOrigin(-3);
    Field<Vec2> y = device.field(Vec2.class, 7);
    device.forEach(30, i -> x.set(2 * i, vec2(i, 1)));
    a.apply(x, y);
    assertThat(y.toDoubles()).containsExactly(left.operate(x.toDoubles()), within(0.0));
  }

  @OnEveryDevice
  void aPatternIsReusedAndKeptTo(Device device) {
    var a = diffusion(device, 3, 0);
    a.reassemble(to -> device.forEach(90, k -> to.add(k % 9, k % 9, 0.5)));
    assertThat(dense(a, 1)).isEqualTo(MatrixUtils.createRealIdentityMatrix(9).scalarMultiply(5));
    assertThatThrownBy(
            () -> {
              a.reassemble(to -> device.forEach(1, k -> to.add(k, 8, 1.0)));
              device.sync();
            })
        .hasMessageContaining("The entry (0, 8) was not added");
  }

  @OnEveryDevice
  void bothRunsOfAnAssemblyDrawTheSameRandomNumbers(Device device) {
    var a =
        SparseMatrix.assemble(
            device,
            EntryType.FLOAT,
            50,
            5000,
            to -> device.forEach(50, i -> to.add(i, randomInt(5000), 1f)));
    assertThat(a.values().toFloats()).hasSize(50).containsOnly(1f);
  }

  @OnEveryDevice
  void whatDoesNotFitIsRefusedAndLeavesNoMemory(Device device) {
    var empty = SparseMatrix.assemble(device, EntryType.DOUBLE, 2, 3, _ -> {});
    Field<Double> x = vector(device, 1, 2, 3);
    long before = device.stats().bytesInUse();
    assertThatThrownBy(() -> empty.apply(x, x))
        .hasMessageContaining("A matrix of 2 x 3 Double gives 2 values");
    assertThatThrownBy(() -> empty.times(empty)).hasMessageContaining("needs 3 rows");
    assertThatThrownBy(() -> Solver.biCgStab(empty)).hasMessageContaining("not square");
    assertThatThrownBy(
            () ->
                SparseMatrix.assemble(
                    device,
                    EntryType.DOUBLE,
                    2,
                    3,
                    to -> device.forEach(4, i -> to.add(0, i, 1.0))))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining("2 x 3 has no entry (0, 3)");
    assertThat(device.stats().bytesInUse()).isEqualTo(before);
    Field<Double> y = vector(device, 7, 7);
    empty.apply(x, y);
    assertThat(y.toDoubles()).containsOnly(0);
  }
}
