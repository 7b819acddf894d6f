package dev.weft.tests.language;

import static dev.weft.math.Maths.ivec2;
import static dev.weft.tests.language.Kernels.sameAsJava;

import dev.weft.Device;
import dev.weft.math.IVec2;
import dev.weft.tests.ExactFloats;
import dev.weft.tests.OnEveryDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;

/** The JDK's own code in kernels. */
class LibraryTest {
  private static long mix(long... values) {
    long hash = 0;
    for (long value : values) {
      hash = hash * 1_000_003 + value;
    }
    return hash;
  }

  private static long mixBits(double... values) {
    long hash = 0;
    for (double value : values) {
      hash = hash * 1_000_003 + Double.doubleToLongBits(value);
    }
    return hash;
  }

  private static double awkward(int i) {
    return switch (i % 23) {
      case 0 -> Double.NaN;
      case 1 -> -0.0;
      case 2 -> 0;
      case 3 -> Double.POSITIVE_INFINITY;
      case 4 -> -Double.MIN_VALUE;
      case 5 -> Float.MIN_VALUE;
      case 6 -> Double.longBitsToDouble(i * 0x9e37_79b9_7f4a_7c15L);
      default -> (i - 500) * 0.25;
    };
  }

  @OnEveryDevice
  @SuppressWarnings("UnnecessaryLongToIntConversion")
  void mathOnIntegers(Device device) {
    sameAsJava(
        device,
        i -> {
          int a = (i - 500) * 4099;
          int b = i % 19 * 2 - 19;
          long w = a * 0x1_0000_0001L;
          return mix(
              Math.abs(a),
              Math.abs(w),
              Math.absExact(a),
              Math.min(a, b),
              Math.max(w, b),
              Math.clamp(w, -9, 99),
              Math.clamp(w, -9L, 99L),
              Math.floorDiv(a, b),
              Math.floorMod(a, b),
              Math.floorDiv(w, b),
              Math.floorMod(w, b),
              Math.floorDiv(a, 8),
              Math.floorMod(w, 8L),
              Math.ceilDiv(a, b),
              Math.ceilMod(a, b),
              Math.ceilDiv(w, b),
              Math.ceilMod(w, b),
              Math.floorDivExact(a, b),
              Math.ceilDivExact(a, b),
              Math.divideExact(w, b),
              Math.addExact(a, b),
              Math.subtractExact(w, b),
              Math.multiplyExact(a, b),
              Math.multiplyExact(w, b),
              Math.incrementExact(a),
              Math.decrementExact(w),
              Math.negateExact(a),
              Math.toIntExact(w >> 32),
              Math.multiplyFull(a, a),
              Math.multiplyHigh(w, w),
              Math.unsignedMultiplyHigh(w, w),
              Math.unsignedMultiplyExact(i, 7),
              Math.powExact(b, i % 5),
              Math.unsignedPowExact((long) i, i % 5));
        });
  }

  @OnEveryDevice
  void mathThatIsExactOnDoubles(Device device) {
    ExactFloats.assumeOn(device);
    sameAsJava(
        device,
        i -> {
          double x = awkward(i);
          double y = awkward(i / 23);
          return mixBits(
              Math.abs(x),
              Math.sqrt(x),
              Math.floor(x),
              Math.ceil(x),
              Math.rint(x),
              (double) Math.round(x),
              Math.min(x, y),
              Math.max(x, y),
              Math.fma(x, y, 0.1),
              Math.clamp(x, -1, 2),
              Math.signum(x),
              Math.copySign(x, Double.isNaN(y) ? 1 : y),
              Math.ulp(x),
              Math.getExponent(x),
              Math.nextUp(x),
              Math.nextDown(x),
              Math.nextAfter(x, y),
              Math.scalb(x, 3 * i - 1500),
              Math.toRadians(x),
              Math.toDegrees(x),
              Math.IEEEremainder(x, y),
              x % y,
              StrictMath.sqrt(y));
        });
  }

  @OnEveryDevice
  void mathThatIsExactOnFloats(Device device) {
    ExactFloats.assumeOn(device);
    sameAsJava(
        device,
        i -> {
          float x = (float) awkward(i);
          float y = (float) awkward(i / 23);
          return mixBits(
              Math.abs(x),
              Math.round(x),
              Math.min(x, y),
              Math.max(x, y),
              Math.fma(x, y, 0.1f),
              Math.clamp(x, -1, 2),
              Math.signum(x),
              Math.copySign(x, Double.isNaN(y) ? 1 : y),
              Math.ulp(x),
              Math.getExponent(x),
              Math.nextUp(x),
              Math.nextDown(x),
              Math.nextAfter(x, y),
              Math.scalb(x, i - 500),
              x % y);
        });
  }

  @OnEveryDevice
  void staticsOfIntegerAndLong(Device device) {
    sameAsJava(
        device,
        i -> {
          int a = i * 0x9e37_79b9;
          return mix(
              Integer.bitCount(a),
              Integer.numberOfLeadingZeros(i),
              Integer.numberOfTrailingZeros(a),
              Integer.highestOneBit(i),
              Integer.lowestOneBit(a),
              Integer.reverse(a),
              Integer.reverseBytes(a),
              Integer.rotateLeft(a, i),
              Integer.rotateRight(a, i),
              Integer.compress(a, i),
              Integer.expand(a, i),
              Integer.signum(a),
              Integer.compare(a, i),
              Integer.compareUnsigned(a, i),
              Integer.divideUnsigned(a, i + 1),
              Integer.remainderUnsigned(a, i + 1),
              Integer.toUnsignedLong(a),
              Byte.toUnsignedInt((byte) a),
              Short.reverseBytes((short) a),
              Boolean.compare(a > 0, i > 9));
        });
    sameAsJava(
        device,
        i -> {
          long a = i * 0x9e37_79b9_7f4a_7c15L;
          return mix(
              Long.bitCount(a),
              Long.numberOfLeadingZeros(i),
              Long.numberOfTrailingZeros(a),
              Long.highestOneBit(i),
              Long.lowestOneBit(a),
              Long.reverse(a),
              Long.reverseBytes(a),
              Long.rotateLeft(a, i),
              Long.compress(a, i),
              Long.expand(a, i),
              Long.signum(a),
              Long.compareUnsigned(a, i),
              Long.divideUnsigned(a, i + 1),
              Long.remainderUnsigned(a, i + 1),
              Long.hashCode(a));
        });
  }

  @OnEveryDevice
  void staticsOfFloatAndDouble(Device device) {
    ExactFloats.assumeOn(device);
    sameAsJava(
        device,
        i -> {
          double x = awkward(i);
          float f = (float) x;
          return mix(
              Float.floatToIntBits(f),
              Float.compare(f, 0),
              Float.hashCode(f),
              Float.isNaN(f) ? 0 : Float.floatToFloat16(f),
              Float.floatToIntBits(Float.float16ToFloat((short) (i * 65))),
              Float.isFinite(f) ? 1 : 0,
              Double.isInfinite(x) ? 1 : 0,
              Double.compare(x, -0.0),
              Double.hashCode(Double.sum(x, 1)));
        });
  }

  @OnEveryDevice
  @SuppressWarnings("CharacterGetNumericValue")
  void staticsOfCharacter(Device device) {
    sameAsJava(
        device,
        i -> {
          char c = (char) (i < 500 ? i : i * 65);
          int point = (i - 3) * 1200;
          return mix(
              Character.isDigit(c) ? 1 : 0,
              Character.isLetter(point) ? 1 : 0,
              Character.isWhitespace(c) ? 1 : 0,
              Character.toUpperCase(c),
              Character.toLowerCase(point),
              Character.getNumericValue(c),
              Character.digit(c, i % 39),
              Character.digit(point, 16),
              Character.isJavaIdentifierPart(c) ? 1 : 0,
              Character.forDigit(i % 20, 16),
              Character.isSurrogate(c) ? 1 : 0,
              Character.compare(c, 'a'),
              Character.charCount(point));
        });
  }

  @OnEveryDevice
  void helpersOfArrays(Device device) {
    int[] captured = {5, 1, 4};
    sameAsJava(
        device,
        i -> {
          int[] a = new int[20];
          Arrays.setAll(a, k -> (k + i) * 37 % 23);
          Arrays.fill(a, i % 5, 6, -1);
          System.arraycopy(a, i % 4, a, 2, 9);
          int[] b = a.clone();
          Arrays.sort(b, i % 3, 20);
          float[] floats = {i, Float.NaN, 0f, -0f, 500};
          Arrays.sort(floats);
          return mix(
              Arrays.hashCode(a),
              Arrays.hashCode(Arrays.copyOf(b, 22)),
              Arrays.hashCode(Arrays.copyOfRange(a, 18, 21)),
              Arrays.hashCode(floats),
              Arrays.binarySearch(b, 3, 20, 7),
              Arrays.equals(captured.clone(), new int[] {5, i, 4}) ? 1 : 0);
        });
  }

  @OnEveryDevice
  void optionals(Device device) {
    Optional<Float> present = Optional.of(2f);
    OptionalInt absent = OptionalInt.empty();
    sameAsJava(
        device,
        i -> {
          Optional<Integer> odd = Optional.of(i).filter(n -> n % 2 == 1);
          OptionalDouble root =
              i % 3 == 0 ? OptionalDouble.empty() : OptionalDouble.of(Math.sqrt(i));
          for (int n = 0; n < i % 4; n++) {
            odd = odd.map(m -> m % 5 == 0 ? null : m + 2);
          }
          return mix(
              odd.orElseGet(() -> -i),
              (long) root.orElse(present.orElseThrow()),
              absent.orElse(i),
              odd.equals(Optional.of(9)) ? 1 : 0);
        });
  }

  @OnEveryDevice
  void helpersOfObjects(Device device) {
    sameAsJava(
        device,
        i -> {
          Integer maybe = i % 3 == 0 ? null : i % 5;
          return mix(
              Objects.hash(i, maybe, 2f),
              Objects.equals(maybe, 2) ? 1 : 0,
              Objects.requireNonNullElse(maybe, -1),
              Objects.requireNonNull(maybe == null ? Integer.valueOf(i) : maybe, "i"),
              Objects.checkIndex(i, 2000),
              Objects.checkFromToIndex(0, i, 2000),
              Objects.checkIndex((long) i, 2000));
        });
  }

  @OnEveryDevice
  void fixedListsComparatorsAndGenerators(Device device) {
    sameAsJava(
        device,
        i -> {
          Comparator<IVec2> order = Comparator.comparingInt(IVec2::x).thenComparingInt(IVec2::y);
          IVec2 least = ivec2(9, 9);
          for (IVec2 next : List.of(ivec2(i % 3, 5), ivec2(1, i % 7), ivec2(i % 2, 6))) {
            least = BinaryOperator.minBy(order).apply(least, next);
          }
          return mix(
              least.x(),
              least.y(),
              Arrays.asList(i, 2, 3).get(i % 3),
              order.reversed().compare(least, ivec2(1, 4)),
              Comparator.<Integer>naturalOrder().compare(i, 9),
              Comparator.<Integer>naturalOrder().reversed().compare(i, 9),
              Comparator.<Integer>reverseOrder().compare(i, 9),
              List.of(i).size(),
              new SplittableRandom(i).nextLong(),
              Map.entry(i, 2).getKey());
        });
  }
}
