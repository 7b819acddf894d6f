package dev.weft.tests.gradients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.Tape;
import dev.weft.tests.OnCompiledDevices;
import java.util.stream.IntStream;

/** The adjoints of counted loops over local arrays. */
class AdjointLoopsTest {
  @OnCompiledDevices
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
