package dev.weft.io;

import dev.weft.Axes;
import dev.weft.Field;
import dev.weft.Node;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.Optional;

/** Converts between the backgrounds of fields and their C structs, through a field of one cell. */
final class Backgrounds {
  private Backgrounds() {}

  static <T> Optional<byte[]> struct(Field<T> field) {
    return field
        .background()
        .map(
            value -> {
              byte[] bytes = new byte[FileElement.of(field.type()).struct().bytes()];
              try (Field<T> one = field.device().root().dense(Axes.I, 1).place(field.type())) {
                one.set(0, value);
                one.copyTo(MemorySegment.ofArray(bytes));
              }
              return bytes;
            });
  }

  /** A new field, whose background is given as a struct in hexadecimal. */
  static <T> Field<T> place(Node node, Class<T> type, String struct) throws FileFormatException {
    try (Field<T> one = node.device().root().dense(Axes.I, 1).place(type)) {
      one.copyFrom(MemorySegment.ofArray(HexFormat.of().parseHex(struct)));
      return node.place(type, one.get(0));
    } catch (IllegalArgumentException e) {
      throw new FileFormatException("a background is no " + type.getSimpleName(), e);
    }
  }
}
