package dev.weft;

/**
 * A packed element type. The packed values of one cell share words, and a dense node that holds
 * nothing else is packed to the bit. A write never disturbs a neighbour, and {@code add} is atomic.
 *
 * @param <T> the type that the values are read and written as
 */
public final class Quant<T> {
  /** How one stored value is encoded. */
  public sealed interface Format {
    /** The bits that one stored value takes. */
    int bits();
  }

  /** See {@link #signed} and {@link #unsigned}. */
  public record Integral(int bits, boolean signed) implements Format {}

  /** See {@link #fixed}. */
  public record Fixed(int bits, float max) implements Format {}

  /** See {@link #floating}. */
  public record Floating(int exponentBits, int fractionBits) implements Format {
    @Override
    public int bits() {
      return 1 + exponentBits + fractionBits;
    }
  }

  /** See {@link #sharedExponent}. */
  public record SharedExponent(int count, int exponentBits, int digitBits) implements Format {
    @Override
    public int bits() {
      return exponentBits + count * digitBits;
    }
  }

  private final Class<T> type;
  private final Format format;

  private Quant(Class<T> type, Format format) {
    this.type = type;
    this.format = format;
  }

  /** Two's complement integers of 1 to 32 bits, which wrap. */
  public static Quant<Integer> signed(int bits) {
    return new Quant<>(Integer.class, new Integral(within("bits", bits, 1, 32), true));
  }

  /** Unsigned integers of 1 to 32 bits, which wrap. */
  public static Quant<Integer> unsigned(int bits) {
    return new Quant<>(Integer.class, new Integral(within("bits", bits, 1, 32), false));
  }

  /**
   * Signed fixed point of 2 to 32 bits, in steps of {@code max / 2^(bits-1)}. A value goes to the
   * nearest step (ties to even) and saturates at {@code -max} and one step below {@code max}. NaN
   * is stored as zero.
   */
  public static Quant<Float> fixed(int bits, float max) {
    if (!(max > 0) || Float.isInfinite(max)) {
      throw new IllegalArgumentException("max must be positive and finite, but is " + max);
    }
    return new Quant<>(Float.class, new Fixed(within("bits", bits, 2, 32), max));
  }

  /** IEEE 754 half precision. */
  public static Quant<Float> half() {
    return floating(5, 10);
  }

  /**
   * A float built as IEEE 754 builds them, with a sign, subnormals, infinities and NaN, from 2 to 8
   * exponent bits and 1 to 23 fraction bits. Values round to nearest, ties to even.
   */
  public static Quant<Float> floating(int exponentBits, int fractionBits) {
    return new Quant<>(
        Float.class,
        new Floating(
            within("exponentBits", exponentBits, 2, 8),
            within("fractionBits", fractionBits, 1, 23)));
  }

  /**
   * A record of floats stored as one exponent and a signed integer of {@code digitBits} bits for
   * each float, in at most 64 bits. The largest component sets the exponent, so the others keep
   * less relative precision. Values round to nearest and saturate, and NaN is stored as zero.
   */
  public static <R extends Record> Quant<R> sharedExponent(
      Class<R> type, int exponentBits, int digitBits) {
    var format =
        new SharedExponent(
            count(type, float.class),
            within("exponentBits", exponentBits, 2, 8),
            within("digitBits", digitBits, 2, 25));
    within("The total of bits", format.bits(), 1, 64);
    return new Quant<>(type, format);
  }

  /** A record, such as a vector, each of whose scalars is packed as this type. */
  public <R extends Record> Quant<R> each(Class<R> record) {
    if (type.isRecord()) {
      throw new IllegalArgumentException(this + " is a record already");
    }
    count(record, type == Integer.class ? int.class : float.class);
    return new Quant<>(record, format);
  }

  public Class<T> type() {
    return type;
  }

  public Format format() {
    return format;
  }

  private static int count(Class<?> type, Class<?> scalar) {
    if (type == scalar) {
      return 1;
    }
    if (!type.isRecord()) {
      throw new IllegalArgumentException(
          "Every scalar of this packed type must be a "
              + scalar
              + ", but one is "
              + type.getName());
    }
    int count = 0;
    for (var component : type.getRecordComponents()) {
      if (component.getType() == type) {
        throw new IllegalArgumentException(type.getName() + " contains itself");
      }
      count += count(component.getType(), scalar);
    }
    return count;
  }

  private static int within(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          name + " must be between " + least + " and " + most + ", but is " + value);
    }
    return value;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Quant<?> that && type == that.type && format.equals(that.format);
  }

  @Override
  public int hashCode() {
    return 31 * type.hashCode() + format.hashCode();
  }

  @Override
  public String toString() {
    return type.getSimpleName() + " as " + format;
  }
}
