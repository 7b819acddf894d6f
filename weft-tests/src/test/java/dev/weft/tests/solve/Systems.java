package dev.weft.tests.solve;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static org.assertj.core.api.Assertions.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.solve.*;
import dev.weft.solve.EntryType;
import dev.weft.solve.SparseMatrix;
import java.util.Random;
import org.apache.commons.math3.linear.*;

/** Linear systems for the tests, on a device and as dense matrices. */
final class Systems {
  private Systems() {}

  static Field<Double> vector(Device device, double... values) {
    Field<Double> field = device.field(Double.class, values.length);
    field.copyFrom(values);
    return field;
  }

  static double[] noise(int count, long seed) {
    return new Random(seed).doubles(count, -1, 1).toArray();
  }

  /** Diffusion on a square, with a wind that makes it unsymmetric. */
  static SparseMatrix<Double, Double> diffusion(Device device, int n, double wind) {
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
                  int row = i * n + j;
                  to.add(row, row, 4.0);
                  for (int side = -1; side <= 1; side += 2) {
                    if (i + side >= 0 && i + side < n) {
                      to.add(row, row + side * n, -1 + side * wind);
                    }
                    if (j + side >= 0 && j + side < n) {
                      to.add(row, row + side, -1.0);
                    }
                  }
                }));
  }

  /** Takes the side of its blocks. */
  static RealMatrix dense(SparseMatrix<?, ?> a, int side) {
    RealMatrix dense = new Array2DRowRealMatrix(a.rows() * side, a.columns() * side);
    int[] starts = a.rowStarts().toInts();
    int[] columns = a.columnIndices().toInts();
    double[] values = a.values().toDoubles();
    for (int row = 0; row < a.rows(); row++) {
      for (int k = starts[row] * side * side; k < starts[row + 1] * side * side; k++) {
        dense.setEntry(
            row * side + k / side % side, columns[k / side / side] * side + k % side, values[k]);
      }
    }
    return dense;
  }

  static double[] solve(RealMatrix a, double[] b) {
    return new LUDecomposition(a).getSolver().solve(new ArrayRealVector(b)).toArray();
  }
}
