package dev.weft.internal.lower.simt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Arithmetic on bits against Java's own, on edge cases and on numbers that nearly cancel. */
class SoftDoubleTest {
  private static final double[] EDGES = {
    0,
    1,
    0.5,
    1.5,
    2.5,
    Double.MIN_VALUE,
    Double.MIN_NORMAL,
    Double.MAX_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NaN,
    0x1p52,
    0x1p63,
    Float.MAX_VALUE,
    Float.MIN_VALUE,
    0x1p-150
  };

  private final SplittableRandom random = new SplittableRandom(1);

  private double any() {
    double magnitude =
        switch (random.nextInt(5)) {
          case 0 -> EDGES[random.nextInt(EDGES.length)];
          case 1 -> Double.longBitsToDouble(random.nextLong() >>> random.nextInt(1, 20));
          case 2 ->
              Math.scalb(
                  (double) (random.nextLong() >>> random.nextInt(11, 64)), random.nextInt(-60, 20));
          case 3 -> Float.intBitsToFloat(random.nextInt());
          default -> random.nextDouble(4);
        };
    return random.nextBoolean() ? magnitude : -magnitude;
  }

  private double near(double value) {
    return random.nextBoolean()
        ? any()
        : Double.longBitsToDouble(bits(value) + random.nextInt(-2, 3));
  }

  private static long bits(double value) {
    return Double.doubleToRawLongBits(value);
  }

  private static void same(double expected, long actual, String operation, double... operands) {
    assertEquals(
        expected, Double.longBitsToDouble(actual), () -> operation + Arrays.toString(operands));
  }

  @Test
  void arithmeticGivesJavasBits() {
    for (int n = 0; n < 300_000; n++) {
      double a = any();
      double b = near(-a);
      double c = near(-a * b);
      long x = bits(a);
      long y = bits(b);
      same(a + b, SoftDouble.add(x, y), "add", a, b);
      same(a - b, SoftDouble.sub(x, y), "sub", a, b);
      same(a * b, SoftDouble.mul(x, y), "mul", a, b);
      same(a / b, SoftDouble.div(x, y), "div", a, b);
      same(Math.fma(a, b, c), SoftDouble.fma(x, y, bits(c)), "fma", a, b, c);
      same(Math.min(a, b), SoftDouble.min(x, y), "min", a, b);
      same(Math.max(a, b), SoftDouble.max(x, y), "max", a, b);
      same(Math.sqrt(a), SoftDouble.sqrt(x), "sqrt", a);
      same(Math.floor(a), SoftDouble.floor(x), "floor", a);
      same(Math.ceil(a), SoftDouble.ceil(x), "ceil", a);
      same(Math.rint(a), SoftDouble.rint(x), "rint", a);
      assertEquals(
          List.of(a == -b, a < -b, a <= -b),
          List.of(
              SoftDouble.equal(x, bits(-b)),
              SoftDouble.less(x, bits(-b)),
              SoftDouble.most(x, bits(-b))),
          () -> a + " and " + -b);
    }
  }

  @Test
  void conversionsAndFloatMultiplyAddsGiveJavasBits() {
    for (int n = 0; n < 300_000; n++) {
      double a = any();
      long whole = n == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
      float x = (float) a;
      float y = (float) any();
      float z = (float) near(-x * y);
      same((double) whole, SoftDouble.whole(whole), "whole", (double) whole);
      same(x, SoftDouble.widen(Float.floatToRawIntBits(x)), "widen", x);
      assertEquals(x, Float.intBitsToFloat(SoftDouble.narrow(bits(a))), () -> "narrow " + a);
      assertEquals((long) a, SoftDouble.truncate(bits(a)), () -> "truncate " + a);
      int single =
          SoftDouble.single(
              Float.floatToRawIntBits(x), Float.floatToRawIntBits(y), Float.floatToRawIntBits(z));
      same(Math.fma(x, y, z), bits(Float.intBitsToFloat(single)), "single", x, y, z);
      same(Math.fma(x, y, z), bits(Softening.throughDoubles(x, y, z)), "through doubles", x, y, z);
    }
  }

  @Test
  void aFloatMultiplyAddIsNotRoundedTwice() {
    float a = 1 + 0x1p-12f;
    float expected = Math.fma(a, a, 0x1p-80f);
    assertNotEquals(expected, (float) ((double) a * a + 0x1p-80f));
    assertEquals(expected, Softening.throughDoubles(a, a, 0x1p-80f));
    int bits = Float.floatToRawIntBits(a);
    assertEquals(
        expected,
        Float.intBitsToFloat(SoftDouble.single(bits, bits, Float.floatToRawIntBits(0x1p-80f))));
  }
}
