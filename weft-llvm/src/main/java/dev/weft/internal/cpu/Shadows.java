package dev.weft.internal.cpu;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Op.AddMode;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Traversal;
import dev.weft.internal.lower.Lowered.Scatter;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.memory.NativeStorage;
import dev.weft.internal.memory.SmallShadows;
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
 * atomics, and merges those shadows afterwards.
 *
 * <p>The shadows of a tree together take at most twice its memory, or {@link #ALLOWANCE} if that is
 * more. A thread whose sparse shadow outgrows its part goes on with atomics. That is seen only
 * between chunks, and a kernel cannot recover from exhausted memory, so there are no shadows where
 * memory could run short.
 */
final class Shadows {
  private static final long ALLOWANCE = 64 << 20;

  /** The part of the free memory that a tree's shadows may be at risk of taking. */
  private static final double SHARE_OF_ROOM = 0.25;

  /** About how many bytes can be merged in the time that one atomic add takes. */
  private static final double BYTES_PER_FLOAT_ADD = 48;

  private static final double BYTES_PER_INTEGER_ADD = 4;

  /** After shadows have not paid, this many launches go without before they are tried again. */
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

    /** Whether shadows were used, and paid, when that was last tried. */
    boolean paid;

    // These describe the launch that is running.
    final Map<Integer, NativeStorage> inUse = new LinkedHashMap<>();
    long base;
    long mostBytes;

    Target(TreeRef tree) {
      this.tree = tree;
    }
  }

  private record Merger(MachineCode code, TreeRef shadow, TreeRef target) {}

  /** If {@code forced}, shadows are used wherever memory allows, whether or not they pay. */
  Shadows(MachineCode code, boolean forced) {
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

  /** Points the seats' adds at shadows, where those should pay. */
  void assign(Job job, Seat[] seats) {
    for (Target target : targets) {
      NativeStorage storage = job.trees.get(target.tree.id());
      boolean grows = storage.layout().pools() > 0;
      double budget =
          Math.min(
              Math.max(2.0 * (double) storage.bytes(), ALLOWANCE),
              forced
                  ? Double.POSITIVE_INFINITY
                  : target.bytesPerIteration * (double) job.iterations);
      // With every shadow's size known, the first thread can safely have the tree to itself.
      int first = grows || seats.length == 1 ? 0 : 1;
      target.base = storage.base();
      target.mostBytes = (long) budget / (seats.length - first);
      double worstBytes =
          target.reached.add(storage) ? storage.fullBytes() : (double) storage.bytes();
      if (target.resting > 0) {
        target.resting--;
      } else if (worstBytes * (seats.length - first) > SHARE_OF_ROOM * storage.roomForShadows()) {
        storage.trim();
        target.paid = false;
      } else if (storage.topBytes() <= target.mostBytes
          && allocate(target, storage, first, seats.length)) {
        for (int s = 0; s < seats.length; s++) {
          NativeStorage shadow = target.inUse.get(s);
          direct(
              seats[s],
              target,
              shadow == null ? storage.base() : shadow.base(),
              shadow == null ? AddMode.OWNED : AddMode.SHADOW);
        }
      }
    }
  }

  private static boolean allocate(Target target, NativeStorage storage, int first, int count) {
    for (int s = first; s < count; s++) {
      NativeStorage shadow = storage.shadow(s - first);
      if (shadow == null) {
        target.inUse.clear();
        storage.trim();
        return false;
      }
      target.inUse.put(s, shadow);
    }
    return true;
  }

  private static void direct(Seat seat, Target target, long base, AddMode mode) {
    seat.set(target.tree.firstArgument() + TreeRef.ADD_BASE, base);
    seat.set(target.tree.firstArgument() + TreeRef.ADD_MODE, mode.ordinal());
  }

  /** Called by each thread between chunks. */
  void limit(int thread, Seat seat) {
    for (Target target : targets) {
      NativeStorage shadow = target.inUse.get(thread);
      if (shadow != null && shadow.bytes() > target.mostBytes) {
        direct(seat, target, target.base, AddMode.SHARED);
      }
    }
  }

  /** Adds the shadows to their trees and empties them, even if the job has faulted. */
  void merge(Job job, Runner runner) {
    for (Target target : targets) {
      if (target.inUse.isEmpty()) {
        continue;
      }
      List<NativeStorage> shadows = List.copyOf(target.inUse.values());
      target.inUse.clear();
      NativeStorage storage = job.trees.get(target.tree.id());
      boolean small = shadows.stream().allMatch(shadow -> shadow.bytes() <= target.mostBytes);
      boolean whole = false;
      try {
        for (NativeStorage shadow : shadows) {
          target.scatters.forEach(scatter -> merge(target, scatter, shadow, storage, runner));
          shadow.sweep();
          shadow.deactivateAll(shadow.layout().top());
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
      Target target, Scatter scatter, NativeStorage shadow, NativeStorage storage, Runner runner) {
    NodeLayout node = shadow.layout().nodes().get(scatter.node().id());
    double cells =
        node.isAlwaysActive()
            ? shadow.capacity(node)
            : (double) shadow.active(Traversal.of(node)).count();
    if (cells * scatter.slots().size() <= SmallShadows.LIMIT) {
      SmallShadows.merge(shadow, storage, node, scatter.slots());
      return;
    }
    Merger merger = target.mergers.get(scatter);
    if (merger == null) {
      Merging merging = Merging.of(scatter, scatter.tree().layout().twin());
      merger =
          new Merger(
              runner.compiler.compile(merging.program(), false, "merge"),
              merging.shadow(),
              merging.target());
      target.mergers.put(scatter, merger);
    }
    long[] words =
        new long[merger.shadow().firstArgument() + TreeRef.argumentCount(shadow.layout())];
    merger.target().fill(words, storage.base(), storage::topSize);
    merger.shadow().fill(words, shadow.base(), shadow::topSize);

    var job =
        new Job(merger.code(), words, List.of(storage, shadow), (long) shadow.capacity(node), null);
    runner.run(job);
    job.rethrow();
    if (job.message() != null) {
      throw storage.ledger().exhausted("the cells that a launch added to");
    }
  }
}
