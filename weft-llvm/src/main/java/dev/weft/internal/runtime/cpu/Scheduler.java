package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.tree.Raw;

/**
 * How threads share a job, as one of the {@link NativeRoutines}. A launch is one call of {@link
 * #enter}, and helpers stay inside theirs from one launch to the next.
 *
 * <p>A team's memory has a slot for each thread. The launching thread <em>offers</em> a {@link
 * Frame} in each helper's slot, works on it too, withdraws the offers that have not been taken, and
 * waits for the rest. So a helper that is asleep or has no core delays nothing. Each thread takes
 * the tasks of its own share first, so that it meets the same data in each launch, and then helps
 * the others.
 */
final class Scheduler {
  /**
   * {@code (epoch, frame, random key)}: offers a frame unless the epoch is zero, and runs its
   * tasks. Gives the number of those that ran here, above some flags.
   */
  static final int RUN = 0;

  /** {@code (epoch, frame, random key)}: only offers it. */
  static final int OFFER = 1;

  /** {@code (epoch, first, threads)}: offers some helpers work that they do in Java. */
  static final int OFFER_IN_JAVA = 2;

  /** {@code (first, threads, withdraws, spins)}: waits for them, and gives flags. */
  static final int JOIN = 3;

  /**
   * {@code (thread)}: helps until no offer has come for a while, and gives the epoch of the last;
   * or gives {@link #IN_JAVA} or {@link #WAKE}.
   */
  static final int SERVE = 4;

  /** {@code (thread)}: ends work in Java, and gives {@link #WAKE} or zero. */
  static final int FINISH = 5;

  /** {@code (row above thread, frame, function, chunk)}: runs one chunk, and gives flags. */
  static final int CHUNK = 6;

  /** The flag for a job that did not run to its end. */
  static final long STOPPED = 1;

  /** The flag for a wait that has to go on. A helper will give {@link #WAKE}. */
  static final long UNFINISHED = 2;

  /** The flag for a helper that did not come in time. */
  static final long WITHDRAWN = 4;

  static final int FLAG_BITS = 3;

  /** The helper has taken an offer of work in Java. */
  static final long IN_JAVA = -1;

  /** The launching thread has stopped spinning, and waits for this helper. */
  static final long WAKE = -2;

  /** How often a thread looks before it gives up its core: some tens of microseconds. */
  static final long SPINS = 4096;

  // A slot's state is the epoch of its latest offer, and below that these bits.
  private static final long OFFERED = 1;
  private static final long WORKING = 2;
  private static final long AWAITED = 4;
  private static final int STATE_BITS = 3;

  /** A state and a count of taken tasks each have a pair of cache lines, as prefetchers do. */
  static final int LINE = 128;

  private Scheduler() {}

  static long teamBytes(int threads) {
    return LINE + 2L * LINE * threads;
  }

  private static long state(long team, long thread) {
    return team + LINE + 2 * LINE * thread;
  }

  private static long taken(long team, long thread) {
    return state(team, thread) + LINE;
  }

  static long enter(long team, long command, long a, long b, long c, long d) {
    if (command == RUN || command == OFFER) {
      if (a != 0) {
        open(team, a, b, c);
      }
      return command == RUN ? run(team, b) : 0;
    } else if (command == OFFER_IN_JAVA) {
      offer(team, a, 0, b, c);
      return 0;
    } else if (command == JOIN) {
      return join(team, a, b, c != 0, d);
    } else if (command == SERVE) {
      return serve(team, a);
    } else if (command == FINISH) {
      return finish(state(team, a));
    }
    long thread = a & Frame.THREAD_MASK;
    Frame.prepare(b, thread);
    Frame.runChunk(b, thread, c, a >>> Frame.THREAD_BITS, d);
    return Frame.isStopped(b) ? STOPPED : 0;
  }

  private static void open(long team, long epoch, long frame, long randomKey) {
    Raw.set(frame + 8 * (Frame.ARGUMENTS + Abi.RANDOM_KEY), randomKey);
    long threads = Frame.get(frame, Frame.THREADS);
    for (long thread = 0; thread < threads; thread++) {
      Raw.set(taken(team, thread), 0);
    }
    offer(team, epoch, frame, 1, threads);
  }

  private static long run(long team, long frame) {
    long threads = Frame.get(frame, Frame.THREADS);
    long tasks = work(team, frame, 0);
    return tasks << FLAG_BITS
        | join(team, 1, threads, true, SPINS)
        | (Frame.isStopped(frame) ? STOPPED : 0);
  }

  private static void offer(long team, long epoch, long frame, long first, long threads) {
    for (long thread = first; thread < threads; thread++) {
      Raw.set(state(team, thread) + 8, frame);
      Raw.release(state(team, thread), epoch << STATE_BITS | OFFERED);
    }
  }

  private static long join(long team, long first, long threads, boolean withdraws, long spins) {
    long flags = 0;
    for (long thread = first; withdraws && thread < threads; thread++) {
      long state = Raw.acquire(state(team, thread));
      if ((state & OFFERED) != 0) {
        flags = WITHDRAWN;
        var _ = Raw.compareAndSet(state(team, thread), state, state >>> STATE_BITS << STATE_BITS);
      }
    }
    for (long thread = first; thread < threads; ) {
      long state = Raw.acquire(state(team, thread));
      if ((state & (OFFERED | WORKING)) == 0) {
        thread++;
      } else if (spins-- > 0) {
        Thread.onSpinWait();
      } else if (Raw.compareAndSet(state(team, thread), state, state | AWAITED)) {
        return UNFINISHED;
      }
    }
    return flags;
  }

  private static long serve(long team, long thread) {
    long slot = state(team, thread);
    for (long spins = SPINS; ; spins--) {
      long state = Raw.acquire(slot);
      if ((state & OFFERED) == 0) {
        if (spins <= 0) {
          return state >>> STATE_BITS;
        }
        Thread.onSpinWait();
      } else if (Raw.compareAndSet(slot, state, state ^ OFFERED ^ WORKING)) {
        long frame = Raw.get(slot + 8);
        if (frame == 0) {
          return IN_JAVA;
        }
        var _ = work(team, frame, thread);
        if (finish(slot) == WAKE) {
          return WAKE;
        }
        spins = SPINS;
      }
    }
  }

  private static long finish(long slot) {
    while (true) {
      long state = Raw.acquire(slot);
      if (Raw.compareAndSet(slot, state, state >>> STATE_BITS << STATE_BITS)) {
        return (state & AWAITED) != 0 ? WAKE : 0;
      }
    }
  }

  /** Runs tasks until none is left, and gives their number. */
  private static long work(long team, long frame, long thread) {
    Frame.prepare(frame, thread);
    long threads = Frame.get(frame, Frame.THREADS);
    long first = Frame.get(frame, Frame.FIRST_TASK);
    long tasks = Frame.get(frame, Frame.END_TASK) - first;
    long each = quotient(tasks, threads);
    long longer = tasks - each * threads;
    long done = 0;
    for (long step = 0; step < threads; step++) {
      long owner = thread + step < threads ? thread + step : thread + step - threads;
      long start = first + owner * each + Math.min(owner, longer);
      long count = owner < longer ? each + 1 : each;
      // A look first, which unlike an add leaves the line with its owner.
      while (Raw.acquire(taken(team, owner)) < count && !Frame.isStopped(frame)) {
        long next = threads == 1 ? takeAlone(team) : Raw.getAndAdd(taken(team, owner), 1);
        if (next < count) {
          Frame.runTask(frame, thread, start + next);
          done++;
        }
      }
    }
    return done;
  }

  private static long takeAlone(long team) {
    long next = Raw.get(taken(team, 0));
    Raw.set(taken(team, 0), next + 1);
    return next;
  }

  /** A routine cannot have the fault that a division by zero would be. */
  private static long quotient(long tasks, long threads) {
    return (long) ((double) tasks / (double) threads);
  }
}
