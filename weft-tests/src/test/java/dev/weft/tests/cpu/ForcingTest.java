package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.Profile.AddStrategy;
import dev.weft.Profile.Growth;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnGpus;
import dev.weft.tests.language.Kernels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** That the options which force a strategy or a variant do so, even on tiny launches. */
class ForcingTest {
  @TempDir Path dump;

  private static Profile.Entry only(Device device) {
    assertThat(device.profile().kernels()).hasSize(1);
    return device.profile().kernels().getFirst();
  }

  /** The strategies of a kernel that adds to its own cell and to a fixed one. */
  private static List<AddStrategy> adds(DeviceName name, AddStrategy cheapest) {
    try (Device device = name.with("adds=" + cheapest.name().toLowerCase(Locale.ROOT)).open()) {
      Field<Integer> own = device.field(Integer.class, 10);
      Field<Float> total = device.field(Float.class);
      for (int launch = 0; launch < 3; launch++) {
        own.forEach(
            i -> {
              own.add(i, i);
              total.add(2f);
            });
      }
      assertThat(own.toInts()).isEqualTo(IntStream.range(0, 10).map(i -> 3 * i).toArray());
      assertThat(total.get()).isEqualTo(60f);
      return only(device).adds();
    }
  }

  @OnCompiledDevices
  void addsRulesOutTheCheaperStrategies(DeviceName name) {
    assertThat(adds(name, AddStrategy.PLAIN))
        .containsExactlyInAnyOrder(AddStrategy.PLAIN, AddStrategy.REGISTER);
    assertThat(adds(name, AddStrategy.REGISTER))
        .contains(AddStrategy.REGISTER)
        .doesNotContain(AddStrategy.PLAIN);
    // A GPU has copies only in loops over blocks.
    assertThat(adds(name, AddStrategy.COPIES))
        .containsExactly(name.isGpu() ? AddStrategy.ATOMIC : AddStrategy.COPIES);
    assertThat(adds(name, AddStrategy.ATOMIC)).containsExactly(AddStrategy.ATOMIC);
  }

  @Test
  void oneThreadAloneCanBeMadeToAddToACopy() {
    assertThat(adds(new DeviceName("cpu:threads=1"), AddStrategy.COPIES))
        .containsExactly(AddStrategy.COPIES);
  }

  @OnGpus
  void growthRulesOutProbes(DeviceName name) {
    for (Growth growth : List.of(Growth.PROBED, Growth.UNDONE)) {
      try (Device device = name.with("growth=" + growth.name().toLowerCase(Locale.ROOT)).open()) {
        Field<Integer> x = device.root().pointer(I, 100).dense(I, 4).place(Integer.class);
        device.forEach(50, i -> x.set(8 * i, 7));
        assertThat(x.activeCount()).isEqualTo(200);
        assertThat(only(device).growth()).isEqualTo(growth);
      }
    }
  }

  /** There are two widths, each with code for any rows and for short ones. */
  @ParameterizedTest
  @CsvSource({"tuned, 1", "first, 1", "rows, 2", "all, 4"})
  void variantsAreCompiledAtOnce(String policy, int compiled) throws IOException {
    try (Device device = Device.open("cpu:variants=" + policy + ",dump=" + dump)) {
      Field<Integer> x = device.field(Integer.class, 50, 3);
      x.forEach((i, j) -> x.set(i, j, 3 * i + j));
      assertThat(x.toInts()).isEqualTo(IntStream.range(0, 150).toArray());
    }
    assertThat(dump.toFile().list()).hasSize(compiled);
    if (compiled > 1) {
      assertThat(Dumps.stage(dump, "recombined.ir")).isNotBlank();
    }
  }

  @ParameterizedTest
  @CsvSource({"tuned, 2", "first, 1"})
  void firstRulesOutTheCodeThatALargeReductionGetsAtOnce(String policy, int compiled) {
    try (Device device = Device.open("cpu:variants=" + policy + ",dump=" + dump)) {
      assertThat(device.range(100_000, 3).sum((_, j) -> j)).isEqualTo(300_000);
    }
    assertThat(dump.toFile().list()).hasSize(compiled);
  }

  /** Scalar code ends an iteration before it starts the next, and vector code does not. */
  @Test
  void allVariantsShareOneLaunch() {
    try (Device device = Device.open("cpu:threads=1,variants=all")) {
      String text =
          Kernels.printed(
                  () ->
                      device.forEach(
                          256,
                          _ -> {
                            System.out.print("(");
                            System.out.print(")");
                          }))
              .getFirst();
      assertThat(text).hasSize(512).contains("((((", "()()()()");
    }
  }

  @Test
  void anUnknownValueIsRefusedWithTheKnownOnes() {
    assertThatThrownBy(() -> Device.open("cpu:variants=some"))
        .hasMessage(
            "Option variants must be one of [tuned, first, rows, refilled, patches, walks, all], not \"some\"");
  }
}
