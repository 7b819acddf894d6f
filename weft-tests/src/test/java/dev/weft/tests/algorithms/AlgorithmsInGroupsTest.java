package dev.weft.tests.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.AlsoSimulated;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;

/** The sort and the prefix sum as cards run them, here on the simulated driver if there is none. */
class AlgorithmsInGroupsTest {
  /** Two whole blocks and a part of one. */
  private static final int LENGTH = 4500;

  private static Device open(DeviceName name) {
    assumeTrue(name.kind().startsWith("cuda"), "Only cards sort and sum in groups");
    return name.open();
  }

  @OnGpus
  @AlsoSimulated
  void aSortIsStable(DeviceName name) {
    try (Device device = open(name)) {
      int[] given = new Random(1).ints(LENGTH, -100, 150).toArray();
      Field<Integer> keys = device.field(Integer.class, LENGTH);
      Field<Integer> values = device.field(Integer.class, LENGTH);
      keys.copyFrom(given);
      values.copyFrom(IntStream.range(0, LENGTH).toArray());
      Algorithms.sortByKey(keys, values);
      assertThat(values.toList())
          .isEqualTo(
              IntStream.range(0, LENGTH)
                  .boxed()
                  .sorted(Comparator.comparingInt(i -> given[i]))
                  .toList());
      assertThat(device.profile().kernels())
          .anyMatch(kernel -> kernel.name().startsWith("GroupSort.java"));
    }
  }

  @OnGpus
  @AlsoSimulated
  void longsAreSummedInPlace(DeviceName name) {
    try (Device device = open(name)) {
      long[] sums = new Random(2).longs(LENGTH).toArray();
      Field<Long> x = device.field(Long.class, LENGTH);
      x.copyFrom(sums);
      Arrays.parallelPrefix(sums, Long::sum);
      assertThat(Algorithms.inclusivePrefixSum(x, x)).isEqualTo(sums[LENGTH - 1]);
      assertThat(x.toLongs()).isEqualTo(sums);
    }
  }
}
