package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.Tree;
import java.util.BitSet;

/** A state of a tree. Only the parts that are needed are sure to be what they were. */
final class Version {
  /** Where that state is now: the live tree, or a copy. */
  Tree tree;

  final BitSet needed = new BitSet();

  /** Whether anything holds it, if only to loop over its cells. */
  boolean held;

  Version(Tree tree) {
    this.tree = tree;
  }
}
