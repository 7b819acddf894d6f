package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.tree.Storage;

/**
 * The launches that batches have held back. None of them can fault, so any thread may run them.
 * Each method is called with the device's lock held.
 */
public interface Backlog {
  /** That of a device which runs every launch when it is called. */
  Backlog NONE = new Backlog() {};

  /** This thread has entered a batch. */
  default void begin() {}

  /**
   * This thread has left one.
   *
   * @return whether a launch in it may still turn out to have faulted
   */
  default boolean end() {
    return false;
  }

  /** Runs them all. */
  default void finish() {}

  /** Runs those that the host has to wait for before it reads a tree, or changes it. */
  default void finishFor(Tree tree, boolean onlyReads) {}

  /** Whether they still need a closed tree's memory. If so, this frees it after them. */
  default boolean keeps(Storage storage, Runnable free) {
    return false;
  }

  /** Whether this thread's change to one cell of a tree had better be a launch among them. */
  default boolean takesChanges(Tree tree) {
    return false;
  }
}
