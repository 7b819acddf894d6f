package dev.weft.tests.language;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.Random;

/** Reductions of any type. */
class ReduceTest {
  private record Least(float value, int at) {
    Least lesser(Least other) {
      return other.value < value ? other : this;
    }
  }

  private static long hash(Index at) {
    long hash = 1;
    for (int axis = 0; axis < at.rank(); axis++) {
      hash = (hash + at.get(axis)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }

  private static void assertVisitsEachOnce(Domain domain) {
    assertThat(domain.reduceByIndex(0L, ReduceTest::hash, Long::sum))
        .isEqualTo(domain.activeIndices().stream().mapToLong(ReduceTest::hash).sum());
  }

  @OnEveryDevice
  void everyCellOfABoxCountsOnce(Device device) {
    int[][] shapes = {
      {}, {0}, {1}, {257}, {4097}, {20_011}, {3, 0}, {700, 3}, {2, 4500}, {5, 9, 70}
    };
    for (int[] shape : shapes) {
      Index from = Index.of(new int[shape.length]).sub(3);
      assertVisitsEachOnce(device.range(from, from.add(Index.of(shape))));
    }
  }

  @OnEveryDevice
  void soDoesEveryActiveCell(Device device) {
    Node root = device.root();
    var random = new Random(5);
    for (Node node :
        List.of(
            root.hash(IJ, 1 << 20).dense(IJ, 3, 5),
            root.pointer(J, 40).dense(I, 40),
            root.dense(I, 40).dynamic(J, 99))) {
      Field<Integer> field = node.place(Integer.class).withOrigin(-2, 5);
      assertVisitsEachOnce(field);
      for (int n = 0; n < 50; n++) {
        field.set(random.nextInt(30), 5 + random.nextInt(30), 1);
      }
      assertVisitsEachOnce(field);
    }
  }

  @OnEveryDevice
  void floatsHaveTheBitsThatJavaGives(Device device) {
    Domain range = device.range(30_000);
    try (Device jvm = Device.open("jvm")) {
      assertThat(range.reduce(vec2(0, 0), i -> vec2(i * 0.1f, 1), (a, b) -> a.add(b)))
          .isEqualTo(
              jvm.range(30_000).reduce(vec2(0, 0), i -> vec2(i * 0.1f, 1), (a, b) -> a.add(b)));
    }
    assertThat(range.reduce(new Least(1e9f, -1), i -> new Least(abs(i - 777), i), Least::lesser))
        .isEqualTo(new Least(0, 777));
  }

  @OnEveryDevice
  void aFaultLeavesNothingBehind(Device device) {
    long before = device.stats().bytesInUse();
    assertThatThrownBy(() -> device.range(9000).reduce(0, i -> 1 / (i - 5000), Integer::sum))
        .isInstanceOf(ArithmeticException.class);
    assertThatThrownBy(() -> device.range(9).reduce("", i -> "x", String::concat))
        .hasMessageContaining("cannot hold java.lang.String");
    assertThat(device.stats().bytesInUse()).isEqualTo(before);
  }

  @OnEveryDevice
  void aResultCanStayInAField(Device device) {
    Field<Long> total = device.field(Long.class);
    device.range(3, 700).reduceInto(total, 0L, (i, j) -> (long) i * j, Long::sum);
    assertThat(total.get()).isEqualTo(3L * 699 * 350);
    device.range(0).reduceInto(total, 1L, i -> (long) i, (a, b) -> a * b);
    assertThat(total.get()).isEqualTo(1);
    device
        .range(9)
        .region(Index.of(2), Index.of(5))
        .reduceInto(total, 1L, i -> (long) i, (a, b) -> a * b);
    assertThat(total.get()).isEqualTo(2 * 3 * 4);
    Field<Long> two = device.field(Long.class, 2);
    assertThatThrownBy(() -> two.reduceInto(two, 0L, i -> two.get(i), Long::sum))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("must have no axes");
  }

  @OnEveryDevice
  void aCellThatOneTermUpdatesOftenRoundsAsInJava(Device device) {
    Field<Float> own = device.field(Float.class, 600);
    own.fill(0x1p24f);
    int terms =
        own.reduce(
            0,
            i -> {
              for (int n = 0; n < 100 + i % 2; n++) own.set(i, own.get(i) + 1);
              return 1;
            },
            Integer::sum);
    assertThat(terms).isEqualTo(600);
    assertThat(own.toFloats()).containsOnly(0x1p24f);
  }
}
