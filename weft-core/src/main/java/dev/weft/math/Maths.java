package dev.weft.math;

import dev.weft.internal.intrinsic.DoubleExtras;
import dev.weft.internal.intrinsic.FloatMath;
import dev.weft.internal.intrinsic.RandomDraws;

/**
 * GLSL's built-in functions and vector constructors, for {@code import static
 * dev.weft.math.Maths.*}.
 *
 * <p>The float functions stay in float arithmetic, so they are faster in a kernel than those of
 * {@link Math}, and the host computes the same bits as a kernel does. Each states its largest error
 * in units in the last place (ulps) of the exact result, as measured. The double functions call
 * {@link Math} where it has the function. Both treat zeros, infinities and NaN as {@link Math}
 * does.
 *
 * <p>An int argument selects the int overload of {@code abs}, {@code sign}, {@code min}, {@code
 * max}, {@code clamp} and {@code mod}, and the float overload of anything else. Vector overloads
 * work on each component.
 */
public final class Maths {
  /** The float nearest to pi. For doubles, use {@link Math#PI}. */
  public static final float PI = (float) Math.PI;

  /** The float nearest to two pi. For doubles, use {@link Math#TAU}. */
  public static final float TAU = (float) Math.TAU;

  private Maths() {}

  /** The vector with these components. */
  public static Vec2 vec2(float x, float y) {
    return new Vec2(x, y);
  }

  /** The vector with {@code s} in every component. */
  public static Vec2 vec2(float s) {
    return new Vec2(s, s);
  }

  /** The vector with these components. */
  public static Vec3 vec3(float x, float y, float z) {
    return new Vec3(x, y, z);
  }

  /** The vector with {@code s} in every component. */
  public static Vec3 vec3(float s) {
    return new Vec3(s, s, s);
  }

  /** The vector {@code v} followed by {@code z}. */
  public static Vec3 vec3(Vec2 v, float z) {
    return new Vec3(v.x(), v.y(), z);
  }

  /** The vector with these components. */
  public static Vec4 vec4(float x, float y, float z, float w) {
    return new Vec4(x, y, z, w);
  }

  /** The vector with {@code s} in every component. */
  public static Vec4 vec4(float s) {
    return new Vec4(s, s, s, s);
  }

  /** The vector {@code v} followed by {@code w}. */
  public static Vec4 vec4(Vec3 v, float w) {
    return new Vec4(v.x(), v.y(), v.z(), w);
  }

  /** The vector with these components. */
  public static DVec2 dvec2(double x, double y) {
    return new DVec2(x, y);
  }

  /** The vector with {@code s} in every component. */
  public static DVec2 dvec2(double s) {
    return new DVec2(s, s);
  }

  /** The vector with these components. */
  public static DVec3 dvec3(double x, double y, double z) {
    return new DVec3(x, y, z);
  }

  /** The vector with {@code s} in every component. */
  public static DVec3 dvec3(double s) {
    return new DVec3(s, s, s);
  }

  /** The vector {@code v} followed by {@code z}. */
  public static DVec3 dvec3(DVec2 v, double z) {
    return new DVec3(v.x(), v.y(), z);
  }

  /** The vector with these components. */
  public static DVec4 dvec4(double x, double y, double z, double w) {
    return new DVec4(x, y, z, w);
  }

  /** The vector with {@code s} in every component. */
  public static DVec4 dvec4(double s) {
    return new DVec4(s, s, s, s);
  }

  /** The vector {@code v} followed by {@code w}. */
  public static DVec4 dvec4(DVec3 v, double w) {
    return new DVec4(v.x(), v.y(), v.z(), w);
  }

  /** The vector with these components. */
  public static IVec2 ivec2(int x, int y) {
    return new IVec2(x, y);
  }

  /** The vector with {@code s} in every component. */
  public static IVec2 ivec2(int s) {
    return new IVec2(s, s);
  }

  /**
   * Returns {@code value}, which must be one of {@code size} numbers from {@code from} on. With a
   * constant size, this tells a GPU kernel which cells it will use, so that it can keep those at
   * hand.
   *
   * @throws IndexOutOfBoundsException if it is not
   */
  public static int within(int value, int from, int size) {
    int offset = value - from;
    if (offset < 0 || offset >= size) {
      throw new IndexOutOfBoundsException(value + " is not within " + size + " from " + from);
    }
    // The clamp changes nothing, but it is what the compiler's bounds are read from.
    return from + Math.min(Math.max(offset, 0), size - 1);
  }

  /** As {@link #within(int, int, int)}, on each axis. */
  public static IVec2 within(IVec2 index, Index from, int size) {
    return new IVec2(within(index.x(), from.get(0), size), within(index.y(), from.get(1), size));
  }

  /** As {@link #within(int, int, int)}, on each axis. */
  public static IVec3 within(IVec3 index, Index from, int size) {
    return new IVec3(
        within(index.x(), from.get(0), size),
        within(index.y(), from.get(1), size),
        within(index.z(), from.get(2), size));
  }

  /** The vector with these components. */
  public static IVec3 ivec3(int x, int y, int z) {
    return new IVec3(x, y, z);
  }

  /** The vector with {@code s} in every component. */
  public static IVec3 ivec3(int s) {
    return new IVec3(s, s, s);
  }

  /** The vector {@code v} followed by {@code z}. */
  public static IVec3 ivec3(IVec2 v, int z) {
    return new IVec3(v.x(), v.y(), z);
  }

  /** The vector with these components. */
  public static IVec4 ivec4(int x, int y, int z, int w) {
    return new IVec4(x, y, z, w);
  }

  /** The vector with {@code s} in every component. */
  public static IVec4 ivec4(int s) {
    return new IVec4(s, s, s, s);
  }

  /** The vector {@code v} followed by {@code w}. */
  public static IVec4 ivec4(IVec3 v, int w) {
    return new IVec4(v.x(), v.y(), v.z(), w);
  }

  /** Converts degrees to radians. */
  public static float radians(float degrees) {
    return degrees * (float) (Math.PI / 180);
  }

  /** Converts degrees to radians. */
  public static double radians(double degrees) {
    return degrees * (Math.PI / 180);
  }

  /** Converts radians to degrees. */
  public static float degrees(float radians) {
    return radians * (float) (180 / Math.PI);
  }

  /** Converts radians to degrees. */
  public static double degrees(double radians) {
    return radians * (180 / Math.PI);
  }

  /** The sine of {@code x} radians, within 2 ulps. */
  public static float sin(float x) {
    return FloatMath.sin(x);
  }

  /** The sine of {@code x} radians, by {@link Math#sin}. */
  public static double sin(double x) {
    return Math.sin(x);
  }

  /** Component-wise {@link #sin(float)}. */
  public static Vec2 sin(Vec2 x) {
    return new Vec2(sin(x.x()), sin(x.y()));
  }

  /** Component-wise {@link #sin(float)}. */
  public static Vec3 sin(Vec3 x) {
    return new Vec3(sin(x.x()), sin(x.y()), sin(x.z()));
  }

  /** Component-wise {@link #sin(float)}. */
  public static Vec4 sin(Vec4 x) {
    return new Vec4(sin(x.x()), sin(x.y()), sin(x.z()), sin(x.w()));
  }

  /** Component-wise {@link #sin(double)}. */
  public static DVec2 sin(DVec2 x) {
    return new DVec2(sin(x.x()), sin(x.y()));
  }

  /** Component-wise {@link #sin(double)}. */
  public static DVec3 sin(DVec3 x) {
    return new DVec3(sin(x.x()), sin(x.y()), sin(x.z()));
  }

  /** Component-wise {@link #sin(double)}. */
  public static DVec4 sin(DVec4 x) {
    return new DVec4(sin(x.x()), sin(x.y()), sin(x.z()), sin(x.w()));
  }

  /** The cosine of {@code x} radians, within 2.1 ulps. */
  public static float cos(float x) {
    return FloatMath.cos(x);
  }

  /** The cosine of {@code x} radians, by {@link Math#cos}. */
  public static double cos(double x) {
    return Math.cos(x);
  }

  /** Component-wise {@link #cos(float)}. */
  public static Vec2 cos(Vec2 x) {
    return new Vec2(cos(x.x()), cos(x.y()));
  }

  /** Component-wise {@link #cos(float)}. */
  public static Vec3 cos(Vec3 x) {
    return new Vec3(cos(x.x()), cos(x.y()), cos(x.z()));
  }

  /** Component-wise {@link #cos(float)}. */
  public static Vec4 cos(Vec4 x) {
    return new Vec4(cos(x.x()), cos(x.y()), cos(x.z()), cos(x.w()));
  }

  /** Component-wise {@link #cos(double)}. */
  public static DVec2 cos(DVec2 x) {
    return new DVec2(cos(x.x()), cos(x.y()));
  }

  /** Component-wise {@link #cos(double)}. */
  public static DVec3 cos(DVec3 x) {
    return new DVec3(cos(x.x()), cos(x.y()), cos(x.z()));
  }

  /** Component-wise {@link #cos(double)}. */
  public static DVec4 cos(DVec4 x) {
    return new DVec4(cos(x.x()), cos(x.y()), cos(x.z()), cos(x.w()));
  }

  /** The tangent of {@code x} radians, within 1.7 ulps. */
  public static float tan(float x) {
    return FloatMath.tan(x);
  }

  /** The tangent of {@code x} radians, by {@link Math#tan}. */
  public static double tan(double x) {
    return Math.tan(x);
  }

  /** The arc sine, from -pi/2 to pi/2, within 1.3 ulps. */
  public static float asin(float x) {
    return FloatMath.asin(x);
  }

  /** The arc sine, from -pi/2 to pi/2, by {@link Math#asin}. */
  public static double asin(double x) {
    return Math.asin(x);
  }

  /** The arc cosine, from 0 to pi, within 1.3 ulps. */
  public static float acos(float x) {
    return FloatMath.acos(x);
  }

  /** The arc cosine, from 0 to pi, by {@link Math#acos}. */
  public static double acos(double x) {
    return Math.acos(x);
  }

  /** The arc tangent, from -pi/2 to pi/2, within 1.3 ulps. */
  public static float atan(float x) {
    return FloatMath.atan(x);
  }

  /** The arc tangent, from -pi/2 to pi/2, by {@link Math#atan}. */
  public static double atan(double x) {
    return Math.atan(x);
  }

  /** The angle of the point (x, y), from -pi to pi, within 1.7 ulps. */
  public static float atan2(float y, float x) {
    return FloatMath.atan2(y, x);
  }

  /** The angle of the point (x, y), from -pi to pi, by {@link Math#atan2}. */
  public static double atan2(double y, double x) {
    return Math.atan2(y, x);
  }

  /** The hyperbolic sine, within 1.7 ulps. */
  public static float sinh(float x) {
    return FloatMath.sinh(x);
  }

  /** The hyperbolic sine, by {@link Math#sinh}. */
  public static double sinh(double x) {
    return Math.sinh(x);
  }

  /** The hyperbolic cosine, within 1.5 ulps. */
  public static float cosh(float x) {
    return FloatMath.cosh(x);
  }

  /** The hyperbolic cosine, by {@link Math#cosh}. */
  public static double cosh(double x) {
    return Math.cosh(x);
  }

  /** The hyperbolic tangent, within 1.5 ulps. */
  public static float tanh(float x) {
    return FloatMath.tanh(x);
  }

  /** The hyperbolic tangent, by {@link Math#tanh}. */
  public static double tanh(double x) {
    return Math.tanh(x);
  }

  /** The inverse hyperbolic sine, within 2.1 ulps. */
  public static float asinh(float x) {
    return FloatMath.asinh(x);
  }

  /** The inverse hyperbolic sine, within 2.5 ulps. */
  public static double asinh(double x) {
    return DoubleExtras.asinh(x);
  }

  /** The inverse hyperbolic cosine, within 2.5 ulps. */
  public static float acosh(float x) {
    return FloatMath.acosh(x);
  }

  /** The inverse hyperbolic cosine, within 2.5 ulps. */
  public static double acosh(double x) {
    return DoubleExtras.acosh(x);
  }

  /** The inverse hyperbolic tangent, within 2.1 ulps. */
  public static float atanh(float x) {
    return FloatMath.atanh(x);
  }

  /** The inverse hyperbolic tangent, within 2.5 ulps. */
  public static double atanh(double x) {
    return DoubleExtras.atanh(x);
  }

  /** {@code x} to the power {@code y}, within 1 ulp. */
  public static float pow(float x, float y) {
    return FloatMath.pow(x, y);
  }

  /** {@code x} to the power {@code y}, by {@link Math#pow}. */
  public static double pow(double x, double y) {
    return Math.pow(x, y);
  }

  /** Component-wise {@link #pow(float, float)}. */
  public static Vec2 pow(Vec2 x, float y) {
    return new Vec2(pow(x.x(), y), pow(x.y(), y));
  }

  /** Component-wise {@link #pow(float, float)}. */
  public static Vec3 pow(Vec3 x, float y) {
    return new Vec3(pow(x.x(), y), pow(x.y(), y), pow(x.z(), y));
  }

  /** Component-wise {@link #pow(float, float)}. */
  public static Vec4 pow(Vec4 x, float y) {
    return new Vec4(pow(x.x(), y), pow(x.y(), y), pow(x.z(), y), pow(x.w(), y));
  }

  /** Component-wise {@link #pow(double, double)}. */
  public static DVec2 pow(DVec2 x, double y) {
    return new DVec2(pow(x.x(), y), pow(x.y(), y));
  }

  /** Component-wise {@link #pow(double, double)}. */
  public static DVec3 pow(DVec3 x, double y) {
    return new DVec3(pow(x.x(), y), pow(x.y(), y), pow(x.z(), y));
  }

  /** Component-wise {@link #pow(double, double)}. */
  public static DVec4 pow(DVec4 x, double y) {
    return new DVec4(pow(x.x(), y), pow(x.y(), y), pow(x.z(), y), pow(x.w(), y));
  }

  /** The exponential, within 1 ulp. */
  public static float exp(float x) {
    return FloatMath.exp(x);
  }

  /** The exponential, by {@link Math#exp}. */
  public static double exp(double x) {
    return Math.exp(x);
  }

  /** Component-wise {@link #exp(float)}. */
  public static Vec2 exp(Vec2 x) {
    return new Vec2(exp(x.x()), exp(x.y()));
  }

  /** Component-wise {@link #exp(float)}. */
  public static Vec3 exp(Vec3 x) {
    return new Vec3(exp(x.x()), exp(x.y()), exp(x.z()));
  }

  /** Component-wise {@link #exp(float)}. */
  public static Vec4 exp(Vec4 x) {
    return new Vec4(exp(x.x()), exp(x.y()), exp(x.z()), exp(x.w()));
  }

  /** Component-wise {@link #exp(double)}. */
  public static DVec2 exp(DVec2 x) {
    return new DVec2(exp(x.x()), exp(x.y()));
  }

  /** Component-wise {@link #exp(double)}. */
  public static DVec3 exp(DVec3 x) {
    return new DVec3(exp(x.x()), exp(x.y()), exp(x.z()));
  }

  /** Component-wise {@link #exp(double)}. */
  public static DVec4 exp(DVec4 x) {
    return new DVec4(exp(x.x()), exp(x.y()), exp(x.z()), exp(x.w()));
  }

  /** The natural logarithm, within 1.3 ulps. */
  public static float log(float x) {
    return FloatMath.log(x);
  }

  /** The natural logarithm, by {@link Math#log}. */
  public static double log(double x) {
    return Math.log(x);
  }

  /** Component-wise {@link #log(float)}. */
  public static Vec2 log(Vec2 x) {
    return new Vec2(log(x.x()), log(x.y()));
  }

  /** Component-wise {@link #log(float)}. */
  public static Vec3 log(Vec3 x) {
    return new Vec3(log(x.x()), log(x.y()), log(x.z()));
  }

  /** Component-wise {@link #log(float)}. */
  public static Vec4 log(Vec4 x) {
    return new Vec4(log(x.x()), log(x.y()), log(x.z()), log(x.w()));
  }

  /** Component-wise {@link #log(double)}. */
  public static DVec2 log(DVec2 x) {
    return new DVec2(log(x.x()), log(x.y()));
  }

  /** Component-wise {@link #log(double)}. */
  public static DVec3 log(DVec3 x) {
    return new DVec3(log(x.x()), log(x.y()), log(x.z()));
  }

  /** Component-wise {@link #log(double)}. */
  public static DVec4 log(DVec4 x) {
    return new DVec4(log(x.x()), log(x.y()), log(x.z()), log(x.w()));
  }

  /** Two to the power {@code x}, exact for integers, within 1 ulp. */
  public static float exp2(float x) {
    return FloatMath.exp2(x);
  }

  /** Two to the power {@code x}, exact for integers, within 1 ulp. */
  public static double exp2(double x) {
    return Math.pow(2, x);
  }

  /** The logarithm to base two, exact for powers of two, within 1.5 ulps. */
  public static float log2(float x) {
    return FloatMath.log2(x);
  }

  /** The logarithm to base two, exact for powers of two, within 2.5 ulps. */
  public static double log2(double x) {
    return DoubleExtras.log2(x);
  }

  /** The square root, correctly rounded. */
  public static float sqrt(float x) {
    return (float) Math.sqrt(x);
  }

  /** The square root, correctly rounded. */
  public static double sqrt(double x) {
    return Math.sqrt(x);
  }

  /** Component-wise {@link #sqrt(float)}. */
  public static Vec2 sqrt(Vec2 x) {
    return new Vec2(sqrt(x.x()), sqrt(x.y()));
  }

  /** Component-wise {@link #sqrt(float)}. */
  public static Vec3 sqrt(Vec3 x) {
    return new Vec3(sqrt(x.x()), sqrt(x.y()), sqrt(x.z()));
  }

  /** Component-wise {@link #sqrt(float)}. */
  public static Vec4 sqrt(Vec4 x) {
    return new Vec4(sqrt(x.x()), sqrt(x.y()), sqrt(x.z()), sqrt(x.w()));
  }

  /** Component-wise {@link #sqrt(double)}. */
  public static DVec2 sqrt(DVec2 x) {
    return new DVec2(sqrt(x.x()), sqrt(x.y()));
  }

  /** Component-wise {@link #sqrt(double)}. */
  public static DVec3 sqrt(DVec3 x) {
    return new DVec3(sqrt(x.x()), sqrt(x.y()), sqrt(x.z()));
  }

  /** Component-wise {@link #sqrt(double)}. */
  public static DVec4 sqrt(DVec4 x) {
    return new DVec4(sqrt(x.x()), sqrt(x.y()), sqrt(x.z()), sqrt(x.w()));
  }

  /** The reciprocal of the square root, within 1.5 ulps. */
  public static float inverseSqrt(float x) {
    return 1 / sqrt(x);
  }

  /** The reciprocal of the square root, within 1.5 ulps. */
  public static double inverseSqrt(double x) {
    return 1 / sqrt(x);
  }

  /** The magnitude; the most negative value is its own, as in {@link Math}. */
  public static int abs(int x) {
    return Math.abs(x);
  }

  /** The magnitude; the most negative value is its own, as in {@link Math}. */
  public static long abs(long x) {
    return Math.abs(x);
  }

  /** The magnitude. */
  public static float abs(float x) {
    return Math.abs(x);
  }

  /** The magnitude. */
  public static double abs(double x) {
    return Math.abs(x);
  }

  /** Component-wise {@link #abs(float)}. */
  public static Vec2 abs(Vec2 x) {
    return new Vec2(abs(x.x()), abs(x.y()));
  }

  /** Component-wise {@link #abs(float)}. */
  public static Vec3 abs(Vec3 x) {
    return new Vec3(abs(x.x()), abs(x.y()), abs(x.z()));
  }

  /** Component-wise {@link #abs(float)}. */
  public static Vec4 abs(Vec4 x) {
    return new Vec4(abs(x.x()), abs(x.y()), abs(x.z()), abs(x.w()));
  }

  /** Component-wise {@link #abs(double)}. */
  public static DVec2 abs(DVec2 x) {
    return new DVec2(abs(x.x()), abs(x.y()));
  }

  /** Component-wise {@link #abs(double)}. */
  public static DVec3 abs(DVec3 x) {
    return new DVec3(abs(x.x()), abs(x.y()), abs(x.z()));
  }

  /** Component-wise {@link #abs(double)}. */
  public static DVec4 abs(DVec4 x) {
    return new DVec4(abs(x.x()), abs(x.y()), abs(x.z()), abs(x.w()));
  }

  /** 1 if positive, -1 if negative, else 0. */
  public static int sign(int x) {
    return x > 0 ? 1 : x < 0 ? -1 : 0;
  }

  /** 1 if positive, -1 if negative, else 0. */
  public static long sign(long x) {
    return x > 0 ? 1 : x < 0 ? -1 : 0;
  }

  /** 1 if positive and -1 if negative; zeros and NaN are returned as they are. */
  public static float sign(float x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
  }

  /** 1 if positive and -1 if negative; zeros and NaN are returned as they are. */
  public static double sign(double x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
  }

  /** Component-wise {@link #sign(float)}. */
  public static Vec2 sign(Vec2 x) {
    return new Vec2(sign(x.x()), sign(x.y()));
  }

  /** Component-wise {@link #sign(float)}. */
  public static Vec3 sign(Vec3 x) {
    return new Vec3(sign(x.x()), sign(x.y()), sign(x.z()));
  }

  /** Component-wise {@link #sign(float)}. */
  public static Vec4 sign(Vec4 x) {
    return new Vec4(sign(x.x()), sign(x.y()), sign(x.z()), sign(x.w()));
  }

  /** Component-wise {@link #sign(double)}. */
  public static DVec2 sign(DVec2 x) {
    return new DVec2(sign(x.x()), sign(x.y()));
  }

  /** Component-wise {@link #sign(double)}. */
  public static DVec3 sign(DVec3 x) {
    return new DVec3(sign(x.x()), sign(x.y()), sign(x.z()));
  }

  /** Component-wise {@link #sign(double)}. */
  public static DVec4 sign(DVec4 x) {
    return new DVec4(sign(x.x()), sign(x.y()), sign(x.z()), sign(x.w()));
  }

  /** Rounds down to a whole number. */
  public static float floor(float x) {
    return (float) Math.floor(x);
  }

  /** Rounds down to a whole number. */
  public static double floor(double x) {
    return Math.floor(x);
  }

  /** Component-wise {@link #floor(float)}. */
  public static Vec2 floor(Vec2 x) {
    return new Vec2(floor(x.x()), floor(x.y()));
  }

  /** Component-wise {@link #floor(float)}. */
  public static Vec3 floor(Vec3 x) {
    return new Vec3(floor(x.x()), floor(x.y()), floor(x.z()));
  }

  /** Component-wise {@link #floor(float)}. */
  public static Vec4 floor(Vec4 x) {
    return new Vec4(floor(x.x()), floor(x.y()), floor(x.z()), floor(x.w()));
  }

  /** Component-wise {@link #floor(double)}. */
  public static DVec2 floor(DVec2 x) {
    return new DVec2(floor(x.x()), floor(x.y()));
  }

  /** Component-wise {@link #floor(double)}. */
  public static DVec3 floor(DVec3 x) {
    return new DVec3(floor(x.x()), floor(x.y()), floor(x.z()));
  }

  /** Component-wise {@link #floor(double)}. */
  public static DVec4 floor(DVec4 x) {
    return new DVec4(floor(x.x()), floor(x.y()), floor(x.z()), floor(x.w()));
  }

  /** Rounds up to a whole number. */
  public static float ceil(float x) {
    return (float) Math.ceil(x);
  }

  /** Rounds up to a whole number. */
  public static double ceil(double x) {
    return Math.ceil(x);
  }

  /** Component-wise {@link #ceil(float)}. */
  public static Vec2 ceil(Vec2 x) {
    return new Vec2(ceil(x.x()), ceil(x.y()));
  }

  /** Component-wise {@link #ceil(float)}. */
  public static Vec3 ceil(Vec3 x) {
    return new Vec3(ceil(x.x()), ceil(x.y()), ceil(x.z()));
  }

  /** Component-wise {@link #ceil(float)}. */
  public static Vec4 ceil(Vec4 x) {
    return new Vec4(ceil(x.x()), ceil(x.y()), ceil(x.z()), ceil(x.w()));
  }

  /** Component-wise {@link #ceil(double)}. */
  public static DVec2 ceil(DVec2 x) {
    return new DVec2(ceil(x.x()), ceil(x.y()));
  }

  /** Component-wise {@link #ceil(double)}. */
  public static DVec3 ceil(DVec3 x) {
    return new DVec3(ceil(x.x()), ceil(x.y()), ceil(x.z()));
  }

  /** Component-wise {@link #ceil(double)}. */
  public static DVec4 ceil(DVec4 x) {
    return new DVec4(ceil(x.x()), ceil(x.y()), ceil(x.z()), ceil(x.w()));
  }

  /** Rounds towards zero to a whole number. */
  public static float trunc(float x) {
    return Math.copySign(floor(Math.abs(x)), x);
  }

  /** Rounds towards zero to a whole number. */
  public static double trunc(double x) {
    return Math.copySign(floor(Math.abs(x)), x);
  }

  /** Rounds to the nearest whole number, halves away from zero. */
  public static float round(float x) {
    // Adding a half itself would round the largest value below a half up to one.
    return Math.copySign(floor(Math.abs(x) + 0x1.fffffep-2f), x);
  }

  /** Rounds to the nearest whole number, halves away from zero. */
  public static double round(double x) {
    // Adding a half itself would round the largest value below a half up to one.
    return Math.copySign(floor(Math.abs(x) + 0x1.fffffffffffffp-2), x);
  }

  /** Component-wise {@link #round(float)}. */
  public static Vec2 round(Vec2 x) {
    return new Vec2(round(x.x()), round(x.y()));
  }

  /** Component-wise {@link #round(float)}. */
  public static Vec3 round(Vec3 x) {
    return new Vec3(round(x.x()), round(x.y()), round(x.z()));
  }

  /** Component-wise {@link #round(float)}. */
  public static Vec4 round(Vec4 x) {
    return new Vec4(round(x.x()), round(x.y()), round(x.z()), round(x.w()));
  }

  /** Component-wise {@link #round(double)}. */
  public static DVec2 round(DVec2 x) {
    return new DVec2(round(x.x()), round(x.y()));
  }

  /** Component-wise {@link #round(double)}. */
  public static DVec3 round(DVec3 x) {
    return new DVec3(round(x.x()), round(x.y()), round(x.z()));
  }

  /** Component-wise {@link #round(double)}. */
  public static DVec4 round(DVec4 x) {
    return new DVec4(round(x.x()), round(x.y()), round(x.z()), round(x.w()));
  }

  /** Rounds to the nearest whole number, halves to the even one. */
  public static float roundEven(float x) {
    return (float) Math.rint(x);
  }

  /** Rounds to the nearest whole number, halves to the even one. */
  public static double roundEven(double x) {
    return Math.rint(x);
  }

  /** {@code x - floor(x)}, which rounds to 1 for a tiny negative {@code x}. */
  public static float fract(float x) {
    return x - floor(x);
  }

  /** {@code x - floor(x)}, which rounds to 1 for a tiny negative {@code x}. */
  public static double fract(double x) {
    return x - floor(x);
  }

  /** Component-wise {@link #fract(float)}. */
  public static Vec2 fract(Vec2 x) {
    return new Vec2(fract(x.x()), fract(x.y()));
  }

  /** Component-wise {@link #fract(float)}. */
  public static Vec3 fract(Vec3 x) {
    return new Vec3(fract(x.x()), fract(x.y()), fract(x.z()));
  }

  /** Component-wise {@link #fract(float)}. */
  public static Vec4 fract(Vec4 x) {
    return new Vec4(fract(x.x()), fract(x.y()), fract(x.z()), fract(x.w()));
  }

  /** Component-wise {@link #fract(double)}. */
  public static DVec2 fract(DVec2 x) {
    return new DVec2(fract(x.x()), fract(x.y()));
  }

  /** Component-wise {@link #fract(double)}. */
  public static DVec3 fract(DVec3 x) {
    return new DVec3(fract(x.x()), fract(x.y()), fract(x.z()));
  }

  /** Component-wise {@link #fract(double)}. */
  public static DVec4 fract(DVec4 x) {
    return new DVec4(fract(x.x()), fract(x.y()), fract(x.z()), fract(x.w()));
  }

  /** {@code x} modulo {@code y}, with the sign of {@code y}. */
  public static int mod(int x, int y) {
    return Math.floorMod(x, y);
  }

  /** {@code x} modulo {@code y}, with the sign of {@code y}. */
  public static long mod(long x, long y) {
    return Math.floorMod(x, y);
  }

  /**
   * {@code x - y * floor(x / y)}: unlike {@code %}, it follows the sign of {@code y} and is
   * rounded.
   */
  public static float mod(float x, float y) {
    return x - y * floor(x / y);
  }

  /**
   * {@code x - y * floor(x / y)}: unlike {@code %}, it follows the sign of {@code y} and is
   * rounded.
   */
  public static double mod(double x, double y) {
    return x - y * floor(x / y);
  }

  /** Component-wise {@link #mod(float, float)}. */
  public static Vec2 mod(Vec2 x, float y) {
    return new Vec2(mod(x.x(), y), mod(x.y(), y));
  }

  /** Component-wise {@link #mod(float, float)}. */
  public static Vec3 mod(Vec3 x, float y) {
    return new Vec3(mod(x.x(), y), mod(x.y(), y), mod(x.z(), y));
  }

  /** Component-wise {@link #mod(float, float)}. */
  public static Vec4 mod(Vec4 x, float y) {
    return new Vec4(mod(x.x(), y), mod(x.y(), y), mod(x.z(), y), mod(x.w(), y));
  }

  /** Component-wise {@link #mod(double, double)}. */
  public static DVec2 mod(DVec2 x, double y) {
    return new DVec2(mod(x.x(), y), mod(x.y(), y));
  }

  /** Component-wise {@link #mod(double, double)}. */
  public static DVec3 mod(DVec3 x, double y) {
    return new DVec3(mod(x.x(), y), mod(x.y(), y), mod(x.z(), y));
  }

  /** Component-wise {@link #mod(double, double)}. */
  public static DVec4 mod(DVec4 x, double y) {
    return new DVec4(mod(x.x(), y), mod(x.y(), y), mod(x.z(), y), mod(x.w(), y));
  }

  /** The smaller value. */
  public static int min(int x, int y) {
    return Math.min(x, y);
  }

  /** The smaller value. */
  public static long min(long x, long y) {
    return Math.min(x, y);
  }

  /** The smaller value, or NaN if either is. */
  public static float min(float x, float y) {
    return Math.min(x, y);
  }

  /** The smaller value, or NaN if either is. */
  public static double min(double x, double y) {
    return Math.min(x, y);
  }

  /** Component-wise {@link #min(float, float)}. */
  public static Vec2 min(Vec2 x, Vec2 y) {
    return new Vec2(min(x.x(), y.x()), min(x.y(), y.y()));
  }

  /** Component-wise {@link #min(float, float)}. */
  public static Vec2 min(Vec2 x, float y) {
    return new Vec2(min(x.x(), y), min(x.y(), y));
  }

  /** Component-wise {@link #min(float, float)}. */
  public static Vec3 min(Vec3 x, Vec3 y) {
    return new Vec3(min(x.x(), y.x()), min(x.y(), y.y()), min(x.z(), y.z()));
  }

  /** Component-wise {@link #min(float, float)}. */
  public static Vec3 min(Vec3 x, float y) {
    return new Vec3(min(x.x(), y), min(x.y(), y), min(x.z(), y));
  }

  /** Component-wise {@link #min(float, float)}. */
  public static Vec4 min(Vec4 x, Vec4 y) {
    return new Vec4(min(x.x(), y.x()), min(x.y(), y.y()), min(x.z(), y.z()), min(x.w(), y.w()));
  }

  /** Component-wise {@link #min(float, float)}. */
  public static Vec4 min(Vec4 x, float y) {
    return new Vec4(min(x.x(), y), min(x.y(), y), min(x.z(), y), min(x.w(), y));
  }

  /** Component-wise {@link #min(double, double)}. */
  public static DVec2 min(DVec2 x, DVec2 y) {
    return new DVec2(min(x.x(), y.x()), min(x.y(), y.y()));
  }

  /** Component-wise {@link #min(double, double)}. */
  public static DVec2 min(DVec2 x, double y) {
    return new DVec2(min(x.x(), y), min(x.y(), y));
  }

  /** Component-wise {@link #min(double, double)}. */
  public static DVec3 min(DVec3 x, DVec3 y) {
    return new DVec3(min(x.x(), y.x()), min(x.y(), y.y()), min(x.z(), y.z()));
  }

  /** Component-wise {@link #min(double, double)}. */
  public static DVec3 min(DVec3 x, double y) {
    return new DVec3(min(x.x(), y), min(x.y(), y), min(x.z(), y));
  }

  /** Component-wise {@link #min(double, double)}. */
  public static DVec4 min(DVec4 x, DVec4 y) {
    return new DVec4(min(x.x(), y.x()), min(x.y(), y.y()), min(x.z(), y.z()), min(x.w(), y.w()));
  }

  /** Component-wise {@link #min(double, double)}. */
  public static DVec4 min(DVec4 x, double y) {
    return new DVec4(min(x.x(), y), min(x.y(), y), min(x.z(), y), min(x.w(), y));
  }

  /** The larger value. */
  public static int max(int x, int y) {
    return Math.max(x, y);
  }

  /** The larger value. */
  public static long max(long x, long y) {
    return Math.max(x, y);
  }

  /** The larger value, or NaN if either is. */
  public static float max(float x, float y) {
    return Math.max(x, y);
  }

  /** The larger value, or NaN if either is. */
  public static double max(double x, double y) {
    return Math.max(x, y);
  }

  /** Component-wise {@link #max(float, float)}. */
  public static Vec2 max(Vec2 x, Vec2 y) {
    return new Vec2(max(x.x(), y.x()), max(x.y(), y.y()));
  }

  /** Component-wise {@link #max(float, float)}. */
  public static Vec2 max(Vec2 x, float y) {
    return new Vec2(max(x.x(), y), max(x.y(), y));
  }

  /** Component-wise {@link #max(float, float)}. */
  public static Vec3 max(Vec3 x, Vec3 y) {
    return new Vec3(max(x.x(), y.x()), max(x.y(), y.y()), max(x.z(), y.z()));
  }

  /** Component-wise {@link #max(float, float)}. */
  public static Vec3 max(Vec3 x, float y) {
    return new Vec3(max(x.x(), y), max(x.y(), y), max(x.z(), y));
  }

  /** Component-wise {@link #max(float, float)}. */
  public static Vec4 max(Vec4 x, Vec4 y) {
    return new Vec4(max(x.x(), y.x()), max(x.y(), y.y()), max(x.z(), y.z()), max(x.w(), y.w()));
  }

  /** Component-wise {@link #max(float, float)}. */
  public static Vec4 max(Vec4 x, float y) {
    return new Vec4(max(x.x(), y), max(x.y(), y), max(x.z(), y), max(x.w(), y));
  }

  /** Component-wise {@link #max(double, double)}. */
  public static DVec2 max(DVec2 x, DVec2 y) {
    return new DVec2(max(x.x(), y.x()), max(x.y(), y.y()));
  }

  /** Component-wise {@link #max(double, double)}. */
  public static DVec2 max(DVec2 x, double y) {
    return new DVec2(max(x.x(), y), max(x.y(), y));
  }

  /** Component-wise {@link #max(double, double)}. */
  public static DVec3 max(DVec3 x, DVec3 y) {
    return new DVec3(max(x.x(), y.x()), max(x.y(), y.y()), max(x.z(), y.z()));
  }

  /** Component-wise {@link #max(double, double)}. */
  public static DVec3 max(DVec3 x, double y) {
    return new DVec3(max(x.x(), y), max(x.y(), y), max(x.z(), y));
  }

  /** Component-wise {@link #max(double, double)}. */
  public static DVec4 max(DVec4 x, DVec4 y) {
    return new DVec4(max(x.x(), y.x()), max(x.y(), y.y()), max(x.z(), y.z()), max(x.w(), y.w()));
  }

  /** Component-wise {@link #max(double, double)}. */
  public static DVec4 max(DVec4 x, double y) {
    return new DVec4(max(x.x(), y), max(x.y(), y), max(x.z(), y), max(x.w(), y));
  }

  /** {@code min(max(x, low), high)}: unlike {@code Math.clamp}, it never throws. */
  public static int clamp(int x, int low, int high) {
    return min(max(x, low), high);
  }

  /** {@code min(max(x, low), high)}: unlike {@code Math.clamp}, it never throws. */
  public static long clamp(long x, long low, long high) {
    return min(max(x, low), high);
  }

  /** {@code min(max(x, low), high)}: unlike {@code Math.clamp}, it never throws. */
  public static float clamp(float x, float low, float high) {
    return min(max(x, low), high);
  }

  /** {@code min(max(x, low), high)}: unlike {@code Math.clamp}, it never throws. */
  public static double clamp(double x, double low, double high) {
    return min(max(x, low), high);
  }

  /** Component-wise {@link #clamp(float, float, float)}. */
  public static Vec2 clamp(Vec2 x, Vec2 low, Vec2 high) {
    return new Vec2(clamp(x.x(), low.x(), high.x()), clamp(x.y(), low.y(), high.y()));
  }

  /** Component-wise {@link #clamp(float, float, float)}. */
  public static Vec2 clamp(Vec2 x, float low, float high) {
    return new Vec2(clamp(x.x(), low, high), clamp(x.y(), low, high));
  }

  /** Component-wise {@link #clamp(float, float, float)}. */
  public static Vec3 clamp(Vec3 x, Vec3 low, Vec3 high) {
    return new Vec3(
        clamp(x.x(), low.x(), high.x()),
        clamp(x.y(), low.y(), high.y()),
        clamp(x.z(), low.z(), high.z()));
  }

  /** Component-wise {@link #clamp(float, float, float)}. */
  public static Vec3 clamp(Vec3 x, float low, float high) {
    return new Vec3(clamp(x.x(), low, high), clamp(x.y(), low, high), clamp(x.z(), low, high));
  }

  /** Component-wise {@link #clamp(float, float, float)}. */
  public static Vec4 clamp(Vec4 x, Vec4 low, Vec4 high) {
    return new Vec4(
        clamp(x.x(), low.x(), high.x()),
        clamp(x.y(), low.y(), high.y()),
        clamp(x.z(), low.z(), high.z()),
        clamp(x.w(), low.w(), high.w()));
  }

  /** Component-wise {@link #clamp(float, float, float)}. */
  public static Vec4 clamp(Vec4 x, float low, float high) {
    return new Vec4(
        clamp(x.x(), low, high),
        clamp(x.y(), low, high),
        clamp(x.z(), low, high),
        clamp(x.w(), low, high));
  }

  /** Component-wise {@link #clamp(double, double, double)}. */
  public static DVec2 clamp(DVec2 x, DVec2 low, DVec2 high) {
    return new DVec2(clamp(x.x(), low.x(), high.x()), clamp(x.y(), low.y(), high.y()));
  }

  /** Component-wise {@link #clamp(double, double, double)}. */
  public static DVec2 clamp(DVec2 x, double low, double high) {
    return new DVec2(clamp(x.x(), low, high), clamp(x.y(), low, high));
  }

  /** Component-wise {@link #clamp(double, double, double)}. */
  public static DVec3 clamp(DVec3 x, DVec3 low, DVec3 high) {
    return new DVec3(
        clamp(x.x(), low.x(), high.x()),
        clamp(x.y(), low.y(), high.y()),
        clamp(x.z(), low.z(), high.z()));
  }

  /** Component-wise {@link #clamp(double, double, double)}. */
  public static DVec3 clamp(DVec3 x, double low, double high) {
    return new DVec3(clamp(x.x(), low, high), clamp(x.y(), low, high), clamp(x.z(), low, high));
  }

  /** Component-wise {@link #clamp(double, double, double)}. */
  public static DVec4 clamp(DVec4 x, DVec4 low, DVec4 high) {
    return new DVec4(
        clamp(x.x(), low.x(), high.x()),
        clamp(x.y(), low.y(), high.y()),
        clamp(x.z(), low.z(), high.z()),
        clamp(x.w(), low.w(), high.w()));
  }

  /** Component-wise {@link #clamp(double, double, double)}. */
  public static DVec4 clamp(DVec4 x, double low, double high) {
    return new DVec4(
        clamp(x.x(), low, high),
        clamp(x.y(), low, high),
        clamp(x.z(), low, high),
        clamp(x.w(), low, high));
  }

  /** The linear blend {@code x * (1 - t) + y * t}, exact at both ends. */
  public static float mix(float x, float y, float t) {
    return x * (1 - t) + y * t;
  }

  /** The linear blend {@code x * (1 - t) + y * t}, exact at both ends. */
  public static double mix(double x, double y, double t) {
    return x * (1 - t) + y * t;
  }

  /** Component-wise {@link #mix(float, float, float)}. */
  public static Vec2 mix(Vec2 x, Vec2 y, float t) {
    return new Vec2(mix(x.x(), y.x(), t), mix(x.y(), y.y(), t));
  }

  /** Component-wise {@link #mix(float, float, float)}. */
  public static Vec2 mix(Vec2 x, Vec2 y, Vec2 t) {
    return new Vec2(mix(x.x(), y.x(), t.x()), mix(x.y(), y.y(), t.y()));
  }

  /** Component-wise {@link #mix(float, float, float)}. */
  public static Vec3 mix(Vec3 x, Vec3 y, float t) {
    return new Vec3(mix(x.x(), y.x(), t), mix(x.y(), y.y(), t), mix(x.z(), y.z(), t));
  }

  /** Component-wise {@link #mix(float, float, float)}. */
  public static Vec3 mix(Vec3 x, Vec3 y, Vec3 t) {
    return new Vec3(mix(x.x(), y.x(), t.x()), mix(x.y(), y.y(), t.y()), mix(x.z(), y.z(), t.z()));
  }

  /** Component-wise {@link #mix(float, float, float)}. */
  public static Vec4 mix(Vec4 x, Vec4 y, float t) {
    return new Vec4(
        mix(x.x(), y.x(), t), mix(x.y(), y.y(), t), mix(x.z(), y.z(), t), mix(x.w(), y.w(), t));
  }

  /** Component-wise {@link #mix(float, float, float)}. */
  public static Vec4 mix(Vec4 x, Vec4 y, Vec4 t) {
    return new Vec4(
        mix(x.x(), y.x(), t.x()),
        mix(x.y(), y.y(), t.y()),
        mix(x.z(), y.z(), t.z()),
        mix(x.w(), y.w(), t.w()));
  }

  /** Component-wise {@link #mix(double, double, double)}. */
  public static DVec2 mix(DVec2 x, DVec2 y, double t) {
    return new DVec2(mix(x.x(), y.x(), t), mix(x.y(), y.y(), t));
  }

  /** Component-wise {@link #mix(double, double, double)}. */
  public static DVec2 mix(DVec2 x, DVec2 y, DVec2 t) {
    return new DVec2(mix(x.x(), y.x(), t.x()), mix(x.y(), y.y(), t.y()));
  }

  /** Component-wise {@link #mix(double, double, double)}. */
  public static DVec3 mix(DVec3 x, DVec3 y, double t) {
    return new DVec3(mix(x.x(), y.x(), t), mix(x.y(), y.y(), t), mix(x.z(), y.z(), t));
  }

  /** Component-wise {@link #mix(double, double, double)}. */
  public static DVec3 mix(DVec3 x, DVec3 y, DVec3 t) {
    return new DVec3(mix(x.x(), y.x(), t.x()), mix(x.y(), y.y(), t.y()), mix(x.z(), y.z(), t.z()));
  }

  /** Component-wise {@link #mix(double, double, double)}. */
  public static DVec4 mix(DVec4 x, DVec4 y, double t) {
    return new DVec4(
        mix(x.x(), y.x(), t), mix(x.y(), y.y(), t), mix(x.z(), y.z(), t), mix(x.w(), y.w(), t));
  }

  /** Component-wise {@link #mix(double, double, double)}. */
  public static DVec4 mix(DVec4 x, DVec4 y, DVec4 t) {
    return new DVec4(
        mix(x.x(), y.x(), t.x()),
        mix(x.y(), y.y(), t.y()),
        mix(x.z(), y.z(), t.z()),
        mix(x.w(), y.w(), t.w()));
  }

  /** 0 if {@code x < edge}, else 1. */
  public static float step(float edge, float x) {
    return x < edge ? 0 : 1;
  }

  /** 0 if {@code x < edge}, else 1. */
  public static double step(double edge, double x) {
    return x < edge ? 0 : 1;
  }

  /** Component-wise {@link #step(float, float)}. */
  public static Vec2 step(float edge, Vec2 x) {
    return new Vec2(step(edge, x.x()), step(edge, x.y()));
  }

  /** Component-wise {@link #step(float, float)}. */
  public static Vec3 step(float edge, Vec3 x) {
    return new Vec3(step(edge, x.x()), step(edge, x.y()), step(edge, x.z()));
  }

  /** Component-wise {@link #step(float, float)}. */
  public static Vec4 step(float edge, Vec4 x) {
    return new Vec4(step(edge, x.x()), step(edge, x.y()), step(edge, x.z()), step(edge, x.w()));
  }

  /** Component-wise {@link #step(double, double)}. */
  public static DVec2 step(double edge, DVec2 x) {
    return new DVec2(step(edge, x.x()), step(edge, x.y()));
  }

  /** Component-wise {@link #step(double, double)}. */
  public static DVec3 step(double edge, DVec3 x) {
    return new DVec3(step(edge, x.x()), step(edge, x.y()), step(edge, x.z()));
  }

  /** Component-wise {@link #step(double, double)}. */
  public static DVec4 step(double edge, DVec4 x) {
    return new DVec4(step(edge, x.x()), step(edge, x.y()), step(edge, x.z()), step(edge, x.w()));
  }

  /** A cubic that goes from 0 at {@code from} to 1 at {@code to}, and is flat beyond them. */
  public static float smoothstep(float from, float to, float x) {
    float ramp = (x - from) / (to - from);
    float t = ramp < 0 ? 0 : ramp > 1 ? 1 : ramp;
    return t * t * (3 - 2 * t);
  }

  /** A cubic that goes from 0 at {@code from} to 1 at {@code to}, and is flat beyond them. */
  public static double smoothstep(double from, double to, double x) {
    double ramp = (x - from) / (to - from);
    double t = ramp < 0 ? 0 : ramp > 1 ? 1 : ramp;
    return t * t * (3 - 2 * t);
  }

  /** Component-wise {@link #smoothstep(float, float, float)}. */
  public static Vec2 smoothstep(float from, float to, Vec2 x) {
    return new Vec2(smoothstep(from, to, x.x()), smoothstep(from, to, x.y()));
  }

  /** Component-wise {@link #smoothstep(float, float, float)}. */
  public static Vec3 smoothstep(float from, float to, Vec3 x) {
    return new Vec3(
        smoothstep(from, to, x.x()), smoothstep(from, to, x.y()), smoothstep(from, to, x.z()));
  }

  /** Component-wise {@link #smoothstep(float, float, float)}. */
  public static Vec4 smoothstep(float from, float to, Vec4 x) {
    return new Vec4(
        smoothstep(from, to, x.x()),
        smoothstep(from, to, x.y()),
        smoothstep(from, to, x.z()),
        smoothstep(from, to, x.w()));
  }

  /** Component-wise {@link #smoothstep(double, double, double)}. */
  public static DVec2 smoothstep(double from, double to, DVec2 x) {
    return new DVec2(smoothstep(from, to, x.x()), smoothstep(from, to, x.y()));
  }

  /** Component-wise {@link #smoothstep(double, double, double)}. */
  public static DVec3 smoothstep(double from, double to, DVec3 x) {
    return new DVec3(
        smoothstep(from, to, x.x()), smoothstep(from, to, x.y()), smoothstep(from, to, x.z()));
  }

  /** Component-wise {@link #smoothstep(double, double, double)}. */
  public static DVec4 smoothstep(double from, double to, DVec4 x) {
    return new DVec4(
        smoothstep(from, to, x.x()),
        smoothstep(from, to, x.y()),
        smoothstep(from, to, x.z()),
        smoothstep(from, to, x.w()));
  }

  /** Whether {@code x} is NaN. */
  public static boolean isNan(float x) {
    return Float.isNaN(x);
  }

  /** Whether {@code x} is NaN. */
  public static boolean isNan(double x) {
    return Double.isNaN(x);
  }

  /** Whether {@code x} is an infinity of either sign. */
  public static boolean isInf(float x) {
    return Math.abs(x) == Float.POSITIVE_INFINITY;
  }

  /** Whether {@code x} is an infinity of either sign. */
  public static boolean isInf(double x) {
    return Math.abs(x) == Double.POSITIVE_INFINITY;
  }

  /** {@code a * b + c}, rounded once. */
  public static float fma(float a, float b, float c) {
    return Math.fma(a, b, c);
  }

  /** {@code a * b + c}, rounded once. */
  public static double fma(double a, double b, double c) {
    return Math.fma(a, b, c);
  }

  /** The Euclidean length. */
  public static float length(Vec2 v) {
    return v.length();
  }

  /** The Euclidean length. */
  public static float length(Vec3 v) {
    return v.length();
  }

  /** The Euclidean length. */
  public static float length(Vec4 v) {
    return v.length();
  }

  /** The Euclidean length. */
  public static double length(DVec2 v) {
    return v.length();
  }

  /** The Euclidean length. */
  public static double length(DVec3 v) {
    return v.length();
  }

  /** The Euclidean length. */
  public static double length(DVec4 v) {
    return v.length();
  }

  /** The Euclidean distance. */
  public static float distance(Vec2 a, Vec2 b) {
    return a.distance(b);
  }

  /** The Euclidean distance. */
  public static float distance(Vec3 a, Vec3 b) {
    return a.distance(b);
  }

  /** The Euclidean distance. */
  public static float distance(Vec4 a, Vec4 b) {
    return a.distance(b);
  }

  /** The Euclidean distance. */
  public static double distance(DVec2 a, DVec2 b) {
    return a.distance(b);
  }

  /** The Euclidean distance. */
  public static double distance(DVec3 a, DVec3 b) {
    return a.distance(b);
  }

  /** The Euclidean distance. */
  public static double distance(DVec4 a, DVec4 b) {
    return a.distance(b);
  }

  /** The dot product. */
  public static float dot(Vec2 a, Vec2 b) {
    return a.dot(b);
  }

  /** The dot product. */
  public static float dot(Vec3 a, Vec3 b) {
    return a.dot(b);
  }

  /** The dot product. */
  public static float dot(Vec4 a, Vec4 b) {
    return a.dot(b);
  }

  /** The dot product. */
  public static double dot(DVec2 a, DVec2 b) {
    return a.dot(b);
  }

  /** The dot product. */
  public static double dot(DVec3 a, DVec3 b) {
    return a.dot(b);
  }

  /** The dot product. */
  public static double dot(DVec4 a, DVec4 b) {
    return a.dot(b);
  }

  /** The cross product; see {@link Vec2#cross}. */
  public static float cross(Vec2 a, Vec2 b) {
    return a.cross(b);
  }

  /** The cross product; see {@link Vec3#cross}. */
  public static Vec3 cross(Vec3 a, Vec3 b) {
    return a.cross(b);
  }

  /** The cross product; see {@link DVec2#cross}. */
  public static double cross(DVec2 a, DVec2 b) {
    return a.cross(b);
  }

  /** The cross product; see {@link DVec3#cross}. */
  public static DVec3 cross(DVec3 a, DVec3 b) {
    return a.cross(b);
  }

  /** {@code v} divided by its length. */
  public static Vec2 normalize(Vec2 v) {
    return v.normalize();
  }

  /** {@code v} divided by its length. */
  public static Vec3 normalize(Vec3 v) {
    return v.normalize();
  }

  /** {@code v} divided by its length. */
  public static Vec4 normalize(Vec4 v) {
    return v.normalize();
  }

  /** {@code v} divided by its length. */
  public static DVec2 normalize(DVec2 v) {
    return v.normalize();
  }

  /** {@code v} divided by its length. */
  public static DVec3 normalize(DVec3 v) {
    return v.normalize();
  }

  /** {@code v} divided by its length. */
  public static DVec4 normalize(DVec4 v) {
    return v.normalize();
  }

  /** {@code normal} if {@code reference} faces {@code incident}, else its opposite. */
  public static Vec2 faceForward(Vec2 normal, Vec2 incident, Vec2 reference) {
    return reference.dot(incident) < 0 ? normal : normal.neg();
  }

  /** {@code normal} if {@code reference} faces {@code incident}, else its opposite. */
  public static Vec3 faceForward(Vec3 normal, Vec3 incident, Vec3 reference) {
    return reference.dot(incident) < 0 ? normal : normal.neg();
  }

  /** {@code normal} if {@code reference} faces {@code incident}, else its opposite. */
  public static Vec4 faceForward(Vec4 normal, Vec4 incident, Vec4 reference) {
    return reference.dot(incident) < 0 ? normal : normal.neg();
  }

  /** {@code normal} if {@code reference} faces {@code incident}, else its opposite. */
  public static DVec2 faceForward(DVec2 normal, DVec2 incident, DVec2 reference) {
    return reference.dot(incident) < 0 ? normal : normal.neg();
  }

  /** {@code normal} if {@code reference} faces {@code incident}, else its opposite. */
  public static DVec3 faceForward(DVec3 normal, DVec3 incident, DVec3 reference) {
    return reference.dot(incident) < 0 ? normal : normal.neg();
  }

  /** {@code normal} if {@code reference} faces {@code incident}, else its opposite. */
  public static DVec4 faceForward(DVec4 normal, DVec4 incident, DVec4 reference) {
    return reference.dot(incident) < 0 ? normal : normal.neg();
  }

  /** The mirrored direction; see {@link Vec2#reflect}. */
  public static Vec2 reflect(Vec2 incident, Vec2 normal) {
    return incident.reflect(normal);
  }

  /** The mirrored direction; see {@link Vec3#reflect}. */
  public static Vec3 reflect(Vec3 incident, Vec3 normal) {
    return incident.reflect(normal);
  }

  /** The mirrored direction; see {@link Vec4#reflect}. */
  public static Vec4 reflect(Vec4 incident, Vec4 normal) {
    return incident.reflect(normal);
  }

  /** The mirrored direction; see {@link DVec2#reflect}. */
  public static DVec2 reflect(DVec2 incident, DVec2 normal) {
    return incident.reflect(normal);
  }

  /** The mirrored direction; see {@link DVec3#reflect}. */
  public static DVec3 reflect(DVec3 incident, DVec3 normal) {
    return incident.reflect(normal);
  }

  /** The mirrored direction; see {@link DVec4#reflect}. */
  public static DVec4 reflect(DVec4 incident, DVec4 normal) {
    return incident.reflect(normal);
  }

  /** The refracted direction; see {@link Vec2#refract}. */
  public static Vec2 refract(Vec2 incident, Vec2 normal, float eta) {
    return incident.refract(normal, eta);
  }

  /** The refracted direction; see {@link Vec3#refract}. */
  public static Vec3 refract(Vec3 incident, Vec3 normal, float eta) {
    return incident.refract(normal, eta);
  }

  /** The refracted direction; see {@link Vec4#refract}. */
  public static Vec4 refract(Vec4 incident, Vec4 normal, float eta) {
    return incident.refract(normal, eta);
  }

  /** The refracted direction; see {@link DVec2#refract}. */
  public static DVec2 refract(DVec2 incident, DVec2 normal, double eta) {
    return incident.refract(normal, eta);
  }

  /** The refracted direction; see {@link DVec3#refract}. */
  public static DVec3 refract(DVec3 incident, DVec3 normal, double eta) {
    return incident.refract(normal, eta);
  }

  /** The refracted direction; see {@link DVec4#refract}. */
  public static DVec4 refract(DVec4 incident, DVec4 normal, double eta) {
    return incident.refract(normal, eta);
  }

  /** A uniform multiple of 2<sup>-24</sup> in [0, 1). In kernels only; takes one draw. */
  public static float randomFloat() {
    return RandomDraws.uniformFloat();
  }

  /** A uniform multiple of 2<sup>-53</sup> in [0, 1). In kernels only; takes one draw. */
  public static double randomDouble() {
    return RandomDraws.uniformDouble();
  }

  /** A uniform int of either sign. In kernels only; takes one draw. */
  public static int randomInt() {
    return RandomDraws.uniformInt();
  }

  /**
   * A uniform int in [0, bound); a bound below 1 throws {@link IllegalArgumentException}. In
   * kernels only; takes one draw.
   */
  public static int randomInt(int bound) {
    return RandomDraws.uniformInt(bound);
  }

  /** A uniform long of either sign. In kernels only; takes one draw. */
  public static long randomLong() {
    return RandomDraws.uniformLong();
  }

  /**
   * A normal deviate with mean 0 and variance 1, at most 7.5 in magnitude. In kernels only; takes
   * one draw.
   */
  public static float randomGaussian() {
    return RandomDraws.gaussian();
  }
}
