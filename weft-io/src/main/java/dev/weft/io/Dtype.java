package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Flattens the type in an array's header to columns, which are named as {@link FileElement} does.
 */
final class Dtype {
  /** Far more than any element of a field has. They keep a bad header from costing much. */
  private static final int MAX_MEMBERS = 1 << 14;

  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_NAME = 1 << 10;

  private static final Pattern SCALAR = Pattern.compile("([<>|=]?)([a-zA-Z])(\\d{0,9}).*");

  private final List<Column> columns = new ArrayList<>();
  private int bytes;
  private int members;

  private Dtype() {}

  static Row parse(@Nullable Object descr) throws FileFormatException {
    var dtype = new Dtype();
    dtype.add(descr, "");
    return new Row(dtype.columns, dtype.bytes);
  }

  private void add(@Nullable Object descr, String path) throws FileFormatException {
    if (++members > MAX_MEMBERS || path.length() > MAX_NAME) {
      throw tooLarge();
    }
    if (descr instanceof String code) {
      addScalar(code, path);
      return;
    }
    for (List<?> member : Literals.listOf(List.class, descr, "the header's descr")) {
      if (member.size() != 2 && member.size() != 3) {
        throw new FileFormatException("a member of its type cannot be " + quote(member));
      }
      // A member that has a title is named by a pair.
      Object label =
          member.getFirst() instanceof List<?> pair && pair.size() == 2
              ? pair.getLast()
              : member.getFirst();
      String name = Literals.as(String.class, label, "a member's name");
      if (name.isEmpty() && member.get(1) instanceof String gap && gap.matches("\\|V\\d{1,9}")) {
        skip(Integer.parseInt(gap.substring(2)));
        continue;
      }
      List<Long> axes = member.size() == 2 ? List.of() : NpyHeader.shape(member.get(2));
      for (long n = 0, count = NpyHeader.product(axes); n < count; n++) {
        add(member.get(1), FileElement.join(path, name) + FileElement.subscripts(axes, n));
      }
    }
  }

  private void addScalar(String code, String path) throws FileFormatException {
    Matcher parts = SCALAR.matcher(code);
    String kind = parts.matches() ? parts.group(2) : "?";
    for (Primitive type : Primitive.values()) {
      if (!kind.equals("?") && code.equals(parts.group(1) + type.code())) {
        ByteOrder order =
            switch (parts.group(1)) {
              case "<" -> ByteOrder.LITTLE_ENDIAN;
              case ">" -> ByteOrder.BIG_ENDIAN;
              default -> ByteOrder.nativeOrder();
            };
        columns.add(new Column(path, type, bytes, order));
        skip(type.bytes());
        return;
      }
    }
    String contents =
        switch (kind) {
          case "O" -> "pickled Python objects";
          case "c" -> "complex numbers";
          case "S", "U" -> "strings";
          case "M", "m" -> "dates or times";
          default -> "values of an unsupported type";
        };
    throw new FileFormatException(
        "%s holds %s (%s), and Weft reads only real numbers and booleans"
            .formatted(path.isEmpty() ? "it" : quote(path), contents, quote(code)));
  }

  private void skip(int more) throws FileFormatException {
    bytes += more;
    if (bytes > MAX_BYTES) {
      throw tooLarge();
    }
  }

  private static FileFormatException tooLarge() {
    return new FileFormatException("its element type is too large for a field");
  }
}
