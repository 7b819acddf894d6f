package dev.weft.internal.storage.tree;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;

/**
 * A device's count of the memory that its trees hold, and its limit. Operating systems promise more
 * memory than they have and kill a process that uses it, so the limit is what turns exhaustion into
 * an exception.
 */
public final class Ledger {
  static final int USED = 0;
  static final int LIMIT = 8;

  /** Asking for the machine's size is slow, and any machine has this much. */
  private static final long CERTAIN = 128 << 20;

  private final long address = Libc.calloc(2, 8);
  private boolean limitIsFinal;
  private boolean closed;
  final Spares spares = new Spares();

  /** Takes a limit in bytes, or zero for seven eighths of the machine's memory. */
  public Ledger(long limit) {
    limitIsFinal = limit != 0;
    Raw.set(address + LIMIT, limitIsFinal ? limit : CERTAIN);
  }

  long address() {
    return address;
  }

  public long used() {
    return Raw.get(address + USED);
  }

  /**
   * Counts bytes as in use if they fit, and says whether they did. Fewer than none are a refund.
   */
  public boolean charge(long bytes) {
    boolean fits = hasRoomFor(bytes);
    if (fits) {
      Raw.set(address + USED, used() + bytes);
    }
    return fits;
  }

  public Spares spares() {
    return spares;
  }

  /** The limit, or some number of bytes if that is less. */
  public long limitUpTo(long bytes) {
    expect(bytes - used());
    return Math.min(bytes, Raw.get(address + LIMIT));
  }

  /** Whether so many more bytes fit. */
  public boolean hasRoomFor(long bytes) {
    expect(bytes);
    return bytes <= Raw.get(address + LIMIT) - used();
  }

  /** Makes the limit exact if {@code bytes} more could reach it. */
  void expect(long bytes) {
    if (!limitIsFinal && bytes > CERTAIN - used()) {
      limitIsFinal = true;
      var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
      Raw.set(address + LIMIT, system.getTotalMemorySize() / 8 * 7);
    }
  }

  /** The exception for an allocation that could not be met. */
  public IllegalStateException exhausted(String what) {
    return new IllegalStateException(
        String.format(
            Locale.ROOT,
            "Out of device memory for %s: %,d bytes are in use, and the limit is %,d",
            what,
            used(),
            Raw.get(address + LIMIT)));
  }

  /** Frees the ledger, after every tree. Idempotent, since two devices may share one. */
  public void close() {
    if (!closed) {
      closed = true;
      Libc.free(address);
    }
  }
}
