package dev.weft.internal.intrinsic;

/**
 * What kernels run in place of the transcendental functions of {@link Math} and of {@code %}.
 *
 * <p>Each keeps the error bound, special cases and exact cases that {@link Math} documents, using
 * only operations that devices have in hardware. They work on the bits of their arguments, so a
 * derivative has to be attached to these entry points: differentiating the bodies gives wrong
 * answers.
 */
public final class DoubleMath {
  private DoubleMath() {}

  /** As {@link Math#sin}. */
  public static double sin(double x) {
    return DoubleTrig.sin(x);
  }

  /** As {@link Math#cos}. */
  public static double cos(double x) {
    return DoubleTrig.cos(x);
  }

  /** As {@link Math#tan}. */
  public static double tan(double x) {
    return DoubleTrig.tan(x);
  }

  /** As {@link Math#asin}. */
  public static double asin(double x) {
    return DoubleInverseTrig.asin(x);
  }

  /** As {@link Math#acos}. */
  public static double acos(double x) {
    return DoubleInverseTrig.acos(x);
  }

  /** As {@link Math#atan}. */
  public static double atan(double x) {
    return DoubleInverseTrig.atan(x);
  }

  /** As {@link Math#atan2}. */
  public static double atan2(double y, double x) {
    return DoubleInverseTrig.atan2(y, x);
  }

  /** As {@link Math#exp}. */
  public static double exp(double x) {
    return DoubleExp.exp(x);
  }

  /** As {@link Math#expm1}. */
  public static double expm1(double x) {
    return DoubleExp.expm1(x);
  }

  /** As {@link Math#sinh}. */
  public static double sinh(double x) {
    return DoubleExp.sinh(x);
  }

  /** As {@link Math#cosh}. */
  public static double cosh(double x) {
    return DoubleExp.cosh(x);
  }

  /** As {@link Math#tanh}. */
  public static double tanh(double x) {
    return DoubleExp.tanh(x);
  }

  /** As {@link Math#log}. */
  public static double log(double x) {
    return DoubleLog.log(x);
  }

  /** As {@link Math#log10}. */
  public static double log10(double x) {
    return DoubleLog.log10(x);
  }

  /** As {@link Math#log1p}. */
  public static double log1p(double x) {
    return DoubleLog.log1p(x);
  }

  /** As {@link Math#pow}. */
  public static double pow(double x, double y) {
    return DoublePow.pow(x, y);
  }

  /** As {@link Math#cbrt}. */
  public static double cbrt(double x) {
    return DoubleRoots.cbrt(x);
  }

  /** As {@link Math#hypot}. */
  public static double hypot(double x, double y) {
    return DoubleRoots.hypot(x, y);
  }

  /** As {@link Math#IEEEremainder}. */
  public static double IEEEremainder(double x, double y) {
    return Remainders.nearest(x, y);
  }

  /** Exactly {@code x % y}. */
  public static double remainder(double x, double y) {
    return Remainders.truncated(x, y);
  }

  /** Exactly {@code x % y}. */
  public static float remainder(float x, float y) {
    return Remainders.truncated(x, y);
  }
}
