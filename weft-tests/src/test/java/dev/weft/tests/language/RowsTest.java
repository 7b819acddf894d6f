package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec3;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.Arrays;

/** Captured arrays of arrays, in which lanes share no part of an address. */
class RowsTest {
  private static final int ROWS = 1003;

  sealed interface Shape {}

  record Circle(float radius) implements Shape {}

  record Square(int side) implements Shape {}

  @OnEveryDevice
  void aColumnIsWritten(Device device) {
    int[][] ints = new int[ROWS][3];
    byte[][] bytes = new byte[ROWS][2];
    double[][][] deep = new double[ROWS][2][2];
    Vec3[][] records = new Vec3[ROWS][1];
    device.forEach(
        ROWS,
        i -> {
          ints[i][0] = i + 1;
          bytes[i][0] = (byte) i;
          deep[i][i % 2][0] = i + 0.5;
          records[i][0] = new Vec3(i, 1, 2);
        });
    for (int i = 0; i < ROWS; i++) {
      assertThat(ints[i]).containsExactly(i + 1, 0, 0);
      assertThat(bytes[i]).containsExactly(i, 0);
      assertThat(deep[i][i % 2]).containsExactly(i + 0.5, 0);
      assertThat(records[i]).containsExactly(new Vec3(i, 1, 2));
    }
  }

  @OnEveryDevice
  void raggedRowsAreRead(Device device) {
    long[][] rows = new long[ROWS][];
    Arrays.setAll(rows, i -> i % 5 == 0 ? null : i % 5 == 1 ? new long[0] : new long[] {i, -1});
    Field<Long> first = device.field(Long.class, ROWS);
    first.forEach(i -> first.set(i, rows[i] != null && rows[i].length > 0 ? rows[i][0] : -7));
    long[] expected = new long[ROWS];
    Arrays.setAll(expected, i -> i % 5 < 2 ? -7 : i);
    assertThat(first.toLongs()).isEqualTo(expected);
  }

  @OnEveryDevice
  void eachLaneChoosesItsArray(Device device) {
    float[] even = new float[ROWS];
    float[] odd = new float[ROWS];
    float[][] both = {even, odd};
    device.forEach(ROWS, i -> both[i % 2][i] = i);
    for (int i = 0; i < ROWS; i++) {
      assertThat(new float[] {even[i], odd[i]}).containsExactly(i * (1 - i % 2), i * (i % 2));
    }
  }

  @OnCompiledDevices
  void aRowOfANarrowerTypeIsRefused(Device device) {
    Shape[][] rows = {{new Square(1)}, new Circle[] {new Circle(2)}};
    assertThatThrownBy(() -> device.range(2).sum(i -> rows[i][0] instanceof Circle ? 1 : 0))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("Row 1 of a captured Shape[][] is a Circle[]; make it a Shape[]");
  }

  @OnCompiledDevices
  @SuppressWarnings("ReferenceEquality")
  void emptyRowsAreDistinctObjects(Device device) {
    int[][] rows = {new int[0], new int[0]};
    boolean[] same = new boolean[2];
    device.forEach(2, i -> same[i] = rows[0] == rows[i]);
    assertThat(same).containsExactly(true, false);
  }
}
