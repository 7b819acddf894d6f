package dev.weft.io;

import java.io.EOFException;
import java.io.IOException;
import java.util.Locale;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** A file is damaged, is of another format, or does not hold what was asked for. */
public final class FileFormatException extends IOException {
  private static final long serialVersionUID = 1;

  /** Something that reads a file. */
  interface Reading<T> {
    T run() throws IOException;
  }

  FileFormatException(String message) {
    super(message);
  }

  FileFormatException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Reads, and puts the name of the file, or of a part of it, before any complaint. */
  static <T> T naming(Object place, Reading<T> reading) throws IOException {
    try {
      return reading.run();
    } catch (FileFormatException e) {
      var named = new FileFormatException(place + ": " + e.getMessage(), e.getCause());
      named.setStackTrace(e.getStackTrace());
      throw named;
    } catch (EOFException e) {
      throw new FileFormatException(place + ": it is truncated", e);
    } catch (ZipException e) {
      throw new FileFormatException(
          place + ": the archive is truncated or damaged (" + e.getMessage() + ")", e);
    }
  }

  /** A count with its thousands set apart, for a message. */
  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Text from a file, cut short and without control characters, for a message. */
  static String quote(@Nullable Object text) {
    String whole = String.valueOf(text);
    String start = whole.length() > 80 ? whole.substring(0, 80) + "..." : whole;
    return "'" + start.replaceAll("\\p{Cc}", "?") + "'";
  }
}
