package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Scalar;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The result of an instruction, a region's parameter, a constant, or a value that does not matter.
 * The first two have identity; the others are equal when they look the same.
 */
public final class Value {
  public static final Value TRUE = of(true);
  public static final Value FALSE = of(false);

  private enum Kind {
    DEFINED,
    CONSTANT,
    UNDEFINED
  }

  private final Kind kind;
  private final Type type;
  private final long bits;
  private final @Nullable Instruction definition;
  private final @Nullable Region parameterOf;

  private Value(
      Kind kind,
      Type type,
      long bits,
      @Nullable Instruction definition,
      @Nullable Region parameterOf) {
    this.kind = kind;
    this.type = type;
    this.bits = bits;
    this.definition = definition;
    this.parameterOf = parameterOf;
  }

  static Value result(Type type, Instruction definition) {
    return new Value(Kind.DEFINED, type, 0, definition, null);
  }

  static Value parameter(Type type, Region region) {
    return new Value(Kind.DEFINED, type, 0, null, region);
  }

  /** A constant with these bits, in every lane. */
  public static Value constant(Type type, long bits) {
    return new Value(Kind.CONSTANT, type, type.scalar().normalise(bits), null, null);
  }

  /** A value that nothing depends on. Passes may put any other in its place. */
  public static Value undefined(Type type) {
    return new Value(Kind.UNDEFINED, type, 0, null, null);
  }

  public static Value of(boolean value) {
    return constant(Type.BOOL, value ? 1 : 0);
  }

  public static Value i32(int value) {
    return constant(Type.I32, value);
  }

  public static Value i64(long value) {
    return constant(Type.I64, value);
  }

  /** A constant of a floating-point type. */
  public static Value floating(Type type, double value) {
    return constant(
        type,
        type.scalar() == Scalar.F32
            ? Float.floatToRawIntBits((float) value)
            : Double.doubleToRawLongBits(value));
  }

  /** A constant of this value's type. */
  public Value like(long constantBits) {
    return constant(type, constantBits);
  }

  public Type type() {
    return type;
  }

  public Scalar scalar() {
    return type.scalar();
  }

  public boolean isConstant() {
    return kind == Kind.CONSTANT;
  }

  public boolean isUndefined() {
    return kind == Kind.UNDEFINED;
  }

  /** Whether this is the constant with these bits. */
  public boolean is(long constantBits) {
    return isConstant() && bits == type.scalar().normalise(constantBits);
  }

  /** A constant's bits, sign-extended; zero for an undefined value. */
  public long bits() {
    return bits;
  }

  /** A floating-point constant's value. */
  public double asDouble() {
    return scalar() == Scalar.F32
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }

  public @Nullable Instruction definition() {
    return definition;
  }

  /** Whether this is the result of an operation. */
  public boolean isA(Op op) {
    return definition != null && definition.op().equals(op);
  }

  /** The operation whose result this is, if any. */
  public @Nullable Op op() {
    return definition == null ? null : definition.op();
  }

  /** An operand of the instruction whose result this is. */
  public Value operand(int position) {
    return Objects.requireNonNull(definition).operands().get(position);
  }

  /** Where it is defined; null for a constant or an undefined value, which can be used anywhere. */
  public @Nullable Region region() {
    return definition != null ? definition.region : parameterOf;
  }

  @Override
  public boolean equals(Object other) {
    return this == other
        || (kind != Kind.DEFINED
            && other instanceof Value that
            && kind == that.kind
            && bits == that.bits
            && type.equals(that.type));
  }

  @Override
  public int hashCode() {
    return kind == Kind.DEFINED
        ? System.identityHashCode(this)
        : 31 * Long.hashCode(bits) + type.hashCode();
  }
}
