package dev.weft.tests.gradients;

import static dev.weft.Axes.I;
import static dev.weft.tests.gradients.ControlFlowTest.ran;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.GradientCheck;
import dev.weft.Node;
import dev.weft.Profile;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.benchmarks.MpmGradient;
import dev.weft.benchmarks.WorkloadSize;
import dev.weft.math.Vec2;
import dev.weft.tests.OnCompiledDevices;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

/** What the tape keeps and leaves, and the blocks that steer it. */
class TapeTest {
  private static final int CELLS = 1 << 14;
  private static final long FIELD_BYTES = 8 * CELLS;

  private static long launches(Device device, String name) {
    return device.profile().kernels().stream()
        .filter(entry -> entry.name().equals(name))
        .mapToLong(Profile.Entry::launches)
        .sum();
  }

  private static Field<Double> filled(Device device, int cells, double value) {
    Field<Double> field = device.field(Double.class, cells);
    field.fill(value);
    return field;
  }

  @OnCompiledDevices
  void theFluidsGradientIsTaichis(Device device) {
    // What benchmarks/taichi_gradient.py --small prints under Taichi 1.7.4.
    assertThat(new MpmGradient(device, WorkloadSize.SMALL).checksum())
        .isCloseTo(0.2340968, within(1e-5));
    // Less varies in the first step, whose adjoints are still those of the others.
    assertThat(device.profile().kernels())
        .filteredOn(entry -> entry.name().matches("Mpm.java:\\d+ adjoint"))
        .hasSize(4);
  }

  @OnCompiledDevices
  void onlyWhatIsOverwrittenAndNeededIsSaved(Device device) {
    Field<Double> x = filled(device, CELLS, 2), y = filled(device, CELLS, 0);
    Field<Double> loss = device.field(Double.class);
    long before = device.stats().bytesInUse();
    try (Tape tape = device.tape().watch(x)) {
      for (int step = 0; step < 5; step++) {
        x.forEach(i -> y.set(i, 0.5 * y.get(i) + x.get(i) * x.get(i)));
      }
      assertThat(device.stats().bytesInUse()).isEqualTo(before);
      x.fill(0.0);
      x.fill(1.0);
      assertThat(launches(device, "tape copy")).isEqualTo(1);
      y.forEach(i -> loss.add(y.get(i)));
      tape.backward(loss);
      assertThat(x.toDoubles()).containsOnly(1);
      assertThat(y.toDoubles()).containsOnly(7.75);
      try (Field<Double> gradient = tape.gradient(x)) {
        assertThat(gradient.toDoubles()).containsOnly(7.75);
      }
    }
    assertThat(device.stats().bytesInUse()).isEqualTo(before);
  }

  @OnCompiledDevices
  void stepsRunOnceAndTakeMemoryAsTheRootOfTheirCount(Device device) {
    Field<Double> x = filled(device, CELLS, 1), loss = device.field(Double.class);
    long before = device.stats().bytesInUse();
    long[] calls = {0}, peak = {0};
    try (Tape tape = device.tape().watch(x)) {
      // A rule runs last of all, when the tape holds the most.
      tape.custom(
          () -> x.forEach(i -> x.set(i, x.get(i))),
          rule -> {
            peak[0] = device.stats().bytesInUse() - before;
            rule.gradientBefore(x).copyFrom(rule.gradientAfter(x));
          });
      tape.steps(
          400,
          _ -> {
            calls[0]++;
            x.forEach(i -> x.set(i, x.get(i) + 0.01 * (x.get(i) * x.get(i) - 1)));
          });
      x.forEach(i -> loss.add(x.get(i)));
      tape.backward(loss);
      assertThat(tape.gradient(x).get(5)).isCloseTo(Math.pow(1.02, 400), within(1e-9));
    }
    assertThat(calls[0]).isEqualTo(400);
    assertThat(peak[0]).isBetween(20 * FIELD_BYTES, 46 * FIELD_BYTES);
  }

  @OnCompiledDevices
  void aFieldWithAnAxisForTimeIsNotCopiedAtEachStep(Device device) {
    int steps = 100;
    Field<Double> x = filled(device, 64, 1), path = device.field(Double.class, steps + 1, 64);
    Field<Double> loss = device.field(Double.class);
    try (Tape tape = device.tape().watch(x)) {
      x.forEach(i -> path.set(0, i, x.get(i)));
      for (int step = 0; step < steps; step++) {
        int t = step;
        x.forEach(
            i -> path.set(t + 1, i, 0.01 + 0.99 * path.get(t, i) * path.get(t, i) / x.get(i)));
      }
      x.forEach(i -> loss.add(path.get(2, i)));
      assertThat(launches(device, "tape copy")).isZero();
      assertThat(ran(device, "with a journal")).isTrue();
      tape.backward(loss);
      assertThat(tape.gradient(x).get(3)).isCloseTo(0.99 * (2 * 0.99 - 1), within(1e-12));
    }
  }

  @OnCompiledDevices
  void replaysNeitherPrintNorDrawAgain(Device device) {
    Field<Double> x = filled(device, 1, 1.5), picture = filled(device, 1, 0);
    var printed = new ByteArrayOutputStream();
    PrintStream out = System.out;
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    int line;
    try (Tape tape = device.tape().watch(x)) {
      line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
      Runnable draw = () -> picture.forEach(i -> picture.set(i, x.get(i)));
      tape.steps(
          4,
          t -> {
            x.forEach(
                i -> {
                  System.out.print(t);
                  x.set(i, x.get(i) * x.get(i));
                });
            tape.constant(draw);
          });
      tape.backward(x);
      assertThat(tape.gradient(x).get(0)).isCloseTo(16 * Math.pow(1.5, 15), within(1e-9));
    } finally {
      System.setOut(out);
    }
    assertThat(printed.toString(StandardCharsets.UTF_8)).isEqualTo("0123");
    assertThat(launches(device, "TapeTest.java:" + line)).isEqualTo(4);
  }

  @OnCompiledDevices
  void aLaunchThatRearrangesValuesByTheirDataIsNotReplayed(Device device) {
    Field<Double> x = filled(device, 1, 1.5), y = filled(device, 2, 0);
    int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
    Runnable scatter = () -> x.forEach(i -> y.set(x.get(i) > 2 ? 1 : 0, x.get(i)));
    Runnable gather = () -> x.forEach(i -> x.set(i, y.get(0) * y.get(0) + y.get(1)));
    try (Tape tape = device.tape().watch(x)) {
      tape.steps(
          4,
          _ -> {
            scatter.run();
            gather.run();
          });
      tape.backward(x);
      assertThat(tape.gradient(x).get(0)).isEqualTo(12);
    }
    assertThat(launches(device, "TapeTest.java:" + line)).isEqualTo(4);
  }

  record Particle(int id, Vec2 at, float mass) {}

  @OnCompiledDevices
  void aGradientHasItsFieldsTypeAndLayoutAndOutlivesTheTape(Device device) {
    Node blocks = device.root().pointer(I, 1 << 20);
    Field<Particle> p = blocks.dense(I, 2).place(Particle.class).withOrigin(-4);
    Field<Float> loss = device.field(Float.class);
    p.set(-3, new Particle(7, new Vec2(1, 2), 3));
    Field<Particle> gradient;
    try (Tape tape = device.tape().watch(p)) {
      p.forEach(i -> loss.add(p.get(i).mass() * p.get(i).at().lengthSquared()));
      device.root().deactivateAll();
      tape.backward(loss);
      assertThat(p.activeCount()).isZero();
      assertThat(tape.gradient(p.member(Particle::mass)).get(-3)).isEqualTo(5);
      gradient = tape.gradient(p);
    }
    assertThat(gradient.activeValues())
        .containsExactly(new Particle(0, Vec2.ZERO, 0), new Particle(0, new Vec2(6, 12), 5));
    assertThat(gradient.origin(0)).isEqualTo(-4);
  }

  @OnCompiledDevices
  void constantCutsWhatItReadsAndWatchingStartsWhereItIsAsked(Device device) {
    Field<Double> x = filled(device, 1, 3), y = filled(device, 1, 0), z = filled(device, 1, 0);
    try (Tape tape = device.tape().watch(x)) {
      x.forEach(i -> y.set(i, x.get(i) * x.get(i)));
      tape.watch(y);
      tape.constant(() -> x.forEach(i -> y.add(i, x.get(i))));
      tape.constant(() -> z.copyFrom(y));
      assertThat(z.get(0)).isEqualTo(12);
      x.forEach(i -> x.set(i, y.get(i) * z.get(i)));
      tape.backward(x);
      assertThat(tape.gradient(y).get(0)).isEqualTo(12);
      assertThat(tape.gradient(x).get(0)).isEqualTo(72);
    }
  }

  /** Replaces each number by its cube root, found on the host. */
  private static void cubeRoots(Tape tape, Field<Double> x, double factor) {
    tape.custom(
        () -> x.copyFrom(x.toList().stream().map(Math::cbrt).toList()),
        rule -> {
          Field<Double> before = rule.before(x), after = rule.after(x);
          Field<Double> given = rule.gradientAfter(x), found = rule.gradientBefore(x);
          found.forEach(i -> found.set(i, factor * given.get(i) * after.get(i) / before.get(i)));
        });
  }

  private static GradientCheck checkCubeRoots(Device device, double factor) {
    Field<Double> x = device.field(Double.class, 3).named("x"), loss = device.field(Double.class);
    x.copyFrom(new double[] {2, 3, 5});
    Consumer<Tape> program =
        tape -> {
          tape.steps(
              3,
              _ -> {
                x.forEach(i -> x.set(i, x.get(i) * x.get(i) + i));
                cubeRoots(tape, x, factor);
              });
          x.forEach(i -> loss.add(x.get(i)));
        };
    GradientCheck check = GradientCheck.of(loss, program, x);
    assertThat(x.toDoubles()).containsExactly(2, 3, 5);
    return check;
  }

  @OnCompiledDevices
  void theCheckerPassesARightRuleAndCatchesAWrongOne(Device device) {
    checkCubeRoots(device, 1.0 / 3).require(1e-8);
    GradientCheck wrong = checkCubeRoots(device, 1.0 / 2);
    assertThat(wrong.gradient() / wrong.estimate()).isCloseTo(27.0 / 8, within(1e-6));
    assertThatThrownBy(() -> wrong.require(1e-2)).hasMessageContaining("of x of shape (3)");
    Field<Particle> mixed = device.field(Particle.class, 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GradientCheck.of(device.field(Float.class), _ -> {}, mixed))
        .withMessageContaining("members");
  }

  @OnCompiledDevices
  void theCheckerTakesRecordsOfFloats(Device device) {
    Field<Vec2> x = device.root().bitmasked(I, 100).place(Vec2.class);
    Field<Float> loss = device.field(Float.class);
    device.forEach(20, i -> x.set(5 * i, new Vec2(1 + 0.1f * i, -1)));
    GradientCheck check =
        GradientCheck.of(loss, _ -> x.forEach(i -> loss.add(x.get(i).length())), x);
    assertThat(check.error()).isLessThan(1e-2);
    assertThat(Math.abs(check.gradient())).isBetween(0.3, 1.0);
  }

  @OnCompiledDevices
  void aRuleCannotReadAFieldThatHasMovedOn(Device device) {
    Field<Double> x = filled(device, 1, 3), y = filled(device, 1, 0);
    try (Tape tape = device.tape().watch(x)) {
      tape.custom(() -> y.copyFrom(x), rule -> rule.gradientBefore(x).set(0, x.get(0)));
      x.fill(1.0);
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.backward(y))
          .withMessageContainingAll("rule.before", "TapeTest.java");
    }
  }

  @OnCompiledDevices
  void tangentsCanBeReadAtAnyTimeAndTakeNoMoreMemoryWithSteps(Device device) {
    Field<Double> x = filled(device, CELLS, 1), direction = filled(device, CELLS, 0.5);
    Runnable step = () -> x.forEach(i -> x.set(i, x.get(i) * x.get(i)));
    try (Tangents tangents = device.tangents().watch(x, direction)) {
      step.run();
      long afterOne = device.stats().bytesInUse();
      for (int t = 0; t < 9; t++) {
        step.run();
      }
      assertThat(device.stats().bytesInUse()).isEqualTo(afterOne);
      assertThat(tangents.tangent(x).get(7)).isEqualTo(512);
      assertThat(tangents.constant(() -> x.get(7))).isEqualTo(1);
      assertThatIllegalStateException().isThrownBy(() -> x.get(7));
    }
  }

  @OnCompiledDevices
  void aSecondTapeCompilesNothing(Device device) {
    Field<Double> x = filled(device, 1, 3);
    int[] programs = new int[2];
    for (int run = 0; run < 2; run++) {
      try (Tape tape = device.tape().watch(x)) {
        x.forEach(i -> x.set(i, x.get(i) * x.get(i)));
        tape.backward(x);
        assertThat(tape.gradient(x).get(0)).isEqualTo(run == 0 ? 6 : 18);
      }
      programs[run] = device.profile().kernels().size();
    }
    assertThat(programs[1]).isEqualTo(programs[0]);
    assertThat(device.stats().compilations()).isEqualTo(1);
  }
}
