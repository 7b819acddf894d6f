package dev.weft.tests.language;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.K;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Tape;
import dev.weft.math.Maths;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Floats that many iterations add to one cell: their sums are accurate, and can be had again. */
class AddsTest {
  private static final int SIDE = 64;

  private static final List<Function<Node, Node>> LAYOUTS =
      List.of(
          root -> root.dense(IJ, SIDE),
          root -> root.pointer(IJ, SIDE / 8).dense(IJ, 8),
          root -> root.hash(IJ, SIDE / 4).bitmasked(IJ, 4),
          root -> root.dense(I, SIDE).dynamic(K, SIDE));

  record Tally(int count, Vec3 sum, double fine) {}

  private static int mix(int i) {
    return (((i * 0x9E3779B1) ^ (i >>> 7)) * 0x85EBCA6B) >>> 8;
  }

  /** One after another in floats, these sums are off by a part in a thousand or more. */
  @OnEveryDevice
  void manyTermsDoNotDrift(Device device) {
    int n = 1 << 19;
    Field<Float> total = device.field(Float.class);
    Field<Float> bins = device.field(Float.class, 2);
    Field<Float> wide = device.root().pointer(I, 1 << 12).dense(I, 1 << 6).place(Float.class);
    device.forEach(
        n,
        i -> {
          total.add(0.1f);
          bins.add(Integer.bitCount(i) % 2, 0.1f);
          wide.add(i % 2 == 0 ? 5 : 8 + mix(i) % 100_000, 0.1f);
        });
    assertThat((double) total.get()).isCloseTo(0.1 * n, withinPercentage(1e-3));
    assertThat((double) bins.get(1)).isCloseTo(0.05 * n, withinPercentage(1e-3));
    assertThat((double) wide.get(5)).isCloseTo(0.05 * n, withinPercentage(1e-3));
  }

  @OnEveryDevice
  void norDoTheyWhereTheKernelAlsoReadsTheField(Device device) {
    int n = 1 << 18;
    Field<Float> slices = device.field(Float.class, 2, 2);
    slices.set(0, 0, 0.1f);
    device.forEach(
        n,
        i -> {
          slices.add(1, Integer.bitCount(i) % 2, slices.get(0, 0));
          slices.add(1, 0, slices.get(0, i % 1) - 0.1f);
        });
    assertThat((double) slices.get(1, 1)).isCloseTo(0.05 * n, withinPercentage(1e-3));
  }

  @OnEveryDevice
  void aCellThatTakesOneTermHasJavasBits(DeviceName name) {
    for (DeviceName each : List.of(name, name.with("exact=on"))) {
      try (Device device = each.open()) {
        int n = 1 << 16;
        float[] expected = new float[n];
        Field<Float> x = device.field(Float.class, n);
        x.forEach(i -> x.set(i, i % 5 == 0 ? -0f : mix(i)));
        Field<Integer> to = device.field(Integer.class, n);
        to.forEach(i -> to.set(i, i * 77 % n));
        device.forEach(n, i -> x.add(to.get(i), i % 3 == 0 ? -0f : mix(-i) * 1e-7f));
        for (int i = 0; i < n; i++) {
          int at = i * 77 % n;
          expected[at] = (at % 5 == 0 ? -0f : mix(at)) + (i % 3 == 0 ? -0f : mix(-i) * 1e-7f);
        }
        assertThat(x.toFloats()).isEqualTo(expected);
      }
    }
  }

  private static List<Object> scatter(DeviceName name, Function<Node, Node> layout) {
    try (Device device = name.open()) {
      Field<Tally> grid = layout.apply(device.root()).place(Tally.class);
      Field<Float> total = device.field(Float.class);
      Field<Float> own = device.field(Float.class, 30_000);
      for (int launch = 0; launch < 2; launch++) {
        own.forEach(
            i -> {
              float term = Math.scalb(mix(i) - 8e6f, mix(-i) % 40);
              grid.add(
                  mix(i) % 40,
                  mix(i + 9) % SIDE,
                  new Tally(1, new Vec3(term, -0.3f * term, 1), 0.1 * term));
              total.add(term);
              own.add(i, term);
              own.add(i, 1e6f);
            });
      }
      return List.of(grid.toList(), grid.activeCount(), total.get(), own.toList());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cpu",
        "cpu:threads=7",
        "cpu:threads=3,adds=table",
        "cpu:threads=3,adds=copies,variants=all"
      })
  void cpuRepeatsItself(String name) {
    for (Function<Node, Node> layout : LAYOUTS) {
      List<Object> first = scatter(new DeviceName(name), layout);
      for (int run = 0; run < 3; run++) {
        assertThat(scatter(new DeviceName(name), layout).equals(first)).isTrue();
      }
    }
  }

  @OnCompiledDevices
  void exactSumsAreTheSameEverywhere(DeviceName name) {
    List<DeviceName> ways =
        name.isGpu()
            ? List.of(name)
            : Stream.of("threads=1", "threads=5,lanes=4", "adds=table", "adds=copies,variants=all")
                .map(name::with)
                .toList();
    for (Function<Node, Node> layout : LAYOUTS) {
      List<Object> expected = scatter(new DeviceName("jvm:exact=on"), layout);
      for (DeviceName way : ways) {
        assertThat(scatter(way.with("exact=on"), layout).equals(expected)).as(way.text()).isTrue();
      }
    }
  }

  @OnEveryDevice
  void whatWasAddedBeforeAFaultStaysAndIsNotAddedAgain(DeviceName name) {
    for (DeviceName each : List.of(name, name.with("exact=on"))) {
      try (Device device = each.open()) {
        Field<Float> x = device.field(Float.class, 700);
        IntConsumer launch =
            bad -> {
              device.forEach(
                  5000,
                  i -> {
                    x.add(i == 0 ? 0 : 1 + mix(i) % 699, 1f);
                    x.add(i == bad ? -1 : 1, 0f);
                  });
              device.sync();
            };
        assertThatThrownBy(() -> launch.accept(0)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(x.get(0)).isEqualTo(1f);
        x.fill(0f);
        launch.accept(-1);
        assertThat(x.sum(i -> x.get(i))).isEqualTo(5000);
      }
    }
  }

  /** The loss is c x at x = 1, so it equals its gradient, and c comes from a chaotic run. */
  @OnCompiledDevices
  void stepsAreReplayedToTheBit(Device device) {
    Field<Float> p = device.field(Float.class, 30_000);
    Field<Float> grid = device.field(Float.class, 16);
    Field<Double> x = device.field(Double.class);
    Field<Double> loss = device.field(Double.class);
    p.forEach(i -> p.set(i, mix(i) / 16777216f));
    x.set(1.0);
    try (Tape tape = device.tape().watch(x)) {
      loss.copyFrom(x);
      tape.steps(
          60,
          _ -> {
            grid.fill(0f);
            p.forEach(i -> grid.add((int) (p.get(i) * 15.99f), p.get(i) * 1e-3f));
            p.forEach(i -> p.set(i, Maths.fract(p.get(i) * 1.9f + grid.get(i & 15) * 3)));
            device.serial(() -> loss.set(loss.get() * (0.75 + p.get(5) * 0.5)));
          });
      tape.backward(loss);
      assertThat(tape.gradient(x).get()).isCloseTo(loss.get(), withinPercentage(1e-9));
    }
  }

  @OnEveryDevice
  void norInWrappedFieldsOrBesideQuestionsOfActivity(Device device) {
    int n = 1 << 18;
    try (Arena arena = Arena.ofShared()) {
      Field<Float> terms = device.wrap(arena.allocate(4, 4), Float.class, 1);
      Field<Float> bins = device.wrap(arena.allocate(8, 4), Float.class, 2);
      Field<Float> sparse = device.root().pointer(I, 2).place(Float.class);
      terms.set(0, 0.1f);
      sparse.set(1, 0f);
      device.forEach(
          n,
          i -> {
            int k = Integer.bitCount(i) % 2;
            bins.add(k, terms.get(0));
            if (sparse.isActive(k)) {
              sparse.add(k, 0.1f);
            }
          });
      assertThat((double) bins.get(1)).isCloseTo(0.05 * n, withinPercentage(1e-3));
      assertThat((double) sparse.get(1)).isCloseTo(0.05 * n, withinPercentage(1e-3));
      assertThat(sparse.activeCount()).isEqualTo(1);
    }
  }
}
