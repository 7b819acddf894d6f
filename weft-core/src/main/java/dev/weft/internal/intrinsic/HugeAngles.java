package dev.weft.internal.intrinsic;

/**
 * Payne and Hanek's reduction of a huge angle: its product with 2/pi, modulo 4, in integers.
 *
 * <p>No double is closer to a multiple of pi/2 than about {@code 2^-61}, so the 126 fraction bits
 * kept here leave more than 60 significant ones.
 */
final class HugeAngles {
  private static final DoublePair HALF_PI =
      new DoublePair(0x1.921fb54442d18p0, 0x1.1a62633145c07p-54);

  // The binary fraction of 2/pi.
  private static final long W1 = 0xA2F9836E4E441529L;
  private static final long W2 = 0xFC2757D1F534DDC0L;
  private static final long W3 = 0xDB6295993C439041L;
  private static final long W4 = 0xFE5163ABDEBBC561L;
  private static final long W5 = 0xB7246E3A424DD2E0L;
  private static final long W6 = 0x06492EEA09D1921CL;
  private static final long W7 = 0xFE1DEB1CB129A73EL;
  private static final long W8 = 0xE88235F52EBB4484L;
  private static final long W9 = 0xE99C7026B45F7E41L;
  private static final long W10 = 0x3991D639835339F4L;
  private static final long W11 = 0x9C845F8BBDF9283BL;
  private static final long W12 = 0x1FF897FFDE05980FL;
  private static final long W13 = 0xEF2F118B5A0A6D1FL;
  private static final long W14 = 0x6D367ECF27CB09B7L;
  private static final long W15 = 0x4F463F669E5FEA2DL;
  private static final long W16 = 0x7527BAC7EBE5F17BL;
  private static final long W17 = 0x3D0739F78A5292EAL;
  private static final long W18 = 0x6BFB5FB11F8D5D08L;
  private static final long W19 = 0x56033046FC7B6BABL;

  private HugeAngles() {}

  private record Words(long a, long b, long c, long d) {}

  /** Reduces an angle of at least 1. An infinite one leaves NaN. */
  static DoubleTrig.Reduced reduce(double angle) {
    long bits = Double.doubleToRawLongBits(angle);
    long significand = (bits & ((1L << 52) - 1)) | (1L << 52);
    // Earlier bits of 2/pi would contribute only whole turns.
    int skip = (int) (bits >>> 52) - 1013;
    Words words = wordsFrom(skip >> 6);
    long first = window(words.a, words.b, skip);
    long second = window(words.b, words.c, skip);
    long third = window(words.c, words.d, skip);

    long partial = significand * second;
    long low = partial + Math.unsignedMultiplyHigh(significand, third);
    long carry = (low ^ Long.MIN_VALUE) < (partial ^ Long.MIN_VALUE) ? 1 : 0;
    long high = significand * first + Math.unsignedMultiplyHigh(significand, second) + carry;

    // Read as signed, the fraction is the distance from the nearest quadrant. Each piece is exact.
    double top = (double) (high << 2 >> 11) * 0x1p-53;
    double middle = (double) (((high & 0x1FF) << 44) | (low >>> 20)) * 0x1p-106;
    double bottom = (double) (low & 0xFFFFF) * 0x1p-126;
    DoublePair fraction = DoublePair.sum(top, middle);
    DoublePair rest =
        new DoublePair(fraction.hi(), fraction.lo() + bottom + 0 * angle).mul(HALF_PI);
    return new DoubleTrig.Reduced((high + (1L << 61)) >>> 62, rest.normalized());
  }

  /** The 64 bits that start {@code skip} modulo 64 bits into the two words. */
  static long window(long first, long second, int skip) {
    return (first << skip) | (second >>> 1 >>> ~skip);
  }

  private static Words wordsFrom(int index) {
    return switch (index) {
      case 0 -> new Words(0, W1, W2, W3);
      case 1 -> new Words(W1, W2, W3, W4);
      case 2 -> new Words(W2, W3, W4, W5);
      case 3 -> new Words(W3, W4, W5, W6);
      case 4 -> new Words(W4, W5, W6, W7);
      case 5 -> new Words(W5, W6, W7, W8);
      case 6 -> new Words(W6, W7, W8, W9);
      case 7 -> new Words(W7, W8, W9, W10);
      case 8 -> new Words(W8, W9, W10, W11);
      case 9 -> new Words(W9, W10, W11, W12);
      case 10 -> new Words(W10, W11, W12, W13);
      case 11 -> new Words(W11, W12, W13, W14);
      case 12 -> new Words(W12, W13, W14, W15);
      case 13 -> new Words(W13, W14, W15, W16);
      case 14 -> new Words(W14, W15, W16, W17);
      case 15 -> new Words(W15, W16, W17, W18);
      default -> new Words(W16, W17, W18, W19);
    };
  }
}
