package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.Traversal;
import java.util.List;

/**
 * Merges a private copy on the host, where it has too few cells to be worth compiling a kernel for.
 */
public final class SmallPrivateCopies {
  /** The most scalars that the host merges. */
  public static final int LIMIT = 512;

  private SmallPrivateCopies() {}

  /**
   * Adds slots of a private copy's active cells to their tree, and zeroes them. Floats have their
   * sign flipped.
   */
  public static void merge(Storage privateCopy, Storage tree, NodeLayout node, List<Slot> slots) {
    var from = new Cursor(privateCopy, node);
    var to = new Cursor(tree, node);
    Traversal traversal = Traversal.of(node);
    if (traversal.mode() == Traversal.Mode.RANGE) {
      traversal = new Traversal(node, Traversal.Mode.BLOCKS, node.path().size() - 1, 1);
    }
    privateCopy
        .active(traversal)
        .forEach(
            index -> {
              var _ = from.seek(index);
              to.activate(index);
              for (Slot slot : slots) {
                to.write(slot, sum(slot.scalar(), to.read(slot), from.read(slot)));
                from.write(slot, 0);
              }
            });
  }

  private static long sum(Scalar scalar, long bits, long stored) {
    return switch (scalar) {
      case F32 ->
          Float.floatToRawIntBits(
              Float.intBitsToFloat((int) bits) - Float.intBitsToFloat((int) stored));
      case F64 ->
          Double.doubleToRawLongBits(
              Double.longBitsToDouble(bits) - Double.longBitsToDouble(stored));
      case BOOL, I8, I16, I32, I64 -> bits + stored;
    };
  }
}
