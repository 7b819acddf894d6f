package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;

/** Hands out parts of each thread's {@link Abi#SCRATCH} memory, after those that are in use. */
public final class ScratchSpace {
  static final int LINE = 64;

  private long bytes;

  public ScratchSpace(long used) {
    bytes = used;
  }

  /** The offset of a new part, which starts a cache line. */
  long take(long wanted) {
    long start = Math.ceilDiv(bytes, LINE) * LINE;
    bytes = start + wanted;
    return start;
  }

  public long bytes() {
    return bytes;
  }

  static Value address(Builder b, long offset) {
    return b.add(b.argument(Abi.SCRATCH, Scalar.I64), offset);
  }
}
