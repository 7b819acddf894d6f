package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.playsAsJava;
import static dev.weft.tests.language.Kernels.refused;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Calls that are not inlined: recursion on data, and methods that would make a kernel too large.
 */
class RecursionTest {
  static final class Moves {
    int count;
    long hash;
  }

  static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  static int fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
  }

  static boolean isEven(int n) {
    return n == 0 || isOdd(n - 1);
  }

  static boolean isOdd(int n) {
    return n != 0 && isEven(n - 1);
  }

  static int ackermann(int m, int n) {
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
  }

  static int depth(int n) {
    return n == 0 ? 0 : 1 + depth(n - 1);
  }

  static int queens(int[] columns, int row, int size) {
    int found = row == size ? 1 : 0;
    for (int column = 0; row < size && column < size; column++) {
      boolean free = true;
      for (int r = 0; r < row; r++) {
        free &= columns[r] != column && Math.abs(columns[r] - column) != row - r;
      }
      columns[row] = column;
      found += free ? queens(columns, row + 1, size) : 0;
    }
    return found;
  }

  static void hanoi(int discs, int from, int to, Moves moves) {
    if (discs > 0) {
      hanoi(discs - 1, from, 3 - from - to, moves);
      moves.count++;
      moves.hash = 31 * moves.hash + 3L * from + to;
      hanoi(discs - 1, 3 - from - to, to, moves);
    }
  }

  static Moves made(int n) {
    var moves = new Moves();
    if (n > 0) {
      Moves first = made(n - 1);
      Moves second = made(n / 3);
      moves.count = 1 + 2 * first.count + second.count;
    }
    return moves;
  }

  static int withOwnArray(int n) {
    int[] own = new int[12];
    own[n % 12] = n;
    return (n == 0 ? 0 : withOwnArray(n - 1)) + own[n % 12] + own[(n + 11) % 12];
  }

  static Vec2 fade(Vec2 light, IntUnaryOperator next, int n) {
    return n <= 0 ? light : fade(light.mul(0.5f), next, next.applyAsInt(n)).add(light);
  }

  @OnCompiledDevices
  void recursionOnDataGivesJavasResults(Device device) {
    sameAsJava(
        device,
        i ->
            gcd(12 * i, 360)
                + 1000L * fib(i % 11)
                + (isEven(i) ? 1L << 30 : 0)
                + ((long) ackermann(i % 3, i % 4) << 32));
  }

  @OnCompiledDevices
  void arraysAndObjectsPassThroughCalls(Device device) {
    sameAsJava(
        device,
        i -> {
          var moves = new Moves();
          hanoi(i % 6, 0, 2, moves);
          return moves.hash
              + moves.count
              + 7L * queens(new int[9], 0, i % 6)
              + 31L * made(i % 8).count
              + 101L * withOwnArray(i % 30)
              + (long) fade(new Vec2(i, 1), n -> n - 1 - i % 2, i % 9).x();
        });
  }

  @OnCompiledDevices
  void theStackHasRoomForItsStatedDepthAndNoMore(Device device) {
    int[] out = new int[8];
    device.forEach(8, i -> out[i] = depth(1017 + i));
    assertThat(out).containsExactly(IntStream.range(1017, 1025).toArray());
    assertThat(faults(device, StackOverflowError.class, i -> out[i] = depth(1018 + i)))
        .hasMessageContainingAll("more than 1024 calls deep", "RecursionTest.java:");
  }

  static int unwinding(int n, int[] log) {
    try {
      return n == 0 ? 7 / log[1] : unwinding(n - 1, log) + 1;
    } finally {
      log[0] = 3 * log[0] + n;
    }
  }

  @OnCompiledDevices
  void faultsPassThroughEveryCallsHandlers(Device device) {
    playsAsJava(
        device,
        4,
        (n, log) -> {
          log[1] = n % 2;
          try {
            log[3] = depth(n - 2);
          } catch (StackOverflowError e) {
            log[4] = 1;
          }
          log[2] = unwinding(n + 2, log);
        });
  }

  static void mark(Field<Integer> visits, int n) {
    visits.set(n, visits.get(n) + gcd(n, n + 1));
    if (n > 0) {
      mark(visits, n / 2);
    }
  }

  static int addLate(int[] totals, int n) {
    return n == 0 ? 1 : (totals[n % 2] += addLate(totals, n - 1));
  }

  @OnCompiledDevices
  void updatesAreNotLost(Device device) {
    Field<Integer> visits = device.field(Integer.class, 512);
    visits.forEach(i -> mark(visits, i));
    assertThat(List.of(visits.get(0), visits.get(1), visits.get(2))).containsExactly(512, 511, 255);
    int[] totals = new int[2];
    refused(device, "make the call first", i -> addLate(totals, i));
  }

  static int plus(int x, int n) {
    return n == 0 ? x : 1 + plus(x, n - 1);
  }

  static void putLate(int[] totals, int k, int value, int n) {
    if (n == 0) {
      totals[k] = value;
    } else {
      putLate(totals, k, value + 1, n - 1);
    }
  }

  static int getLate(int[] totals, int k, int n) {
    if (n == 0) {
      return totals[k];
    }
    totals[totals.length - 1] = 0;
    return getLate(totals, k, n - 1);
  }

  static void addEach(int[] totals, int n) {
    if (n > 0) {
      totals[n % 2] = plus(totals[n % 2], n);
      addEach(totals, n - 1);
    }
  }

  static int find(int[] parent, int x) {
    if (parent[x] != x) {
      parent[x] = find(parent, parent[x]);
    }
    return parent[x];
  }

  @OnCompiledDevices
  void anUpdateByWayOfACallIsAtomicOrRefused(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      int n = 20_000;
      int[] keys = IntStream.range(0, n).map(i -> i % 2).toArray();
      int[] totals = new int[3];
      device.forEach(n, i -> totals[keys[i]] = plus(totals[keys[i]], i % 4));
      assertThat(totals).containsExactly(n / 2, n, 0);
      String words = "by way of a call";
      refused(device, words, i -> putLate(totals, keys[i], totals[keys[i]], i));
      refused(device, words, i -> totals[keys[i]] = getLate(totals, keys[i], i) + 1);
      refused(device, words, i -> addEach(totals, i));
    }
  }

  @OnCompiledDevices
  void suchAnUpdateOfAnOwnPlaceAndPathCompressionStayPlain(Device device) {
    int[] own = new int[9];
    device.forEach(own.length, i -> putLate(own, i, own[i] + 1, i));
    assertThat(own).isEqualTo(IntStream.rangeClosed(1, 9).toArray());
    int[] parent = {0, 0, 1, 2, 4, 4, 5, 3, 6};
    device.forEach(parent.length, i -> own[i] = find(parent, i));
    assertThat(own).containsExactly(0, 0, 0, 0, 4, 4, 4, 0, 4);
  }

  static int mix(int start) {
    int x = start;
    for (int round = 0; round < 20; round++) {
      x = 31 * x + (x >>> 7);
    }
    return x;
  }

  static int sixteen(int x) {
    return mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(x)))))))) + 1))))))));
  }

  static int manyMore(int x) {
    return eightTimes(eightTimes(eightTimes(eightTimes(eightTimes(eightTimes(x))) + 1)))
        ^ eightTimes(eightTimes(eightTimes(eightTimes(eightTimes(eightTimes(x + 2))))));
  }

  static int eightTimes(int x) {
    return sixteen(sixteen(sixteen(sixteen(sixteen(sixteen(sixteen(sixteen(x + 3))))))));
  }

  /** Inlined, this has 1,536 copies of a method of 80 instructions. */
  @OnCompiledDevices
  void aKernelThatIsTooLargeToInlineMakesRealCalls(Device device) {
    int[] out = new int[19];
    device.forEach(out.length, i -> out[i] = manyMore(i));
    assertThat(out)
        .containsExactly(IntStream.range(0, out.length).map(RecursionTest::manyMore).toArray());
  }

  record Chain(int value, Chain next) {}

  static Chain chain(int n) {
    return n == 0 ? null : new Chain(n, chain(n - 1));
  }

  @OnCompiledDevices
  void aRecursionThatBuildsEverMoreObjectsIsRefused(Device device) {
    refused(device, "each call of chain may take or return more objects", i -> chain(i));
  }
}
