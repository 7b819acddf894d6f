package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Scalar;
import java.util.Locale;

/** A scalar, or a vector of more than one lane. */
public record Type(Scalar scalar, int lanes) {
  public static final Type BOOL = of(Scalar.BOOL);
  public static final Type I32 = of(Scalar.I32);
  public static final Type I64 = of(Scalar.I64);

  public static Type of(Scalar scalar) {
    return new Type(scalar, 1);
  }

  public boolean isVector() {
    return lanes > 1;
  }

  /** Another scalar type, with as many lanes. */
  public Type with(Scalar other) {
    return new Type(other, lanes);
  }

  // Written out because a record's own are slow to link and to run before the JIT has seen them.
  @Override
  public boolean equals(Object other) {
    return other instanceof Type that && scalar == that.scalar && lanes == that.lanes;
  }

  @Override
  public int hashCode() {
    return scalar.ordinal() + 8 * lanes;
  }

  @Override
  public String toString() {
    return scalar.name().toLowerCase(Locale.ROOT) + (isVector() ? "x" + lanes : "");
  }
}
