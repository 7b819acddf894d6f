package dev.weft.io;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Index;
import java.io.IOException;
import java.util.Arrays;

/** The cells of many small boxes, one box after another, each in row-major order. */
final class BoxList implements Cells {
  /** Gives a box its first index and its size. */
  interface Placement {
    void place(int box, int[] from, int[] size);
  }

  private final int rank;
  private final int boxes;
  private final long count;
  private final Placement placement;

  BoxList(int rank, int boxes, long count, Placement placement) {
    this.rank = rank;
    this.boxes = boxes;
    this.count = count;
    this.placement = placement;
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public void inParts(Device device, int capacity, Action action) throws IOException {
    if (count == 0) {
      return;
    }
    int[] indices = new int[capacity * rank];
    int[] from = new int[rank];
    int[] size = new int[rank];
    int[] offset = new int[rank];
    int filled = 0;
    long left = count;
    try (Field<Integer> listed = device.field(Integer.class, capacity, rank)) {
      for (int box = 0; box < boxes; box++) {
        Arrays.fill(from, 0);
        Arrays.fill(size, 1);
        placement.place(box, from, size);
        do {
          for (int axis = 0; axis < rank; axis++) {
            indices[filled * rank + axis] = from[axis] + offset[axis];
          }
          left--;
          if (++filled == capacity || left == 0) {
            listed.copyFrom(indices);
            action.accept(new Listed(listed, filled));
            filled = 0;
          }
        } while (advance(offset, size));
      }
    }
  }

  /** Moves to the next cell of a box, or back to its first after the last. */
  private static boolean advance(int[] offset, int[] size) {
    int axis = offset.length - 1;
    while (axis >= 0 && ++offset[axis] == size[axis]) {
      offset[axis--] = 0;
    }
    return axis >= 0;
  }

  private record Listed(Field<Integer> indices, int count) implements Part {
    @Override
    public boolean isAllOf(int[] shape) {
      return false;
    }

    @Override
    public void forEach(Visitor visitor) {
      Field<Integer> listed = indices;
      Device device = listed.device();
      int rank = listed.size(1);
      device.forEach(
          count,
          position -> {
            int[] cell = new int[device.constant(rank)];
            for (int axis = 0; axis < cell.length; axis++) {
              cell[axis] = listed.get(position, axis);
            }
            visitor.at(Index.of(cell), position);
          });
    }
  }
}
