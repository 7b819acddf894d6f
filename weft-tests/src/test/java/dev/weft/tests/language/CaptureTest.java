package dev.weft.tests.language;

import static dev.weft.math.Maths.vec2;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.math.Vec2;
import dev.weft.tests.OnEveryDevice;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is read at each launch, and what a compilation is keyed by. */
class CaptureTest {
  private static final int[] TABLE = {0};
  private static final Solver SHARED = new Solver(null);
  private static float scale;

  static class Solver {
    final Field<Integer> x;
    int gain = 1;
    Solver next;

    Solver(Field<Integer> x) {
      this.x = x;
    }

    int bias() {
      return 0;
    }

    void step() {
      x.forEach(i -> x.add(i, gain + bias() + (next == null ? 0 : next.gain)));
    }
  }

  static final class Biased extends Solver {
    Biased(Field<Integer> x) {
      super(x);
    }

    @Override
    int bias() {
      return 100;
    }
  }

  enum Answer implements Kernel.Query<Integer> {
    ONE,
    TWO;

    @Override
    public Integer get() {
      return this == ONE ? 1 : 2;
    }
  }

  record Settings(Vec2 wind, Integer turns, boolean on) {}

  /** Requires so many compilations of an action, and none of its repeat. */
  private static void assertCompiles(Device device, int count, Runnable action) {
    long before = device.stats().compilations();
    action.run();
    action.run();
    assertThat(device.stats().compilations() - before)
        .isEqualTo(device.name().equals("jvm") ? 0 : count);
  }

  private static void copy(Field<Integer> from, Field<Integer> to) {
    to.forEach(
        i -> {
          to.set(i, 7);
          to.set(i, from.get(i) + 1);
        });
  }

  @OnEveryDevice
  void newValuesAreSeenAndNeverRecompile(Device device) {
    assertCompiles(
        device,
        1,
        () -> {
          for (int round = 0; round < 4; round++) {
            int n = round;
            long wide = -1L << (20 * n);
            byte narrow = (byte) -n;
            char letter = (char) -n;
            boolean odd = n % 2 == 1;
            double[] array = new double[n + 1];
            List<Vec2> list = new ArrayList<>(Collections.nCopies(n + 1, vec2(n, 0)));
            Settings settings = new Settings(vec2(n, 1), 1000 * n, !odd);
            Optional<Integer> optional = Optional.of(n);
            String label = "round " + n;
            array[n] = n / 4.0;
            scale = n * 0.5f;
            TABLE[0] = 3 * n;
            SHARED.gain = 5 * n;
            Kernel.Query<String> query =
                () ->
                    label
                        + wide
                        + narrow
                        + letter
                        + (odd ? array[n] : array.length)
                        + list.getLast().x()
                        + list.size()
                        + settings.wind().x()
                        + (settings.on() ? settings.turns() + 1 : 0)
                        + optional.orElse(-1)
                        + scale
                        + TABLE[0]
                        + SHARED.gain;
            assertThat(device.serial(query)).isEqualTo(query.get());
          }
        });
  }

  @OnEveryDevice
  void oneCompilationServesManyObjectsSizesAndOrigins(Device device) {
    assertCompiles(
        device,
        1,
        () -> {
          for (int n = 100; n < 110; n++) {
            Solver solver = new Solver(device.field(Integer.class, n).withOrigin(100 - n));
            solver.step();
            solver.gain = n;
            solver.step();
            assertThat(solver.x.get(99)).isEqualTo(n + 1);
          }
        });
  }

  @OnEveryDevice
  void classesAndNullnessAreInTheKey(Device device) {
    assertCompiles(
        device,
        3,
        () -> {
          Field<Integer> x = device.field(Integer.class, 1);
          Solver linked = new Solver(x);
          linked.next = new Solver(null);
          linked.next.gain = 10;
          new Solver(x).step();
          new Biased(x).step();
          linked.step();
          assertThat(x.get(0)).isEqualTo(1 + 101 + 11);
        });
  }

  @OnEveryDevice
  void whatTheKernelDoesNotReachIsNotInTheKey(Device device) {
    Solver solver = new Solver(null);
    assertCompiles(
        device,
        1,
        () -> {
          solver.next = solver.next == null ? solver : null;
          assertThat(device.serial(() -> solver.gain)).isEqualTo(1);
        });
  }

  @OnEveryDevice
  void enumConstantsAndClassObjectsAreInTheKey(Device device) {
    assertCompiles(
        device,
        6,
        () -> {
          for (Answer answer : Answer.values()) {
            Class<?> type = answer == Answer.ONE ? Integer.class : Long.class;
            assertThat(device.serial(() -> answer.get())).isEqualTo(answer.get());
            assertThat(device.serial(answer)).isEqualTo(answer.get());
            assertThat(device.serial(() -> type.isInstance(1))).isEqualTo(answer == Answer.ONE);
          }
        });
  }

  @OnEveryDevice
  void layoutsAreInTheKeyButForTheirOutermostSizes(Device device) {
    assertCompiles(
        device,
        3,
        () -> {
          for (int outer = 2; outer < 5; outer++) {
            Node root = device.root();
            for (Node node :
                List.of(
                    root.pointer(Axes.I, outer).dense(Axes.I, 4),
                    root.pointer(Axes.I, outer).dense(Axes.I, 8),
                    root.bitmasked(Axes.I, outer).dense(Axes.I, 4))) {
              Field<Integer> x = node.place(Integer.class);
              x.set(5, 1);
              assertThat(x.sum(i -> x.get(i) + 1)).isEqualTo(1 + x.size(0) / outer);
            }
          }
        });
  }

  @OnEveryDevice
  void whichStorageOverlapsIsInTheKey(Device device) {
    assertCompiles(
        device,
        2,
        () -> {
          Field<Integer> a = device.field(Integer.class, 3);
          Field<Integer> b = device.field(Integer.class, 3);
          copy(a, b);
          copy(b, a);
          copy(b, b);
          assertThat(a.toInts()).containsOnly(2);
          assertThat(b.toInts()).containsOnly(8);
        });
  }

  @OnEveryDevice
  @SuppressWarnings("ReferenceEquality")
  void capturedArraysMayOverlapWithoutRecompiling(Device device) {
    assertCompiles(
        device,
        1,
        () -> {
          int[] a = {1};
          for (int[] b : new int[][] {{1}, a}) {
            assertThat(
                    device.serial(
                        () -> {
                          a[0] = 5;
                          b[0] = 6;
                          return a[0];
                        }))
                .isEqualTo(a == b ? 6 : 5);
          }
        });
  }

  @OnEveryDevice
  void constantsAndExaminedStringsAreInTheKey(Device device) {
    assertCompiles(
        device,
        4,
        () -> {
          for (int round = 0; round < 6; round++) {
            int n = 1 + round % 2;
            String mode = "x".repeat(n);
            assertThat(device.serial(() -> new int[device.constant(2 * n)].length))
                .isEqualTo(2 * n);
            assertThat(device.serial(() -> mode.equals("x"))).isEqualTo(n == 1);
          }
        });
  }

  @OnEveryDevice
  void aCompiledKernelKeepsNothingOfTheUsersAlive(Device device) throws InterruptedException {
    List<WeakReference<Object>> used = launchOnce(device);
    for (int n = 0;
        n < 100
            && !(used.stream().allMatch(one -> one.refersTo(null))
                && device.stats().bytesInUse() == 0);
        n++) {
      System.gc();
      Thread.sleep(10);
    }
    assertThat(used).allMatch(one -> one.refersTo(null));
    assertThat(device.stats().bytesInUse()).isZero();
  }

  private static List<WeakReference<Object>> launchOnce(Device device) {
    Solver solver =
        new Solver(device.root().pointer(Axes.I, 4).dense(Axes.I, 4).place(Integer.class));
    Field<Vec2> vectors = device.field(Vec2.class, 4);
    int[] array = new int[4];
    List<Solver> list = new ArrayList<>(List.of(solver));
    RuntimeException unthrown = new IllegalStateException();
    vectors.forEach(
        i -> {
          array[i] = list.getFirst().gain;
          solver.x.add(i, (int) (float) vectors.member(Vec2::x).get(i));
          if (array[i] < 0) {
            IO.println(solver + " " + list);
            throw unthrown;
          }
        });
    return Stream.of(solver, solver.x, vectors, array, list, unthrown)
        .map(WeakReference<Object>::new)
        .toList();
  }
}
