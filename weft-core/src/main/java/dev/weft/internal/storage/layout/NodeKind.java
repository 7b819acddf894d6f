package dev.weft.internal.storage.layout;

import java.util.Locale;

/** How a node stores its cells. */
public enum NodeKind {
  DENSE,
  BITMASKED,
  POINTER,
  HASH,
  DYNAMIC;

  /** Whether each cell is a block of its own, reached through a link. */
  public boolean isLinked() {
    return this == POINTER || this == HASH;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
