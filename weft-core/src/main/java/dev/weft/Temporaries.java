package dev.weft;

import java.util.ArrayList;
import java.util.List;

/** Fields of rank 1 that last for one step of an algorithm. */
final class Temporaries implements AutoCloseable {
  private final List<Field<?>> fields = new ArrayList<>();
  private final Device device;

  Temporaries(Device device) {
    this.device = device;
  }

  <T> Field<T> field(Class<T> type, int size) {
    Field<T> field = device.field(type, size);
    fields.add(field);
    return field;
  }

  @Override
  public void close() {
    closeFrom(0);
  }

  /** Closes them all, though on a GPU the first to close throws any launch's fault. */
  private void closeFrom(int first) {
    if (first < fields.size()) {
      try (Field<?> _ = fields.get(first)) {
        closeFrom(first + 1);
      }
    }
  }
}
