package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.benchmarks.everyday.Everyday;
import dev.weft.benchmarks.everyday.Inputs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * That each rewrite of a loop nest happens. {@code EverydayTest} and the fuzzer test their results.
 */
class LoopNestsTest {
  @TempDir Path dump;
  private Device device;

  @BeforeEach
  void open() {
    device = Device.open("cpu:isa=avx2,variants=first,dump=" + dump);
  }

  @AfterEach
  void close() {
    device.close();
  }

  /** Runs a job, and gives the profile of its last kernel. */
  private Profile.Entry run(String name) {
    Everyday.JOBS.stream()
        .filter(job -> job.name().equals(name))
        .findFirst()
        .orElseThrow()
        .prepare()
        .apply(new Inputs(device, Inputs.Scale.SMALL))
        .weft()
        .run();
    return device.profile().kernels().getFirst();
  }

  /** The lines of the first innermost loop of a stage that has some text. */
  private List<String> innermostLoop(String stage, String text) throws IOException {
    List<String> lines = Dumps.stage(dump, stage).lines().toList();
    for (int first = 0; first < lines.size(); first++) {
      String end = lines.get(first).replaceAll("\\S.*", "}");
      List<String> body =
          lines.stream().skip(first + 1L).takeWhile(line -> !line.equals(end)).toList();
      if (lines.get(first).contains("loop ")
          && count(body, "loop ") == 0
          && count(body, text) > 0) {
        return body;
      }
    }
    throw new AssertionError("No innermost loop of " + stage + " has " + text);
  }

  private static long count(List<String> lines, String text) {
    return lines.stream().filter(line -> line.contains(text)).count();
  }

  @ParameterizedTest
  @ValueSource(strings = {"matmul", "accumulate"})
  void aProductOfMatricesIsBlockedInRegisters(String job) throws IOException {
    assertThat(run(job).checks()).isZero();
    List<String> loop = innermostLoop("vectorised.ir", "VectorLoad");
    assertThat(
            Stream.of("f32x8 = mul", "VectorLoad", " Load[", "Store", "poll", "Check")
                .map(text -> count(loop, text)))
        .containsExactly(8L, 2L, 4L, 0L, 0L, 0L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"matvec", "triangle", "transpose", "rowscan", "gram"})
  void rowsThatLanesWalkAreTransposed(String job) throws IOException {
    var _ = run(job);
    assertThat(Dumps.stage(dump, "coalesced.ir")).contains("Load[scalar=F32, count=8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"convolve", "table", "window", "mirror", "downsample", "jagged", "grey"})
  void theInteriorHasNoChecksOrGathers(String job) {
    assertThat(run(job))
        .extracting(Profile.Entry::lanes, Profile.Entry::checks, Profile.Entry::gathers)
        .containsExactly(8, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bytedot", "summary", "norms"})
  void reductionsGoAlongTheInnerLoop(String job) throws IOException {
    assertThat(run(job).lanes()).isOne();
    assertThat(count(innermostLoop("vectorised.ir", "VectorLoad"), "Accumulate")).isPositive();
  }

  @Test
  void runningSumsGoAlongTheInnerLoop() throws IOException {
    var _ = run("scan");
    assertThat(Dumps.stage(dump, "vectorised.ir")).contains("running_sum");
  }

  @ParameterizedTest
  @ValueSource(strings = {"upsample", "dequantise"})
  void dividedIndicesAreLoadedWholeAndPermuted(String job) throws IOException {
    var _ = run(job);
    assertThat(Dumps.stage(dump, "vectorised.ir")).contains("permute");
  }

  @Test
  void aVariantStreamsWhatItDoesNotRead() throws IOException {
    try (Device all = Device.open("cpu:variants=all,dump=" + dump)) {
      Field<Float> x = all.field(Float.class, 1001);
      Field<Float> y = all.field(Float.class, 1001);
      x.forEach(
          i -> {
            x.set(i, x.get(i) + 1);
            y.set(i, (float) i);
          });
      assertThat(y.sum(i -> y.get(i))).isEqualTo(500_500);
      assertThat(count(Dumps.stage(dump, "vectorised.ir").lines().toList(), "streams=true"))
          .isEqualTo(2);
    }
  }

  @Test
  void aFaultInALoopLeavesWhatCameBefore() {
    Field<Integer> x = device.field(Integer.class, 100);
    int[] total = {0};
    x.fill(2);
    int beyond = x.size(0) + 1;
    assertThatThrownBy(
            () ->
                device.serial(
                    () -> {
                      for (int k = 0; k < beyond; k++) {
                        total[0] += x.get(k);
                      }
                    }))
        .hasMessageContaining("Index (100)");
    assertThat(total[0]).isEqualTo(200);
  }

  @Test
  void localArraysInMemoryAreNotUnrolledFar() throws IOException {
    Field<Float> x = device.field(Float.class, 8);
    x.forEach(
        p -> {
          float[] a = new float[144];
          float[] c = new float[144];
          Arrays.fill(a, x.get(p));
          for (int i = 0; i < 12; i++) {
            for (int j = 0; j < 12; j++) {
              for (int k = 0; k < 12; k++) {
                c[12 * i + j] += a[12 * i + k] * a[12 * k + j];
              }
            }
          }
          x.set(p, c[p]);
        });
    assertThat(Dumps.stage(dump, "lifted.ir").lines().count()).isLessThan(400);
  }

  @Test
  void neighboursAreNotJoinedAcrossAnAccessThatMeetsThem() {
    int[] pairs = new int[2000];
    int[] seen = new int[1000];
    try (Device cpu = Device.open("cpu")) {
      cpu.forEach(
          1000,
          i -> {
            pairs[2 * i + 1] = pairs[2 * i] + i;
            seen[i] = pairs[2 * i + 1];
          });
      assertThat(seen).isEqualTo(IntStream.range(0, 1000).toArray());
      cpu.forEach(
          1000,
          i -> {
            pairs[2 * i] = -i;
            pairs[2 * i + 1] = pairs[2 * i] - 1;
          });
      assertThat(pairs).isEqualTo(IntStream.range(0, 2000).map(n -> -(n / 2) - n % 2).toArray());
    }
  }
}
