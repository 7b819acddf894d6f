package dev.weft.internal.storage.layout;

/** The machine types that memory holds and the compiler computes with. */
public enum Scalar {
  /** A condition. It is never stored; memory holds booleans as {@link #I8}. */
  BOOL(1),
  I8(8),
  I16(16),
  I32(32),
  I64(64),
  F32(32),
  F64(64);

  private final int bits;

  Scalar(int bits) {
    this.bits = bits;
  }

  public int bits() {
    return bits;
  }

  public int bytes() {
    return bits / 8;
  }

  public boolean isFloat() {
    return this == F32 || this == F64;
  }

  /** The integer type of the same width. */
  public Scalar asInteger() {
    return this == F32 ? I32 : this == F64 ? I64 : this;
  }

  /** The integer type of 8, 16, 32 or 64 bits. */
  public static Scalar integer(long bits) {
    return bits == 8 ? I8 : bits == 16 ? I16 : bits == 32 ? I32 : I64;
  }

  /** How a Java primitive is stored. */
  public static Scalar storing(Class<?> primitive) {
    if (primitive == boolean.class || primitive == byte.class) {
      return I8;
    }
    return primitive == short.class || primitive == char.class ? I16 : computing(primitive);
  }

  /** How the JVM computes with a Java primitive. */
  public static Scalar computing(Class<?> primitive) {
    if (primitive == long.class) {
      return I64;
    }
    return primitive == float.class ? F32 : primitive == double.class ? F64 : I32;
  }

  /** Cuts bits to this type's width, in the form that constants keep: sign-extended. */
  public long normalise(long value) {
    return this == BOOL ? value & 1 : value << (64 - bits) >> (64 - bits);
  }
}
