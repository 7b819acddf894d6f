package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.NativeStorage;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of machine code, and how it ended. */
final class Job {
  /** Which code runs can depend on the number of iterations, so it is set by {@link #use}. */
  @SuppressWarnings("NullAway.Init")
  MachineCode code;

  /** What the code has for a job of these sizes. It is set with the code. */
  @SuppressWarnings("NullAway.Init")
  Tuning tuning;

  /** Whether it is meant for tiles, so that what it stores should stay in the cache. */
  boolean staysCached;

  long[] words;
  final List<NativeStorage> trees;

  final @Nullable Combiner reduction;

  /** How many iterations there are, those of inactive cells in a listed box included. */
  long iterations;

  /** The cells that it loops over, if they have to be listed. */
  @Nullable ActiveCells entries;

  /** The iterations in a chunk, if its results depend on that; otherwise zero. */
  long chunkSize;

  /** Where its reports go; null if its code makes none. */
  @Nullable ReportQueue mailbox;

  /** The thread whose interruption stops it. */
  final Thread launcher = Thread.currentThread();

  /** False if it was held back, so that its thread has already gone on as if it had ended. */
  boolean interruptible = true;

  /** The reduction of each chunk, in order. */
  double[] partials = {};

  private long @Nullable [] message;
  private long messageAt = Long.MAX_VALUE;
  private @Nullable Throwable failure;

  /** The count of iterations matters only where the loop has no entries. */
  Job(long[] words, List<NativeStorage> trees, long iterations, @Nullable Combiner reduction) {

    this.words = words;
    this.trees = trees;
    this.iterations = iterations;
    this.reduction = reduction;
  }

  /** Keeps the message that a chunk stopped with, if no earlier chunk has stopped. */
  synchronized void stopped(long begin, long[] with) {
    if (begin < messageAt) {
      messageAt = begin;
      message = with;
    }
  }

  synchronized long @Nullable [] message() {
    return message;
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

  synchronized void rethrow() {
    if (failure != null) {
      throw Handles.unchecked(failure);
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

  void expectPartials(long chunks) {
    if (reduction != null) {
      partials = new double[Math.toIntExact(chunks)];
    }
  }

  synchronized boolean hasFailed() {
    return failure != null;
  }
}
