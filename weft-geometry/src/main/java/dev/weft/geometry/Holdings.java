package dev.weft.geometry;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import java.util.ArrayList;
import java.util.List;

/** The fields of rank 1 that a structure has made, which are closed with it. */
final class Holdings implements AutoCloseable {
  private final List<Field<?>> fields = new ArrayList<>();
  private final Device device;
  private final String owner;

  /** The fields take the owner's name, so that a use after {@link #close} says what was closed. */
  Holdings(Device device, String owner) {
    this.device = device;
    this.owner = owner;
  }

  /** A field whose records are not split into planes, since searches read each one whole. */
  <T> Field<T> field(Class<T> type, int size) {
    return keep(cells(size).place(type));
  }

  /** A new tree, whose fields must be given to {@link #keep}. */
  Node cells(int size) {
    return device.root().dense(Axes.I, Math.max(size, 1));
  }

  <T> Field<T> list(Class<T> type) {
    return keep(device.root().dynamic(Axes.I, Integer.MAX_VALUE).place(type));
  }

  <T> Field<T> keep(Field<T> field) {
    fields.add(field.named(owner));
    return field;
  }

  /** The same field if it has room, or else an empty one in its place, with some room to spare. */
  <T> Field<T> fit(Field<T> field, int size) {
    if (size <= field.size(0)) {
      return field;
    }
    Field<T> larger = field(field.type(), roomFor(size, field));
    drop(field);
    return larger;
  }

  /** The size of a field that takes the place of one that is too small. */
  static int roomFor(int size, Field<?> outgrown) {
    return Math.clamp(outgrown.size(0) * 3L / 2, size, Integer.MAX_VALUE);
  }

  void drop(Field<?> field) {
    fields.remove(field);
    field.close();
  }

  /** Throws once this is closed, so that a build makes no fields that nothing would close. */
  void requireOpen() {
    if (fields.isEmpty()) {
      throw new IllegalStateException("This " + owner + " is closed");
    }
  }

  /** Runs a structure's first build, and closes its fields if that fails. */
  void orClose(Runnable build) {
    try {
      build.run();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    // On a GPU the first field to close throws any launch's fault, and the rest must still go.
    if (!fields.isEmpty()) {
      Field<?> last = fields.removeLast();
      try {
        last.close();
      } finally {
        close();
      }
    }
  }
}
