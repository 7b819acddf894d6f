package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** What one thread needs in order to call a kernel: its own arguments, message and local arrays. */
final class WorkerState {
  private final Buffer buffer = new Buffer();
  private long arguments;
  private long message;

  /** Copies a job's arguments. */
  void prepare(Job job) {
    MachineCode code = job.code;
    long argumentBytes = 8L * job.words.length;
    long fixedBytes = (argumentBytes + 8 * (code.details + 2L) + 63) & -64;
    arguments = buffer.reserve(fixedBytes + code.scratchBytes);
    message = arguments + argumentBytes + 8;
    job.words[Abi.PARTIAL] = message - 8;
    job.words[Abi.MESSAGE] = message;
    job.words[Abi.SCRATCH] = arguments + fixedBytes;
    MemorySegment.copy(
        job.words, 0, Raw.ALL, ValueLayout.JAVA_LONG_UNALIGNED, arguments, job.words.length);
  }

  void set(int argument, long value) {
    Raw.set(arguments + 8L * argument, value);
  }

  /** Runs some iterations, and says whether they ended without a message. */
  boolean run(Job job, Variant variant, long begin, long end) {
    if (Libc.call(variant.entry(), arguments, begin, end) == 0) {
      return true;
    }
    job.stopped(begin, read(message, job.code));
    return false;
  }

  /** The reduction of the iterations that ran last. */
  double partial() {
    return Double.longBitsToDouble(Raw.get(message - 8));
  }

  static long[] read(long message, MachineCode code) {
    long[] words = new long[code.details + 1];
    Arrays.setAll(words, word -> Raw.get(message + 8L * word));
    return words;
  }

  void free() {
    buffer.free();
  }
}
