package dev.weft.tests.gradients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tangents;
import dev.weft.Tape;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * The oracle: central differences of a program on {@code jvm}, which shares no code with a tape.
 */
public final class Differences {
  /** Twenty numbers, so that a loop over them has a whole vector and a part of one. */
  public static final double[] INPUT =
      IntStream.range(0, 20).mapToDouble(i -> 0.2 + (i * 0.6180339887 + 0.11) % 1 * 1.3).toArray();

  private static final double STEP = 1e-6;

  /** What a program is given. Its loss starts as zero. */
  public record Run(Device device, Field<Double> x, Field<Double> loss, Steps steps) {
    static Run on(Device device, double[] input, Steps steps) {
      Field<Double> x = device.field(Double.class, input.length);
      x.copyFrom(input);
      return new Run(device, x, device.field(Double.class), steps);
    }

    public void steps(int count, IntConsumer step) {
      steps.run(count, step);
    }

    public Field<Double> scratch() {
      return device.field(Double.class, x.size(0));
    }

    /** Adds to the loss a function of a field in which each cell counts differently. */
    public void score(Field<Double> y) {
      Field<Double> total = loss;
      y.forEach(i -> total.add(y.get(i) * (y.get(i) + 0.3 * (i % 7 + 1))));
    }
  }

  /** How a program repeats a step. */
  public interface Steps {
    Steps PLAIN = (count, step) -> IntStream.range(0, count).forEach(step);

    void run(int count, IntConsumer step);
  }

  /** Computes a loss from {@code x}. */
  public interface Program {
    void run(Run run, Field<Double> x, Field<Double> loss);
  }

  private Differences() {}

  private static double lossAt(Program program, double[] input, int moved, double by) {
    try (Device jvm = Device.open("jvm")) {
      double[] at = input.clone();
      at[moved] += by;
      Run run = Run.on(jvm, at, Steps.PLAIN);
      program.run(run, run.x(), run.loss());
      return run.loss().get();
    }
  }

  public static double[] estimate(Program program, double[] input, double step) {
    return IntStream.range(0, input.length)
        .mapToDouble(
            i -> (lossAt(program, input, i, step) - lossAt(program, input, i, -step)) / (2 * step))
        .toArray();
  }

  /** The tape's gradient. The loss must be what it is without a tape. */
  public static double[] gradient(
      Device device, Program program, double[] input, double tolerance) {
    device.seed(0);
    Run plain = Run.on(device, input, Steps.PLAIN);
    try (Tape tape = device.tape().watch(plain.x())) {
      program.run(new Run(device, plain.x(), plain.loss(), tape::steps), plain.x(), plain.loss());
      tape.backward(plain.loss());
      double loss = lossAt(program, input, 0, 0);
      assertThat(plain.loss().get()).isCloseTo(loss, within(tolerance * (1 + Math.abs(loss))));
      return tape.gradient(plain.x()).toDoubles();
    }
  }

  /** Forward mode's derivative of the loss along a direction. */
  public static double tangent(Device device, Program program, double[] input, double[] along) {
    device.seed(0);
    Run run = Run.on(device, input, Steps.PLAIN);
    Field<Double> direction = run.scratch();
    direction.copyFrom(along);
    try (Tangents tangents = device.tangents().watch(run.x(), direction)) {
      program.run(run, run.x(), run.loss());
      return tangents.tangent(run.loss()).get();
    }
  }

  /** The product of the Hessian and a direction, from tangents round a tape. */
  public static double[] hessianTimes(
      Device device, Program program, double[] input, double[] along) {
    device.seed(0);
    Run plain = Run.on(device, input, Steps.PLAIN);
    Field<Double> direction = plain.scratch();
    direction.copyFrom(along);
    try (Tangents tangents = device.tangents().watch(plain.x(), direction);
        Tape tape = device.tape().watch(plain.x())) {
      program.run(new Run(device, plain.x(), plain.loss(), tape::steps), plain.x(), plain.loss());
      tape.backward(plain.loss());
      return tangents.tangent(tape.gradient(plain.x())).toDoubles();
    }
  }

  /** The same, from central differences of gradients, each of whose losses is checked on jvm. */
  public static double[] estimateHessianTimes(
      Device device, Program program, double[] input, double[] along, double step) {
    double[][] sides = new double[2][];
    for (int side = 0; side < 2; side++) {
      double by = side == 0 ? -step : step;
      sides[side] =
          gradient(
              device,
              program,
              IntStream.range(0, input.length).mapToDouble(i -> input[i] + by * along[i]).toArray(),
              1e-6);
    }
    return IntStream.range(0, input.length)
        .mapToDouble(i -> (sides[1][i] - sides[0][i]) / (2 * step))
        .toArray();
  }

  /** Checks the tape, and then its tangents. */
  static void second(Device device, Program program) {
    backward(device, program);
    double[] along = IntStream.range(0, INPUT.length).mapToDouble(i -> Math.cos(3 * i)).toArray();
    assertClose(
        hessianTimes(device, program, INPUT, along),
        estimateHessianTimes(device, program, INPUT, along, STEP),
        1e-6);
  }

  static void assertClose(double[] actual, double[] expected, double tolerance) {
    double largest = Arrays.stream(expected).map(Math::abs).max().orElseThrow();
    assertThat(largest).as("the case has a gradient").isGreaterThan(1e-3);
    assertThat(actual).containsExactly(expected, within(tolerance * largest));
  }

  /** Checks the tape. */
  static void backward(Device device, Program program) {
    assertClose(gradient(device, program, INPUT, 1e-9), estimate(program, INPUT, STEP), 1e-6);
  }

  /** Checks the tape and forward mode. */
  static void both(Device device, Program program) {
    both(device, program, INPUT, estimate(program, INPUT, STEP), 1e-6);
  }

  static void both(
      Device device, Program program, double[] input, double[] expected, double tolerance) {
    assertClose(gradient(device, program, input, tolerance), expected, tolerance);
    double[] along = IntStream.range(0, input.length).mapToDouble(i -> Math.cos(3 * i)).toArray();
    double product =
        IntStream.range(0, input.length).mapToDouble(i -> along[i] * expected[i]).sum();
    double size = Arrays.stream(expected).map(Math::abs).sum();
    assertThat(tangent(device, program, input, along)).isCloseTo(product, within(tolerance * size));
  }
}
