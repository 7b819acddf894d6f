package dev.weft.internal.storage.tree;

import org.jspecify.annotations.Nullable;

/** Address space that takes memory only where it is written, and can give that back. */
final class Pages {
  /** No system has larger small pages. */
  private static final long PAGE = 64 << 10;

  private static final long READ_WRITE = 3;
  private static final long FIXED = 0x10;

  /** Private and anonymous, and on Linux not counted against the machine's memory. */
  private static final long FLAGS = Libc.LINUX ? 0x4022 : 0x1002;

  final long address;
  private final long bytes;

  private Pages(long address, long bytes) {
    this.address = address;
    this.bytes = bytes;
  }

  /** Zeros; null if the address space is exhausted. */
  static @Nullable Pages reserve(long bytes) {
    long address = map(0, bytes, FLAGS);
    return address == -1 ? null : new Pages(address, bytes);
  }

  private static long map(long address, long bytes, long flags) {
    return Libc.call(Libc.find("mmap"), new long[] {address, bytes, READ_WRITE, flags, -1, 0});
  }

  /** Asks for huge pages where they lie wholly between two addresses. */
  void expect(long from, long to) {
    long first = -(-from & -Heap.HUGE_PAGE);
    if (Libc.LINUX && first < (to & -Heap.HUGE_PAGE)) {
      Libc.madvise(first, (to & -Heap.HUGE_PAGE) - first, Libc.HUGE_PAGES);
    }
  }

  /** Gives back the pages that lie wholly between two addresses. They are zeros again. */
  void discard(long from, long to) {
    long first = -(-from & -PAGE);
    if (first < (to & -PAGE)) {
      var _ = map(first, (to & -PAGE) - first, FLAGS | FIXED);
    }
  }

  void free() {
    var _ = Libc.call(Libc.find("munmap"), address, bytes, 0);
  }
}
