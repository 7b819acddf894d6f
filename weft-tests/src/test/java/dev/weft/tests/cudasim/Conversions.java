package dev.weft.tests.cudasim;

import java.util.function.DoubleUnaryOperator;

/** What {@code cvt} does. */
final class Conversions {
  private Conversions() {}

  static Arithmetic.Operation of(Statement statement) {
    PtxType to = statement.types.get(0);
    PtxType from = statement.types.get(1);
    DoubleUnaryOperator whole =
        switch (statement.takeOneOf("rn", "rni", "rzi", "rmi", "rpi")) {
          case "rni" -> Math::rint;
          case "rmi" -> Math::floor;
          case "rpi" -> Math::ceil;
          case "rzi" -> x -> x < 0 ? Math.ceil(x) : Math.floor(x);
          default -> x -> x;
        };
    if (from.floating && to.floating) {
      return (a, _, _, _) -> to.round(whole.applyAsDouble(from.toDouble(a)));
    } else if (from.floating) {
      return (a, _, _, _) -> saturate(to, from, whole.applyAsDouble(from.toDouble(a)));
    } else if (to.floating) {
      return (a, _, _, _) -> to.round(nearest(to, from.extend(a), from.signed));
    }
    return (a, _, _, _) -> to.extend(from.extend(a));
  }

  private static double nearest(PtxType to, long integer, boolean signed) {
    if (!signed && integer < 0) {
      // The bit that halving drops stays in the lowest, where it can still break a tie.
      return 2 * nearest(to, integer >>> 1 | (integer & 1), true);
    }
    return to == PtxType.F32 ? (double) (float) integer : (double) integer;
  }

  private static long saturate(PtxType to, PtxType from, double whole) {
    if (Double.isNaN(whole)) {
      // Unlike in Java, it is zero only if neither type has 64 bits.
      return from.bits == 64 || to.bits == 64 ? to.extend(1L << (to.bits - 1)) : 0;
    } else if (to == PtxType.U64) {
      return whole >= 0x1p63 ? (long) (whole - 0x1p63) | Long.MIN_VALUE : Math.max((long) whole, 0);
    }
    long largest = -1L >>> (64 - to.bits + (to.signed ? 1 : 0));
    return Math.clamp((long) whole, to.signed ? ~largest : 0, largest);
  }
}
