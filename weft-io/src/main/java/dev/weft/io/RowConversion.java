package dev.weft.io;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** Copies each column of some rows to the column at the same position in others. */
record RowConversion(Row from, Row to) {
  /**
   * Throws if a column's type rules out an exact copy. Integers are judged by their values instead,
   * as they are copied, because NumPy makes {@code int64} unless it is told otherwise.
   *
   * @param rounding whether any number may be rounded to a float or a double
   */
  void requireFit(boolean rounding) throws FileFormatException {
    for (int c = 0; c < from.columns().size(); c++) {
      Primitive source = from.columns().get(c).type();
      Primitive target = to.columns().get(c).type();
      if (target.isFloat() ? !rounding && source.digits() > target.digits() : source.isFloat()) {
        throw new FileFormatException(
            "%s holds %s, which could lose bits as %s; load it as another type, or convert it first"
                .formatted(subject(c), source, target));
      }
    }
  }

  private String subject(int column) {
    String name = from.columns().get(column).name();
    return name.isEmpty() || name.startsWith("[") ? "it" : FileFormatException.quote(name);
  }

  /** Whether the types leave room for a value that does not fit. */
  boolean canFail() {
    return IntStream.range(0, from.columns().size()).anyMatch(this::canFail);
  }

  private boolean canFail(int column) {
    Column source = from.columns().get(column);
    Column target = to.columns().get(column);
    boolean wider = source.least() < target.least() || source.most() > target.most();
    // A bool's byte may hold anything, and a uint64 more than most() can say.
    boolean loose = source.type() == Primitive.BOOL || source.type() == Primitive.UINT64;
    return !target.type().isFloat() && (wider || loose);
  }

  /** Whether the two rows are the same bytes, with no gaps. */
  boolean isIdentity() {
    int filled = 0;
    for (int c = 0; c < from.columns().size(); c++) {
      Column source = from.columns().get(c);
      Column target = to.columns().get(c);
      if (source.type() != target.type()
          || source.offset() != target.offset()
          || source.swapped() != target.swapped()) {
        return false;
      }
      filled += source.type().bytes();
    }
    return filled == from.bytes() && filled == to.bytes();
  }

  void apply(MemorySegment source, MemorySegment target, long count) throws FileFormatException {
    for (int c = 0; c < from.columns().size() && count > 0; c++) {
      Column in = from.columns().get(c);
      Column out = to.columns().get(c);
      if (in.type() == out.type() && in.swapped() == out.swapped() && !canFail(c)) {
        copyBytes(source.asSlice(in.offset()), target.asSlice(out.offset()), in.type(), count);
      } else if (!out.type().isFloat()) {
        copyIntegers(c, source, target, count);
      } else if (in.type() == out.type()) {
        // As bits, which keeps the payloads of NaNs.
        for (long n = 0; n < count; n++) {
          out.setBits(target, n * to.bytes(), in.bits(source, n * from.bytes()));
        }
      } else {
        for (long n = 0; n < count; n++) {
          out.setNumber(target, n * to.bytes(), in.number(source, n * from.bytes()));
        }
      }
    }
  }

  /** The usual case, in which nothing needs decoding or checking. */
  private void copyBytes(MemorySegment source, MemorySegment target, Primitive type, long count) {
    long in = from.bytes();
    long out = to.bytes();
    if (type.bytes() == 4) {
      for (long n = 0; n < count; n++) {
        target.set(JAVA_INT_UNALIGNED, n * out, source.get(JAVA_INT_UNALIGNED, n * in));
      }
    } else {
      for (long n = 0; n < count; n++) {
        MemorySegment.copy(source, n * in, target, n * out, type.bytes());
      }
    }
  }

  private void copyIntegers(int column, MemorySegment source, MemorySegment target, long count)
      throws FileFormatException {
    Column in = from.columns().get(column);
    Column out = to.columns().get(column);
    long least = Math.max(out.least(), in.type().least());
    long most = out.most();
    for (long n = 0; n < count; n++) {
      long value = in.bits(source, n * from.bytes());
      if (value < least || value > most) {
        throw new FileFormatException(
            "%s holds %s, which is outside %s (%s to %s)"
                .formatted(
                    subject(column),
                    in.type().isSigned() ? value : Long.toUnsignedString(value),
                    out.constants().isEmpty() ? out.type() : "the enum's ordinals",
                    out.least(),
                    most));
      }
      out.setBits(target, n * to.bytes(), value);
    }
  }
}
