package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.analysis.Obstacle;
import dev.weft.internal.runtime.launch.Invocation;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A program that one device has compiled. It is used with that device's lock held. */
public interface Executable {
  Object UNPLANNED = new Object();

  /**
   * Runs it, or queues it if nothing has to come back.
   *
   * @return a {@code Double} for a reduction, the result of a query, or null
   */
  @Nullable Object run(Invocation invocation);

  /**
   * Runs a launch that has no arrays, if the device has kept the plan of one like it.
   *
   * @return {@link #UNPLANNED} if nothing was done, the message if it stopped with one, and
   *     otherwise what {@link #run} does
   */
  default @Nullable Object repeat(long[] words, long cells) {
    return UNPLANNED;
  }

  /** What keeps this device from holding a launch back, beyond what its footprint says. */
  default @Nullable Obstacle obstacle(Invocation invocation) {
    return null;
  }

  /** Unloads its code, once the launches that are queued have run. It is not run again. */
  void free();

  /** What the compiler made of it, beside the figures that the caller has kept. */
  Profile.Entry profile(String name, long launches, Duration time, Duration compileTime);

  /** The entry of a program that failed before it had any code. */
  static Profile.Entry notCompiled(
      String name, long launches, Duration time, Duration compileTime) {
    return new Profile.Entry(
        name,
        launches,
        time,
        compileTime,
        0,
        0,
        0,
        0,
        List.of(),
        List.of(),
        Profile.Growth.NONE,
        0);
  }
}
