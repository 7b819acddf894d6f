package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.AlsoSimulated;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Groups, each of which a block of a GPU's threads runs. */
class ThreadBlocksTest {
  private static final int GROUPS = 5;

  /** Runs a launch that fills a field, on a device and on {@code jvm}. */
  private static void assertAsOnJvm(Device device, BiConsumer<Device, Field<Double>> launch) {
    try (Device jvm = Device.open("jvm")) {
      List<double[]> results = new ArrayList<>();
      for (Device each : List.of(jvm, device)) {
        Field<Double> out = each.field(Double.class, GROUPS, 700);
        launch.accept(each, out);
        results.add(out.toDoubles());
      }
      assertThat(results.getLast()).isEqualTo(results.getFirst());
    }
  }

  private static void countBins(Device device, Field<Double> out) {
    device.forEachGroup(
        GROUPS,
        group -> {
          int g = group.index();
          int[] counts = new int[7];
          int[] products = {1, 1, 1};
          long[] least = new long[7];
          short[] small = new short[7];
          float[] sums = new float[7];
          float[] most = new float[7];
          double[] fine = new double[7];
          group.forEach(
              200 * g - 100,
              t -> {
                int bin = t * t % 7;
                counts[bin]++;
                products[t % 3] *= 2 * t + 1;
                least[bin] = Math.min(least[bin], -((long) t << 33));
                small[bin] += (short) (t * 5);
                sums[bin] += t;
                most[bin] = Math.max(most[bin], t % 97 * 0.5f);
                fine[bin] += t * 0x1p-40;
              });
          group.forEach(
              7,
              bin -> {
                out.set(g, bin, (double) counts[bin]);
                out.set(g, 7 + bin, (double) products[bin % 3]);
                out.set(g, 14 + bin, (double) least[bin]);
                out.set(g, 21 + bin, (double) small[bin]);
                out.set(g, 28 + bin, (double) sums[bin]);
                out.set(g, 35 + bin, (double) most[bin]);
                out.set(g, 42 + bin, fine[bin]);
              });
        });
  }

  @OnGpus
  void updatesOfSharedArraysAreAtomicWhereverThoseLie(DeviceName name, @TempDir Path folder) {
    for (String shared : List.of("on", "off")) {
      try (var dumped = new Dumped(name.with("shared=" + shared), folder.resolve(shared))) {
        assertAsOnJvm(dumped.device, ThreadBlocksTest::countBins);
        assertThat(dumped.profile().lanes()).isEqualTo(256);
        assertThat(dumped.stage("lowered.ir").getFirst().contains("SharedSwap"))
            .isEqualTo(shared.equals("on"));
      }
    }
  }

  @OnGpus
  void arraysThatDoNotFitLieInABuffer(DeviceName name, @TempDir Path folder) {
    try (var dumped = new Dumped(name, folder)) {
      assertAsOnJvm(
          dumped.device,
          (device, out) ->
              device.forEachGroup(
                  GROUPS,
                  group -> {
                    int[] large = new int[14_000];
                    byte[] small = new byte[700];
                    group.forEach(14_000, t -> large[t] = t * group.index());
                    group.forEach(700, t -> small[t] = (byte) large[13_999 - 20 * t]);
                    group.forEach(
                        700,
                        t -> {
                          int[] own = new int[600];
                          own[t % 600] = small[699 - t];
                          out.set(group.index(), t, own[t * t % 600] + 0.5 * large[t]);
                        });
                  }));
      assertThat(dumped.stage("lowered.ir").getFirst())
          .contains("scalar=I8, length=700]")
          .doesNotContain("length=14000");
    }
  }

  @OnGpus
  void theGroupsOwnCodeTakesEffectOnceAndSteersAllThreads(Device device) {
    assertAsOnJvm(
        device,
        (on, out) -> {
          Field<Integer> calls = on.field(Integer.class, GROUPS);
          Field<Integer> total = on.field(Integer.class);
          on.forEachGroup(
              GROUPS,
              group -> {
                int g = group.index();
                int[] steps = new int[90];
                boolean[] moved = {true};
                group.forEach(90, t -> steps[t] = 3 * t + g);
                while (moved[0]) {
                  moved[0] = false;
                  int round = calls.at(g).getAndAdd(1);
                  double scale = out.get(g, 89) * 0.25 + 1;
                  total.add(1);
                  if (round % 2 == g % 2) {
                    group.forEach(90, t -> out.set(g, t, out.get(g, t) + scale * steps[t]));
                  } else {
                    out.set(g, 100 + round, (double) steps[89]);
                  }
                  group.forEach(90, t -> out.set(g, 200 + t, out.get(g, 89 - t)));
                  group.forEach(
                      90,
                      t -> {
                        steps[t] /= 2;
                        moved[0] |= steps[t] > 0;
                      });
                }
              });
          out.set(0, 699, (double) total.get());
        });
  }

  @OnGpus
  @AlsoSimulated
  @Timeout(60)
  void aFaultEndsItsGroupEvenIfOnlyThatIterationCouldEndALoop(Device device) {
    Field<Integer> after = device.field(Integer.class, GROUPS);
    Field<Integer> places = device.field(Integer.class, 2);
    Runnable launch =
        () -> {
          device.forEachGroup(
              GROUPS,
              group -> {
                int[] done = new int[2];
                while (done[0] == 0) {
                  group.forEach(
                      100,
                      t -> {
                        if (t == 77) {
                          done[places.get(0)] = 1;
                        }
                      });
                }
                done[places.get(1)]++;
                group.forEach(100, _ -> after.add(group.index(), done[0]));
              });
          device.sync();
        };
    for (int place = 0; place < 2; place++) {
      places.set(place, 2);
      assertThatThrownBy(launch::run).isInstanceOf(IndexOutOfBoundsException.class);
      assertThat(after.toInts()).containsOnly(0);
      places.set(place, 0);
    }
    launch.run();
    assertThat(after.toInts()).containsOnly(200);
  }
}
