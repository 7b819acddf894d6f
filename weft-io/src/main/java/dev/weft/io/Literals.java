package dev.weft.io;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Python's literals, in which an array's header is written. A checkpoint's manifest keeps to the
 * part of them that is also JSON. Values are strings, longs, doubles, booleans, lists and maps.
 */
final class Literals {
  /** A list that is written in round brackets. It is read back as a list. */
  record Tuple(List<?> items) {
    @Override
    public String toString() {
      return write(this);
    }
  }

  private static final int MAX_DEPTH = 200;

  /** Python 2 ended long integers with an L. */
  private static final Pattern ATOM =
      Pattern.compile("True|False|(-?\\d+)(\\.\\d+(?:[eE][-+]?\\d+)?)?L?");

  private final String text;
  private final String what;
  private int at;

  private Literals(String text, String what) {
    this.text = text;
    this.what = what;
  }

  /** Strings must need no escapes, which holds for Java's identifiers. */
  static String write(Object value) {
    return switch (value) {
      case String string -> '"' + string + '"';
      case Boolean truth -> truth ? "True" : "False";
      case Tuple(var items) -> "(" + items(items) + (items.size() == 1 ? ",)" : ")");
      case List<?> items -> "[" + items(items) + "]";
      case Map<?, ?> map ->
          map.entrySet().stream()
              .map(entry -> write(entry.getKey()) + ": " + write(entry.getValue()))
              .collect(joining(", ", "{", "}"));
      default -> value.toString();
    };
  }

  private static String items(List<?> items) {
    return items.stream().map(Literals::write).collect(joining(", "));
  }

  /** Parses a dictionary, which messages call {@code what}. */
  static Map<?, ?> parse(String text, String what) throws FileFormatException {
    var parser = new Literals(text, what);
    Object value = parser.value(0);
    parser.skipSpace();
    if (parser.at < text.length()) {
      throw parser.malformed();
    }
    return as(Map.class, value, what);
  }

  /** A parsed value that must be of a type. */
  static <T> T as(Class<T> type, @Nullable Object value, String what) throws FileFormatException {
    if (!type.isInstance(value)) {
      throw new FileFormatException(
          what
              + (value == null ? " is missing" : " cannot be " + FileFormatException.quote(value)));
    }
    return type.cast(value);
  }

  static <T> List<T> listOf(Class<T> type, @Nullable Object value, String what)
      throws FileFormatException {
    List<T> items = new ArrayList<>();
    for (Object item : as(List.class, value, what)) {
      items.add(as(type, item, "an item of " + what));
    }
    return items;
  }

  private Object value(int depth) throws FileFormatException {
    if (depth > MAX_DEPTH) {
      throw new FileFormatException(what + " is nested too deeply");
    }
    if (accept("{")) {
      Map<Object, Object> map = new LinkedHashMap<>();
      while (hasMore("}", map.isEmpty())) {
        Object key = value(depth + 1);
        if (!accept(":") || map.put(key, value(depth + 1)) != null) {
          throw malformed();
        }
      }
      return map;
    }
    String close = accept("[") ? "]" : accept("(") ? ")" : null;
    if (close != null) {
      List<Object> list = new ArrayList<>();
      while (hasMore(close, list.isEmpty())) {
        list.add(value(depth + 1));
      }
      return list;
    }
    return accept("'") || accept("u'") || accept("\"") ? string(text.charAt(at - 1)) : atom();
  }

  private boolean hasMore(String close, boolean first) throws FileFormatException {
    boolean separated = first || accept(",");
    if (accept(close)) {
      return false;
    }
    if (!separated) {
      throw malformed();
    }
    return true;
  }

  private Object atom() throws FileFormatException {
    Matcher atom = ATOM.matcher(text).region(at, text.length());
    if (!atom.lookingAt()) {
      throw malformed();
    }
    at = atom.end();
    if (atom.group(1) == null) {
      return atom.group().equals("True");
    }
    if (atom.group(2) != null) {
      return Double.parseDouble(atom.group(1) + atom.group(2));
    }
    try {
      return Long.parseLong(atom.group(1));
    } catch (NumberFormatException e) {
      throw new FileFormatException(
          what + " has a number that is too large: " + FileFormatException.quote(atom.group()), e);
    }
  }

  private String string(char quote) throws FileFormatException {
    var string = new StringBuilder();
    for (char c = next(); c != quote; c = next()) {
      string.append(c == '\\' ? escaped() : c);
    }
    return string.toString();
  }

  private char escaped() throws FileFormatException {
    char c = next();
    int code = 0;
    for (int digits = c == 'x' ? 2 : c == 'u' ? 4 : 0; digits > 0; digits--) {
      char digit = next();
      if (!HexFormat.isHexDigit(digit)) {
        throw malformed();
      }
      code = 16 * code + HexFormat.fromHexDigit(digit);
    }
    return switch (c) {
      case 'x', 'u' -> (char) code;
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      default -> c;
    };
  }

  private char next() throws FileFormatException {
    if (at == text.length()) {
      throw malformed();
    }
    return text.charAt(at++);
  }

  private boolean accept(String token) {
    skipSpace();
    boolean found = text.startsWith(token, at);
    at += found ? token.length() : 0;
    return found;
  }

  private void skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private FileFormatException malformed() {
    String rest = text.substring(at).strip();
    return new FileFormatException(
        what
            + " is malformed at "
            + (rest.isEmpty() ? "its end" : FileFormatException.quote(rest)));
  }
}
