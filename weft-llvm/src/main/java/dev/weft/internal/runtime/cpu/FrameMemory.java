package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/** Puts jobs into a {@link Frame}, one at a time, and takes their results out. */
final class FrameMemory {
  private final Buffer frame = new Buffer();

  // These are shared by all frames of a device.
  private final Buffer areas;
  private final Buffer partials;

  /** What the frame holds. */
  private long[] words = {};

  private int length;

  /** The frame's memory. While it is interpreted, this takes half the calls of a segment. */
  private LongBuffer view = LongBuffer.allocate(0);

  long address;

  FrameMemory(Buffer areas, Buffer partials) {
    this.areas = areas;
    this.partials = partials;
  }

  /** Writes the frame for some of a job's tasks. */
  void write(Job job, int threads, long first, long end) {
    int count = job.words.length;
    makeRoom(Frame.ARGUMENTS + count + job.varied.length);
    MachineCode code = job.code;
    long scratch = (8L * (count + code.details + 1) + 63) & -64;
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
    w[Frame.PARTIALS] = job.reduction == null ? 0 : partials.reserve(8 * job.chunks);
    w[Frame.AREA_BYTES] = (scratch + code.scratchBytes + Scheduler.LINE - 1) & -Scheduler.LINE;
    w[Frame.AREAS] = areas.reserve(threads * w[Frame.AREA_BYTES]);
    w[Frame.SCRATCH_OFFSET] = scratch;
    w[Frame.ARGUMENT_COUNT] = count;
    w[Frame.VARIED_COUNT] = job.variedCount;
    w[Frame.FAULT] = Frame.NO_FAULT;
    System.arraycopy(job.words, 0, w, Frame.ARGUMENTS, count);
    System.arraycopy(job.varied, 0, w, Frame.ARGUMENTS + count, job.varied.length);
    view.put(0, w, 0, length);
  }

  private void makeRoom(int needed) {
    if (needed > words.length) {
      // If memory is exhausted, the old frame is gone too.
      words = new long[0];
      address = frame.reserve(8L * needed);
      words = new long[needed];
      view =
          Raw.ALL
              .asSlice(address, 8L * needed)
              .asByteBuffer()
              .order(ByteOrder.nativeOrder())
              .asLongBuffer();
    }
    length = needed;
  }

  /** Another frame with the same contents. */
  FrameMemory copy() {
    var copy = new FrameMemory(areas, partials);
    copy.makeRoom(length);
    System.arraycopy(words, 0, copy.words, 0, length);
    copy.view.put(0, words, 0, length);
    return copy;
  }

  /** Writes those of a launch's captured arguments that differ from the frame's. */
  void update(long[] arguments) {
    for (int a = Abi.CAPTURED; a < arguments.length; a++) {
      if (words[Frame.ARGUMENTS + a] != arguments[a]) {
        words[Frame.ARGUMENTS + a] = arguments[a];
        view.put(Frame.ARGUMENTS + a, arguments[a]);
      }
    }
  }

  /** Gives a job the message of the first chunk that has left one, if any has. */
  void takeMessage(Job job) {
    long fault = view.get(Frame.FAULT);
    if (fault != Frame.NO_FAULT) {
      job.message = read(Frame.message(address, fault & Frame.THREAD_MASK), job.code);
    }
  }

  /** Gives a job the reduction of each chunk, once all have run. */
  void takePartials(Job job) {
    if (job.partials.length != job.chunks) {
      job.partials = new double[Math.toIntExact(job.chunks)];
    }
    MemorySegment.copy(
        Raw.ALL,
        ValueLayout.JAVA_DOUBLE_UNALIGNED,
        words[Frame.PARTIALS],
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
  }
}
