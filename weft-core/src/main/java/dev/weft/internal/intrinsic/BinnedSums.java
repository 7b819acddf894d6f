package dev.weft.internal.intrinsic;

/**
 * A sum of doubles whose bits do not depend on the order or the grouping of its terms.
 *
 * <p>The range of doubles is cut into digits of 24 bits, and a term into its pieces in those. A sum
 * has four words, and word {@code q} serves the digits whose number is {@code q} modulo four. It
 * holds the exact total of the pieces in the highest such digit that any term has reached, above a
 * tag that says which digit that is. So what is dropped lies 72 bits or more below the top of the
 * largest term. A word of zero is empty, and a word has room for 2^33 pieces.
 *
 * <p>The host calls these methods, and kernels lift them.
 */
// Conditions are combined without branches, so that lanes stay together.
@SuppressWarnings("ShortCircuitBoolean")
public final class BinnedSums {
  public static final int WORDS = 4;
  public static final int TAG_BITS = 6;
  public static final long TAG = (1 << TAG_BITS) - 1;

  private static final int DIGIT_BITS = 24;
  private static final long DIGIT = (1 << DIGIT_BITS) - 1;

  /**
   * This tag in word 0 stands for positive infinity, in word 1 for negative, and in both for NaN.
   */
  private static final long INFINITE = TAG;

  private static final long INFINITY = 0x7FFL << 52;

  private static final int FLOAT_INFINITY = 0xFF << 23;

  private BinnedSums() {}

  /** One word of the sum of a single term, which is given by its bits. */
  public static long word(long bits, int q) {
    long magnitude = bits & Long.MAX_VALUE;
    long exponent = Math.max((magnitude >>> 52) - 1, 0);
    long significand = magnitude - (exponent << 52);
    // For the exponents that there are, this divides by 24.
    int lowest = ((int) exponent * 2731) >>> 16;
    int shift = (int) exponent - lowest * DIGIT_BITS;
    int above = (q - lowest) & (WORDS - 1);
    int distance = above * DIGIT_BITS - shift;
    long piece =
        ((significand << Math.max(-distance, 0)) >>> Math.min(Math.max(distance, 0), 63)) & DIGIT;
    int tag = ((lowest + above) >> 2) + 1;
    // Negative zero changes nothing, but positive zero changes a negative one.
    boolean counts = (piece != 0) | ((bits == 0) & (q == 0));
    long finite = counts ? ((bits < 0 ? -piece : piece) << TAG_BITS) | tag : 0;
    boolean marks = (q < 2) & ((magnitude > INFINITY) | ((bits < 0) == (q == 1)));
    return magnitude < INFINITY ? finite : marks ? INFINITE : 0;
  }

  /** The same for a float, whose word fits an int. */
  public static int floatWord(int bits, int q) {
    int magnitude = bits & Integer.MAX_VALUE;
    int exponent = Math.max((magnitude >>> 23) - 1, 0);
    int significand = magnitude - (exponent << 23);
    int position = exponent + (1074 - 149);
    int lowest = (position * 2731) >>> 16;
    int shift = position - lowest * DIGIT_BITS;
    int low = (significand << shift) & (int) DIGIT;
    int high = significand >>> (DIGIT_BITS - shift);
    int lowWord = low == 0 ? 0 : ((bits < 0 ? -low : low) << TAG_BITS) | ((lowest >> 2) + 1);
    int highWord =
        high == 0 ? 0 : ((bits < 0 ? -high : high) << TAG_BITS) | (((lowest + 1) >> 2) + 1);
    int place = lowest & (WORDS - 1);
    int finite = place == q ? lowWord : place == ((q - 1) & (WORDS - 1)) ? highWord : 0;
    boolean marks = (q < 2) & ((magnitude > FLOAT_INFINITY) | ((bits < 0) == (q == 1)));
    return magnitude >= FLOAT_INFINITY
        ? (marks ? (int) INFINITE : 0)
        : (bits == 0) & (q == 0) ? 1 : finite;
  }

  /** One word of the sum of two sums. It is associative and commutative. */
  public static long merge(long a, long b) {
    long tag = a & TAG;
    long other = b & TAG;
    return (tag >= other ? a : other) + (tag <= other ? b - other : 0);
  }

  /** The value of a sum, which is negative zero if it is empty. */
  public static double value(long first, long second, long third, long fourth) {
    double finite = part(first, 0) + part(second, 1) + part(third, 2) + part(fourth, 3);
    double high = (first & TAG) == INFINITE ? Double.POSITIVE_INFINITY : 0;
    double low = (second & TAG) == INFINITE ? Double.NEGATIVE_INFINITY : 0;
    return (high != 0) | (low != 0)
        ? high + low
        : (first | second | third | fourth) == 0 ? -0.0 : finite;
  }

  private static double part(long word, int q) {
    int digit = Math.max((int) (word & TAG) - 1, 0) * WORDS + q;
    // Its weight may be no double, but each half of that is.
    int exponent = Math.min(digit * DIGIT_BITS - 1074, 2046);
    return (double) (word >> TAG_BITS) * power(exponent >> 1) * power(exponent - (exponent >> 1));
  }

  private static double power(int exponent) {
    return Double.longBitsToDouble((long) (exponent + 1023) << 52);
  }
}
