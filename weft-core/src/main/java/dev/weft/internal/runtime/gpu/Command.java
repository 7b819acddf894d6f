package dev.weft.internal.runtime.gpu;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Something that a {@link Queue} has the device do, and may have it do again. */
interface Command {
  /** Queues its dispatches, for buffers and sizes as they are now. They halt with the serial. */
  void submit(int serial);

  /**
   * After it has halted the device: makes the room that it lacked, and says whether it lacked any.
   * Nothing else is queued meanwhile.
   */
  default boolean makeRoom() {
    return false;
  }

  /** After it has halted the device for good: what says why, by throwing or by giving a result. */
  default Supplier<@Nullable Object> verdict() {
    return Queue.throwing(
        new IllegalStateException(
            "The GPU was halted by " + subject() + ", which is a fault in Weft"));
  }

  /** What messages call it. */
  default String subject() {
    return "the upkeep of a sparse tree";
  }

  /** Whether later launches count on its having run. */
  default boolean isRemembered() {
    return false;
  }

  /** After it has halted the device for good: queues what the trees need in order to be valid. */
  default void tidy() {}

  /** It will not be submitted again. */
  default void retire() {}
}
