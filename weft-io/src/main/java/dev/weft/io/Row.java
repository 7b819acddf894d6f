package dev.weft.io;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Where the scalars of one element lie, in a file or in memory.
 *
 * @param bytes from one element to the next
 */
record Row(List<Column> columns, int bytes) {
  /** These scalars side by side, little-endian, as Weft writes them to files. */
  static Row packed(List<Column> columns) {
    List<Column> moved = new ArrayList<>();
    int end = 0;
    for (Column column : columns) {
      moved.add(new Column(column.name(), column.type(), end, ByteOrder.LITTLE_ENDIAN));
      end += column.type().bytes();
    }
    return new Row(moved, end);
  }

  /** The same elements, of which only these scalars matter. */
  Row only(List<Column> chosen) {
    return new Row(chosen, bytes);
  }

  List<String> names() {
    return columns.stream().map(Column::name).toList();
  }
}
