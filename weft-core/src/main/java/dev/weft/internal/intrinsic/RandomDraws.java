package dev.weft.internal.intrinsic;

/**
 * Distributions over {@link RandomStream}.
 *
 * <p>Each takes exactly one draw, with no rejection loop, so the lanes of a vector stay in step.
 */
public final class RandomDraws {
  private RandomDraws() {}

  /** A multiple of {@code 2^-24} in [0, 1). */
  public static float uniformFloat() {
    return (float) (int) (RandomStream.next() >>> 40) * 0x1p-24f;
  }

  /** A multiple of {@code 2^-53} in [0, 1). */
  public static double uniformDouble() {
    return (double) (RandomStream.next() >>> 11) * 0x1p-53;
  }

  /** Any int. */
  public static int uniformInt() {
    return (int) (RandomStream.next() >>> 32);
  }

  /** An int in [0, bound). Each one's probability is right to a part in {@code 2^33}. */
  public static int uniformInt(int bound) {
    if (bound <= 0) {
      throw new IllegalArgumentException("A random bound must be positive, not " + bound);
    }
    return (int) Math.unsignedMultiplyHigh(RandomStream.next(), bound);
  }

  /** Any long. */
  public static long uniformLong() {
    return RandomStream.next();
  }

  /** A standard normal deviate by Box and Muller's method: 40 bits of radius and 24 of angle. */
  public static float gaussian() {
    long bits = RandomStream.next();
    float tail = (float) ((bits >>> 24) + 1) * 0x1p-40f;
    // Half a turn is enough for one deviate, and needs no reduction.
    float angle = ((float) ((int) bits << 8 >> 8) + 0.5f) * (float) (Math.PI * 0x1p-24);
    return (float) Math.sqrt(-2 * FloatLog.log(tail)) * FloatTrig.sinNearZero(angle);
  }
}
