package dev.weft.tests.gradients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.Tape;
import dev.weft.math.DVec2;
import dev.weft.math.Index;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.SlowInSoftware;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adjoints of counted loops over local arrays. */
class AdjointLoopsTest {
  @OnCompiledDevices
  @SlowInSoftware
  void aNetworksAdjointNeedsNoStackAndNoGathers(Device device) {
    Differences.backward(
        device,
        (run, x, loss) ->
            run.device()
                .forEach(
                    19,
                    p -> {
                      double[] h = new double[20], next = new double[20];
                      for (int k = 0; k < 20; k++) {
                        h[k] = 0.01 * (p + k);
                      }
                      for (int layer = 0; layer < 2; layer++) {
                        for (int o = 0; o < 20; o++) {
                          double s = -0.1 * o;
                          for (int k = 0; k < 20; k++) {
                            s += x.get(k) * h[k];
                          }
                          next[o] = 0.1 * Math.max(s, 0);
                        }
                        System.arraycopy(next, 0, h, 0, 20);
                      }
                      loss.add(h[0] * h[1]);
                    }));
    assertThat(device.profile().kernels()).noneMatch(entry -> entry.name().endsWith("stack depth"));
    if (device.name().startsWith("cpu")) {
      assertThat(device.profile().kernels())
          .filteredOn(entry -> entry.name().endsWith("adjoint"))
          .extracting(Profile.Entry::gathers)
          .containsExactly(0);
    }
  }

  @OnCompiledDevices
  void lanesThatShareARowAddToAllOfIt(Device device) {
    Field<Float> row = device.field(Float.class, 75), loss = device.field(Float.class);
    int length = row.size(0);
    try (Tape tape = device.tape().watch(row)) {
      device.forEach(
          1001,
          p -> {
            float s = 0;
            for (int k = 0; k < length; k++) {
              s += row.get(k) * (p % 2 + k);
            }
            loss.add(s);
          });
      tape.backward(loss);
      assertThat(tape.gradient(row).toList())
          .isEqualTo(IntStream.range(0, length).mapToObj(k -> 500f + 1001 * k).toList());
    }
  }

  @Test
  void onlyAnAdjointSumsTheLanesOfARowInFloats(@TempDir Path folder) throws IOException {
    try (Device device = Device.open("cpu:adds=copies,dump=" + folder)) {
      Field<Float> row = device.field(Float.class, 75), sums = device.field(Float.class, 75);
      try (Tape tape = device.tape().watch(row)) {
        device.forEach(10_000, p -> device.forEach(row.size(0), k -> sums.add(k, row.get(k) * p)));
        tape.backward(sums, sums);
      }
    }
    try (Stream<Path> files = Files.walk(folder)) {
      List<String> pairwise = new ArrayList<>();
      for (Path file : files.filter(each -> each.toString().endsWith("versioned.ir")).toList()) {
        if (Files.readString(file).contains("how=SUM")) {
          pairwise.add(file.getParent().toString());
        }
      }
      assertThat(pairwise).singleElement().asString().endsWith("adjoint");
    }
  }

  @OnCompiledDevices
  void aReductionIntoAFieldIsALoss(Device device) {
    Differences.both(
        device,
        (run, x, loss) -> {
          Field<DVec2> sums = run.device().field(DVec2.class);
          x.region(Index.of(2), Index.of(19))
              .reduceInto(
                  sums,
                  new DVec2(0, 1),
                  i -> new DVec2(x.get(i) * i, x.get(i)),
                  (a, b) -> new DVec2(a.x() + b.x(), a.y() * b.y()));
          run.device()
              .range(600)
              .reduceInto(
                  loss, 0.0, i -> sums.get().x() * x.get(i % 20) + sums.get().y() * i, Math::max);
        });
  }

  @OnCompiledDevices
  void arraysAreRestoredInLoopsOfAnyLength(Device device) {
    Differences.second(
        device,
        (run, x, loss) ->
            x.forEach(
                i -> {
                  double[] h = {x.get(i), 0.5, x.get(19 - i), 0.2};
                  for (int round = i % 4; round > 0; round--) {
                    double s = 0;
                    for (int k = round; k <= 2 + i; k += 3) {
                      s += h[k % 4] * h[(k + i) % 4];
                    }
                    if (round != 2) {
                      h[i % 4] = s / (1 + s);
                    }
                  }
                  loss.add(h[0] * h[1] + h[2] * h[3]);
                }));
  }
}
