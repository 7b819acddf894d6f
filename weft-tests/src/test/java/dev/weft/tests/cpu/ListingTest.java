package dev.weft.tests.cpu;

import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The host's lists of active blocks, in large trees. */
class ListingTest {
  private static List<Index> sorted(Collection<Index> cells) {
    return cells.stream()
        .sorted(Comparator.<Index>comparingInt(at -> at.get(0)).thenComparingInt(at -> at.get(1)))
        .toList();
  }

  @Test
  void aLargePointerTableFindsAndClearsItsFewLinks() {
    try (Device device = Device.open("cpu")) {
      Node top = device.root().pointer(IJ, 999, 1001);
      Field<Integer> cells = top.place(Integer.class);
      var random = new Random(1);
      for (int round = 0; round < 3; round++) {
        Set<Index> expected =
            new HashSet<>(Set.of(Index.of(0, round), Index.of(998, 1000 - round)));
        while (expected.size() < 300) {
          expected.add(Index.of(random.nextInt(999), random.nextInt(1001)));
        }
        expected.forEach(at -> cells.set(at, 1));
        int row = 500 + round;
        device.forEach(1001, j -> cells.set(row, j, 1));
        IntStream.range(0, 1001).forEach(j -> expected.add(Index.of(row, j)));
        assertThat(cells.activeIndices()).isEqualTo(sorted(expected));
        top.deactivateAll();
        assertThat(expected).noneMatch(cells::isActive);
      }
    }
  }

  @Test
  void aListThatThreadsMakeTogetherIsInOrder() {
    try (Device device = Device.open("cpu:threads=3")) {
      Node top = device.root().pointer(IJ, 100, 30);
      Node leaf = top.bitmasked(IJ, 2, 5).pointer(J, 2);
      Field<Integer> cells = leaf.place(Integer.class);
      Field<Long> visits = device.field(Long.class);
      for (int step = 2; step <= 4; step++) {
        int every = step;
        top.deactivateAll();
        visits.set(0L);
        device.forEach(
            200,
            300,
            (i, j) -> {
              if ((i + j) % every == 0) cells.set(i, j, 300 * i + j);
            });
        cells.forEach((i, j) -> visits.add(cells.get(i, j) == 300 * i + j ? 1L : 1L << 40));
        assertThat(visits.get()).isEqualTo(60_000 / every);
        List<Index> together = cells.activeIndices();
        // After a change, the host lists them again by itself.
        leaf.deactivate(together.getLast());
        leaf.activate(together.getLast());
        assertThat(cells.activeIndices()).isEqualTo(together);
      }
    }
  }
}
