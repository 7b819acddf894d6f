package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Tape;
import dev.weft.math.Maths;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;

/** The option {@code check}, which finds the races that data decide, and the first NaN. */
class CheckOptionTest {
  private static final int N = 300;

  private static Device checked(DeviceName name) {
    return name.with("check=on").open();
  }

  /** The line so far below the caller's, as a message has it. */
  private static String line(int below) {
    return "CheckOptionTest.java:" + (new Throwable().getStackTrace()[1].getLineNumber() + below);
  }

  /** Each cell holds its own index, except that one holds another's. */
  private static Field<Integer> targets(Device device, int cell, int other) {
    Field<Integer> to = device.field(Integer.class, N);
    to.forEach(i -> to.set(i, i == cell ? other : i));
    return to;
  }

  private static org.assertj.core.api.AbstractThrowableAssert<?, ? extends Throwable> thrown(
      Device device, Kernel.Body1 body) {
    return assertThatThrownBy(
        () -> {
          device.forEach(N, body);
          device.sync();
        });
  }

  @OnEveryDevice
  void namesTheCellAndBothLinesOfARace(DeviceName name) {
    try (Device device = checked(name)) {
      Field<Integer> from = targets(device, 200, 7);
      Field<Float> heat = device.field(Float.class, N).withOrigin(-5).named("heat");
      Field<Float> seen = device.field(Float.class, N);
      String read = line(5);
      String write = line(6);
      Kernel.Body1 body =
          i -> {
            if (i % 2 == 0) {
              seen.set(i, heat.get(from.get(i) - 5));
            } else {
              heat.set(from.get(i) - 5, 1f);
            }
          };
      thrown(device, body)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(
              "cell (2) of heat",
              "iteration (200) reads it at " + read,
              "iteration (7) writes it at " + write);
    }
  }

  @OnEveryDevice
  void writesRaceOnlyIfTheyDiffer(DeviceName name) {
    try (Device device = checked(name)) {
      Field<Integer> to = targets(device, 250, 3);
      Field<Integer> out = device.field(Integer.class, N);
      device.forEach(N, i -> out.set(to.get(i), 1));
      assertThat(out.sum(i -> out.get(i))).isEqualTo(N - 1);
      thrown(device, i -> out.set(to.get(i), i))
          .hasMessageContainingAll("cell (3)", "iteration (3)", "iteration (250)");
    }
  }

  @OnEveryDevice
  void updatesAndAtomicsAreNoRaces(DeviceName name) {
    try (Device device = checked(name)) {
      Field<Integer> counts = device.field(Integer.class, 4);
      Field<Integer> least = device.field(Integer.class);
      Field<Integer> next = device.field(Integer.class);
      Field<Integer> order = device.field(Integer.class, N);
      int[] bins = new int[3];
      device.forEach(
          N,
          i -> {
            counts.set(i % 4, counts.get(i % 4) + 1);
            counts.add((i + 1) % 4, 1);
            if (-(i % 50) < least.get()) {
              least.set(-(i % 50));
            }
            order.set(next.at().getAndAdd(1), i);
            bins[i % 3]++;
          });
      assertThat(counts.toInts()).containsOnly(N / 2);
      assertThat(least.get()).isEqualTo(-49);
      assertThat(bins).containsOnly(N / 3);
    }
  }

  @OnCompiledDevices
  void findsRacesInArraysAndWithAdds(DeviceName name) {
    try (Device device = checked(name)) {
      Field<Integer> to = targets(device, 100, 41);
      float[] values = new float[N];
      thrown(device, i -> values[to.get(i)] = (float) i)
          .hasMessageContainingAll("element 41 of a captured float[]", "CheckOptionTest.java");
      Field<Float> total = device.field(Float.class, N);
      thrown(
              device,
              i -> {
                total.add(to.get(i), 1f);
                values[i] = total.get(i);
              })
          .hasMessageContainingAll("cell (41)", "updates it", "reads it");
    }
  }

  @OnEveryDevice
  void namesTheCellOfANan(DeviceName name) {
    try (Device device = checked(name)) {
      Field<Float> roots = device.field(Float.class, N).named("roots");
      String made = line(4);
      String stored = line(4);
      Kernel.Body1 body =
          i -> {
            double root = Math.sqrt(i == 17 ? -1 : i);
            roots.set(i, 2 * (float) root + 1);
          };
      thrown(device, body)
          .isInstanceOf(ArithmeticException.class)
          .hasMessageContainingAll(
              "cell (17) of roots at " + stored,
              name.text().equals("jvm") ? stored : "made at " + made);
      thrown(device, i -> roots.set(i, Maths.log(i == 5 ? -1f : 1f)))
          .hasMessageContaining("cell (5)");
    }
  }

  @OnEveryDevice
  void aNanThatIsUnusedOrWasThereIsNoFault(DeviceName name) {
    try (Device device = checked(name)) {
      Field<Float> x = device.field(Float.class, N);
      Field<Float> y = device.field(Float.class, N);
      x.set(3, Float.NaN);
      y.forEach(
          i -> {
            float root = Maths.sqrt(x.get(i) - 1);
            y.set(i, Float.isNaN(root) ? 2 * x.get(i) : root);
          });
      assertThat(y.get(3)).isNaN();
      assertThat(y.get(4)).isZero();
    }
  }

  @OnCompiledDevices
  void findsANanInTheBackwardPassOnlyIfItStays(DeviceName name) {
    try (Device device = checked(name)) {
      Field<Float> x = device.field(Float.class, 4);
      Field<Float> roots = device.field(Float.class, 4);
      Field<Float> loss = device.field(Float.class);
      try (Tape tape = device.tape().watch(x)) {
        x.forEach(i -> roots.set(i, Maths.sqrt(x.get(i) * x.get(i) * x.get(i) * x.get(i))));
        x.forEach(i -> loss.add(roots.get(i)));
        tape.backward(loss);
        assertThat(tape.gradient(x).toFloats()).containsOnly(0f);
      }
      x.fill(1f);
      try (Tape tape = device.tape().watch(x)) {
        float huge = 1e30f;
        String product = line(1);
        x.forEach(i -> roots.set(i, (x.get(i) - 1) * (x.get(i) - 1)));
        x.forEach(i -> loss.add(roots.get(i) * huge * huge));
        assertThatThrownBy(() -> tape.backward(loss))
            .isInstanceOf(ArithmeticException.class)
            .hasMessageContainingAll("made at " + product, "of a gradient");
      }
    }
  }

  @OnEveryDevice
  void aNanThatIsCapturedOrSortedIsNoFaultButOneThatIsSummedIs(DeviceName name) {
    try (Device device = name.with("check=on").open()) {
      float[] given = {2, Float.NaN, 1};
      Field<Float> x = device.field(Float.class, 3);
      x.forEach(i -> x.set(i, given[i]));
      Algorithms.sort(x);
      assertThat(x.toFloats()).containsExactly(1, 2, Float.NaN);
      assertThatThrownBy(() -> device.range(3).sum(i -> Math.log(i - 1.0)))
          .isInstanceOf(ArithmeticException.class)
          .hasMessageContaining("reaches the reduction");
    }
  }
}
