package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.nextLine;
import static dev.weft.tests.language.Kernels.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.KernelCompileException;
import dev.weft.math.IVec2;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Launches that certainly race are refused, and their look-alikes are not. */
class RacesTest {
  private static final String RACE = "one iteration overwrites a place that another reads";

  private static void races(ThrowingCallable launch) {
    assertThatThrownBy(launch)
        .isInstanceOf(KernelCompileException.class)
        .hasMessageContaining(RACE);
  }

  private static void shift(Device device, int[] from, int[] to, int count, int distance) {
    device.forEach(count, i -> to[i + distance] = from[i]);
  }

  @OnCompiledDevices
  void theRefusalNamesBothLines(Device device) {
    Field<Integer> x = device.field(Integer.class, 100);
    x.fill(1);
    String launch = nextLine();
    assertThatThrownBy(
            () ->
                device.forEach(
                    99,
                    i -> {
                      int before = x.get(i);
                      x.set(i + 1, before + 1);
                    }))
        .hasMessageStartingWith(
            later(launch, 6) + ": " + RACE + " at " + later(launch, 5) + ", so the result");
    assertThat(x.toInts()).containsOnly(1);
  }

  private static String later(String place, int lines) {
    int colon = place.indexOf(':') + 1;
    return place.substring(0, colon) + (Integer.parseInt(place.substring(colon)) + lines);
  }

  @OnCompiledDevices
  void inPlaceLoops(Device device) {
    int n = 20;
    Field<Float> a = device.field(Float.class, n, n);
    float[] flat = new float[n * n];
    float[][] rows = new float[n][n];
    races(() -> a.forEach((i, j) -> a.set(i, j, a.get(j, i))));
    races(() -> a.forEach((i, j) -> a.set(i, j, a.getClamped(i - 1, j))));
    races(() -> a.forEach((i, j) -> a.set(i, j, a.get(i, j) / a.get(0, 0))));
    races(() -> a.forEach((i, j) -> flat[i * n + j] = i > 0 ? flat[(i - 1) * n + j] : 0));
    races(() -> device.forEach(n * n, i -> flat[i] = flat[n * n - 1 - i]));
    races(
        () ->
            device.forEach(
                n - 1,
                i -> {
                  for (int j = 0; j < flat.length / n; j++) {
                    rows[i][j] = rows[i + 1][j];
                  }
                }));
  }

  @OnCompiledDevices
  void updatesWhoseOldValueHasAnotherUse(Device device) {
    float[] sum = {0};
    float[] out = new float[4];
    float[] best = {9};
    int[] which = {0};
    var _ = refused(device, RACE, i -> out[i] = sum[0] += i);
    var _ =
        refused(
            device,
            RACE,
            i -> {
              if (out[i] < best[0]) {
                best[0] = out[i];
                which[0] = i;
              }
            });
  }

  @OnCompiledDevices
  void eachLaunchIsJudgedByItsOwnArguments(Device device) {
    int[] a = IntStream.range(0, 20).toArray();
    shift(device, a, new int[20], 10, 3);
    shift(device, a, a, 10, 10);
    shift(device, a, a, 10, 0);
    shift(device, a, a, 1, 1);
    races(() -> shift(device, a, a, 10, 3));
    assertThat(a).containsExactly(0, 0, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    assertThat(device.stats().compilations()).isOne();
  }

  @OnEveryDevice
  void lookAlikesRun(Device device) {
    Field<Integer> x = device.field(Integer.class, 9, 9);
    x.fill(1);
    x.forEach(
        (i, j) -> {
          if ((i + j) % 2 == 1) {
            x.set(i, j, x.getOr(i - 1, j, 0) + x.getOr(i, j + 1, 0));
          }
        });
    x.forEach(
        (i, j) -> {
          if (i < j) {
            int upper = x.get(i, j);
            x.set(i, j, x.get(j, i));
            x.set(j, i, upper);
          }
        });
    boolean[] found = {false};
    x.forEach(
        (i, j) -> {
          if (!found[0] && x.get(i, j) == 2) {
            found[0] = true;
          }
        });
    assertThat(List.of(x.get(0, 1), x.get(1, 0), x.get(1, 1))).containsExactly(2, 1, 1);
    assertThat(found).containsExactly(true);
  }

  @OnCompiledDevices
  void storesThatMayLeaveWhatOthersReadAsItWas(Device device) {
    Field<IVec2> pairs = device.field(IVec2.class, 9);
    pairs.forEach(i -> pairs.set(i, new IVec2(0, i)));
    Field<Integer> x = pairs.member(IVec2::x);
    device.forEach(8, i -> x.set(i, pairs.get(i + 1).y()));
    device.forEach(
        8, i -> pairs.set(i, new IVec2(pairs.get(i).x() + pairs.get(i + 1).y(), pairs.get(i).y())));
    assertThat(x.toInts()).containsExactly(2, 4, 6, 8, 10, 12, 14, 16, 0);

    Field<Integer> paths = device.field(Integer.class, 9, 9);
    paths.forEach((i, j) -> paths.set(i, j, (i - j) * (i - j)));
    for (int step = 0; step < 9; step++) {
      int k = step;
      paths.forEach(
          (i, j) -> paths.set(i, j, Math.min(paths.get(i, j), paths.get(i, k) + paths.get(k, j))));
    }
    assertThat(paths.get(0, 8)).isEqualTo(8);
  }
}
