package dev.weft.tests.layout;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;

/** Who performs an operation. The host and compiled kernels have separate code for each. */
enum Caller {
  HOST,
  KERNEL;

  void run(Device device, Kernel.Action action) {
    switch (this) {
      case HOST -> action.run();
      case KERNEL -> {
        device.serial(action);
        device.sync();
      }
    }
  }

  <T> T get(Device device, Kernel.Query<T> query) {
    return this == HOST ? query.get() : device.serial(query);
  }

  /** Asserts that the host and a kernel both throw, with these words and a test's source line. */
  static void bothThrow(
      Device device, Class<? extends Throwable> type, String words, Kernel.Action action) {
    for (Caller caller : values()) {
      assertThatThrownBy(() -> caller.run(device, action), "%s should throw %s", caller, words)
          .as("%s", caller)
          .isInstanceOf(type)
          .hasMessageContainingAll(words, "Test.java:");
    }
  }

  /** How many iterations a launched loop over a field runs. */
  static int visits(Field<?> field) {
    try (Field<Integer> count = field.device().field(Integer.class)) {
      field.forEachIndex(_ -> count.add(1));
      return count.get();
    }
  }
}
