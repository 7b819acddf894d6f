package dev.weft.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.Axes;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.WritableByteChannel;

/**
 * Carries a field's values to and from the host, a part at a time, as C structs. A kernel copies
 * between the field and a small dense one, and a bulk copy between that and {@link #structs}. So
 * any layout is quick on any device, and no second copy of the field is made.
 */
final class Stage<T> implements AutoCloseable {
  /** Does something to a field with the current part, whose values are in {@link #structs}. */
  interface Writer {
    void write(Stage<?> stage, Cells.Part part);
  }

  private final Field<T> field;
  private final Field<T> dense;
  private final int structBytes;
  private final Arena arena;
  private final MemorySegment structs;

  Stage(Field<T> field, int capacity) {
    this.field = fromZero(field);
    structBytes = FileElement.of(field.type()).struct().bytes();
    // Not device.field, which would split records into planes.
    dense = field.device().root().dense(Axes.I, capacity).place(field.type());
    arena = Arena.ofConfined();
    structs = arena.allocate((long) capacity * structBytes, 64);
  }

  static <T> Field<T> fromZero(Field<T> field) {
    return field.withOrigin(new int[field.rank()]);
  }

  /** Writes cells of a field to a file, each converted from its struct. */
  static void export(
      Field<?> field, Cells cells, RowConversion conversion, WritableByteChannel file)
      throws IOException {
    int capacity = cells.capacity(conversion.from().bytes());
    int bytes = conversion.to().bytes();
    boolean asItIs = conversion.isIdentity();
    if (asItIs && cells.isAllOf(field.shape()) && field.tryCopyTo(file)) {
      return;
    }
    try (Stage<?> stage = new Stage<>(field, capacity)) {
      MemorySegment rows = asItIs ? stage.structs : stage.arena.allocate((long) capacity * bytes);
      cells.inParts(
          field.device(),
          capacity,
          part -> {
            stage.read(part);
            if (!asItIs) {
              conversion.apply(stage.structs, rows, part.count());
            }
            Output.write(file, rows.asSlice(0, (long) part.count() * bytes));
          });
    }
  }

  /** The values of the current part. */
  MemorySegment structs() {
    return structs;
  }

  private MemorySegment structsOf(Cells.Part part) {
    return structs.asSlice(0, (long) part.count() * structBytes);
  }

  void read(Cells.Part part) {
    if (part.isAllOf(field.shape())) {
      field.copyTo(structsOf(part));
      return;
    }
    Field<T> from = field;
    Field<T> to = dense;
    part.forEach((cell, position) -> to.copyCell(Index.of(position), from, cell));
    dense.copyTo(structs);
  }

  /** Writes every cell of a part, which activates it. */
  void write(Cells.Part part) {
    if (part.isAllOf(field.shape())) {
      field.copyFrom(structsOf(part));
      return;
    }
    Field<T> from = dense;
    Field<T> to = field;
    dense.copyFrom(structs);
    part.forEach((cell, position) -> to.copyCell(cell, from, Index.of(position)));
  }

  /** A flag for each value of a part that is not what an inactive cell reads as. */
  byte[] differences(Cells.Part part) {
    byte[] inactive = Backgrounds.struct(field).orElseGet(() -> new byte[structBytes]);
    byte[] flags = new byte[part.count()];
    for (int position = 0; position < flags.length; position++) {
      for (int at = 0; at < structBytes; at++) {
        flags[position] |=
            (byte) (structs.get(JAVA_BYTE, (long) position * structBytes + at) ^ inactive[at]);
      }
    }
    return flags;
  }

  /** Activates the cells of a part whose values are not the background, and writes nothing. */
  void activateNonZeros(Cells.Part part) {
    byte[] flags = differences(part);
    Node node = field.parent();
    try (Field<Byte> nonZero = field.device().field(Byte.class, flags.length)) {
      nonZero.copyFrom(flags);
      part.forEach(
          (cell, position) -> {
            if (nonZero.get(position) != 0) {
              node.activate(cell);
            }
          });
    }
  }

  /** Writes the active cells of a part, which include all whose values are not the background. */
  void writeActive(Cells.Part part) {
    if (part.isAllOf(field.shape()) || NodePath.of(field).sparse().isEmpty()) {
      write(part);
      return;
    }
    Field<T> from = dense;
    Field<T> to = field;
    dense.copyFrom(structs);
    part.forEach(
        (cell, position) -> {
          if (to.isActive(cell)) {
            to.copyCell(cell, from, Index.of(position));
          }
        });
  }

  @Override
  public void close() {
    dense.close();
    arena.close();
  }
}
