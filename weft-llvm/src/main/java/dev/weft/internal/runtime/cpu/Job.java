package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.NativeStorage;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of machine code, and how it ended. */
final class Job {
  private static final long[] NO_ROWS = {};
  private static final double[] NO_PARTIALS = {};

  /** Which code runs can depend on the number of iterations, so it is set by {@link #use}. */
  @SuppressWarnings("NullAway.Init")
  MachineCode code;

  /** What the code has for a job of these sizes. It is set with the code. */
  @SuppressWarnings("NullAway.Init")
  Tuning tuning;

  /** Whether it is meant for tiles, so that what it stores should stay in the cache. */
  boolean staysCached;

  long[] words;
  List<NativeStorage> trees;

  /** The memory of its captured arrays, by the arguments that hold their addresses. */
  Map<Integer, MemorySegment> arrays = Map.of();

  final @Nullable Combiner reduction;

  /** How many iterations there are, those of inactive cells in a listed box included. */
  long iterations;

  /** The cells that it loops over, if they have to be listed. */
  @Nullable ActiveCells entries;

  /** The iterations in a chunk, and how many chunks there are; zero until it is {@link #cut}. */
  long chunkSize;

  long chunks;

  /** If its chunks are dealt out to partitions, how many those are, and the chunks in a stripe. */
  int partitions;

  long stripe;

  /** The numbers of the arguments that vary and then their rows, as a {@link Frame} has them. */
  long[] varied = NO_ROWS;

  int variedCount;
  int passes = 1;

  /** Where its reports go; null if its code makes none. */
  @Nullable ReportQueue mailbox;

  /** The thread whose interruption stops it. */
  @Nullable Thread launcher = Thread.currentThread();

  /** Whether it is known to be over too soon to be worth timing or watching. */
  boolean isBrief;

  /** The time on one thread that it was planned for, and the address of the code that it ran. */
  double plannedNanos;

  long entry;

  /** False if it was held back, so that its thread has already gone on as if it had ended. */
  boolean interruptible = true;

  /** The reduction of each chunk, in order. */
  double[] partials = NO_PARTIALS;

  /** The message of the first chunk that stopped with one. */
  long @Nullable [] message;

  private volatile @Nullable Throwable failure;

  /** The count of iterations matters only where the loop has no entries. */
  Job(long[] words, List<NativeStorage> trees, long iterations, @Nullable Combiner reduction) {

    this.words = words;
    this.trees = trees;
    this.iterations = iterations;
    this.reduction = reduction;
  }

  /** Fixes the size of its chunks. */
  void cut(long size) {
    chunkSize = size;
    chunks = (iterations + size - 1) / size;
  }

  /** Takes how many arguments vary, and {@link #varied}. */
  void vary(int count, long[] numbersAndRows) {
    variedCount = count;
    varied = numbersAndRows;
  }

  /** How many tasks a {@link Frame} has for it. */
  long tasks() {
    return partitions > 0 ? partitions : chunks;
  }

  /** What a {@link Replay} needs of it, which keeps no tree or thread alive. */
  Job outline() {
    var outline = new Job(words.clone(), List.of(), iterations, reduction);
    outline.launcher = null;
    outline.code = code;
    outline.tuning = tuning;
    outline.entry = tuning.entry;
    outline.chunks = chunks;
    outline.partitions = partitions;
    outline.isBrief = isBrief;
    outline.plannedNanos = plannedNanos;
    return outline;
  }

  /** The iterations in one chunk. */
  long length(long chunk) {
    return Math.min(chunkSize, iterations - chunk * chunkSize);
  }

  /** Keeps the first failure of the host's own code, an interruption included. */
  synchronized void failed(Throwable cause) {
    failure = failure == null ? cause : failure;
  }

  /** Runs a part of the job, and says whether it did not fail. */
  boolean attempt(Runnable part) {
    try {
      part.run();
      return true;
    } catch (RuntimeException | Error e) {
      failed(e);
      return false;
    }
  }

  void rethrow() {
    Throwable cause = failure;
    if (cause != null) {
      throw Handles.unchecked(cause);
    }
  }

  double total() {
    Combiner how = Objects.requireNonNull(reduction);
    double total = how.identity();
    for (double partial : partials) {
      total = how.apply(total, partial);
    }
    return total;
  }

  /** Has it run some code, in the variant that suits its sizes. */
  void use(MachineCode chosen) {
    code = chosen;
    chosen.tune(this);
  }

  boolean hasFailed() {
    return failure != null;
  }
}
