package dev.weft.internal.runtime.cpu;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Op.AddMode;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.Lowered.Scatter;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.SmallPrivateCopies;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Gives each thread a tree of its own for one kernel's scattered adds, where that is cheaper than
 * atomics, and merges those private copies afterwards.
 *
 * <p>The private copies of a tree together take at most twice its memory, or {@link #ALLOWANCE} if
 * that is more. A thread whose sparse private copy outgrows its part goes on with atomics. That is
 * seen only between chunks, and a kernel cannot recover from exhausted memory, so there are no
 * private copies where memory could run short.
 */
final class PrivateCopies {
  private static final long ALLOWANCE = 64 << 20;

  /** The part of the free memory that a tree's private copies may be at risk of taking. */
  private static final double SHARE_OF_ROOM = 0.25;

  /** About how many bytes can be merged in the time that one atomic add takes. */
  private static final double BYTES_PER_FLOAT_ADD = 48;

  private static final double BYTES_PER_INTEGER_ADD = 4;

  /**
   * After private copies have not paid, this many launches go without before they are tried again.
   */
  private static final int RESTING_LAUNCHES = 64;

  private final List<Target> targets = new ArrayList<>();
  private final boolean forced;

  /** The adds to one tree. */
  private static final class Target {
    final TreeRef tree;
    final List<Scatter> scatters = new ArrayList<>();
    final Map<Scatter, Merger> mergers = new HashMap<>();

    /** The trees that the kernel has added to, whose sizes therefore show how far it reaches. */
    final Set<NativeStorage> reached = Collections.newSetFromMap(new WeakHashMap<>());

    double bytesPerIteration;
    int resting;

    /** Whether private copies were used, and paid, when that was last tried. */
    boolean paid;

    // These describe the launch that is running.
    final Map<Integer, NativeStorage> inUse = new LinkedHashMap<>();
    long base;
    long mostBytes;

    Target(TreeRef tree) {
      this.tree = tree;
    }
  }

  private record Merger(MachineCode code, TreeRef privateCopy, TreeRef target) {}

  /** If {@code forced}, private copies are used wherever memory allows, whether or not they pay. */
  PrivateCopies(MachineCode code, boolean forced) {
    this.forced = forced;
    Map<TreeRef, Target> byTree = new LinkedHashMap<>();
    for (Scatter scatter : code.scatters) {
      Target target = byTree.computeIfAbsent(scatter.tree(), Target::new);
      target.scatters.add(scatter);
      boolean floats = scatter.slots().stream().anyMatch(slot -> slot.scalar().isFloat());
      target.bytesPerIteration +=
          scatter.addsPerIteration() * (floats ? BYTES_PER_FLOAT_ADD : BYTES_PER_INTEGER_ADD);
    }
    byTree.values().stream().filter(target -> target.bytesPerIteration > 0).forEach(targets::add);
  }

  List<AddStrategy> strategies() {
    return targets.stream()
        .map(target -> target.paid ? AddStrategy.COPIES : AddStrategy.ATOMIC)
        .toList();
  }

  /** Points the workers' adds at private copies, where those should pay. */
  void assign(Job job, WorkerState[] workers) {
    for (Target target : targets) {
      NativeStorage storage = job.trees.get(target.tree.id());
      boolean grows = storage.layout().pools() > 0;
      double budget =
          Math.min(
              Math.max(2.0 * (double) storage.bytes(), ALLOWANCE),
              forced
                  ? Double.POSITIVE_INFINITY
                  : target.bytesPerIteration * (double) job.iterations);
      // With every private copy's size known, the first thread can safely have the tree to itself.
      int first = grows || workers.length == 1 ? 0 : 1;
      target.base = storage.base();
      target.mostBytes = (long) budget / (workers.length - first);
      double worstBytes =
          target.reached.add(storage) ? storage.fullBytes() : (double) storage.bytes();
      if (target.resting > 0) {
        target.resting--;
      } else if (worstBytes * (workers.length - first)
          > SHARE_OF_ROOM * storage.roomForPrivateCopies()) {
        storage.trim();
        target.paid = false;
      } else if (storage.topBytes() <= target.mostBytes
          && allocate(target, storage, first, workers.length)) {
        for (int s = 0; s < workers.length; s++) {
          NativeStorage privateCopy = target.inUse.get(s);
          direct(
              workers[s],
              target,
              privateCopy == null ? storage.base() : privateCopy.base(),
              privateCopy == null ? AddMode.OWNED : AddMode.PRIVATE_COPY);
        }
      }
    }
  }

  private static boolean allocate(Target target, NativeStorage storage, int first, int count) {
    for (int s = first; s < count; s++) {
      NativeStorage privateCopy = storage.privateCopy(s - first);
      if (privateCopy == null) {
        target.inUse.clear();
        storage.trim();
        return false;
      }
      target.inUse.put(s, privateCopy);
    }
    return true;
  }

  private static void direct(WorkerState worker, Target target, long base, AddMode mode) {
    worker.set(target.tree.firstArgument() + TreeRef.ADD_BASE, base);
    worker.set(target.tree.firstArgument() + TreeRef.ADD_MODE, mode.ordinal());
  }

  /** Called by each thread between chunks. */
  void limit(int thread, WorkerState worker) {
    for (Target target : targets) {
      NativeStorage privateCopy = target.inUse.get(thread);
      if (privateCopy != null && privateCopy.bytes() > target.mostBytes) {
        direct(worker, target, target.base, AddMode.SHARED);
      }
    }
  }

  /** Adds the private copies to their trees and empties them, even if the job has faulted. */
  void merge(Job job, Runner runner) {
    for (Target target : targets) {
      if (target.inUse.isEmpty()) {
        continue;
      }
      List<NativeStorage> privateCopies = List.copyOf(target.inUse.values());
      target.inUse.clear();
      NativeStorage storage = job.trees.get(target.tree.id());
      boolean small =
          privateCopies.stream().allMatch(privateCopy -> privateCopy.bytes() <= target.mostBytes);
      boolean whole = false;
      try {
        for (NativeStorage privateCopy : privateCopies) {
          target.scatters.forEach(scatter -> merge(target, scatter, privateCopy, storage, runner));
          privateCopy.sweep();
          privateCopy.deactivateAll(privateCopy.layout().top());
        }
        whole = true;
      } catch (RuntimeException e) {
        job.failed(e);
      }
      target.paid = whole && small;
      if (!target.paid) {
        storage.trim();
        target.resting = RESTING_LAUNCHES;
      }
    }
  }

  private static void merge(
      Target target,
      Scatter scatter,
      NativeStorage privateCopy,
      NativeStorage storage,
      Runner runner) {
    NodeLayout node = privateCopy.layout().nodes().get(scatter.node().id());
    double cells =
        node.isAlwaysActive()
            ? privateCopy.capacity(node)
            : (double) privateCopy.active(Traversal.of(node)).count();
    if (cells * scatter.slots().size() <= SmallPrivateCopies.LIMIT) {
      SmallPrivateCopies.merge(privateCopy, storage, node, scatter.slots());
      return;
    }
    Merger merger = target.mergers.get(scatter);
    if (merger == null) {
      Merging merging = Merging.of(scatter, scatter.tree().layout().twin());
      merger =
          new Merger(
              runner.compiler.compile(merging.program(), false, "merge"),
              merging.privateCopy(),
              merging.target());
      target.mergers.put(scatter, merger);
    }
    long[] words =
        new long
            [merger.privateCopy().firstArgument() + TreeRef.argumentCount(privateCopy.layout())];
    merger.target().fill(words, storage.base(), storage::topSize);
    merger.privateCopy().fill(words, privateCopy.base(), privateCopy::topSize);

    var job =
        new Job(
            merger.code(),
            words,
            List.of(storage, privateCopy),
            (long) privateCopy.capacity(node),
            null);
    runner.run(job);
    job.rethrow();
    if (job.message() != null) {
      throw storage.ledger().exhausted("the cells that a launch added to");
    }
  }
}
