package dev.weft.internal.runtime.cpu;

import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.SumTables;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The floats that each chunk of a launch has summed in registers. They are added in the order of
 * the chunks, and rounded once. Each is a key of {@link SumTables}, which is zero if the chunk
 * added nothing there, and the words of a sum. Between launches all words are zero.
 */
final class ChunkTotals {
  private static final int PLAIN_BYTES = 16;
  private static final int EXACT_BYTES = 8 * (1 + BinnedSums.WORDS);

  private final Compiler compiler;
  final Buffer buffer = new Buffer();
  private @Nullable MemorySegment routine;
  private long address;

  ChunkTotals(Compiler compiler) {
    this.compiler = compiler;
  }

  /** Does what a kernel's first launch would otherwise take for its own time. */
  MemorySegment load() {
    routine = routine != null ? routine : compiler.routine(NativeRoutines.TOTALS);
    return routine;
  }

  /** Makes room for those of a job that has been cut. */
  void expect(Job job) {
    if (job.code.totals > 0) {
      address = buffer.reserve(job.code.totals * job.chunks * bytes(job));
      job.words[Abi.TOTALS] = address;
      job.words[Abi.CHUNK] = job.chunkSize;
      job.words[Abi.CHUNKS] = job.chunks;
    }
  }

  /** Adds them to their cells. */
  void deliver(Job job) {
    if (job.code.totals > 0) {
      long bytes = bytes(job);
      long end = address + job.code.totals * job.chunks * bytes;
      var _ = Libc.call(load(), address, end, bytes, 0, 0, 0);
    }
  }

  private static long bytes(Job job) {
    return job.code.exact ? EXACT_BYTES : PLAIN_BYTES;
  }

  /** One of the {@link NativeRoutines}. It gathers the sum for each key at the front. */
  static long fold(long first, long end, long bytes) {
    long distinct = first;
    for (long at = first; at < end; at += bytes) {
      // The chunks of one cell lie together, so its sum is usually the last.
      long sum = distinct - bytes;
      while (Raw.get(at) != 0 && sum >= first && Raw.get(sum) != Raw.get(at)) {
        sum -= bytes;
      }
      if (Raw.get(at) != 0 && sum < first) {
        for (long word = 0; word < bytes; word += 8) {
          Raw.set(distinct + word, Raw.get(at + word));
        }
        distinct += bytes;
      } else if (Raw.get(at) != 0 && bytes == PLAIN_BYTES) {
        Raw.set(sum + 8, Double.doubleToRawLongBits(number(sum + 8) + number(at + 8)));
      } else if (Raw.get(at) != 0) {
        for (long word = 8; word < bytes; word += 8) {
          Raw.set(sum + word, BinnedSums.merge(Raw.get(sum + word), Raw.get(at + word)));
        }
      }
    }
    for (long at = first; at < distinct; at += bytes) {
      SumTables.deliver(
          Raw.get(at),
          bytes == PLAIN_BYTES
              ? number(at + 8)
              : BinnedSums.value(
                  Raw.get(at + 8), Raw.get(at + 16), Raw.get(at + 24), Raw.get(at + 32)));
    }
    Raw.zero(first, end - first);
    return 0;
  }

  private static double number(long address) {
    return Double.longBitsToDouble(Raw.get(address));
  }

  void free() {
    buffer.free();
  }
}
