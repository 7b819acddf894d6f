package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.nextLine;
import static dev.weft.tests.language.Kernels.playsAsJava;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.tests.OnEveryDevice;
import java.util.Arrays;
import java.util.List;

/** What runs between a fault and the end of its iteration. */
@SuppressWarnings({"Finally", "finally", "try", "RedundantControlFlow", "ArrayRecordComponent"})
class FinallyTest {
  record Resource(int[] log, int name, boolean breaks) implements AutoCloseable {
    @Override
    public void close() {
      log[0] = 10 * log[0] + name;
      if (breaks) {
        throw new UnsupportedOperationException("closing " + name);
      }
    }
  }

  record Ratio(int n) {
    @Override
    public int n() {
      return 12 / n;
    }
  }

  private static int risky(int n, int[] log) {
    Object text = n == 2 ? null : n == 3 ? (Object) 3 : "text";
    log[1]++;
    int sum = 12 / (n - 1) + ((String) text).length() + log[n == 4 ? 8 : 1];
    log[2] = sum;
    if (n == 5) {
      throw new IllegalStateException("five");
    }
    return sum;
  }

  @OnEveryDevice
  void everyKindOfFaultRunsEveryBlockOnItsWay(Device device) {
    playsAsJava(
        device,
        8,
        (n, log) -> {
          int stage = 1;
          int[] own = {1};
          try {
            try {
              own[0] = 2;
              stage = risky(n, log);
              own[0] = 3;
            } finally {
              log[3] = stage + 100 * own[0];
              log[4] = 7 / (n - 6) / (n - 5);
            }
            stage = 9;
          } finally {
            log[5] = stage;
          }
          log[6] = 1;
        });
  }

  @OnEveryDevice
  void resourcesCloseInReverseAndTheirFaultsAreSuppressed(Device device) {
    playsAsJava(
        device,
        32,
        (n, log) -> {
          try (var _ = new Resource(log, 1, (n & 8) != 0);
              var _ = n == 7 ? null : new Resource(log, 2 + 0 / (n - 6), (n & 16) != 0)) {
            log[3] = risky(n & 7, log);
          }
        });
  }

  @OnEveryDevice
  void loopsInsideAndAroundTheBlock(Device device) {
    playsAsJava(
        device,
        12,
        (n, log) -> {
          int turns = 0;
          try {
            // The array's length needs this loop to be unrolled.
            for (int d = 1; d < 4; d++) {
              turns += new int[d].length / (n - d);
            }
            for (int k = 0; k < n; k++) {
              try {
                turns += 100 / (k + n - 15);
                if (k == 2) {
                  continue;
                }
                log[1] += k;
              } finally {
                log[2] += turns;
              }
            }
          } finally {
            for (int k = 0; k < n; k++) {
              log[3] += turns;
            }
          }
        });
  }

  @OnEveryDevice
  void aJumpOutOfTheBlockDropsTheException(Device device) {
    sameAsJava(
        device,
        i -> {
          long sum = 0;
          for (int k = 0; k < i % 9; k++) {
            try {
              sum += 1000 / ((i + k) % 4);
            } finally {
              if (k < 100) {
                continue;
              }
            }
          }
          try {
            sum += risky(i % 7, new int[8]);
          } finally {
            return sum;
          }
        });
  }

  @OnEveryDevice
  void sharedUpdatesUnderAHandlerAreNotLost(Device device) {
    int[] bins = new int[4];
    int[] weights = {1, 2, 3};
    int[] finished = {0};
    Field<Integer> total = device.field(Integer.class, 2);
    device.forEach(
        3000,
        i -> {
          try {
            int deep = chain(i + 20, 11) < 0 ? 1 : 0;
            int old = bins[i * i % 7 % 4 + deep];
            int weight = weights[i % 3];
            bins[i * i % 7 % 4 + deep] = old + weight;
            total.set(i % 2, total.get(i % 2) + weights[i % 2]);
          } finally {
            finished[0]++;
          }
        });
    assertThat(List.of(Arrays.stream(bins).sum(), total.get(1), finished[0]))
        .containsExactly(6000, 3000, 3000);
  }

  private static int chain(int n, int depth) {
    int here = 1000 / (n - depth);
    return depth == 0 ? here : here + chain(n, depth - 1);
  }

  @OnEveryDevice
  void manyChecksInOneBlock(Device device) {
    playsAsJava(
        device,
        24,
        (n, log) -> {
          int sum = 0;
          try {
            sum += chain(n, 14);
            sum += 99 / (n - 15);
            log[1] = sum;
            sum += chain(n - 16, 4);
          } finally {
            log[0] = sum;
          }
        });
  }

  @OnEveryDevice
  void anAccessorThatThrowsInAPatternIsAMatchException(Device device) {
    playsAsJava(
        device,
        2,
        (n, log) -> {
          if ((Object) new Ratio(n) instanceof Ratio(int part)) {
            log[0] = part;
          }
        });
  }

  @OnEveryDevice
  void aFaultKeepsItsOwnLineAndMessageInALoop(Device device) {
    Field<Float> x = device.field(Float.class, 7).named("x");
    Field<Integer> closed = device.field(Integer.class, 8);
    String[] line = {nextLine()};
    Kernel.Body1 body = i -> x.set(i, (float) Math.sin(i * 1e9));
    Throwable fault =
        faults(
            device,
            IndexOutOfBoundsException.class,
            i -> {
              try {
                body.run(i);
              } finally {
                closed.set(i, 1);
              }
            });
    assertThat(fault).hasMessage("Index (7) is outside x of shape (7), at " + line[0]);
    assertThat(Arrays.toString(fault.getStackTrace())).contains(line[0]);
    assertThat(closed.get(7)).isOne();
  }
}
