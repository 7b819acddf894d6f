package dev.weft.internal.storage.tree;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.weft.internal.storage.layout.Scalar;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Unchecked access to native addresses. The compiler turns these calls into instructions. */
public final class Raw {
  /** The whole address space. */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private Raw() {}

  /** Kept apart because variable handles are slow to make, and dense fields never need them. */
  private static final class Atomics {
    static final VarHandle INT = JAVA_INT.varHandle();
    static final VarHandle LONG = JAVA_LONG.varHandle();
  }

  public static long get(long address) {
    return ALL.get(JAVA_LONG_UNALIGNED, address);
  }

  public static void set(long address, long value) {
    ALL.set(JAVA_LONG_UNALIGNED, address, value);
  }

  public static int getInt(long address) {
    return ALL.get(JAVA_INT_UNALIGNED, address);
  }

  public static void setInt(long address, int value) {
    ALL.set(JAVA_INT_UNALIGNED, address, value);
  }

  /**
   * Reads a word, and makes visible what was written before the {@link #release} that stored it.
   */
  public static long acquire(long address) {
    return (long) Atomics.LONG.getAcquire(ALL, address);
  }

  public static void release(long address, long value) {
    Atomics.LONG.setRelease(ALL, address, value);
  }

  public static boolean compareAndSet(long address, long expected, long value) {
    return Atomics.LONG.compareAndSet(ALL, address, expected, value);
  }

  public static long getAndAdd(long address, long value) {
    return (long) Atomics.LONG.getAndAdd(ALL, address, value);
  }

  public static int acquireInt(long address) {
    return (int) Atomics.INT.getAcquire(ALL, address);
  }

  public static boolean compareAndSetInt(long address, int expected, int value) {
    return Atomics.INT.compareAndSet(ALL, address, expected, value);
  }

  /** A hint that a cache line will soon be used, which only compiled code takes. */
  public static void prefetch(long address) {}

  public static void zero(long address, long bytes) {
    ALL.asSlice(address, bytes).fill((byte) 0);
  }

  /** Reads a scalar's bits, sign-extended. Host only. */
  public static long load(MemorySegment memory, long offset, Scalar scalar) {
    return switch (scalar) {
      case BOOL, I8 -> memory.get(JAVA_BYTE, offset);
      case I16 -> memory.get(JAVA_SHORT_UNALIGNED, offset);
      case I32, F32 -> memory.get(JAVA_INT_UNALIGNED, offset);
      case I64, F64 -> memory.get(JAVA_LONG_UNALIGNED, offset);
    };
  }

  /** Writes a scalar's bits. Host only. */
  public static void store(MemorySegment memory, long offset, Scalar scalar, long bits) {
    switch (scalar) {
      case BOOL, I8 -> memory.set(JAVA_BYTE, offset, (byte) bits);
      case I16 -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
      case I32, F32 -> memory.set(JAVA_INT_UNALIGNED, offset, (int) bits);
      case I64, F64 -> memory.set(JAVA_LONG_UNALIGNED, offset, bits);
    }
  }
}
