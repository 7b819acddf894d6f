package dev.weft.internal.lower;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Cursor;
import dev.weft.internal.storage.tree.Storage;
import java.util.Objects;
import java.util.Set;

/**
 * What {@link Merging#intoTarget} does, for a tree of doubles and integers with too few cells to be
 * worth a kernel.
 */
public final class HostMerging {
  private static final int MOST_SCALARS = 512;

  private HostMerging() {}

  /** Whether the sums for one of the target's nodes are that few. */
  public static boolean suits(SumTree sums, NodeLayout node, Storage source) {
    if (sums.exact || sums.isTiled()) {
      return false;
    }
    NodeLayout own = own(sums, node, source);
    double cells =
        own.isAlwaysActive() ? source.capacity(own) : (double) source.active(listing(own)).count();
    return cells * Objects.requireNonNull(sums.scatter.slots().get(node)).size() <= MOST_SCALARS;
  }

  private static NodeLayout own(SumTree sums, NodeLayout node, Storage source) {
    return source.layout().nodes().get(sums.node(node).id());
  }

  private static Traversal listing(NodeLayout node) {
    return node.traversal().mode() == Traversal.Mode.RANGE
        ? new Traversal(node, Traversal.Mode.BLOCKS, node.path().size() - 1, 1)
        : node.traversal();
  }

  /** Merges sums that it {@link #suits}. */
  public static void run(SumTree sums, NodeLayout node, Storage source, Storage target) {
    NodeLayout own = own(sums, node, source);
    Set<Slot> slots = Objects.requireNonNull(sums.scatter.slots().get(node));
    var from = new Cursor(source, own);
    var to = new Cursor(target, target.layout().nodes().get(node.id()));
    source
        .active(listing(own))
        .forEach(
            index -> {
              var _ = from.seek(index);
              to.activate(index);
              for (Slot slot : slots) {
                Slot word = sums.words(slot).getFirst();
                if (from.read(word) != 0) {
                  to.write(slot, plus(slot.scalar(), to.read(slot), from.read(word)));
                  from.write(word, 0);
                }
              }
            });
  }

  private static long plus(Scalar scalar, long bits, long stored) {
    double negated = Double.longBitsToDouble(stored);
    return switch (scalar) {
      case F32 -> Float.floatToRawIntBits((float) (Float.intBitsToFloat((int) bits) - negated));
      case F64 -> Double.doubleToRawLongBits(Double.longBitsToDouble(bits) - negated);
      case BOOL, I8, I16, I32, I64 -> bits + stored;
    };
  }
}
