package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.OnEveryDevice;

class ControlFlowTest {
  static int firstFactorPair(int n) {
    search:
    for (int a = 2; a < 40; a++) {
      for (int b = a; ; b++) {
        if (a * b > n) {
          continue search;
        } else if (b > 100) {
          break search;
        } else if (a * b == n) {
          return a * 1000 + b;
        }
      }
    }
    return -1;
  }

  static int power(int base, int exponent) {
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
  }

  static int halveOrThrow(int n) {
    for (int k = 0; k < n; k++) {
      if (k * k >= n) {
        if (n % 2 == 0) {
          return n / 2;
        }
        break;
      }
    }
    throw new IllegalStateException("odd");
  }

  static final class Resource implements AutoCloseable {
    final int[] log;

    Resource(int[] log) {
      this.log = log;
    }

    @Override
    public void close() {
      log[0] = log[0] * 10 + 7;
    }
  }

  @OnEveryDevice
  void integersWrapShiftNarrowAndDivide(Device device) {
    sameAsJava(
        device, i -> i * 0x7fff_fff1 + (7 << i) + (-i >> i) + (-i >>> i) + (byte) i + (char) -i);
    sameAsJava(device, i -> (i - 500) / 7 + (i - 500) % 7 + Integer.MIN_VALUE / (i % 2 * 2 - 1));
    sameAsJava(device, i -> (int) ((i - 500) * 1e8f) ^ (long) Float.intBitsToFloat(0x7fc00000 + i));
    sameAsJava(device, i -> ((long) i << 29) % -3 + (i - 500L) / -7 + (1L << 40) / (i + 1));
  }

  @OnEveryDevice
  void labelledJumps(Device device) {
    sameAsJava(device, ControlFlowTest::firstFactorPair);
  }

  @OnEveryDevice
  @SuppressWarnings({"fallthrough", "FallThrough", "StatementSwitchToExpressionSwitch"})
  void aSwitchFallsThrough(Device device) {
    sameAsJava(
        device,
        i -> {
          int r = 0;
          switch (i % 17) {
            case 0:
              r += 1;
            case 1:
              r += 10;
              break;
            case 2, 15:
              r += 20;
            case 3:
              r += 30;
              break;
            case 4:
              return -4;
            case 5:
              r += 50;
            default:
              r += 1000;
            case 6:
              r += 60;
              break;
            case 7:
              r += 70;
            case 8:
              r += 80;
            case 9:
              r += 90;
              break;
            case 11:
              r += i;
          }
          return r;
        });
  }

  @OnEveryDevice
  void recursionThatFoldsAway(Device device) {
    sameAsJava(device, i -> power(i, 100));
  }

  @OnEveryDevice
  void aThrowThatIsReachedFromInsideAndAfterALoop(Device device) {
    sameAsJava(device, i -> halveOrThrow(2 * i + 4));
    faults(device, IllegalStateException.class, i -> halveOrThrow(2 * i + 9));
  }

  @OnEveryDevice
  void finallyRunsOnEveryWayOut(Device device) {
    sameAsJava(
        device,
        i -> {
          int log = 0;
          for (int k = 0; k < i % 7; k++) {
            try {
              if (k == i % 3) {
                continue;
              } else if (k == i % 5) {
                break;
              }
              log = log * 3 + 1;
            } finally {
              log = log * 3 + 2;
            }
          }
          return log;
        });
  }

  @OnEveryDevice
  void resourcesAreClosed(Device device) {
    sameAsJava(
        device,
        i -> {
          int[] log = {0};
          try (var first = new Resource(log);
              var second = i % 2 == 0 ? null : new Resource(log)) {
            first.log[0] = second == null ? i : -i;
          }
          return log[0];
        });
  }

  @OnEveryDevice
  void stringSwitches(Device device) {
    String captured = "BB";
    sameAsJava(
        device,
        i ->
            switch (i % 3 == 0 ? "Aa" : i % 3 == 1 ? captured : "other") {
              case "Aa" -> 1;
              case "BB" -> 2;
              default -> captured.length() + captured.charAt(i & 1);
            });
  }

  @OnEveryDevice
  void loopMethodsRunSeriallyInsideAKernel(Device device) {
    try (Device oracle = Device.open("jvm")) {
      assertThat(nestedLoops(device)).isEqualTo(nestedLoops(oracle));
    }
  }

  private static long[] nestedLoops(Device device) {
    long[] out = new long[37];
    Field<Integer> dense = device.field(Integer.class, 3, 5).withOrigin(-1, 2);
    Field<Integer> sparse =
        device.root().pointer(Axes.I, 8).bitmasked(Axes.I, 4).place(Integer.class);
    dense.forEach((i, j) -> dense.set(i, j, 10 * i + j));
    sparse.set(3, 30);
    sparse.set(21, 12);
    device.forEach(
        out.length,
        i -> {
          long[] order = {0};
          dense.forEach((a, b) -> order[0] = order[0] * 3 + dense.get(a, b));
          device.forEach(i % 4, k -> order[0] = order[0] * 5 + k);
          out[i] =
              order[0]
                  + (long) sparse.sum(k -> sparse.get(k) * i)
                  + sparse.activeCount()
                  + (long) dense.maxByIndex(at -> dense.get(at))
                  + device.serial(() -> i);
        });
    return out;
  }
}
