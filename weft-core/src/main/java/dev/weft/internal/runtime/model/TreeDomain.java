package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Cursor;
import dev.weft.math.Index;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The cells of one node of a tree: a node, a field, or a view of either. */
public abstract sealed class TreeDomain extends HostDomain permits HostNode, HostField {
  private final Tree tree;
  final NodeSpec spec;
  final Lifetime lifetime;
  private @Nullable Traversal traversal;

  TreeDomain(Tree tree, NodeSpec spec, int[] origin, Lifetime lifetime) {
    super(tree.device(), spec.shape(), origin, spec.indexAxes());
    this.tree = tree;
    this.spec = spec;
    this.lifetime = lifetime;
  }

  public final Tree tree() {
    return tree;
  }

  /**
   * How loops cover this node. Like {@link #layout}, it puts the tree in use, and needs the lock.
   */
  public final Traversal traversal() {
    if (traversal == null) {
      traversal = tree.layoutOf(spec).traversal();
    }
    return traversal;
  }

  public final NodeLayout layout() {
    return traversal().node();
  }

  /** Whether {@link #requireOpen} passes. */
  public final boolean isUsable() {
    return lifetime.isOpen() && tree.hasLiveMemory();
  }

  /** Whether changes must go through the device's {@link Recorder}. It needs the lock. */
  final boolean isRecorded() {
    return device().recorder() != null;
  }

  /** A cursor for cells that this process is known to hold. */
  final Cursor cursor() {
    return new Cursor(tree.storage(), layout());
  }

  /** A cursor for one cell, or one list. */
  final Cursor cursorFor(int[] at) {
    device().coherence().share(tree.storage(), layout(), at);
    return cursor();
  }

  /** Whether this process has a cell to change, with some values or none. */
  final boolean holds(int[] at, long... leaves) {
    return device().coherence().holds(tree.storage(), layout(), at, leaves);
  }

  /** See {@link Coherence#read}. */
  final void readBands(Consumer<RowBand> reader) {
    device().coherence().read(tree.storage(), layout(), reader);
  }

  /** See {@link Coherence#write}. */
  final void writeBands(Consumer<RowBand> writer) {
    device().coherence().write(tree.storage(), layout(), writer);
  }

  /** As {@link #visit}, in a band that this process holds. */
  final void visit(RowBand band, Consumer<int[]> action) {
    if (layout().isAlwaysActive()) {
      visitAll(band, action);
      return;
    }
    tree.storage()
        .active(traversal())
        .forEach(
            at -> {
              if (band.contains(at)) {
                action.accept(at);
              }
            });
  }

  @Override
  public final void requireOpen() {
    if (!isUsable()) {
      throw new IllegalStateException(Faults.here(whyUnusable()));
    }
  }

  /** The message for a domain that is not {@link #isUsable}. */
  public final String whyUnusable() {
    return (lifetime.isOpen() ? "The memory that " + name() + " wraps" : name()) + " is closed";
  }

  @Override
  public final void visit(Consumer<int[]> action) {
    if (layout().isAlwaysActive()) {
      visitAll(RowBand.ALL, action);
    } else {
      device().coherence().forEachActive(tree.storage(), traversal(), action);
    }
  }

  @Override
  public final boolean isActive(Index index) {
    enter();
    try {
      int[] at = locate(index, rank());
      return cursorFor(at).seek(at);
    } finally {
      leave();
    }
  }

  @Override
  public final long activeCount() {
    enter();
    try {
      return layout().isAlwaysActive() ? cellCount() : tree.activeCount(layout().id());
    } finally {
      leave();
    }
  }

  public final void close() {
    device()
        .exclusively(
            () -> {
              lifetime.close();
              tree.noteClosed();
              device().settle();
            });
  }
}
