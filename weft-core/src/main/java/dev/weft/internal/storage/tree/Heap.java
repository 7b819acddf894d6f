package dev.weft.internal.storage.tree;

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

  static final long HUGE_PAGE = 2 << 20;

  /**
   * Large allocations start at different places within this, so that they use different cache sets.
   */
  static final long STAGGER = 16 << 10;

  private Heap() {}

  /** An allocation of which {@code charge} bytes count as in use, or zero. */
  static long claim(long ledger, long bytes, long charge) {
    long before = Raw.getAndAdd(ledger + Ledger.USED, charge);
    boolean fits = charge <= Raw.get(ledger + Ledger.LIMIT) - before;
    // What is set aside to reach a huge page's boundary is never touched, and so costs nothing.
    boolean huge = Libc.LINUX && charge >= HUGE_PAGE;
    long original = fits ? Libc.calloc(1, bytes + SLACK + (huge ? HUGE_PAGE + STAGGER : 0)) : 0;
    if (original == 0) {
      Raw.getAndAdd(ledger + Ledger.USED, -charge);
      return 0;
    }
    long start = original;
    if (huge) {
      start = (original + HUGE_PAGE - 1) & -HUGE_PAGE;
      Libc.madvise(start, bytes & -HUGE_PAGE, Libc.HUGE_PAGES);
      start += stagger(original);
    }
    long address = (start - END + 63) & -64;
    Raw.set(address + ORIGINAL, original);
    Raw.set(address + CHARGE, charge);
    return address;
  }

  static long stagger(long address) {
    return (((address >>> 12) * 0x9E3779B97F4A7C15L) >>> 32) & (STAGGER - 1);
  }

  static void refund(long ledger, long address) {
    discharge(ledger, address);
    Libc.free(original(address));
  }

  /** Stops counting an allocation, which stays. */
  static void discharge(long ledger, long address) {
    Raw.getAndAdd(ledger + Ledger.USED, -Raw.get(address + CHARGE));
  }

  /** The address that the C library knows an allocation by. */
  static long original(long address) {
    return Raw.get(address + ORIGINAL);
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
