package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases at which the vector code's shortcuts end, against the {@code jvm} device. */
class VectorEdgesTest {
  private static final int[] EDGES = {
    0,
    1,
    -1,
    2,
    -2,
    3,
    7,
    63,
    64,
    100,
    -100,
    46_341,
    Integer.MAX_VALUE,
    Integer.MAX_VALUE - 1,
    Integer.MIN_VALUE
  };

  private static void sameAsJvm(String name, Function<Device, Object> program) {
    try (Device jvm = Device.open("jvm");
        Device cpu = Device.open(name)) {
      assertThat(program.apply(cpu)).isEqualTo(program.apply(jvm));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cpu:lanes=4", "cpu:isa=avx2"})
  void testsClampsAndWrapsOfTheIndexRespectOverflow(String name) {
    sameAsJvm(
        name,
        device -> {
          List<List<Integer>> results = new ArrayList<>();
          Field<Integer> out = device.field(Integer.class, 150);
          for (int edge : EDGES) {
            for (int limit : EDGES) {
              int shift = edge - 70;
              out.forEach(
                  i -> {
                    int v = i + shift;
                    int tests =
                        (v < limit ? 1 : 0)
                            + (v >= 5 ? 2 : 0)
                            + (v == limit ? 4 : 0)
                            + (out.contains(v) ? 8 : 0);
                    out.set(i, tests + 16 * Math.min(v, limit) + 31 * Math.max(v, 3));
                  });
              results.add(out.toList());
              out.forEach(
                  i ->
                      out.set(
                          i,
                          limit == 0
                              ? 0
                              : (i + shift) % limit
                                  + 3 * ((i + shift) / limit)
                                  + 5 * Math.floorMod(i + shift, limit)));
              results.add(out.toList());
              out.forEach(i -> out.set(i, (i + shift) & limit));
              results.add(out.toList());
            }
          }
          return results;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cpu:lanes=1"})
  void aSiblingWithOtherAxesIsNotInTheLoopsBlock(String name) {
    sameAsJvm(
        name,
        device -> {
          Node blocks = device.root().pointer(Axes.of(1, 2), 3);
          Field<Integer> x = blocks.dense(Axes.of(1, 2, 3), 4).place(Integer.class);
          Field<Integer> y = blocks.dense(Axes.of(0, 1, 2), 4).place(Integer.class);
          x.set(0, 5, 1, 7);
          x.forEach((i, j, k) -> y.set(i, j, k, 1 + j));
          return y.toList();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cpu:isa=avx2"})
  void divisionByASharedDivisorIsExact(String name) {
    sameAsJvm(
        name,
        device -> {
          var random = new Random(3);
          List<List<Integer>> results = new ArrayList<>();
          Field<Integer> in = device.field(Integer.class, 64);
          Field<Integer> out = device.field(Integer.class, 64);
          for (int round = 1; round < 400; round++) {
            int divisor =
                round < EDGES.length ? EDGES[round] : random.nextInt() >> random.nextInt(31) | 1;
            for (int i = 0; i < 64; i++) {
              in.set(
                  i,
                  i < EDGES.length ? EDGES[i] : random.nextInt() / divisor * divisor + i % 3 - 1);
            }
            out.forEach(i -> out.set(i, in.get(i) / divisor * 31 + in.get(i) % divisor));
            results.add(out.toList());
          }
          return results;
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 5, 8, 13, 32})
  void packedRowsSpareTheCellsThatAreNotWritten(int bits) {
    for (String name : List.of("cpu", "cpu:lanes=4,threads=3")) {
      sameAsJvm(
          name,
          device -> {
            Field<Integer> a = device.root().dense(IJ, 90, 131).place(Quant.signed(bits));
            Field<Integer> b = device.root().dense(IJ, 90, 131).place(Quant.unsigned(bits));
            a.forEach((i, j) -> a.set(i, j, ((i * 131 + j) * 0x9E3779B1) >> 7));
            b.fill(-1);
            a.forEach(
                (i, j) -> {
                  if ((i + j * j) % 5 != 0) {
                    b.set(i, j, a.getOr(i, j - 1, 1) + a.getOr(i, j + 9, 2));
                  }
                });
            return List.of(a.toList(), b.toList());
          });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cpu:lanes=1", "cpu:lanes=32"})
  void neighboursCrossBlocksInAnyDirectionWithAnyOrigin(String name) {
    sameAsJvm(
        name,
        device -> {
          List<Object> results = new ArrayList<>();
          for (int origin : new int[] {0, 3}) {
            Field<Integer> a = device.root().pointer(IJ, 6).dense(IJ, 4, 8).place(Integer.class);
            Field<Integer> b =
                device
                    .root()
                    .hash(IJ, 6)
                    .dense(IJ, 4, 8)
                    .place(Integer.class)
                    .withOrigin(0, origin);
            device
                .range(Index.of(6, 14), Index.of(15, 27))
                .forEach((i, j) -> a.set(i, j, 100 * i + j));
            a.forEach(
                (i, j) ->
                    b.set(
                        i + 1,
                        j - 2,
                        a.get(i - 1, j + 1)
                            + a.get(i + 5, j)
                            + a.get(i, j - 8)
                            + a.getOr(i - 9, j + 17, 7)));
            results.addAll(List.of(b.toList(), b.activeCount()));
          }
          return results;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cpu:lanes=1,threads=1"})
  void cellsThatShareLookupsReachTheEdgesAndActivateNoMoreThanTheyTouch(String name) {
    sameAsJvm(
        name,
        device -> {
          List<Object> results = new ArrayList<>();
          for (var blocks :
              List.of(device.root().pointer(IJ, 9), device.root().bitmasked(IJ, 3).hash(IJ, 3))) {
            Field<Integer> grid = blocks.dense(IJ, 3, 4).place(Integer.class).withOrigin(-1, 2);
            Field<Integer> out = device.field(Integer.class, 21);
            out.forEach(
                p -> {
                  for (int c = 0; c < 12; c++) {
                    grid.add(p * p % 25 + c / 4 - 1, 2 + p * 8 % 33 + c % 4, p + c);
                  }
                });
            out.forEach(
                p -> {
                  for (int c = 0; c < 9; c++) {
                    out.add(p, c * grid.get(p * 6 % 25 + c / 3 - 1, 3 + p * 11 % 34 + c % 3 - 1));
                  }
                });
            results.addAll(List.of(grid.toList(), grid.activeCount(), out.toList()));
            assertThatThrownBy(
                    () ->
                        device.forEach(
                            1,
                            p -> {
                              for (int c = 0; c < 9; c++) {
                                grid.add(p - c / 3, p + 35 + c % 3, 1);
                              }
                            }))
                .hasMessageContaining("(-2, 35)");
            results.add(grid.toList());
          }
          return results;
        });
  }

  @ParameterizedTest
  @CsvSource({"16, 64", "16, 4096", "1, 4096"})
  void copiesKeepTheSignOfZeroAndWhatWasAddedBeforeAFault(int lanes, int cells) {
    try (Device device = Device.open("cpu:threads=4,lanes=" + lanes)) {
      Field<Float> x = device.root().dense(I, cells).place(Float.class);
      x.fill(-0f);
      device.forEach(1 << 20, i -> x.add(i * 7 % 3, i * 7 % 3 == 0 ? 0f : -0f));
      assertThat(x.toList().subList(0, 4)).containsExactly(0f, -0f, -0f, -0f);
      assertThatThrownBy(
              () ->
                  device.forEach(
                      1 << 20,
                      i -> {
                        x.add(i % 64, i == 1_000_000 ? 1f : 0f);
                        x.add(63, 0f / (1 / (i - 1_000_000) + 5));
                      }))
          .isInstanceOf(ArithmeticException.class);
      assertThat(x.get(1_000_000 % 64)).isEqualTo(1f);
    }
  }
}
