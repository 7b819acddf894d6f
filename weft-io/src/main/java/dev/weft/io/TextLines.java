package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.math.Vec3;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The words on the lines of a text file, as OBJ and STL have them. No line is held whole, so one
 * that never ends takes no memory.
 */
final class TextLines implements Closeable {
  private static final int LONGEST_WORD = 512;

  private final Reader reader;
  private final StringBuilder word = new StringBuilder();
  private final char[] buffer = new char[1 << 16];
  private int at;
  private int end;
  private long line = 1;

  TextLines(Path path) throws IOException {
    var input = new BufferedInputStream(Files.newInputStream(path));
    input.mark(1);
    // No UTF-8 starts with these bytes, and UTF-16's byte-order marks do.
    boolean isWide = input.read() >= 0xFE;
    input.reset();
    reader = new InputStreamReader(input, isWide ? UTF_16 : UTF_8);
  }

  private int peek() throws IOException {
    if (at == end) {
      at = 0;
      end = Math.max(reader.read(buffer), 0);
    }
    return at == end ? -1 : buffer[at];
  }

  private static boolean endsLine(int c) {
    return c == '\n' || c == '\r' || c < 0;
  }

  /** Control characters and byte-order marks are passed over, as white space is. */
  private static boolean separates(int c) {
    return c <= ' ' || c == 0xA0 || c == 0xFEFF;
  }

  /** Moves to the end of this line. */
  void skipLine() throws IOException {
    while (!endsLine(peek())) {
      at++;
    }
  }

  /** Passes over some words, or as many as this line has. */
  void skipWords(int count) throws IOException {
    for (int n = 0; n < count; n++) {
      var _ = word();
    }
  }

  /** Drops the rest of this line, and says whether there is another. */
  boolean nextLine() throws IOException {
    skipLine();
    if (peek() < 0) {
      return false;
    }
    if (buffer[at++] == '\r' && peek() == '\n') {
      at++;
    }
    line++;
    return true;
  }

  /** The next word, or "" at the line's end or a {@code #}. A backslash continues a line. */
  String word() throws IOException {
    while (!endsLine(peek()) && (separates(peek()) || peek() == '\\')) {
      if (buffer[at++] == '\\') {
        var _ = nextLine();
      }
    }
    word.setLength(0);
    while (!separates(peek()) && peek() != '#' && peek() != '\\') {
      if (word.append(buffer[at++]).length() > LONGEST_WORD) {
        throw fault("there is a word of more than " + LONGEST_WORD + " characters");
      }
    }
    return peek() == '#' ? beforeHash(word.toString()) : word.toString();
  }

  /** The {@code #} of a number such as {@code 1.#INF} starts no comment. */
  private String beforeHash(String start) throws IOException {
    if (!start.endsWith("1.")) {
      return start;
    }
    String whole = start + freeWord();
    if (FloatText.isNonFinite(whole)) {
      return whole;
    }
    skipLine();
    return start;
  }

  /**
   * The next word of free text, in which no character is special, or "" at the line's end. A long
   * one is cut short.
   */
  String freeWord() throws IOException {
    while (!endsLine(peek()) && separates(peek())) {
      at++;
    }
    word.setLength(0);
    for (; !separates(peek()); at++) {
      if (word.length() < LONGEST_WORD) {
        word.append(buffer[at]);
      }
    }
    return word.toString();
  }

  Vec3 point() throws IOException {
    return new Vec3(number(), number(), number());
  }

  private float number() throws IOException {
    String text = word();
    try {
      return FloatText.parseFloat(text);
    } catch (NumberFormatException e) {
      throw fault(
          text.isEmpty()
              ? "a vertex has fewer than three numbers"
              : quote(text)
                  + " is not a number"
                  + (text.contains(",") ? "; save it with decimal points and no commas" : ""));
    }
  }

  long line() {
    return line;
  }

  FileFormatException fault(String cause) {
    return new FileFormatException("line " + line + ": " + cause);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
