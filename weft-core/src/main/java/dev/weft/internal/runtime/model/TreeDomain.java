package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Cursor;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.math.Index;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The cells of one node of a tree: a node, a field, or a view of either. */
public abstract sealed class TreeDomain extends HostDomain permits HostNode, HostField {
  /**
   * A part of a tree, by numbers that mean the same in all trees of one layout.
   *
   * @param position among the fields placed in the node; -1 for the node itself
   * @param members the record components to follow from there
   * @param placed the class of that field
   */
  public record Part(int node, int position, List<String> members, @Nullable Class<?> placed) {
    // Each launch compares these, and a record's own equals is slow until it is compiled.
    @Override
    public boolean equals(@Nullable Object object) {
      return object instanceof Part other
          && node == other.node
          && position == other.position
          && placed == other.placed
          && members.equals(other.members);
    }

    @Override
    public int hashCode() {
      return 31 * (31 * node + position) + members.hashCode();
    }
  }

  private final Tree tree;
  final NodeSpec spec;
  final Lifetime lifetime;
  private @Nullable Traversal traversal;
  private @Nullable Part part;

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

  /** Which of its tree's cells and values it stands for. It needs the lock. */
  public final Part part() {
    if (part == null) {
      part = findPart();
    }
    return part;
  }

  Part findPart() {
    return new Part(layout().id(), -1, List.of(), null);
  }

  /** Its tree's memory, if a launch on a device can use that. It needs that device's lock. */
  public final @Nullable Storage memoryOn(HostDevice launcher) {
    return isUsable() && launcher.equals(device()) ? tree.storage() : null;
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
