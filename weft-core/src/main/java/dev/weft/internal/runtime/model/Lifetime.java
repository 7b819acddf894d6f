package dev.weft.internal.runtime.model;

import org.jspecify.annotations.Nullable;

/** Whether something is open. It is closed when it, or anything that it depends on, is. */
final class Lifetime {
  private final @Nullable Lifetime owner;
  private volatile boolean closed;

  Lifetime(@Nullable Lifetime owner) {
    this.owner = owner;
  }

  boolean isOpen() {
    for (Lifetime each = this; each != null; each = each.owner) {
      if (each.closed) {
        return false;
      }
    }
    return true;
  }

  void close() {
    closed = true;
  }
}
