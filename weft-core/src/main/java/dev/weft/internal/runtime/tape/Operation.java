package dev.weft.internal.runtime.tape;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that happened while recording. It runs once in the user's world, then in replays. */
interface Operation {
  List<Touch> touches();

  /** Whether it leaves anything pending. */
  boolean hasDerivative();

  /** Whether running it again is possible, and does the same. Otherwise its results are kept. */
  default boolean isRepeatable() {
    return true;
  }

  /**
   * Runs it.
   *
   * @param pending where its derivative goes, or null if that is left to a replay
   * @param wanted false if nothing will read what it writes
   */
  void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted);

  /** What an operation does to the derivatives. */
  interface Pending {
    void apply(DerivativeTrees derivatives);
  }
}
