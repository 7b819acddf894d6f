package dev.weft.internal.runtime.model;

import dev.weft.Quant;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How one leaf of a field corresponds to a scalar in the user's array or segment.
 *
 * @param leaf a primitive or enum class
 * @param outside the type of the user's scalar
 * @param offset of the user's scalar within its element
 */
record Conversion(Class<?> leaf, Scalar outside, long offset) {
  /** The digits of the integers that a type holds exactly, beside a sign. */
  private static int digits(Scalar scalar) {
    return scalar == Scalar.F32 ? 24 : scalar == Scalar.F64 ? 53 : scalar.bits() - 1;
  }

  private static boolean widens(Scalar from, int digits, Scalar to) {
    return (to.isFloat() || !from.isFloat()) && digits <= digits(to);
  }

  Scalar inside() {
    return Schema.storage(leaf);
  }

  /** Whether every value of the leaf fits the user's type. */
  boolean exportsExactly(Quant.@Nullable Format packing) {
    int digits = leaf == char.class ? 16 : digits(inside());
    if (packing instanceof Quant.Integral integral) {
      digits = Math.min(integral.bits() - (integral.signed() ? 1 : 0), 31);
    }
    return widens(inside(), digits, outside);
  }

  /** Whether every value of the user's type fits the leaf, or is checked by {@link #validate}. */
  boolean importsExactly() {
    return isChecked() ? !outside.isFloat() : widens(outside, digits(outside), inside());
  }

  /** Whether only some of the stored type's values are values of the leaf. */
  boolean isChecked() {
    return leaf.isEnum() || leaf == boolean.class || leaf == char.class;
  }

  /** One more than the largest valid value of a checked leaf. */
  long limit() {
    return leaf.isEnum() ? leaf.getEnumConstants().length : leaf == boolean.class ? 2 : 1 << 16;
  }

  void validate(long bits, long limit) {
    long value = leaf == char.class && outside == Scalar.I16 ? (char) bits : bits;
    if (value < 0 || value >= limit) {
      throw new IllegalArgumentException(value + " does not stand for any " + leaf.getSimpleName());
    }
  }

  long toOutside(long bits) {
    return convert(leaf == char.class ? (char) bits : bits, inside(), outside);
  }

  long toInside(long bits) {
    return convert(bits, outside, inside());
  }

  private static long convert(long bits, Scalar from, Scalar to) {
    if (from == to || !to.isFloat()) {
      return bits;
    }
    double value = from == Scalar.F32 ? Float.intBitsToFloat((int) bits) : (double) bits;
    return to == Scalar.F32
        ? Float.floatToRawIntBits((float) value)
        : Double.doubleToRawLongBits(value);
  }
}
