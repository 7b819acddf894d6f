package dev.weft.internal.runtime.model;

import dev.weft.Cell;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.math.Index;

/** A cell on the host, where the device's lock makes each operation atomic. */
public record HostCell<T>(HostField<T> field, Index index) implements Cell<T> {
  @Override
  public T get() {
    return field.get(index);
  }

  @Override
  public void set(T value) {
    field.set(index, value);
  }

  @Override
  public void add(T value) {
    field.add(index, value);
  }

  @Override
  public void min(T value) {
    field.combine(index, value, Combiner.MIN);
  }

  @Override
  public void max(T value) {
    field.combine(index, value, Combiner.MAX);
  }

  @Override
  public T getAndAdd(T value) {
    return field.getAndAdd(index, value);
  }

  @Override
  public boolean compareAndSet(T expected, T value) {
    return field.compareAndSet(index, expected, value);
  }
}
