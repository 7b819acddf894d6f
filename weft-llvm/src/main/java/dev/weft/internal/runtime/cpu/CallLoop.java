package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;

/**
 * The loop that makes a list of calls, as one of the {@link NativeRoutines}, so that short launches
 * follow each other with no return to Java.
 *
 * <p>Each item is {@link #WORDS} words: the address of a word that holds a function, three
 * arguments, a count and a stride. A kernel is called that many times, with the stride added to its
 * last two arguments each time. With a count of zero, any C function is called once. With no
 * function, the second argument is stored at the first.
 */
final class CallLoop {
  static final int WORDS = 6;

  private CallLoop() {}

  /** Gives zero unless a kernel did not. */
  static long run(long first, long end) {
    for (long item = first; item < end; item += 8 * WORDS) {
      long holder = Raw.get(item);
      long a = Raw.get(item + 8);
      long b = Raw.get(item + 16);
      long c = Raw.get(item + 24);
      long count = Raw.get(item + 32);
      long stride = Raw.get(item + 40);
      if (holder == 0) {
        Raw.set(a, b);
      }
      for (long made = 0; holder != 0 && made < Math.max(count, 1); made++) {
        long result = Libc.callAt(Raw.get(holder), a, b + made * stride, c + made * stride);
        if (count != 0 && result != 0) {
          return result;
        }
      }
    }
    return 0;
  }
}
