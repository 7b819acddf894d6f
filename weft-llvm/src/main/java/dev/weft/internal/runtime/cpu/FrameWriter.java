package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/** Puts jobs into a {@link Frame}, one at a time, and takes their results out. */
final class FrameWriter {
  private final Buffer frame = new Buffer();
  private final Buffer areas = new Buffer();
  private final Buffer partials = new Buffer();
  private long[] words = {};

  /** The frame's memory. While it is interpreted, this copies in half the time of a segment. */
  private LongBuffer view = LongBuffer.allocate(0);

  long address;

  /** Writes the frame for some of a job's tasks. */
  void write(Job job, int threads, long first, long end, boolean backwards) {
    int count = job.words.length;
    int length = Frame.ARGUMENTS + count + job.varied.length;
    if (length > words.length) {
      grow(length);
    }
    MachineCode code = job.code;
    long scratch = (8L * count + 16L * (code.details + 1) + 63) & -64;
    long[] w = words;
    w[Frame.FUNCTION] = code.tuning.entry;
    w[Frame.ITERATIONS] = job.iterations;
    w[Frame.CHUNK_SIZE] = job.chunkSize;
    w[Frame.CHUNKS] = job.chunks;
    w[Frame.FIRST_TASK] = first;
    w[Frame.END_TASK] = end;
    w[Frame.STRIPE] = job.stripe;
    w[Frame.PASSES] = job.passes;
    w[Frame.THREADS] = threads;
    w[Frame.BACKWARDS] = backwards ? 1 : 0;
    w[Frame.PARTIALS] = job.reduction == null ? 0 : partials.reserve(8 * job.chunks);
    w[Frame.AREA_BYTES] = (scratch + code.scratchBytes + Scheduler.LINE - 1) & -Scheduler.LINE;
    w[Frame.AREAS] = areas.reserve(threads * w[Frame.AREA_BYTES]);
    w[Frame.SCRATCH_OFFSET] = scratch;
    w[Frame.MESSAGE_WORDS] = code.details + 1L;
    w[Frame.ARGUMENT_COUNT] = count;
    w[Frame.VARIED_COUNT] = job.variedCount;
    w[Frame.FAULT] = Frame.NO_FAULT;
    System.arraycopy(job.words, 0, w, Frame.ARGUMENTS, count);
    if (job.variedCount > 0) {
      System.arraycopy(job.varied, 0, w, Frame.ARGUMENTS + count, job.varied.length);
    }
    view.put(0, w, 0, length);
  }

  private void grow(int length) {
    address = frame.reserve(8L * length);
    words = new long[length];
    view =
        Raw.ALL
            .asSlice(address, 8L * length)
            .asByteBuffer()
            .order(ByteOrder.nativeOrder())
            .asLongBuffer();
  }

  /** Gives a job the message of the first chunk that has left one, if any has. */
  void takeMessage(Job job) {
    long fault = view.get(Frame.FAULT);
    if (fault != Frame.NO_FAULT) {
      job.message = read(Frame.keptMessage(address, fault & Frame.THREAD_MASK), job.code);
    }
  }

  /** Gives a job the reduction of each chunk, once all have run. */
  void takePartials(Job job) {
    job.partials = new double[Math.toIntExact(job.chunks)];
    MemorySegment.copy(
        Raw.ALL,
        ValueLayout.JAVA_DOUBLE_UNALIGNED,
        partials.reserve(8 * job.chunks),
        job.partials,
        0,
        job.partials.length);
  }

  static long[] read(long message, MachineCode code) {
    long[] words = new long[code.details + 1];
    Arrays.setAll(words, word -> Raw.get(message + 8L * word));
    return words;
  }

  void free() {
    frame.free();
    areas.free();
    partials.free();
  }
}
