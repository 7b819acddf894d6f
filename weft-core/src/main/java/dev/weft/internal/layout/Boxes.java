package dev.weft.internal.layout;

import java.lang.invoke.MethodType;

/** Converts between boxed primitives and their bits, sign-extended to a {@code long}. */
public final class Boxes {
  private Boxes() {}

  /** The primitive type of a box class; any other class is returned as it is. */
  public static Class<?> unwrap(Class<?> type) {
    return MethodType.methodType(type).unwrap().returnType();
  }

  /** The box class of a primitive type; any other class is returned as it is. */
  public static Class<?> wrap(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  public static boolean isBox(Class<?> type) {
    return type != Void.class && unwrap(type) != type;
  }

  public static long bits(Object box) {
    return switch (box) {
      case Float value -> Float.floatToRawIntBits(value);
      case Double value -> Double.doubleToRawLongBits(value);
      case Number value -> value.longValue();
      case Boolean value -> value ? 1 : 0;
      case Character value -> value;
      default -> throw new IllegalArgumentException(box.getClass().getName() + " is not a box");
    };
  }

  public static Object box(Class<?> primitive, long bits) {
    if (primitive == float.class) {
      return Float.intBitsToFloat((int) bits);
    } else if (primitive == int.class) {
      return (int) bits;
    } else if (primitive == double.class) {
      return Double.longBitsToDouble(bits);
    } else if (primitive == long.class) {
      return bits;
    } else if (primitive == boolean.class) {
      return (byte) bits != 0;
    } else if (primitive == byte.class) {
      return (byte) bits;
    } else if (primitive == short.class) {
      return (short) bits;
    }
    return (char) bits;
  }
}
