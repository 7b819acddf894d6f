package dev.weft.io;

import static dev.weft.io.FileFormatException.naming;

import dev.weft.Device;
import dev.weft.Field;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * Fields as NumPy arrays.
 *
 * <p>A vector adds one axis to the shape and a matrix two. Any other record is a structured type,
 * whose members are matched by name. An enum is its ordinal. A load never rounds: it widens
 * numbers, and narrows integers if every value fits. Origins and activity are not kept; a {@link
 * Checkpoint} keeps them.
 */
public final class Npy {
  private Npy() {}

  /** Saves a field's whole shape as a .npy file, with zeros for inactive cells. */
  public static void save(Path path, Field<?> field) throws IOException {
    Box cells = Box.of(field.shape(), false);
    List<Long> shape = NpyHeader.longs(field.shape());
    Output.replace(
        field.device(),
        path,
        (double) cells.count() * FileElement.of(field.type()).packed().bytes(),
        file -> field.device().aside(() -> NpyArray.write(field, cells, shape, file)));
  }

  /** Loads a .npy file as a new dense field. */
  public static <T> Field<T> load(Device device, Path path, Class<T> type) throws IOException {
    return inFile(path, source -> create(source, device, type));
  }

  /** Loads one array of a .npz archive, compressed or not, as a new dense field. */
  public static <T> Field<T> load(Device device, Path path, String name, Class<T> type)
      throws IOException {
    return inArchive(path, name, source -> create(source, device, type));
  }

  /**
   * Loads a .npy file into a field of its shape, of any layout. Zeros activate nothing. If it
   * throws, the field is as it was.
   */
  public static void load(Path path, Field<?> field) throws IOException {
    var _ = inFile(path, source -> overwrite(source, field));
  }

  /** As {@link #load(Path, Field)}, from one array of a .npz archive. */
  public static void load(Path path, String name, Field<?> field) throws IOException {
    var _ = inArchive(path, name, source -> overwrite(source, field));
  }

  /** The names of the arrays in a .npz archive. */
  public static List<String> names(Path path) throws IOException {
    return naming(
        path,
        () -> {
          try (var archive = new Archive(path)) {
            return archive.names();
          }
        });
  }

  private interface Loader<T> {
    Field<T> from(Source source) throws IOException;
  }

  private static <T> Field<T> inFile(Path path, Loader<T> loader) throws IOException {
    return naming(
        path,
        () -> {
          try (FileChannel file = FileChannel.open(Source.requireFile(path))) {
            return loader.from(Source.of(file));
          }
        });
  }

  private static <T> Field<T> inArchive(Path path, String name, Loader<T> loader)
      throws IOException {
    return naming(
        path,
        () -> {
          try (var archive = new Archive(path)) {
            return naming("array '" + name + "'", () -> loader.from(archive.array(name)));
          }
        });
  }

  private static <T> Field<T> create(Source source, Device device, Class<T> type)
      throws IOException {
    var array = new NpyArray(source, FileElement.of(type));
    int[] shape = array.fieldShape();
    array.check();
    Field<T> field = device.field(type, shape);
    try {
      Box cells = Box.of(shape, array.isColumnMajor());
      device.aside(() -> array.readInto(field, cells, Stage::write));
      return field;
    } catch (IOException | RuntimeException e) {
      field.close();
      throw e;
    }
  }

  private static <T> Field<T> overwrite(Source source, Field<T> field) throws IOException {
    var array = new NpyArray(source, FileElement.of(field.type()));
    array.requireShape(NpyHeader.longs(field.shape()), "the field");
    array.check();
    Box cells = Box.of(field.shape(), array.isColumnMajor());
    Transaction.overwrite(field, cells, writer -> array.readInto(field, cells, writer));
    return field;
  }
}
