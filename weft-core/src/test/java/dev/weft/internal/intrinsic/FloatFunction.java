package dev.weft.internal.intrinsic;

import dev.weft.math.Maths;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/**
 * A float function of {@link Maths} with its oracle in doubles.
 *
 * @param bound the stated error in ulps
 */
record FloatFunction(
    String name, double bound, int arity, Binary ours, DoubleBinaryOperator exact) {
  interface Unary {
    float apply(float x);
  }

  interface Binary {
    float apply(float x, float y);
  }

  static List<FloatFunction> all() {
    return List.of(
        unary("sin", 2, Maths::sin, Math::sin),
        unary("cos", 2.1, Maths::cos, Math::cos),
        unary("tan", 1.7, Maths::tan, Math::tan),
        unary("asin", 1.3, Maths::asin, Math::asin),
        unary("acos", 1.3, Maths::acos, Math::acos),
        unary("atan", 1.3, Maths::atan, Math::atan),
        new FloatFunction("atan2", 1.7, 2, Maths::atan2, Math::atan2),
        unary("sinh", 1.7, Maths::sinh, Math::sinh),
        unary("cosh", 1.5, Maths::cosh, Math::cosh),
        unary("tanh", 1.5, Maths::tanh, Math::tanh),
        unary("asinh", 2.1, Maths::asinh, DoubleExtras::asinh),
        unary("acosh", 2.5, Maths::acosh, DoubleExtras::acosh),
        unary("atanh", 2.1, Maths::atanh, DoubleExtras::atanh),
        unary("exp", 1, Maths::exp, Math::exp),
        unary("exp2", 1, Maths::exp2, x -> Math.pow(2, x)),
        unary("log", 1.3, Maths::log, Math::log),
        unary("log2", 1.5, Maths::log2, x -> Math.log(x) / Math.log(2)),
        new FloatFunction("pow", 1, 2, Maths::pow, Math::pow),
        unary("inverseSqrt", 1.5, Maths::inverseSqrt, x -> 1 / Math.sqrt(x)));
  }

  /** The error in ulps; infinite if a special case is wrong, the sign of a zero included. */
  double error(float x, float y) {
    float actual = ours.apply(x, y);
    double expected = exact.applyAsDouble(x, y);
    float rounded = (float) expected;
    if (expected == 0 || !Float.isFinite(rounded) || !Float.isFinite(actual)) {
      return Float.compare(actual, rounded) == 0 ? 0 : Double.POSITIVE_INFINITY;
    }
    if (Math.copySign(1f, actual) != Math.copySign(1f, rounded)) {
      return Double.POSITIVE_INFINITY;
    }
    return Math.abs(actual - expected) / Math.max(Math.ulp(expected) * 0x1p29, Float.MIN_VALUE);
  }

  /** Tries every {@code stride}th bit pattern from {@code from} to {@code to}, with both signs. */
  Worst worst(float from, float to, int stride) {
    SplittableRandom random = new SplittableRandom(1);
    Worst worst = Worst.NONE;
    long end = Float.floatToRawIntBits(to);
    for (long bits = Float.floatToRawIntBits(from); bits <= end; bits += stride) {
      float x = Float.intBitsToFloat((int) bits);
      float y = arity == 1 ? 1 : secondArgument(random, x);
      float whole = name.equals("pow") ? (float) Math.rint(y) : y;
      worst = worst.or(error(x, y), x, y).or(error(-x, whole), -x, whole);
    }
    return worst;
  }

  private float secondArgument(SplittableRandom random, float x) {
    if (random.nextInt(8) == 0) {
      return Float.intBitsToFloat(random.nextInt());
    }
    return (float)
        (name.equals("pow")
            ? random.nextDouble(-105, 90) / Math.log(x)
            : x * random.nextDouble(-5, 5));
  }

  @Override
  public String toString() {
    return name;
  }

  private static FloatFunction unary(
      String name, double bound, Unary ours, DoubleUnaryOperator exact) {
    return new FloatFunction(
        name, bound, 1, (x, _) -> ours.apply(x), (x, _) -> exact.applyAsDouble(x));
  }
}
