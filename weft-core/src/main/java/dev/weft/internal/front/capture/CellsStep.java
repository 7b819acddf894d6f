package dev.weft.internal.front.capture;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.TreeDomain;
import dev.weft.internal.storage.tree.Storage;
import java.lang.foreign.MemorySegment;

/** Checks that a captured field or node is like the first launch's, and gives its arguments. */
final class CellsStep implements Step {
  private final int slot;
  private final TreeDomain.Part part;
  private final TreeRef tree;
  private final int number;
  private final boolean bringsTree;
  private final String signature;
  private final boolean wrapped;
  private final boolean readOnly;
  private final int twin;
  private final int origins;

  /**
   * Takes what the first launch has.
   *
   * @param bringsTree whether no earlier step has met the tree
   * @param twin the slot of an earlier domain whose origin it must have, or -1
   */
  CellsStep(int slot, TreeDomain sample, TreeRef tree, boolean bringsTree, int twin, int origins) {
    this.slot = slot;
    this.tree = tree;
    this.bringsTree = bringsTree;
    this.twin = twin;
    this.origins = origins;
    part = sample.part();
    number = tree.id();
    signature = tree.layout().signature();
    wrapped = tree.isWrapped();
    readOnly = isReadOnly(sample.tree().storage());
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean apply(Binding b) {
    if (!(b.objects[slot] instanceof TreeDomain domain)
        || !(domain.memoryOn(b.device) instanceof Storage storage)
        || !part.equals(domain.part())) {
      return false;
    }
    if (bringsTree) {
      if ((number > 0 && b.trees.contains(storage))
          || !signature.equals(storage.layout().signature())
          || wrapped != (storage.wrapped() != null)
          || (wrapped && readOnly != isReadOnly(storage))) {
        return false;
      }
      b.trees.add(storage);
      tree.fill(b.words, storage.base(), storage.topSizes());
    } else if (b.trees.get(number) != storage) {
      return false;
    }
    if (twin < 0) {
      domain.writeOrigin(b.words, origins);
    }
    return twin < 0 || b.objects[twin] == domain || domain.hasOriginOf((HostDomain) b.object(twin));
  }

  /** A hash of most of what such a step compares. */
  static long key(Binding b, int slot) {
    return b.objects[slot] instanceof TreeDomain domain
            && domain.memoryOn(b.device) instanceof Storage storage
        ? 31L * storage.layout().signature().hashCode() + domain.part().hashCode()
        : 0;
  }

  static boolean isReadOnly(Storage storage) {
    return storage.wrapped() instanceof MemorySegment memory && memory.isReadOnly();
  }
}
