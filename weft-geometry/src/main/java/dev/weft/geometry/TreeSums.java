package dev.weft.geometry;

import dev.weft.Field;
import dev.weft.geometry.WideTree.Fork;
import java.io.Serializable;

/** A value for each thing of a {@link WideTree}, and for each node the merge of those below it. */
final class TreeSums<T> {
  /** An associative and commutative operation. */
  interface Merge<T> extends Serializable {
    T of(T a, T b);
  }

  interface Values<T> extends Serializable {
    T at(int position);
  }

  private final Holdings holdings;
  private final WideTree tree;
  private final T identity;
  private final Merge<T> merge;
  private Field<T> ofThings;
  private Field<T> ofNodes;

  TreeSums(Holdings holdings, WideTree tree, Class<T> type, T identity, Merge<T> merge) {
    this.holdings = holdings;
    this.tree = tree;
    this.identity = identity;
    this.merge = merge;
    ofThings = holdings.field(type, 0);
    ofNodes = holdings.field(type, 0);
  }

  /** Takes the value at each slot. */
  void build(Values<T> values) {
    ofThings = holdings.fit(ofThings, tree.thingCount());
    ofNodes = holdings.fit(ofNodes, tree.nodeCount());
    ofThings.device().forEach(tree.thingCount(), slot -> ofThings.set(slot, values.at(slot)));
    tree.forEachUpwards(
        node -> {
          Fork fork = tree.fork(node);
          T total = identity;
          for (int child = 0; child < fork.children(); child++) {
            total = merge.of(total, ofChild(fork, child));
          }
          ofNodes.set(node, total);
        });
  }

  T ofThing(int slot) {
    return ofThings.get(slot);
  }

  T ofNode(int node) {
    return ofNodes.get(node);
  }

  T ofChild(Fork fork, int child) {
    int at = fork.firstChild() + child;
    return fork.isLeaf() ? ofThings.get(at) : ofNodes.get(at);
  }
}
