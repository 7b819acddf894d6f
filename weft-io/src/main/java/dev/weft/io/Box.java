package dev.weft.io;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.math.Index;
import java.io.IOException;
import java.util.Arrays;

/**
 * Every cell of a box. Its parts are boxes too, so that kernels need no division to find a cell.
 *
 * @param columnMajor whether the first axis changes fastest, and not the last
 */
record Box(Index from, Index size, boolean columnMajor) implements Cells {
  static Box of(int[] shape, boolean columnMajor) {
    return new Box(Index.of(new int[shape.length]), Index.of(shape), columnMajor);
  }

  @Override
  public long count() {
    return NpyHeader.product(NpyHeader.longs(size.toArray()));
  }

  @Override
  public boolean isAllOf(int[] shape) {
    return (!columnMajor || shape.length < 2) && Arrays.equals(size.toArray(), shape);
  }

  @Override
  public void inParts(Device device, int capacity, Action action) throws IOException {
    if (count() == 0) {
      return;
    }
    if (count() <= capacity) {
      action.accept(new Whole(device, this));
      return;
    }
    int axis = slowestAxis();
    int length = size.get(axis);
    long slab = new Box(from, size.with(axis, 1), columnMajor).count();
    // Parts of about equal size, because a short one costs as much to copy as a full one.
    int step = Math.ceilDiv(length, Math.ceilDiv(length, (int) Math.max(capacity / slab, 1)));
    for (long start = 0; start < length; start += step) {
      Index rest = size.with(axis, (int) Math.min(step, length - start));
      new Box(from.shift(axis, (int) start), rest, columnMajor).inParts(device, capacity, action);
    }
  }

  /** The axis that changes slowest among those that change at all. */
  private int slowestAxis() {
    int axis = columnMajor ? size.rank() - 1 : 0;
    while (size.get(axis) == 1) {
      axis += columnMajor ? -1 : 1;
    }
    return axis;
  }

  private static int position(Index offset, Index size, boolean columnMajor) {
    int position = 0;
    for (int step = 0; step < size.rank(); step++) {
      int axis = columnMajor ? size.rank() - 1 - step : step;
      position = position * size.get(axis) + offset.get(axis);
    }
    return position;
  }

  private record Whole(Device device, Box box) implements Part {
    @Override
    public int count() {
      return (int) box.count();
    }

    @Override
    public boolean isAllOf(int[] shape) {
      return box.isAllOf(shape);
    }

    @Override
    public void forEach(Visitor visitor) {
      Index from = box.from;
      Index size = box.size;
      Domain range = device.range(from, from.add(size));
      // A kernel for each order, so that the compiler sees which accesses are consecutive.
      if (box.columnMajor) {
        range.forEachIndex(cell -> visitor.at(cell, position(cell.sub(from), size, true)));
      } else {
        range.forEachIndex(cell -> visitor.at(cell, position(cell.sub(from), size, false)));
      }
    }
  }
}
