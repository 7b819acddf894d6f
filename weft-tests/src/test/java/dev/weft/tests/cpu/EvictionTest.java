package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A device keeps only so many kernels, and finds the right one without trying them all. */
class EvictionTest {
  private static void addConstant(Device device, Field<Integer> x, int value) {
    x.forEach(i -> x.add(i, device.constant(value)));
  }

  @OnCompiledDevices
  void theKernelThatHasGoneUnusedLongestIsEvicted(DeviceName name) {
    try (Device device = name.with("kernels=3").open()) {
      Field<Integer> x = device.field(Integer.class, 4);
      for (int value : new int[] {1, 2, 3, 1, 4, 1, 3, 4}) {
        addConstant(device, x, value);
      }
      assertThat(device.stats().compilations()).isEqualTo(4);
      addConstant(device, x, 2);
      assertThat(device.stats().compilations()).isEqualTo(5);
      assertThat(device.profile().kernels()).hasSize(3);
      assertThat(x.toInts()).containsOnly(21);
    }
  }

  @OnCompiledDevices
  void codeThatTwoKernelsShareOutlivesOneOfThem(DeviceName name) {
    try (Device device = name.with("kernels=2").open()) {
      Field<Integer> x = device.field(Integer.class, 4);
      Runnable twin = () -> x.forEach(i -> x.add(i, 1));
      x.forEach(i -> x.add(i, 1));
      twin.run();
      addConstant(device, x, 10);
      twin.run();
      assertThat(x.toInts()).containsOnly(13);
    }
  }

  @OnCompiledDevices
  void aQueuedKernelStillGrowsItsPoolAndNamesItsFault(DeviceName name) {
    try (Device device = name.with("kernels=1").open()) {
      Field<Integer> x = device.root().pointer(I, 4096).dense(I, 2).place(Integer.class);
      device.forEach(8192, i -> x.set(i, 1));
      addConstant(device, x, 2);
      assertThatThrownBy(
              () -> {
                device.forEach(1, i -> x.set(i - 1, 0));
                addConstant(device, x, 4);
                device.sync();
              })
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertThat(x.toInts()).containsOnly(3);
    }
  }

  @OnCompiledDevices
  void aTapeOutlastsTheEvictionOfWhatItRecorded(DeviceName name) {
    try (Device device = name.with("kernels=1").open()) {
      Field<Float> x = device.field(Float.class);
      Field<Float> y = device.field(Float.class);
      x.set(1f);
      try (Tape tape = device.tape().watch(x)) {
        for (int factor : new int[] {2, 3, 5, 2}) {
          device.serial(() -> y.set((y.get() + x.get()) * device.constant(factor)));
        }
        tape.backward(y);
        assertThat(y.get()).isEqualTo(102f);
        assertThat(tape.gradient(x).get()).isEqualTo(102f);
      }
      assertThat(device.profile().kernels()).hasSizeLessThanOrEqualTo(3);
    }
  }

  /** Each kernel that is tried reads the list once, before it comes to the constants. */
  @Test
  void aSearchTriesFewKernelsHoweverManyThereAre() {
    int[] reads = {0};
    List<Integer> counted =
        Collections.unmodifiableList(
            new AbstractList<>() {
              @Override
              public Integer get(int index) {
                reads[0]++;
                return 1;
              }

              @Override
              public int size() {
                return 1;
              }
            });
    try (Device device = Device.open("cpu")) {
      for (int round = 0; round < 2; round++) {
        for (int key : IntStream.range(0, 36).toArray()) {
          int high = key / 6;
          int low = key % 6;
          reads[0] = 0;
          assertThat(
                  device.serial(
                      () -> counted.get(0) * 6 * device.constant(high) + device.constant(low)))
              .isEqualTo(key);
          if (round > 0) {
            assertThat(reads[0]).isBetween(1, 6);
          }
        }
      }
      assertThat(device.stats().compilations()).isEqualTo(36);
    }
  }
}
