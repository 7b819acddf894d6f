package dev.weft.tests.language;

import static dev.weft.math.Maths.ivec2;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.Cell;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.IVec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What an iteration sees of its own effects, and of other iterations'. */
class MemoryTest {
  @OnEveryDevice
  void anIterationSeesItsOwnEffectsThroughAnyAlias(Device device) {
    Field<IVec2> pairs = device.field(IVec2.class, 100);
    Field<Integer> shifted = pairs.member(IVec2::y).withOrigin(50);
    Field<Integer> seen = device.field(Integer.class, 100);
    pairs.forEach(
        i -> {
          pairs.add(i, ivec2(1, i));
          int first = shifted.get(i + 50);
          shifted.set(i + 50, 1000);
          pairs.at(i).add(ivec2(0, 2000));
          seen.set(i, first + pairs.get(i).y());
        });
    assertThat(seen.toInts()).isEqualTo(IntStream.range(3000, 3100).toArray());
  }

  @OnEveryDevice
  void atomicsLoseNothing(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Field<Integer> bins = device.field(Integer.class, 7);
      Field<Integer> next = device.field(Integer.class);
      Field<Integer> tickets = device.field(Integer.class, 21_000);
      Cell<Long> swapped = device.field(Long.class).at();
      device.forEach(
          21_000,
          i -> {
            bins.add(i % 7, 1);
            tickets.add(next.at().getAndAdd(1), 1);
            long old;
            do {
              old = swapped.get();
            } while (!swapped.compareAndSet(old, old + 2));
          });
      assertThat(bins.toInts()).containsOnly(3000);
      assertThat(Arrays.stream(tickets.toInts()).distinct().toArray()).containsExactly(1);
      assertThat(swapped.get()).isEqualTo(42_000);
    }
  }

  @OnEveryDevice
  void aRaceTouchesNoOtherCell(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Node cells = device.root().pointer(Axes.I, 16).bitmasked(Axes.I, 16);
      Field<Integer> packed = cells.place(Quant.unsigned(3));
      device.forEach(128, i -> packed.set(2 * i, 5));
      device.forEach(
          50_000,
          i -> {
            int odd = i * 2 % 256 + 1;
            if (i % 3 == 0) {
              cells.deactivate(odd);
            } else {
              packed.set(odd, i);
            }
          });
      assertThat(
              device.range(128).sum(i -> packed.isActive(2 * i) && packed.get(2 * i) == 5 ? 1 : 0))
          .isEqualTo(128);
    }
  }
}
