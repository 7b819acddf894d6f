package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.TreeLayout;

/** Hands out the numbers of arguments and trees that follow those of a launch. */
public final class Signature {
  private int words;
  private int trees;

  public Signature(int words, int trees) {
    this.words = words;
    this.trees = trees;
  }

  /** The first of some new arguments. */
  int arguments(int count) {
    words += count;
    return words - count;
  }

  TreeRef tree(TreeLayout layout) {
    return new TreeRef(trees++, layout, arguments(TreeRef.argumentCount(layout)), false);
  }

  public int words() {
    return words;
  }

  public int trees() {
    return trees;
  }
}
