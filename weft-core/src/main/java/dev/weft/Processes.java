package dev.weft;

import java.util.Objects;
import java.util.ServiceLoader;

/**
 * The processes that a device spans: those of the job for {@code mpi}, and otherwise only this one.
 * All of them must make the same calls, in the same order.
 */
public interface Processes {
  /** What this process has sent to others since the device was opened. */
  record Traffic(long bytes, long messages, long meetings) {
    /** What has been added since an earlier reading. */
    public Traffic since(Traffic earlier) {
      return new Traffic(
          bytes - earlier.bytes, messages - earlier.messages, meetings - earlier.meetings);
    }
  }

  /** This process alone. */
  Processes ONE = new Processes() {};

  /** Those of the job that this process has joined, or that {@code WEFT_DEVICE} has it join. */
  static Processes current() {
    return ServiceLoader.load(DeviceProvider.class, DeviceProvider.class.getClassLoader()).stream()
        .flatMap(provider -> provider.get().processes().stream())
        .findFirst()
        .orElse(ONE);
  }

  default int count() {
    return 1;
  }

  /** This one's number, from zero. Only code that leaves the device alone may depend on it. */
  default int index() {
    return 0;
  }

  /**
   * Runs host code that leaves the device alone, and may differ between processes. All wait for
   * each other before it and after it, and then throw the first exception that any has met.
   */
  default <E extends Exception> void onEach(Device.Task<E> task) throws E {
    task.run();
  }

  /** The same on the first process alone. Weft's own saves need every process, and no such call. */
  default <E extends Exception> void onFirst(Device.Task<E> task) throws E {
    Objects.requireNonNull(task);
    onEach(index() == 0 ? task : () -> {});
  }

  /** The first process's value, so that all can act on one clock or one random draw. */
  default long fromFirst(long value) {
    return fromAll(value)[0];
  }

  /** Each process's value, by its number. */
  default long[] fromAll(long value) {
    return new long[] {value};
  }

  /** The first process's bytes. */
  default byte[] fromFirst(byte[] bytes) {
    return bytes;
  }

  /**
   * Shares out the active cells of a device's sparse trees evenly now, as loops do from time to
   * time.
   */
  default void balance() {}

  /** Its meetings are the small collective operations at which all processes wait. */
  default Traffic traffic() {
    return new Traffic(0, 0, 0);
  }
}
