package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.ArrayScatters;
import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.NativeStorage;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;

/**
 * The trees that stand for a device's {@link ArrayScatters}. Nothing says when an array is gone, so
 * only the latest few are kept between launches, and with them the copies that their adds went to.
 */
final class ArrayTrees {
  private static final int MOST_KEPT = 8;
  private static final long MOST_KEPT_BYTES = 64 << 20;

  private record Key(long address, long bytes, String layout) {}

  private final Ledger ledger;
  private final SequencedMap<Key, NativeStorage> kept = new LinkedHashMap<>();

  ArrayTrees(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Runs a job with the trees and the arguments of some targets. */
  void run(Job job, List<ArrayScatters.Target> targets, Runnable launch) {
    TreeRef last = targets.getLast().tree();
    job.words =
        Arrays.copyOf(job.words, last.firstArgument() + TreeRef.argumentCount(last.layout()));
    job.trees = new ArrayList<>(job.trees.subList(0, targets.getFirst().tree().id()));
    try {
      for (ArrayScatters.Target target : targets) {
        NativeStorage tree =
            wrap(target, Objects.requireNonNull(job.arrays.get(target.argument())));
        target.tree().fill(job.words, tree.base(), tree.topSizes());
        job.trees.add(tree);
      }
      launch.run();
    } finally {
      while (kept.size() > MOST_KEPT || ledger.spares().bytesFor(kept.values()) > MOST_KEPT_BYTES) {
        kept.pollFirstEntry().getValue().free();
      }
    }
    if (job.message != null && job.message[0] == ArrayScatters.OUT_OF_MEMORY + 1L) {
      job.failed(ledger.exhausted("the sums that a launch adds to an array"));
    }
  }

  private NativeStorage wrap(ArrayScatters.Target target, MemorySegment memory) {
    var key = new Key(memory.address(), memory.byteSize(), target.tree().layout().signature());
    NativeStorage tree = kept.get(key);
    if (tree == null) {
      int length = (int) Math.min(memory.byteSize() / target.scalar().bytes(), Integer.MAX_VALUE);
      tree = NativeStorage.wrap(target.tree().layout(), new int[] {length}, ledger, memory);
    }
    kept.putLast(key, tree);
    return tree;
  }

  void free() {
    kept.values().forEach(NativeStorage::free);
    kept.clear();
  }
}
