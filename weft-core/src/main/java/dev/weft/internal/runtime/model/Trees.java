package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.Storage;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a device's trees. It holds no tree strongly, and frees one that nothing else does.
 * All but the cleaner call it with the device's lock held.
 */
final class Trees {
  private static final Cleaner CLEANER = Cleaner.create();

  /** The collector does not feel native memory, so it is asked to run as that grows past this. */
  private static final long FIRST_COLLECTION = 1L << 30;

  private final Ledger ledger;
  private final DeviceLock lock;
  private final Lifetime device;
  private final HostDevice owner;
  private final Set<Holding> holdings = new LinkedHashSet<>();
  private Lifetime generation;
  private long nextCollection = FIRST_COLLECTION;
  private long allocated;

  /** The memory of one tree. Running it frees that memory. */
  private final class Holding implements Runnable {
    final WeakReference<Tree> tree;
    final Storage storage;

    Holding(Tree tree, Storage storage) {
      this.tree = new WeakReference<>(tree);
      this.storage = storage;
    }

    @Override
    public void run() {
      lock.lock();
      try {
        Tree user = tree.get();
        if (owner.backlog().keeps(storage, this::free)) {
          return;
        } else if (lock.isLaunching() && user != null && !user.hidden) {
          // The launch may have taken this memory's address.
          lock.postpone(this);
        } else {
          free();
        }
      } finally {
        lock.unlock();
      }
    }

    private void free() {
      if (holdings.remove(this)) {
        owner.coherence().freeing(storage);
        storage.free();
      }
    }
  }

  Trees(Ledger ledger, DeviceLock lock, Lifetime device, HostDevice owner) {
    this.owner = owner;
    this.ledger = ledger;
    this.lock = lock;
    this.device = device;
    this.generation = new Lifetime(device);
  }

  Ledger ledger() {
    return ledger;
  }

  /** What a new tree's lifetime depends on. */
  Lifetime generation() {
    return generation;
  }

  /** Allocates, collecting unreachable trees first if memory is growing or short. */
  Storage allocate(long bytes, Supplier<@Nullable Storage> attempt) {
    if (ledger.used() > nextCollection || !ledger.hasRoomFor(bytes)) {
      // Closed trees may be waiting for it.
      owner.backlog().finish();
    }
    if (ledger.used() > nextCollection) {
      collect();
    }
    Storage storage = attempt.get();
    if (storage == null) {
      collect();
      holdings.forEach(holding -> holding.storage.trim());
      ledger.spares().clear();
      storage = attempt.get();
    }
    if (storage == null) {
      throw ledger.exhausted(String.format(Locale.ROOT, "a tree of %,d bytes", bytes));
    }
    return storage;
  }

  /** Frees a tree's memory when the result is cleaned, or else when the tree is unreachable. */
  Cleaner.Cleanable hold(Tree tree, Storage storage) {
    Holding holding = new Holding(tree, storage);
    holdings.add(holding);
    allocated++;
    return CLEANER.register(tree, holding);
  }

  void collect() {
    // Launches that are held or queued keep their trees reachable.
    owner.backlog().finish();
    owner.await();
    System.gc();
    for (Holding holding : new ArrayList<>(holdings)) {
      if (holding.tree.refersTo(null)) {
        holding.run();
      }
    }
    nextCollection = Math.max(2 * ledger.used(), FIRST_COLLECTION);
  }

  long allocated() {
    return allocated;
  }

  long bytesInUse() {
    return ledger.used();
  }

  /** The user's trees. */
  List<Tree> reachable() {
    return holdings.stream()
        .map(holding -> holding.tree.get())
        .filter(Objects::nonNull)
        .filter(tree -> !tree.hidden)
        .toList();
  }

  /** Closes every tree that exists now. */
  void closeAll() {
    generation.close();
    generation = new Lifetime(device);
    new ArrayList<>(holdings).forEach(lock.isLaunching() ? lock::postpone : Holding::run);
  }
}
