package dev.weft.internal.runtime.model;

import dev.weft.Axes;
import dev.weft.math.Index;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A box without storage, all of whose cells are active. */
public class HostRange extends HostDomain {
  private @Nullable HostDomain whole;

  HostRange(HostDevice device, int[] shape, int[] origin) {
    super(device, shape, origin, firstAxes(shape.length));
  }

  private static int[] firstAxes(int rank) {
    if (rank > Axes.MAX) {
      throw new IllegalArgumentException("A range has at most " + Axes.MAX + " axes, not " + rank);
    }
    int[] axes = new int[rank];
    for (int axis = 0; axis < rank; axis++) {
      axes[axis] = axis;
    }
    return axes;
  }

  static HostRange of(HostDevice device, int[] shape) {
    int[] sizes = shape.clone();
    for (int size : sizes) {
      Extents.ofSize(size);
    }
    return counted(device, sizes, new int[shape.length]);
  }

  static HostRange between(HostDevice device, Index from, Index to) {
    int[] shape = Extents.between(from, to);
    return counted(device, shape, from.toArray());
  }

  /** Throws if it has too many cells to loop over. */
  private static HostRange counted(HostDevice device, int[] shape, int[] origin) {
    var range = new HostRange(device, shape, origin);
    var _ = range.cellCount();
    return range;
  }

  @Override
  public String name() {
    return whole == null ? "the range" : "a part of " + whole.name();
  }

  /** Makes messages speak of the domain that this is a part of. A kernel's own ranges do not. */
  final void nameAfter(HostDomain viewed) {
    whole = viewed;
  }

  @Override
  public final void requireOpen() {}

  @Override
  public final void visit(Consumer<int[]> action) {
    visitAll(RowBand.ALL, action);
  }

  @Override
  public final boolean isActive(Index index) {
    var _ = locate(index, rank());
    return true;
  }

  @Override
  public final long activeCount() {
    return cellCount();
  }
}
