package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static dev.weft.Axes.K;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.Quant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops whose last axis is too short for vectors. */
class ShortRowsTest {
  @TempDir Path dump;
  private Device device;

  @BeforeEach
  void open() {
    device = Device.open("cpu:threads=3,lanes=8,dump=" + dump);
  }

  @AfterEach
  void close() {
    device.close();
  }

  private int variants() {
    return dump.toFile().list().length;
  }

  @Test
  void rowsThatTheLayoutKeepsShortAreJoinedAtOnce() throws IOException {
    Field<Integer> a = device.root().dense(I, 1001).dense(J, 2).dense(K, 3).place(Integer.class);
    Field<Integer> b =
        device.root().dense(I, 1001).dense(Axes.of(1, 2), 2, 3).place(Quant.unsigned(13));
    a.forEach(
        (i, j, k) -> {
          a.set(i, j, k, 6 * i + 3 * j + k);
          b.set(i, j, k, 6 * i + 3 * j + k);
        });
    assertThat(a.toInts()).isEqualTo(IntStream.range(0, 6006).toArray());
    assertThat(b.toInts()).isEqualTo(a.toInts());
    assertThat(Dumps.stage(dump, "vectorised.ir"))
        .contains("VectorStore[displacement=0, stride=4,");
  }

  @Test
  void aLoopOverSmallTilesOfOneAxisIsNotGathered() {
    Field<Integer> x = device.root().dense(I, 50).dense(I, 6).place(Integer.class);
    x.forEach(i -> x.set(i, i));
    assertThat(device.profile().kernels()).extracting(Profile.Entry::gathers).containsExactly(0);
    assertThat(x.toInts()).isEqualTo(IntStream.range(0, 300).toArray());
  }

  private static void count(Field<Integer> x) {
    x.forEach((i, j) -> x.add(i, j, i + j));
  }

  private static void assertCounted(Field<Integer> x, int times) {
    int row = x.size(1);
    assertThat(x.toInts())
        .isEqualTo(
            IntStream.range(0, x.size(0) * row).map(n -> times * (n / row + n % row)).toArray());
  }

  @Test
  @Timeout(60)
  void aKernelThatMattersGetsCodeForItsSizesWhichOtherSizesDoNotUse() throws IOException {
    Field<Integer> x = device.field(Integer.class, 100_001, 3);
    int times = 0;
    for (int after = 0; after < 40; after += variants() > 1 ? 1 : 0) {
      count(x);
      times++;
    }
    assertCounted(x, times);
    assertThat(Dumps.stage(dump, "recombined.ir")).isNotEmpty();
    for (int row : new int[] {2, 4, 70}) {
      Field<Integer> other = device.field(Integer.class, 5000, row);
      count(other);
      assertCounted(other, 1);
    }
    assertThat(device.stats().compilations()).isOne();
  }

  /** A large reduction gets its own code at once, so this meets that code with every shape. */
  @ParameterizedTest
  @CsvSource({"1, 1, 0", "2, 3, 0", "3, 4, 1", "5, 20, 0", "70, 3, 0", "70, 8, 2", "4, 63, 0"})
  void joinedRowsRespectOriginsClampsAndWiderFields(int middle, int last, int margin) {
    int first = (1 << 18) / (middle * last) + 1;
    int wide = last + margin;
    int[] data = new Random(last).ints((long) first * middle * wide, 0, 1000).toArray();
    Field<Integer> from = device.field(Integer.class, first, middle, wide).withOrigin(-7, 3, -2);
    Field<Integer> to =
        device.field(Integer.class, first, middle, last).withOrigin(-7, 3, margin - 2);
    from.copyFrom(data);
    double sum =
        to.sum(
            (i, j, k) -> {
              to.set(
                  i,
                  j,
                  k,
                  from.get(i, j, k) + from.getClamped(i - 1, j, k) * from.getOr(i, j + 1, k, 5));
              return from.get(i, j, k);
            });
    int[] expected = new int[first * middle * last];
    double expectedSum = 0;
    for (int n = 0; n < expected.length; n++) {
      int row = n / last;
      int at = row * wide + n % last + margin;
      int above = data[row < middle ? at : at - middle * wide];
      expected[n] = data[at] + above * (row % middle == middle - 1 ? 5 : data[at + wide]);
      expectedSum += data[at];
    }
    assertThat(to.toInts()).isEqualTo(expected);
    assertThat(sum).isEqualTo(expectedSum);
    assertThat(variants()).isEqualTo(2);
  }

  @Test
  void anIndexPastItsRowFaultsThoughItsAddressIsTheNextRows() {
    Field<Float> x = device.field(Float.class, 1 << 17, 3);
    assertThatThrownBy(() -> x.sum((i, j) -> x.get(i, i == 999 ? j + 1 : j)))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining("999, 3");
    assertThatThrownBy(() -> x.sum((i, j) -> x.get(i, j + 1)))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }
}
