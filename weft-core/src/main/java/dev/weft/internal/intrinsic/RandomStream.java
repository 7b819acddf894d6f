package dev.weft.internal.intrinsic;

/**
 * The counter-based random numbers of one kernel iteration.
 *
 * <p>A draw is a hash of the seed, the launch count, the loop index and the draw's position, so it
 * depends on neither threads nor the device. Compiled kernels lift the static hash functions below;
 * the {@code jvm} device binds an instance for each launch.
 */
public final class RandomStream {
  /** The stream of the iteration that this thread interprets, if any. */
  public static final ScopedValue<RandomStream> CURRENT = ScopedValue.newInstance();

  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private long key;
  private long position;

  /** Starts the draws of the iteration whose index was absorbed into {@code iterationKey}. */
  public void restart(long iterationKey) {
    key = iterationKey;
    position = 0;
  }

  /** Goes on from where another stream stands. */
  void resume(RandomStream other) {
    key = other.key;
    position = other.position;
  }

  /** The next 64 random bits of this iteration. The compiler replaces calls to this method. */
  public static long next() {
    if (!CURRENT.isBound()) {
      throw new IllegalStateException("Weft's random numbers can be drawn only inside a kernel");
    }
    RandomStream stream = CURRENT.get();
    return draw(stream.key, stream.position++);
  }

  /** Folds a seed, a launch count or one coordinate of the loop index into a key. */
  public static long absorb(long key, long value) {
    return mix(key + GOLDEN + mix(value + GOLDEN));
  }

  /** The bits at {@code position} in the stream of {@code key}. */
  public static long draw(long key, long position) {
    return mix(key + (position + 1) * GOLDEN);
  }

  /** Stafford's variant 13 of the MurmurHash3 finaliser, as in SplitMix64. */
  private static long mix(long z) {
    z = (z ^ z >>> 30) * 0xBF58476D1CE4E5B9L;
    z = (z ^ z >>> 27) * 0x94D049BB133111EBL;
    return z ^ z >>> 31;
  }
}
