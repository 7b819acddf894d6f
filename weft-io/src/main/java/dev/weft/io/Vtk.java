package dev.weft.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Index;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Fields on one regular grid, to be saved as a .vti file for ParaView. Instances are immutable.
 *
 * {@snippet :
 * Vtk.of("density", density).with("velocity", velocity).withSpacing(dx).save(path);
 * }
 *
 * <p>The axes of an index are x, y and z, and a value lies at its index times the spacing. Inactive
 * cells are zeros. A vector or a matrix is one array, and any other record is an array for each of
 * its members. A vector of two gets a third component of zero, which ParaView's filters need.
 */
public final class Vtk {
  /** Some scalars of a field, side by side. */
  private record Array(String name, Field<?> field, RowConversion conversion) {
    Primitive type() {
      return conversion.to().columns().getFirst().type();
    }

    int components() {
      return conversion.to().bytes() / type().bytes();
    }
  }

  private final Field<?> first;
  private final List<Array> arrays;
  private final Box box;
  private final double[] spacing;
  private final boolean cells;

  private Vtk(Field<?> first, List<Array> arrays, Box box, double[] spacing, boolean cells) {
    this.first = first;
    this.arrays = arrays;
    this.box = box;
    this.spacing = spacing;
    this.cells = cells;
  }

  /** A grid of one field, of rank 1 to 3. */
  public static Vtk of(String name, Field<?> field) {
    if (field.rank() < 1 || field.rank() > 3 || Box.of(field.shape(), true).count() == 0) {
      throw new IllegalArgumentException("A VTK grid has cells on 1 to 3 axes, unlike " + field);
    }
    return new Vtk(field, List.of(), Box.of(field.shape(), true), new double[] {1}, false)
        .with(name, field);
  }

  /** Adds a field, which has the device, shape and origin of the first. */
  public Vtk with(String name, Field<?> field) {
    if (!field.device().equals(first.device())
        || !Arrays.equals(field.shape(), first.shape())
        || !origin(field).equals(origin(first))) {
      throw new IllegalArgumentException(
          "'%s' is %s, but needs the device, shape and origin of %s".formatted(name, field, first));
    }
    Row struct = FileElement.of(field.type()).struct();
    Map<String, List<Column>> members = new LinkedHashMap<>();
    for (Column column : struct.columns()) {
      String member = column.name().replaceAll("\\[.*", "");
      members
          .computeIfAbsent(member.isEmpty() ? name : name + "." + member, _ -> new ArrayList<>())
          .add(column);
    }
    List<Array> all = new ArrayList<>(arrays);
    members.forEach(
        (label, columns) -> {
          requireName(label);
          Row packed = Row.packed(columns);
          int bytes = columns.size() == 2 ? packed.bytes() / 2 * 3 : packed.bytes();
          var conversion =
              new RowConversion(struct.only(columns), new Row(packed.columns(), bytes));
          all.add(new Array(label, field, conversion));
        });
    return new Vtk(first, all, box, spacing, cells);
  }

  private void requireName(String name) {
    // VTK's own reader does not undo XML's escapes everywhere.
    if (!name.matches("[^\\p{Cc}\"<>&]+")) {
      throw new IllegalArgumentException(
          FileFormatException.quote(name) + " cannot name an array: it is empty or has \" < > &");
    }
    if (arrays.stream().anyMatch(array -> array.name.equals(name))) {
      throw new IllegalArgumentException("There is already an array called '" + name + "'");
    }
  }

  /** Sets the distance between neighbours, for all axes or for each. It starts as 1. */
  public Vtk withSpacing(double... distances) {
    if ((distances.length != 1 && distances.length != first.rank())
        || !Arrays.stream(distances).allMatch(each -> each > 0 && Double.isFinite(each))) {
      throw new IllegalArgumentException(
          "The spacing needs one positive number or %s, but is %s"
              .formatted(first.rank(), Arrays.toString(distances)));
    }
    return new Vtk(first, arrays, box, distances.clone(), cells);
  }

  /** Makes each value fill the cell from its index to the next, where it was a point's. */
  public Vtk asCells() {
    return new Vtk(first, arrays, box, spacing, true);
  }

  /** Keeps the indices from {@code from} up to but excluding {@code to}, as of a huge field. */
  public Vtk within(Index from, Index to) {
    Index size = to.sub(from);
    if (!first.contains(from)
        || !first.contains(to.sub(1))
        || Arrays.stream(size.toArray()).anyMatch(length -> length <= 0)) {
      throw new IllegalArgumentException(
          "%s to %s is empty or not inside %s".formatted(from, to, first));
    }
    return new Vtk(first, arrays, new Box(from.sub(origin(first)), size, true), spacing, cells);
  }

  /** Saves the fields as they are now. ParaView knows the format by the extension .vti. */
  public void save(Path path) throws IOException {
    double bytes = arrays.stream().mapToInt(array -> array.conversion.to().bytes()).sum();
    Device device = first.device();
    Output.replace(
        device, path, bytes * (double) box.count(), file -> device.aside(() -> write(file)));
  }

  private static Index origin(Field<?> field) {
    return Index.of(IntStream.range(0, field.rank()).map(field::origin).toArray());
  }

  private long bytes(Array array) {
    return box.count() * array.conversion.to().bytes();
  }

  private void write(FileSink file) throws IOException {
    Output.write(file, header().getBytes(UTF_8));
    for (Array array : arrays) {
      Output.write(
          file,
          ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(bytes(array)).array());
      Stage.export(array.field, box, array.conversion, file);
    }
    Output.write(file, "\n  </AppendedData>\n</VTKFile>\n".getBytes(UTF_8));
  }

  private String header() {
    var declarations = new StringBuilder();
    long offset = 0;
    for (Array array : arrays) {
      declarations.append(
          """
                  <DataArray type="%s" Name="%s" NumberOfComponents="%s" format="appended" \
          offset="%s"/>
          """
              .formatted(array.type().vtkName(), array.name, array.components(), offset));
      offset += 8 + bytes(array);
    }
    String extent = eachAxis(this::extent);
    String data = cells ? "CellData" : "PointData";
    return """
        <?xml version="1.0" encoding="UTF-8"?>
        <VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
          <ImageData WholeExtent="%s" Origin="0 0 0" Spacing="%s">
            <Piece Extent="%s">
              <%s%s%s>
        %s      </%s>
            </Piece>
          </ImageData>
          <AppendedData encoding="raw">
        _"""
        .formatted(
            extent,
            eachAxis(axis -> Double.toString(spacing[Math.min(axis, spacing.length - 1)])),
            extent,
            data,
            shown("Scalars", 1),
            shown("Vectors", 3),
            declarations,
            data);
  }

  private static String eachAxis(IntFunction<String> text) {
    return IntStream.range(0, 3).mapToObj(text).collect(joining(" "));
  }

  private String extent(int axis) {
    if (axis >= first.rank()) {
      return "0 0";
    }
    long from = first.origin(axis) + (long) box.from().get(axis);
    return from + " " + (from + box.size().get(axis) - (cells ? 0 : 1));
  }

  /** The attribute that has ParaView start with the first array of some width. */
  private String shown(String role, int components) {
    return arrays.stream()
        .filter(array -> array.components() == components)
        .findFirst()
        .map(array -> " " + role + "=\"" + array.name + "\"")
        .orElse("");
  }
}
