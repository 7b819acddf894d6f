package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One child of the root, with all below it. It is laid out and allocated at first use. */
public final class Tree {
  private final HostDevice device;
  private final NodeSpec top;
  private final boolean planar;
  private final @Nullable MemorySegment wrapped;
  private final Lifetime lifetime;
  private final List<Lifetime> fields = new ArrayList<>();
  private final List<HostField<?>> placed = new ArrayList<>();
  private @Nullable Storage storage;
  private Cleaner.@Nullable Cleanable memory;
  private long number;

  /** Whether it is one of the {@link Twins}. */
  boolean hidden;

  Tree(HostDevice device, NodeSpec top, boolean planar, @Nullable MemorySegment wrapped) {
    this.device = device;
    this.top = top;
    this.planar = planar;
    this.wrapped = wrapped;
    this.lifetime = new Lifetime(device.trees().generation());
  }

  HostDevice device() {
    return device;
  }

  NodeSpec top() {
    return top;
  }

  Lifetime lifetime() {
    return lifetime;
  }

  void requireGrowable() {
    if (storage != null) {
      throw new IllegalStateException(
          "This tree is in use, so nothing can be added to it: start a new one from the root");
    }
  }

  void addField(Lifetime field) {
    fields.add(field);
  }

  /** The fields that {@code place} has returned, open or not. */
  List<HostField<?>> placed() {
    return placed;
  }

  /** The tree's memory. The caller holds the lock, and has checked that the tree is open. */
  public Storage storage() {
    Storage known = storage;
    return known != null ? known : store(() -> new TreeLayout(top, planar));
  }

  /** Allocates its memory, with the layout of its declaration. */
  Storage store(Supplier<TreeLayout> layout) {
    Storage allocated = allocate(layout);
    number = device.trees().allocated();
    memory = device.trees().hold(this, allocated);
    storage = allocated;
    return allocated;
  }

  /** Its memory, if it is in use. */
  public @Nullable Storage storageIfAny() {
    return storage;
  }

  /** Whether this is its memory. Unlike {@link #storage}, it allocates nothing. */
  public boolean holds(Storage memory) {
    return memory.equals(storage);
  }

  /** How many trees the device had allocated before this one. */
  public long number() {
    return number;
  }

  /** The active cells of a sparse node, by its number, on all processes. It needs the lock. */
  public long activeCount(int node) {
    return device
        .coherence()
        .countActive(storage(), storage().layout().nodes().get(node).traversal());
  }

  /** The sizes of its top node. */
  public int[] topSizes() {
    return top.sizes();
  }

  void deactivateAll(NodeLayout node) {
    Recorder recorder = device.recorder();
    if (recorder == null) {
      storage().deactivateAll(node);
    } else {
      recorder.deactivateAll(this, node);
    }
  }

  private Storage allocate(Supplier<TreeLayout> layingOut) {
    int[] sizes = top.sizes();
    TreeLayout layout;
    long bytes;
    try {
      layout = layingOut.get();
      bytes = Storage.topBytes(layout, sizes);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("The size of this tree in bytes overflows a long", e);
    }
    if (layout.pools() > 0 || device.isInStep()) {
      // It is about to grow, perhaps into the memory of trees that have been closed.
      device.backlog().finish();
    }
    Trees trees = device.trees();
    if (wrapped == null) {
      return trees.allocate(bytes, () -> device.allocate(layout, sizes));
    }
    if (wrapped.byteSize() < bytes) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "A field of shape %s needs %,d bytes, but the segment has %,d",
              Faults.tuple(sizes),
              bytes,
              wrapped.byteSize()));
    }
    return NativeStorage.wrap(layout, sizes, trees.ledger(), wrapped);
  }

  NodeLayout layoutOf(NodeSpec spec) {
    NodeSpec parent = spec.parent();
    return parent == null
        ? storage().layout().top()
        : layoutOf(parent).children().get(parent.children().indexOf(spec));
  }

  /** Frees the memory if the tree, or the last of its fields, has been closed. */
  void noteClosed() {
    if (!fields.isEmpty() && fields.stream().noneMatch(Lifetime::isOpen)) {
      lifetime.close();
    }
    if (!lifetime.isOpen() && memory != null) {
      Recorder recorder = device.recorder();
      if (recorder != null) {
        recorder.freeing(this);
      }
      memory.clean();
    }
  }

  /** Whether both trees lie in some of the same memory, as wrapped and lent ones may. */
  public boolean overlaps(Tree other) {
    return shared() instanceof MemorySegment own
        && other.shared() instanceof MemorySegment others
        && own.asOverlappingSlice(others).isPresent();
  }

  private @Nullable MemorySegment shared() {
    return storage == null ? wrapped : storage.wrapped();
  }

  boolean isReadOnly() {
    return wrapped != null && wrapped.isReadOnly();
  }

  /** Whether the caller's memory, if that is what this tree lies in, can still be used. */
  boolean hasLiveMemory() {
    return wrapped == null || wrapped.scope().isAlive();
  }
}
