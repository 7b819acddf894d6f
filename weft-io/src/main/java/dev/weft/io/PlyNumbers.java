package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The numbers after a PLY header, in text or in binary. A double holds every one exactly. */
final class PlyNumbers {
  private static final int MAX_WORD = 512;

  private final InputStream input;
  private final @Nullable ByteOrder order;
  private final StringBuilder word = new StringBuilder();

  /** A buffer of its own, because BufferedInputStream takes a lock for every byte. */
  private final byte[] buffer = new byte[1 << 16];

  private int at;
  private int end;

  PlyNumbers(InputStream input, @Nullable ByteOrder order) {
    this.input = input;
    this.order = order;
  }

  private int peek() throws IOException {
    if (at == end) {
      at = 0;
      end = Math.max(input.read(buffer), 0);
    }
    return at == end ? -1 : buffer[at] & 255;
  }

  /** Whether anything is left but the white space that some writers end with. */
  boolean hasMore() throws IOException {
    while (Character.isWhitespace(peek())) {
      at++;
    }
    return peek() >= 0;
  }

  /** In text, checks that a row has ended with its line, so that no value is taken for another. */
  void endRow() throws IOException {
    if (order == null && !atEndOfLine()) {
      throw new FileFormatException("it has more numbers than the header declares");
    }
  }

  /** In text, moves to the next line that is not blank. */
  void startRow() throws IOException {
    if (order == null && !hasMore()) {
      throw new EOFException();
    }
  }

  private boolean atEndOfLine() throws IOException {
    while (peek() != '\n' && peek() != '\r' && Character.isWhitespace(peek())) {
      at++;
    }
    return peek() == '\n' || peek() == '\r' || peek() < 0;
  }

  double next(Primitive type) throws IOException {
    return order == null ? text(type) : binary(type, order);
  }

  private double binary(Primitive type, ByteOrder order) throws IOException {
    long bits = 0;
    for (int n = 0; n < type.bytes(); n++) {
      if (peek() < 0) {
        throw new EOFException();
      }
      bits = (bits << 8) | (buffer[at++] & 255);
    }
    int unused = 64 - 8 * type.bytes();
    long raised = order.equals(ByteOrder.BIG_ENDIAN) ? bits << unused : Long.reverseBytes(bits);
    return switch (type) {
      case FLOAT32 -> Float.intBitsToFloat((int) (raised >> unused));
      case FLOAT64 -> Double.longBitsToDouble(raised);
      default -> (double) (type.isSigned() ? raised >> unused : raised >>> unused);
    };
  }

  private double text(Primitive type) throws IOException {
    if (atEndOfLine()) {
      throw peek() < 0
          ? new EOFException()
          : new FileFormatException("it has fewer numbers than the header declares");
    }
    word.setLength(0);
    while (peek() >= 0 && !Character.isWhitespace(peek()) && word.length() <= MAX_WORD) {
      word.append((char) (buffer[at++] & 255));
    }
    try {
      String text = word.toString();
      double value =
          type == Primitive.FLOAT32 ? FloatText.parseFloat(text) : FloatText.parseDouble(text);
      boolean whole = value == Math.rint(value);
      boolean fits = whole && value >= (double) type.least() && value <= (double) type.most();
      if (word.length() <= MAX_WORD && (type.isFloat() || fits)) {
        return value;
      }
      throw new FileFormatException(quote(word) + " is not a value of type " + type);
    } catch (NumberFormatException e) {
      throw new FileFormatException(quote(word) + " is not a number", e);
    }
  }
}
