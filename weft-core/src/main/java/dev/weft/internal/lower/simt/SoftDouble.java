package dev.weft.internal.lower.simt;

/**
 * Routines for Java's arithmetic on doubles, given and returned as their bits, by integer
 * arithmetic alone. They are named after the operations that they stand for. Floats are bits too.
 */
// These are called by name, and compared with Java's own operators in the tests.
final class SoftDouble {
  private static final long SIGN = Long.MIN_VALUE;
  private static final long INFINITY = 0x7FFL << 52;
  private static final long NAN = 0x7FF8L << 48;
  private static final long ONE = 0x3FFL << 52;
  private static final long LOW = 0xFFFFFFFFL;

  private SoftDouble() {}

  static long negate(long a) {
    return a ^ SIGN;
  }

  static long abs(long a) {
    return a & ~SIGN;
  }

  private static boolean isNaN(long a) {
    return abs(a) > INFINITY;
  }

  /** A number that sorts as the double does, with the negative zero below the other. */
  private static long order(long a) {
    return a < 0 ? ~abs(a) : a;
  }

  static boolean equal(long a, long b) {
    return (a == b && !isNaN(a)) || abs(a | b) == 0;
  }

  static boolean less(long a, long b) {
    return order(a) < order(b) && !isNaN(a) && !isNaN(b) && abs(a | b) != 0;
  }

  /** Whether {@code a <= b}. */
  static boolean most(long a, long b) {
    return less(a, b) || equal(a, b);
  }

  static long min(long a, long b) {
    return isNaN(a) || isNaN(b) ? NAN : order(a) < order(b) ? a : b;
  }

  static long max(long a, long b) {
    return negate(min(negate(a), negate(b)));
  }

  /**
   * A finite double that is not zero is this, with bit 52 set, times two to the {@link #exponent}.
   */
  private static long significand(long a) {
    long stored = a & (1L << 52) - 1;
    return (a & INFINITY) != 0
        ? stored | 1L << 52
        : stored << (Long.numberOfLeadingZeros(stored) - 11);
  }

  private static int exponent(long a) {
    int stored = (int) (abs(a) >>> 52);
    return stored != 0 ? stored - 1075 : -1063 - Long.numberOfLeadingZeros(abs(a));
  }

  /** Shifts right by any distance that is not negative, and sets the last bit if any is lost. */
  private static long sticky(long bits, int distance) {
    long kept = distance > 63 ? 0 : bits >>> distance;
    return kept | ((distance > 63 ? 0 : kept << distance) != bits ? 1 : 0);
  }

  /** Rounds a positive number times a power of two, to a format with these fields. */
  private static long round(long digits, int exponent, int fraction, int bias) {
    int zeros = Long.numberOfLeadingZeros(digits) - 1;
    int field = exponent - zeros + 62 + bias;
    long guarded = sticky(digits << zeros, 60 - fraction + Math.max(1 - field, 0));
    long rounded = (guarded + 1 + (guarded >>> 2 & 1)) >>> 2;
    long bits = rounded + ((long) Math.max(field - 1, 0) << fraction);
    return field > 2 * bias ? (2L * bias + 1) << fraction : bits;
  }

  private static long round(long sign, long digits, int exponent) {
    return (sign & SIGN) | round(digits, exponent, 52, 1023);
  }

  static long add(long a, long b) {
    long large = abs(a) < abs(b) ? b : a;
    long small = a ^ b ^ large;
    if (abs(large) >= INFINITY) {
      return isNaN(large) || small == negate(large) ? NAN : large;
    } else if (abs(small) == 0) {
      return abs(large) == 0 ? a & b : large;
    }
    long term = sticky(significand(small) << 9, exponent(large) - exponent(small));
    long sum = (significand(large) << 9) + ((a ^ b) < 0 ? -term : term);
    return sum == 0 ? 0 : round(large, sum, exponent(large) - 9);
  }

  static long sub(long a, long b) {
    return add(a, negate(b));
  }

  /** The high half of the product of two numbers below 2^63. */
  private static long high(long a, long b) {
    long middle = (a >>> 32) * (b & LOW) + (((a & LOW) * (b & LOW)) >>> 32);
    long other = (a & LOW) * (b >>> 32) + (middle & LOW);
    return (a >>> 32) * (b >>> 32) + (middle >>> 32) + (other >>> 32);
  }

  private static boolean isSpecial(long a) {
    return abs(a) == 0 || abs(a) >= INFINITY;
  }

  /** The product, where a factor is zero, infinite or NaN. */
  private static long specialProduct(long a, long b) {
    long larger = Math.max(abs(a), abs(b));
    boolean zero = Math.min(abs(a), abs(b)) == 0;
    return larger > INFINITY || (zero && larger == INFINITY)
        ? NAN
        : ((a ^ b) & SIGN) | (zero ? 0 : INFINITY);
  }

  static long mul(long a, long b) {
    if (isSpecial(a) || isSpecial(b)) {
      return specialProduct(a, b);
    }
    long x = significand(a) << 10;
    long y = significand(b) << 10;
    return round(a ^ b, high(x, y) | (x * y != 0 ? 1 : 0), exponent(a) + exponent(b) + 44);
  }

  static long fma(long a, long b, long c) {
    if (isSpecial(a) || isSpecial(b)) {
      long product = specialProduct(a, b);
      if (abs(product) == 0) {
        return abs(c) == 0 ? product & c : c;
      }
      return isNaN(c) || c == negate(product) ? NAN : product;
    } else if (abs(c) >= INFINITY) {
      return c;
    }
    // Both terms as 128 bits whose top one is bit 124 or 125.
    long x = significand(a) << 10;
    long y = significand(b) << 10;
    int product = exponent(a) + exponent(b) - 20;
    int addend = abs(c) == 0 ? product - 200 : exponent(c) - 72;
    long z = abs(c) == 0 ? 0 : significand(c) << 8;
    long upper = high(x, y);
    boolean first = product >= addend;
    return sum(
        first ? a ^ b : c,
        (a ^ b ^ c) < 0,
        first ? upper : z,
        first ? x * y : 0,
        first ? z : upper,
        first ? 0 : x * y,
        Math.abs(product - addend),
        Math.max(product, addend));
  }

  /** Rounds {@code high:low} plus or minus {@code otherHigh:otherLow} shifted right. */
  private static long sum(
      long sign,
      boolean subtract,
      long high,
      long low,
      long otherHigh,
      long otherLow,
      int distance,
      int exponent) {
    long movedHigh = distance > 63 ? 0 : otherHigh >>> distance;
    long movedLow =
        distance > 63
            ? sticky(otherHigh, distance - 64) | (otherLow != 0 ? 1 : 0)
            : otherHigh << 1 << ~distance | sticky(otherLow, distance);
    long termLow = subtract ? -movedLow : movedLow;
    long termHigh = subtract ? ~movedHigh + (movedLow == 0 ? 1 : 0) : movedHigh;
    long sumLow = low + termLow;
    long sumHigh = high + termHigh + ((sumLow ^ SIGN) < (low ^ SIGN) ? 1 : 0);
    long top = sumHigh < 0 ? ~sumHigh + (sumLow == 0 ? 1 : 0) : sumHigh;
    long bottom = sumHigh < 0 ? -sumLow : sumLow;
    int up = Long.numberOfLeadingZeros(top) - 1;
    long digits = top << up | sticky(bottom, 64 - up);
    return digits == 0 ? 0 : round(sign ^ sumHigh, digits, exponent + 64 - up);
  }

  /** The multiply-add of floats. Their sum as a double is rounded to an odd last bit. */
  static int single(int a, int b, int c) {
    long product = mul(widen(a), widen(b));
    long addend = widen(c);
    long sum = add(product, addend);
    long large = abs(product) < abs(addend) ? addend : product;
    long error = sub(product ^ addend ^ large, sub(sum, large));
    return narrow(isSpecial(error) ? sum : (sum + ((sum ^ error) >> 63)) | 1);
  }

  static long div(long a, long b) {
    if (isSpecial(a) || isSpecial(b)) {
      long inverse = abs(b) == 0 ? b | INFINITY : abs(b) == INFINITY ? b & SIGN : b;
      return specialProduct(a, inverse);
    }
    long divisor = significand(b);
    long rest = significand(a);
    long quotient = 0;
    for (int digits = 0; digits < 60; digits += 10) {
      quotient = (quotient << 10) + (rest << 10) / (divisor | 1L << 52);
      rest = (rest << 10) % (divisor | 1L << 52);
    }
    return round(a ^ b, quotient | (rest != 0 ? 1 : 0), exponent(a) - exponent(b) - 60);
  }

  static long sqrt(long a) {
    if (isSpecial(a) || a < 0) {
      return a < 0 && a != SIGN ? NAN : a;
    }
    int odd = exponent(a) & 1;
    long digits = significand(a) << (10 + odd);
    long root = 0;
    long rest = 0;
    for (int bit = 0; bit < 56; bit++) {
      rest = rest << 2 | digits >>> 62;
      digits <<= 2;
      long trial = root << 2 | 1;
      root = root << 1 | (rest >= trial ? 1 : 0);
      rest -= rest >= trial ? trial : 0;
    }
    return round(0, root | (rest != 0 ? 1 : 0), (exponent(a) - odd - 58) >> 1);
  }

  static long rint(long a) {
    int fraction = 1075 - (int) (abs(a) >>> 52);
    if (fraction > 52) {
      return (a & SIGN) | (abs(a) > ONE - (1L << 52) ? ONE : 0);
    }
    long mask = (1L << fraction) - 1;
    return fraction <= 0 ? a : (a + (mask >>> 1) + (a >>> fraction & 1)) & ~mask;
  }

  static long floor(long a) {
    int fraction = 1075 - (int) (abs(a) >>> 52);
    if (fraction > 52) {
      return a < 0 && a != SIGN ? negate(ONE) : a & SIGN;
    }
    long mask = fraction <= 0 ? 0 : (1L << fraction) - 1;
    return (a + (a < 0 ? mask : 0)) & ~mask;
  }

  static long ceil(long a) {
    return negate(floor(negate(a)));
  }

  /** A long as a double. */
  static long whole(long number) {
    long magnitude = Math.abs(number);
    return number == 0 ? 0 : magnitude < 0 ? round(number, 1, 63) : round(number, magnitude, 0);
  }

  /** A double as a long. */
  static long truncate(long a) {
    int exponent = exponent(a);
    if (exponent > 10) {
      return isNaN(a) ? 0 : a < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    long magnitude =
        exponent < -52
            ? 0
            : exponent < 0 ? significand(a) >>> -exponent : significand(a) << exponent;
    return a < 0 ? -magnitude : magnitude;
  }

  /** A float as a double. */
  static long widen(int bits) {
    int field = bits >>> 23 & 0xFF;
    long stored = bits & 0x7FFFFFL;
    if (field == 0xFF || bits << 1 == 0) {
      return (bits & SIGN) | (field == 0 ? 0 : INFINITY | stored << 29);
    }
    return round(bits, field == 0 ? stored : stored | 1 << 23, Math.max(field, 1) - 150);
  }

  /** A double as a float. */
  static int narrow(long a) {
    long magnitude =
        abs(a) == 0 ? 0 : isNaN(a) ? 0x7FC00000 : round(significand(a), exponent(a), 23, 127);
    return (int) (a >>> 63 << 31 | magnitude);
  }
}
