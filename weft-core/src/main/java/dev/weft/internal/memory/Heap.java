package dev.weft.internal.memory;

/** Routines for zeroed, 64-byte-aligned allocations that are charged to a device's ledger. */
public final class Heap {
  // The words before an allocation.
  private static final int ORIGINAL = -8;
  private static final int CHARGE = -16;
  private static final int PREVIOUS = -24;
  static final int NEXT = -32;

  /** Two words that are the owner's to use. */
  static final int CHAIN = -40;

  static final int END = -48;

  /** Room for those words, for alignment, and for packed reads of up to five words past the end. */
  private static final int SLACK = 160;

  private static final long HUGE_PAGE = 2 << 20;

  private Heap() {}

  /** An allocation of which {@code charge} bytes count as in use, or zero. */
  static long claim(long ledger, long bytes, long charge) {
    long before = Raw.getAndAdd(ledger + Ledger.USED, charge);
    boolean fits = charge <= Raw.get(ledger + Ledger.LIMIT) - before;
    long original = fits ? Libc.calloc(1, bytes + SLACK) : 0;
    if (original == 0) {
      Raw.getAndAdd(ledger + Ledger.USED, -charge);
      return 0;
    }
    if (Libc.LINUX && charge >= 2 * HUGE_PAGE) {
      long first = (original + HUGE_PAGE - 1) & -HUGE_PAGE;
      Libc.madvise(first, (original + bytes - first) & -HUGE_PAGE, Libc.HUGE_PAGES);
    }
    long address = (original - END + 63) & -64;
    Raw.set(address + ORIGINAL, original);
    Raw.set(address + CHARGE, charge);
    return address;
  }

  static void refund(long ledger, long address) {
    Raw.getAndAdd(ledger + Ledger.USED, -Raw.get(address + CHARGE));
    Libc.free(Raw.get(address + ORIGINAL));
  }

  /** An allocation that is freed with the tree at {@code base}, or zero. */
  static long allocate(long base, long bytes) {
    long address = claim(Raw.get(base + Header.LEDGER), bytes, bytes);
    if (address != 0) {
      Header.lock(base + Header.LOCK);
      long next = Raw.get(base + Header.ALLOCATIONS);
      Raw.set(address + NEXT, next);
      if (next != 0) {
        Raw.set(next + PREVIOUS, address);
      }
      Raw.set(base + Header.ALLOCATIONS, address);
      Raw.set(base + Header.BYTES, Raw.get(base + Header.BYTES) + bytes);
      Header.unlock(base + Header.LOCK);
    }
    return address;
  }

  /** Has an allocation freed once the launch is over. */
  static void freeLater(long base, long address) {
    Header.lock(base + Header.LOCK);
    Raw.set(address + CHAIN, Raw.get(base + Header.OUTGROWN));
    Raw.set(base + Header.OUTGROWN, address);
    Header.unlock(base + Header.LOCK);
  }

  /** Frees what {@link #allocate} gave. Host only. */
  static void free(long base, long address) {
    long previous = Raw.get(address + PREVIOUS);
    long next = Raw.get(address + NEXT);
    Raw.set(previous == 0 ? base + Header.ALLOCATIONS : previous + NEXT, next);
    if (next != 0) {
      Raw.set(next + PREVIOUS, previous);
    }
    Raw.set(base + Header.BYTES, Raw.get(base + Header.BYTES) - Raw.get(address + CHARGE));
    refund(Raw.get(base + Header.LEDGER), address);
  }
}
