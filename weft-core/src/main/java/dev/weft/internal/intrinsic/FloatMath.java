package dev.weft.internal.intrinsic;

/**
 * The float transcendental functions behind {@code Maths}, which states their error bounds.
 *
 * <p>They use no doubles. They work on the bits of their arguments, so a derivative has to be
 * attached to these entry points: differentiating the bodies gives wrong answers.
 */
public final class FloatMath {
  private FloatMath() {}

  /** As {@code Maths.sin}. */
  public static float sin(float x) {
    return FloatTrig.sin(x);
  }

  /** As {@code Maths.cos}. */
  public static float cos(float x) {
    return FloatTrig.cos(x);
  }

  /** As {@code Maths.tan}. */
  public static float tan(float x) {
    return FloatTrig.tan(x);
  }

  /** As {@code Maths.asin}. */
  public static float asin(float x) {
    return FloatInverseTrig.asin(x);
  }

  /** As {@code Maths.acos}. */
  public static float acos(float x) {
    return FloatInverseTrig.acos(x);
  }

  /** As {@code Maths.atan}. */
  public static float atan(float x) {
    return FloatInverseTrig.atan(x);
  }

  /** As {@code Maths.atan2}. */
  public static float atan2(float y, float x) {
    return FloatInverseTrig.atan2(y, x);
  }

  /** As {@code Maths.sinh}. */
  public static float sinh(float x) {
    return FloatHyperbolic.sinh(x);
  }

  /** As {@code Maths.cosh}. */
  public static float cosh(float x) {
    return FloatHyperbolic.cosh(x);
  }

  /** As {@code Maths.tanh}. */
  public static float tanh(float x) {
    return FloatHyperbolic.tanh(x);
  }

  /** As {@code Maths.asinh}. */
  public static float asinh(float x) {
    return FloatHyperbolic.asinh(x);
  }

  /** As {@code Maths.acosh}. */
  public static float acosh(float x) {
    return FloatHyperbolic.acosh(x);
  }

  /** As {@code Maths.atanh}. */
  public static float atanh(float x) {
    return FloatHyperbolic.atanh(x);
  }

  /** As {@code Maths.exp}. */
  public static float exp(float x) {
    return FloatExp.exp(x);
  }

  /** As {@code Maths.exp2}. */
  public static float exp2(float x) {
    return FloatExp.exp2(x);
  }

  /** As {@code Maths.log}. */
  public static float log(float x) {
    return FloatLog.log(x);
  }

  /** As {@code Maths.log2}. */
  public static float log2(float x) {
    return FloatLog.log2(x);
  }

  /** As {@code Maths.pow}. */
  public static float pow(float x, float y) {
    return FloatPow.pow(x, y);
  }
}
