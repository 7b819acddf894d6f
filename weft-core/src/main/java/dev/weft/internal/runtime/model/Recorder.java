package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.layout.NodeLayout;
import org.jspecify.annotations.Nullable;

/**
 * What every use of a device's values goes through while gradients are being taken. The host's
 * changes to single cells arrive as launches. Each method is called with the lock held.
 */
public interface Recorder {
  /** Runs a kernel, as {@link HostDevice#execute} does. */
  @Nullable Object launch(Launch launch, long randomKey);

  /** False once a tape has been run backward, and only guards the values that it still needs. */
  boolean isDifferentiating();

  /** Has a tape that only guards values give them up, since they may now change unseen. */
  void stopGuarding();

  /** The host is about to read a field's values. */
  void reading(HostField<?> field);

  /** Runs an action that replaces all of a field's values with the host's. */
  void overwrite(HostField<?> field, Runnable action);

  /** Deactivates every sparse cell at or below a node. */
  void deactivateAll(Tree tree, NodeLayout node);

  /** A tree's memory is about to be freed. */
  void freeing(Tree tree);

  /** Every tree's memory is about to be freed, the recorder's own too. */
  void freeingAll();
}
