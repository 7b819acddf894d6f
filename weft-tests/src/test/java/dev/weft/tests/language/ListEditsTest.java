package dev.weft.tests.language;

import static dev.weft.Axes.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Tape;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.Random;

/** Shortening and sorting lists in kernels. */
class ListEditsTest {
  @OnEveryDevice
  void whatIsCutOffReadsZeroWhenTheListGrowsAgain(Device device) {
    Field<Short> lists = device.root().pointer(I, 130).dynamic(J, 120).place(Short.class);
    device.forEach(130, 115, (i, _) -> lists.append(i, (short) 1));
    device.forEach(130, i -> lists.truncate(i, i));
    assertThat(device.range(130).sum(i -> Math.abs(lists.length(i) - Math.min(i, 115)))).isZero();
    device.forEach(130, i -> lists.set(i, 119, (short) 0));
    assertThat(lists.sum((i, k) -> Math.abs(lists.get(i, k) - (k < Math.min(i, 115) ? 1 : 0))))
        .isZero();
    assertThatThrownBy(() -> device.range(1).sum(i -> cut(lists, i - 1)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("length -1");
  }

  private static int cut(Field<?> lists, int length) {
    lists.truncate(0, length);
    return length;
  }

  @OnCompiledDevices
  void whatIsCutOffHasNoDerivative(Device device) {
    Field<Float> x = device.field(Float.class, 4);
    Field<Float> list = device.root().dynamic(I, 9).place(Float.class);
    Field<Float> loss = device.field(Float.class);
    x.fill(2f);
    try (Tape tape = device.tape()) {
      tape.watch(x);
      x.forEach(i -> list.set(i, x.get(i) * x.get(i)));
      x.forEach(i -> loss.add(list.get(i) * list.get(i)));
      device.serial(() -> list.truncate(3));
      list.truncate(2);
      x.forEach(i -> loss.add(list.get(i)));
      tape.backward(loss);
      assertThat(tape.gradient(x).toFloats()).containsExactly(36, 36, 32, 32);
    }
  }

  @OnEveryDevice
  void eachListIsSortedWithItsOtherFields(Device device) {
    Node node = device.root().hash(I, 1000).dynamic(J, 500);
    Field<Float> keys = node.place(Float.class);
    Field<Long> values = node.place(Long.class);
    var random = new Random(1);
    for (int n = 0; n < 200; n++) {
      int list = Integer.numberOfTrailingZeros(random.nextInt(1, 1000));
      long key = random.nextInt(-50, 50);
      values.set(list, keys.append(list, (float) key), key);
    }
    long sum = values.activeValues().stream().mapToLong(value -> value * value).sum();
    Algorithms.sortLists(keys);
    for (int list = 0; list < 10; list++) {
      assertThat(keys.slice(0, list).activeValues()).isSorted();
    }
    assertThat(keys.sum((i, k) -> Math.abs(keys.get(i, k) - values.get(i, k)))).isZero();
    assertThat(keys.sum((i, k) -> keys.get(i, k) * keys.get(i, k))).isEqualTo((double) sum);
  }
}
