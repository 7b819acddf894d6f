package dev.weft.internal.analysis;

import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * The quotient or the remainder of a number, however it is spelled: {@code n >> 3} is a quotient by
 * 8, and {@code n & 7} the remainder that goes with it.
 */
public record Digit(Value number, Value radix, boolean isQuotient, Rounding rounding) {
  /** How the quotient is rounded. All agree where the number is not negative. */
  public enum Rounding {
    TOWARDS_ZERO,
    DOWN,
    UNSIGNED
  }

  /** A value as a digit, if it is one. */
  public static @Nullable Digit of(Value value) {
    if (!(value.op() instanceof Binary op) || value.scalar().isFloat()) {
      return null;
    }
    Value number = value.operand(0);
    Value by = value.operand(1);
    int distance = (int) by.bits() & (value.scalar().bits() - 1);
    boolean shifts = by.isConstant() && distance < value.scalar().bits() - 1;
    boolean masks = by.isConstant() && by.bits() > 0 && (by.bits() & (by.bits() + 1)) == 0;
    return switch (op) {
      case DIV, REM -> new Digit(number, by, op == Binary.DIV, Rounding.TOWARDS_ZERO);
      case UNSIGNED_DIV, UNSIGNED_REM ->
          new Digit(number, by, op == Binary.UNSIGNED_DIV, Rounding.UNSIGNED);
      case SHIFT_RIGHT ->
          shifts ? new Digit(number, by.like(1L << distance), true, Rounding.DOWN) : null;
      case UNSIGNED_SHIFT_RIGHT ->
          shifts ? new Digit(number, by.like(1L << distance), true, Rounding.UNSIGNED) : null;
      case AND ->
          masks && by.like(by.bits() + 1).bits() > 0
              ? new Digit(number, by.like(by.bits() + 1), false, Rounding.DOWN)
              : null;
      default -> null;
    };
  }

  /** Whether this is a quotient, and another the remainder that gives the number back with it. */
  boolean complements(Digit other) {
    boolean alike =
        rounding == other.rounding
            || (rounding == Rounding.UNSIGNED && other.rounding == Rounding.DOWN);
    return isQuotient
        && !other.isQuotient
        && alike
        && number.equals(other.number)
        && radix.equals(other.radix);
  }
}
