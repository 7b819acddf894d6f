package dev.weft.tests.gradients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.tests.OnCompiledDevices;

/** What a tape does after its first backward pass. */
class BackwardAgainTest {
  static Field<Double> holding(Device device, double... values) {
    Field<Double> field = device.field(Double.class, values.length);
    field.copyFrom(values);
    return field;
  }

  @OnCompiledDevices
  void oneRecordingGivesEachRowOfAJacobianWhateverIsWrittenBetween(Device device) {
    Field<Double> x = holding(device, 3, 5), y = holding(device, 0, 0), row = holding(device, 1, 0);
    try (Tape tape = device.tape().watch(x)) {
      tape.steps(2, _ -> y.forEach(i -> y.add(i, x.get(i) * x.get(0))));
      tape.backward(y, row);
      Field<Double> first = tape.gradient(x);
      x.fill(100.0);
      row.copyFrom(new double[] {0, 1});
      tape.backward(y, row);
      assertThat(first.toDoubles()).containsExactly(12, 0);
      tape.gradient(x).close();
      assertThat(tape.gradient(x).toDoubles()).containsExactly(10, 6);

      y.fill(1.0);
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.backward(y, row))
          .withMessageContaining("has been written since");
      device.tape().close();
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.backward(x, row))
          .withMessageContaining("Another tape");
      assertThat(tape.gradient(x).toDoubles()).containsExactly(10, 6);
    }
  }

  @OnCompiledDevices
  void anIntermediateFieldCountsAsWatchedAfterItsLastWrite(Device device) {
    Field<Double> x = holding(device, 3, 5),
        y = holding(device, 0, 0),
        z = holding(device, 0, 0),
        weights = holding(device, 1, 10);
    try (Tape tape = device.tape().watch(x)) {
      tape.steps(
          3,
          _ -> {
            y.forEach(i -> y.add(i, x.get(i)));
            z.forEach(i -> z.add(i, y.get(i) * y.get(i)));
          });
      tape.backward(z, weights);
      weights.fill(0.0);
      assertThat(tape.gradient(y).toDoubles()).containsExactly(18, 300);
      assertThat(tape.gradient(z).toDoubles()).containsExactly(1, 10);
      assertThat(tape.gradient(x).toDoubles()).containsExactly(84, 1400);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> tape.gradient(weights))
          .withMessageContaining("not watched");
    }
  }

  @OnCompiledDevices
  void aTrainingLoopAllocatesNothing(Device device) {
    Field<Double> x = holding(device, 3, 5), slope = holding(device, 9, 9);
    long before = device.stats().bytesInUse(), trees = 0;
    try (Tape tape = device.tape().watch(x)) {
      for (int round = 0; round < 6; round++) {
        trees = round == 2 ? ((HostDevice) device).treesAllocated() : trees;
        double loss = tape.backwardSum(x, i -> (x.get(i) - 1) * (x.get(i) - 1));
        assertThat(loss).isCloseTo(20 / Math.pow(4, round), within(1e-12));
        tape.gradient(x, slope);
        x.forEach(i -> x.add(i, -0.25 * slope.get(i)));
        tape.restart();
      }
      assertThat(((HostDevice) device).treesAllocated()).isEqualTo(trees);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> tape.backwardSum(x, (i, j) -> i + j))
          .withMessageContaining("rank 2");
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.gradient(x, slope))
          .withMessageContaining("until backward");
    }
    assertThat(device.stats().bytesInUse()).isEqualTo(before);
    try (Tape tape = device.tape().watch(x)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> tape.gradient(x, holding(device, 1)))
          .withMessageContaining("type and shape");
    }
  }

  @OnCompiledDevices
  void anEarlierTapesGradientKeepsItsValuesInALaterOnesReplay(Device device) {
    Field<Double> x = holding(device, 3);
    try (Tape first = device.tape().watch(x)) {
      var _ = first.backwardSum(x, i -> x.get(i) * x.get(i));
      try (Tape second = device.tape().watch(x)) {
        Field<Double> factor = first.gradient(x);
        second.steps(2, _ -> x.forEach(i -> x.set(i, x.get(i) * factor.get(i))));
        second.backward(x);
        assertThat(second.gradient(x).get(0)).isEqualTo(36);
      }
    }
  }
}
