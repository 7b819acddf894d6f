package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;

import dev.weft.Axes;
import dev.weft.Field;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;

/** An array in NumPy's format, whose header has been found to suit an element type. */
final class NpyArray {
  private final Source source;
  private final NpyHeader header;
  private final FileElement element;
  private final List<Long> shape;

  /** One element as it is in the file, with its columns in the order of the element's own. */
  private final Row stored;

  NpyArray(Source source, FileElement element) throws IOException {
    this.source = source;
    this.element = element;
    header = NpyHeader.read(source);
    if (header.structured() != element.isStructured()) {
      throw new FileFormatException(
          header.structured()
              ? "it holds records of %s, not %s".formatted(quote(header.row().names()), element)
              : "it holds plain %s, but %s needs a structured array"
                  .formatted(header.row().columns().getFirst().type(), element));
    }
    int rank = header.shape().size() - element.axes().size();
    if (rank < 0 || !header.shape().subList(rank, header.shape().size()).equals(element.axes())) {
      throw new FileFormatException(
          "its shape is %s, but an array of %s must end in %s"
              .formatted(
                  new Literals.Tuple(header.shape()), element, new Literals.Tuple(element.axes())));
    }
    shape = header.shape().subList(0, rank);
    stored = header.structured() ? byName() : byPosition();
    new RowConversion(stored, element.struct()).requireFit(false);
  }

  /** Writes cells of a field as an array that has {@code shape} before the element's own axes. */
  static void write(Field<?> field, Cells cells, List<Long> shape, WritableByteChannel file)
      throws IOException {
    FileElement element = FileElement.of(field.type());
    Output.write(file, NpyHeader.write(element, shape));
    Stage.export(field, cells, new RowConversion(element.struct(), element.packed()), file);
  }

  private Row byName() throws FileFormatException {
    List<String> found = header.row().names();
    List<String> wanted = element.struct().names();
    List<Column> columns = new ArrayList<>();
    for (String name : wanted) {
      if (!found.contains(name)) {
        throw new FileFormatException(
            "it lacks the member '%s' of %s; it has %s".formatted(name, element, quote(found)));
      }
      columns.add(header.row().columns().get(found.indexOf(name)));
    }
    for (String name : found) {
      if (!wanted.contains(name)) {
        throw new FileFormatException("its member " + quote(name) + " is not in " + element);
      }
    }
    return header.row().only(columns);
  }

  private Row byPosition() {
    Column scalar = header.row().columns().getFirst();
    List<Column> columns = new ArrayList<>();
    while (columns.size() < element.struct().columns().size()) {
      columns.add(scalar.at(columns.size() * header.row().bytes()));
    }
    return new Row(columns, columns.size() * header.row().bytes());
  }

  /** The shape without the element's own axes. */
  List<Long> shape() {
    return shape;
  }

  int[] fieldShape() throws FileFormatException {
    if (shape.size() > Axes.MAX || shape.stream().anyMatch(size -> size > Integer.MAX_VALUE)) {
      throw new FileFormatException(
          "its shape %s is too large for a field, which has at most %s axes of 2^31 - 1 cells"
              .formatted(new Literals.Tuple(shape), Axes.MAX));
    }
    return shape.stream().mapToInt(Long::intValue).toArray();
  }

  void requireShape(List<Long> expected, Object owner) throws FileFormatException {
    if (!shape.equals(expected)) {
      throw new FileFormatException(
          "its shape is %s, but %s needs %s"
              .formatted(new Literals.Tuple(shape), owner, new Literals.Tuple(expected)));
    }
  }

  boolean isColumnMajor() {
    return header.fortran();
  }

  /** Reads the array to find what would make loading it fail half way, if anything could. */
  void check() throws IOException {
    source.verify();
    if (!new RowConversion(stored, element.struct()).canFail()) {
      return;
    }
    long count = NpyHeader.product(shape);
    int capacity = Math.clamp(count, 1, (1 << 20) / widest() + 1);
    try (Arena arena = Arena.ofConfined();
        Reader reader = new Reader(capacity, true)) {
      MemorySegment structs = arena.allocate((long) capacity * element.struct().bytes());
      for (long left = count; left > 0; left -= capacity) {
        reader.next((int) Math.min(left, capacity), structs);
      }
    }
  }

  private int widest() {
    return Math.max(stored.bytes(), element.struct().bytes());
  }

  /** Loads the array into as many cells as it has elements. */
  void readInto(Field<?> field, Cells cells, Stage.Writer writer) throws IOException {
    int capacity = cells.capacity(widest());
    try (Reader reader = reader(capacity)) {
      if (reader.asItIs
          && cells.isAllOf(field.shape())
          && field.tryCopyFrom(reader.planes.getFirst())) {
        return;
      }
      try (Stage<?> stage = new Stage<>(field, capacity)) {
        cells.inParts(
            field.device(),
            capacity,
            part -> {
              reader.next(part.count(), stage.structs());
              writer.write(stage, part);
            });
      }
    }
  }

  /** A reader for an array that has passed its {@link #check}. */
  Reader reader(int capacity) throws IOException {
    return new Reader(capacity, false);
  }

  /** Goes through the elements in the file's order. */
  final class Reader implements AutoCloseable {
    /** One for each scalar of a vector in column-major order, where those lie far apart. */
    private final List<Source.Input> planes = new ArrayList<>();

    private final RowConversion conversion;
    private final boolean asItIs;
    private final long planeBytes;
    private final Arena arena;
    private final MemorySegment raw;

    private Reader(int capacity, boolean checking) throws IOException {
      Row row = stored;
      if (header.fortran() && !element.axes().isEmpty()) {
        int bytes = header.row().bytes();
        long rows = element.axes().getFirst();
        long across = stored.columns().size() / rows;
        List<Column> columns = new ArrayList<>();
        for (Column column : stored.columns()) {
          long plane = columns.size() / across + columns.size() % across * rows;
          planes.add(source.from(header.start() + plane * NpyHeader.product(shape) * bytes));
          columns.add(column.at(columns.size() * capacity * bytes));
        }
        row = new Row(columns, bytes);
      } else {
        planes.add(source.from(header.start()));
      }
      conversion = new RowConversion(row, element.struct());
      asItIs = conversion.isIdentity() && !checking;
      planeBytes = (long) capacity * row.bytes();
      arena = Arena.ofConfined();
      raw = arena.allocate(asItIs ? 0 : planeBytes * planes.size());
    }

    /** Reads the next elements as C structs. */
    void next(int count, MemorySegment structs) throws IOException {
      long bytes = (long) count * conversion.from().bytes();
      if (asItIs) {
        planes.getFirst().read(structs.asSlice(0, bytes));
        return;
      }
      for (int plane = 0; plane < planes.size(); plane++) {
        planes.get(plane).read(raw.asSlice(plane * planeBytes, bytes));
      }
      conversion.apply(raw, structs, count);
    }

    @Override
    public void close() {
      arena.close();
    }
  }
}
