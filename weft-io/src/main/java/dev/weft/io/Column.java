package dev.weft.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.List;

/**
 * One scalar of a {@link Row}.
 *
 * @param name its path in the element, such as {@code body.velocity[2]}; empty for a plain number
 * @param swapped whether its bytes are in the other order than this machine's
 * @param constants of the enum whose ordinal it is, if it is one
 */
record Column(String name, Primitive type, int offset, boolean swapped, List<String> constants) {
  Column(String name, Primitive type, int offset, ByteOrder order) {
    this(name, type, offset, type.bytes() > 1 && !order.equals(ByteOrder.nativeOrder()), List.of());
  }

  Column at(int moved) {
    return new Column(name, type, moved, swapped, constants);
  }

  long least() {
    return constants.isEmpty() ? type.least() : 0;
  }

  long most() {
    return constants.isEmpty() ? type.most() : constants.size() - 1;
  }

  /** The value of an integer, or the bits of a float, in the row that starts at a position. */
  long bits(MemorySegment rows, long row) {
    long at = row + offset;
    int unused = 64 - 8 * type.bytes();
    long bits =
        switch (type.bytes()) {
          case 1 -> rows.get(JAVA_BYTE, at);
          case 2 -> rows.get(JAVA_SHORT_UNALIGNED, at);
          case 4 -> rows.get(JAVA_INT_UNALIGNED, at);
          default -> rows.get(JAVA_LONG_UNALIGNED, at);
        };
    long raised = swapped ? Long.reverseBytes(bits) >>> unused << unused : bits << unused;
    return type.isSigned() ? raised >> unused : raised >>> unused;
  }

  void setBits(MemorySegment rows, long row, long bits) {
    long at = row + offset;
    long stored = swapped ? Long.reverseBytes(bits) >>> (64 - 8 * type.bytes()) : bits;
    switch (type.bytes()) {
      case 1 -> rows.set(JAVA_BYTE, at, (byte) stored);
      case 2 -> rows.set(JAVA_SHORT_UNALIGNED, at, (short) stored);
      case 4 -> rows.set(JAVA_INT_UNALIGNED, at, (int) stored);
      default -> rows.set(JAVA_LONG_UNALIGNED, at, stored);
    }
  }

  double number(MemorySegment rows, long row) {
    long bits = bits(rows, row);
    return switch (type) {
      case FLOAT16 -> Float.float16ToFloat((short) bits);
      case FLOAT32 -> Float.intBitsToFloat((int) bits);
      case FLOAT64 -> Double.longBitsToDouble(bits);
      default -> (double) bits;
    };
  }

  /** Sets a float or a double. */
  void setNumber(MemorySegment rows, long row, double value) {
    setBits(
        rows,
        row,
        type == Primitive.FLOAT32
            ? Float.floatToRawIntBits((float) value)
            : Double.doubleToRawLongBits(value));
  }
}
