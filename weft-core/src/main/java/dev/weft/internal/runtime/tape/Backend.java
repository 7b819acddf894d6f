package dev.weft.internal.runtime.tape;

import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.launch.Invocation;
import org.jspecify.annotations.Nullable;

/** All that a tape needs of a device's compiler. */
public interface Backend {
  /** The name is for dumps and the profile. */
  Compiled compile(Program program, String name);

  /**
   * Whether a launch's scattered floats have the same sums in every run, even if they are not
   * exact.
   */
  boolean repeatsAdds();

  /** A program that can be run. */
  interface Compiled {
    /** Returns a {@code Double} for a reduction, the result of a query, or null. */
    @Nullable Object run(Invocation invocation);
  }
}
