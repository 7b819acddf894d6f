package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;

/**
 * A job as the {@link Scheduler} sees it, and the routines that run its parts. It is the words that
 * are named here, the kernel's arguments, the numbers of those that are <em>varied</em>, and rows
 * of values for these. {@link FrameMemory} makes one.
 *
 * <p>A <em>task</em> is a chunk, or else a partition: every so manyth stripe of chunks, with a row
 * of its own. A chunk is run once for each <em>pass</em>, each time with the next row.
 */
final class Frame {
  static final int FUNCTION = 0;
  static final int ITERATIONS = 1;
  static final int CHUNK_SIZE = 2;
  static final int CHUNKS = 3;
  static final int FIRST_TASK = 4;
  static final int END_TASK = 5;

  /** The chunks in a stripe, or zero if a task is one chunk. */
  static final int STRIPE = 6;

  static final int PASSES = 7;
  static final int THREADS = 8;

  /** The address of a word for each chunk's reduction, or zero. */
  static final int PARTIALS = 9;

  /** The address of the threads' own memory: arguments, a message, and local arrays. */
  static final int AREAS = 10;

  static final int AREA_BYTES = 11;
  static final int SCRATCH_OFFSET = 12;
  static final int ARGUMENT_COUNT = 13;
  static final int VARIED_COUNT = 14;

  /** The first chunk that has left a message, above the number of the thread that ran it. */
  static final int FAULT = 15;

  static final int ARGUMENTS = 16;

  static final long NO_FAULT = Long.MAX_VALUE;
  static final int THREAD_BITS = 10;
  static final long THREAD_MASK = (1 << THREAD_BITS) - 1;

  private Frame() {}

  static long get(long frame, long word) {
    return Raw.get(frame + 8 * word);
  }

  private static long area(long frame, long thread) {
    return get(frame, AREAS) + thread * get(frame, AREA_BYTES);
  }

  static long message(long frame, long thread) {
    return area(frame, thread) + 8 * get(frame, ARGUMENT_COUNT);
  }

  /** Gives a thread its own arguments. */
  static void prepare(long frame, long thread) {
    long area = area(frame, thread);
    for (long word = 0, count = get(frame, ARGUMENT_COUNT); word < count; word++) {
      Raw.set(area + 8 * word, get(frame, ARGUMENTS + word));
    }
    Raw.set(area + 8 * Abi.MESSAGE, message(frame, thread));
    Raw.set(area + 8 * Abi.SCRATCH, area + get(frame, SCRATCH_OFFSET));
  }

  static boolean isStopped(long frame) {
    return Raw.acquire(get(frame, ARGUMENTS + Abi.STOP)) != 0;
  }

  static void runTask(long frame, long thread, long task) {
    long stripe = Math.max(get(frame, STRIPE), 1);
    long row = get(frame, STRIPE) == 0 ? 0 : task;
    long leap = get(frame, STRIPE) == 0 ? get(frame, CHUNKS) : get(frame, END_TASK) * stripe;
    for (long start = task * stripe; start < get(frame, CHUNKS); start += leap) {
      for (long chunk = start; chunk < Math.min(start + stripe, get(frame, CHUNKS)); chunk++) {
        runChunk(frame, thread, get(frame, FUNCTION), row, chunk);
      }
    }
  }

  static void runChunk(long frame, long thread, long function, long firstRow, long chunk) {
    long area = area(frame, thread);
    long varied = get(frame, VARIED_COUNT);
    long numbers = ARGUMENTS + get(frame, ARGUMENT_COUNT);
    long begin = chunk * get(frame, CHUNK_SIZE);
    long end = Math.min(begin + get(frame, CHUNK_SIZE), get(frame, ITERATIONS));
    Raw.set(area + 8 * Abi.PARTIAL, get(frame, PARTIALS) + 8 * chunk);
    for (long row = firstRow; row < firstRow + get(frame, PASSES) && !isStopped(frame); row++) {
      for (long v = 0; v < varied; v++) {
        Raw.set(area + 8 * get(frame, numbers + v), get(frame, numbers + (1 + row) * varied + v));
      }
      if (Libc.callAt(function, area, begin, end) != 0) {
        stop(frame, chunk << THREAD_BITS | thread);
      }
    }
  }

  private static void stop(long frame, long fault) {
    long known = NO_FAULT;
    while (fault < known && !Raw.compareAndSet(frame + 8 * FAULT, known, fault)) {
      known = Raw.acquire(frame + 8 * FAULT);
    }
    Raw.release(get(frame, ARGUMENTS + Abi.STOP), 1);
  }
}
