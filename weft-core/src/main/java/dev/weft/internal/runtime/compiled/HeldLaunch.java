package dev.weft.internal.runtime.compiled;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.tree.Storage;

/** A launch in a batch that is sure to end without a fault. */
public record HeldLaunch(LoadedProgram code, Invocation invocation, Footprint footprint) {
  /** The memory of the field that it uses in some way. */
  public Storage storage(Footprint.Use use) {
    return invocation.trees().get(use.tree());
  }

  /** Counts it in the profile, and learns its speed. */
  public void ran(long nanos) {
    code.ran(nanos, work());
  }

  /** About how many operations it takes. */
  double work() {
    return footprint.operations() * (double) Math.max(invocation.cells(), 1);
  }
}
