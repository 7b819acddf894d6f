package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.TreeRows;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The arguments that say which slabs of each of some trees have their home on this process. */
public final class Homes {
  /** By the number of a tree: the argument with its first slab. Their count follows. */
  private final Map<Integer, Integer> arguments = new HashMap<>();

  Homes(BitSet trees, Signature signature) {
    trees.stream().forEach(tree -> arguments.put(tree, signature.arguments(2)));
  }

  boolean has(TreeRef tree) {
    return arguments.containsKey(tree.id());
  }

  /** Builds whether the cell of a node at an index is at home. */
  Value contains(Builder b, TreeRef tree, NodeLayout node, List<Value> index) {
    int first = Objects.requireNonNull(arguments.get(tree.id()));
    Value count = b.argument(first + 1, Scalar.I32);
    int position = TreeRows.position(node);
    int below = TreeRows.below(node);
    return position < 0
        ? b.nonZero(count)
        : b.within(
            b.sub(index.get(position), b.mul(b.argument(first, Scalar.I32), below)),
            b.mul(count, below));
  }

  public void fill(long[] words, int tree, int from, int to) {
    int first = Objects.requireNonNull(arguments.get(tree));
    words[first] = from;
    words[first + 1] = (long) to - from;
  }
}
