package dev.weft.tests.cudasim;

import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The card's memory. The high bits of an address number its allocation, so no stray access lands in
 * a neighbour, and no address is used twice.
 */
final class GlobalMemory {
  static final long BYTES = 4L << 30;

  private static final int OFFSET_BITS = 36;

  /** So much of a new allocation is filled with garbage, so that a large one stays cheap. */
  private static final int SPOILED_BYTES = 1 << 20;

  private static final int PAGE_BITS = 12;

  /** The bytes of a page that the running kernel has written, and has read as constant. */
  private record Page(BitSet written, BitSet constant) {}

  /** Null for those that have been freed. The first is there so that no address is zero. */
  private final List<@Nullable MemorySegment> allocations =
      new ArrayList<>(List.of(MemorySegment.NULL));

  private final Map<Long, Page> touched = new HashMap<>();
  private long used;

  /** An address, or zero if there is no room. */
  long allocate(long bytes) {
    Violation.unless(bytes > 0, "An allocation of no bytes");
    long host = bytes > BYTES - used ? 0 : Libc.calloc(1, bytes);
    if (host == 0) {
      return 0;
    }
    used += bytes;
    Raw.ALL.asSlice(host, Math.min(bytes, SPOILED_BYTES)).fill((byte) Lane.GARBAGE);
    allocations.add(Raw.ALL.asSlice(host, bytes));
    return (allocations.size() - 1L) << OFFSET_BITS;
  }

  void free(long address) {
    MemorySegment allocation = allocationAt(address);
    Violation.unless(offset(address) == 0, "A free of part of an allocation");
    allocations.set((int) (address >>> OFFSET_BITS), null);
    used -= allocation.byteSize();
    Libc.free(allocation.address());
  }

  boolean isEmpty() {
    return used == 0;
  }

  private static long offset(long address) {
    return address & ((1L << OFFSET_BITS) - 1);
  }

  private MemorySegment allocationAt(long address) {
    long number = address >>> OFFSET_BITS;
    Violation.unless(number < allocations.size(), "A global address out of bounds");
    MemorySegment allocation = allocations.get((int) number);
    Violation.unless(allocation != null, "A use of freed memory");
    return allocation;
  }

  MemorySegment range(long address, long bytes) {
    return Address.slice(
        allocationAt(address), offset(address), bytes, "A global address out of bounds");
  }

  void startKernel() {
    touched.clear();
  }

  /** The bytes of an aligned access by a kernel. */
  MemorySegment access(long address, int bytes, Address.Use use) {
    MemorySegment range = range(address, bytes);
    if (use != Address.Use.READ) {
      Page page =
          touched.computeIfAbsent(address >>> PAGE_BITS, _ -> new Page(new BitSet(), new BitSet()));
      boolean constant = use == Address.Use.READ_CONSTANT;
      int first = (int) address & ((1 << PAGE_BITS) - 1);
      (constant ? page.constant : page.written).set(first, first + bytes);
      for (int at = first; at < first + bytes; at++) {
        Violation.unless(
            !(constant ? page.written : page.constant).get(at),
            "Bytes that one kernel both writes and reads as constant");
      }
    }
    return range;
  }
}
