package dev.weft.internal.storage.layout;

import java.util.List;

/** Converts between boxed primitives and their bits, sign-extended to a {@code long}. */
public final class Boxes {
  private static final List<Class<?>> PRIMITIVES =
      List.of(
          int.class,
          float.class,
          long.class,
          double.class,
          boolean.class,
          byte.class,
          short.class,
          char.class);
  private static final List<Class<?>> BOXES =
      List.of(
          Integer.class,
          Float.class,
          Long.class,
          Double.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Character.class);

  private Boxes() {}

  /** The primitive type of a box class; any other class is returned as it is. */
  public static Class<?> unwrap(Class<?> type) {
    return isBox(type) ? PRIMITIVES.get(BOXES.indexOf(type)) : type;
  }

  /** The box class of a primitive type; any other class is returned as it is. */
  public static Class<?> wrap(Class<?> type) {
    return PRIMITIVES.contains(type) ? BOXES.get(PRIMITIVES.indexOf(type)) : type;
  }

  public static boolean isBox(Class<?> type) {
    return BOXES.contains(type);
  }

  public static long bits(Object box) {
    // A launch calls this, and a pattern switch is slow until it is compiled.
    if (box instanceof Float value) {
      return Float.floatToRawIntBits(value);
    } else if (box instanceof Double value) {
      return Double.doubleToRawLongBits(value);
    } else if (box instanceof Number value) {
      return value.longValue();
    } else if (box instanceof Boolean value) {
      return value ? 1 : 0;
    }
    return (Character) box;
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
