package dev.weft.internal.runtime.cpu;

import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.SumTables;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Map;

/**
 * The floats that each chunk of a launch has summed in registers. They are added in the order of
 * the chunks, and rounded once. Each is a key of {@link SumTables}, which is zero if the chunk
 * added nothing there, and the words of a sum.
 */
final class ChunkTotals {
  private final Buffer buffer = new Buffer();
  private long address;
  private long[] words = {};

  /** Makes room for those of a job. */
  void expect(Job job, long chunkSize, boolean exact) {
    if (job.code.totals == 0) {
      words = new long[0];
      return;
    }
    long chunks = Math.ceilDiv(job.iterations, chunkSize);
    words = new long[Math.toIntExact(job.code.totals * chunks * stride(exact))];
    address = buffer.reserve(8L * words.length);
    MemorySegment.copy(words, 0, Raw.ALL, ValueLayout.JAVA_LONG_UNALIGNED, address, words.length);
    job.words[Abi.TOTALS] = address;
    job.words[Abi.CHUNK] = chunkSize;
    job.words[Abi.CHUNKS] = chunks;
  }

  private static int stride(boolean exact) {
    return 1 + (exact ? BinnedSums.WORDS : 1);
  }

  /** Adds them to their cells. */
  void deliver(boolean exact) {
    if (words.length == 0) {
      return;
    }
    MemorySegment.copy(Raw.ALL, ValueLayout.JAVA_LONG_UNALIGNED, address, words, 0, words.length);
    Map<Long, Integer> firsts = new HashMap<>();
    for (int at = 0; at < words.length; at += stride(exact)) {
      Integer first = words[at] == 0 ? null : firsts.putIfAbsent(words[at], at);
      for (int w = 1; first != null && w < stride(exact); w++) {
        words[first + w] =
            exact
                ? BinnedSums.merge(words[first + w], words[at + w])
                : Double.doubleToRawLongBits(number(first + w) + number(at + w));
      }
    }
    for (int at : firsts.values()) {
      SumTables.deliver(
          words[at],
          exact
              ? BinnedSums.value(words[at + 1], words[at + 2], words[at + 3], words[at + 4])
              : number(at + 1));
    }
  }

  private double number(int at) {
    return Double.longBitsToDouble(words[at]);
  }

  void free() {
    buffer.free();
  }
}
