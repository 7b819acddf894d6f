package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.transform.Schedule;

/** Chooses how many iterations a job's chunks have. */
final class Chunking {
  static final int LARGEST = 1 << 22;

  /** About how long a chunk should take, so that threads finish close together. */
  private static final double NANOS = 8_000;

  /** Chunks are whole vectors, and whole words of a mask. */
  private static final int GRAIN = 64;

  /**
   * A reduction has about this many chunks whatever the threads, which fixes the order of its sum.
   */
  private static final int REDUCTION_CHUNKS = 512;

  /** Patches need whole bands of rows. Their times differ, so each thread should have several. */
  private static final int PATCHED_BANDS = 4;

  private final int threads;

  private final boolean forcesPatches;

  Chunking(int threads, Forcing forcing) {
    forcesPatches = forcing.variants() == Variants.Policy.PATCHES;
    this.threads = threads;
  }

  /** A size that suits the time that iterations last took. */
  long timed(Job job) {
    long even = (job.iterations - 1) / (8L * threads) + 1;
    double each = job.code.nanosPerIteration;
    return fixed(
        job, each > 0 ? Math.min(even, Math.max((long) (NANOS / each), even / 64)) : even / 8);
  }

  /** A size near a wanted one, which does not depend on any timing. */
  long fixed(Job job, long wanted) {
    long grain = job.reduction != null ? GRAIN : grain(job);
    long size =
        job.reduction != null
            ? Math.clamp(
                job.iterations / REDUCTION_CHUNKS,
                job.code.loops ? GRAIN : 16 * GRAIN,
                Abi.MAX_ITERATIONS)
            : Math.clamp(wanted, 1, LARGEST);
    return (size + grain - 1) / grain * grain;
  }

  /** What a chunk is a multiple of: whole blocks of the schedule, if each thread can have some. */
  private long grain(Job job) {
    if (job.code.hasPhases) {
      return 1;
    }
    Schedule schedule = job.code.tuning.variant.schedule();
    long share = job.iterations / threads;
    long band = schedule.rows() > 1 ? schedule.rows() * job.code.nest.rowLength(job.words) : 0;
    long patches =
        job.code.patchRows > 1 ? job.code.patchRows * job.code.nest.rowLength(job.words) : 0;
    int block = schedule.vectors() * schedule.lanes();
    if (band > 0 && band <= Math.min(share, LARGEST)) {
      // A tile is as high as leaves each thread a few.
      long bands = Math.min(share / (4 * band), Schedule.TILE_HEIGHT / schedule.rows());
      return band * Math.clamp(bands, 1, LARGEST / band);
    } else if (patches > 0
        && patches <= Math.min(forcesPatches ? LARGEST : share / PATCHED_BANDS, LARGEST)) {
      return patches;
    } else if (schedule.vectors() > 1 && block <= share) {
      return block;
    }
    // A few long iterations are better spread over threads than packed into vectors.
    return job.entries != null || share >= GRAIN * 8L
        ? GRAIN
        : Math.clamp(share, 1, schedule.lanes());
  }
}
