package dev.weft.internal.runtime.model;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.internal.runtime.model.Launch.Form;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A box of indices on a {@link HostDevice}. */
public abstract class HostDomain implements Domain {
  /** What is told of each domain whose cells this thread uses. */
  private static final ScopedValue<Consumer<HostDomain>> WATCHER = ScopedValue.newInstance();

  private final HostDevice device;
  final int[] shape;
  final int[] origin;

  /** The axis number at each position of an index. */
  final int[] axes;

  HostDomain(HostDevice device, int[] shape, int[] origin, int[] axes) {
    this.device = device;
    this.shape = shape;
    this.origin = origin;
    this.axes = axes;
  }

  @Override
  public final HostDevice device() {
    return device;
  }

  /** The axis number at each position of an index. */
  public final List<Integer> axisNumbers() {
    return Arrays.stream(axes).boxed().toList();
  }

  public final boolean hasOriginOf(HostDomain other) {
    return Arrays.equals(origin, other.origin);
  }

  /** Puts its origin among a launch's arguments. */
  public final void writeOrigin(long[] words, int first) {
    for (int axis = 0; axis < origin.length; axis++) {
      words[first + axis] = origin[axis];
    }
  }

  /** The same for its sizes. */
  public final void writeShape(long[] words, int first) {
    for (int axis = 0; axis < shape.length; axis++) {
      words[first + axis] = shape[axis];
    }
  }

  /** What messages call this domain. */
  public abstract String name();

  /** Throws if this domain is closed. */
  public abstract void requireOpen();

  /** Gives each active index, counted from zero, in an array that is reused. Needs the lock. */
  public abstract void visit(Consumer<int[]> action);

  /** Gives every index of a band of the box, counted from zero, in row-major order. */
  final void visitAll(RowBand band, Consumer<int[]> action) {
    int[] index = new int[shape.length];
    Arrays.setAll(index, band::from);
    for (long left = cellCount(band); left > 0; left--) {
      action.accept(index);
      for (int axis = index.length - 1;
          axis >= 0 && ++index[axis] == band.to(axis, shape);
          axis--) {
        index[axis] = band.from(axis);
      }
    }
  }

  final long cellCount(RowBand band) {
    long cells = cellCount();
    return (band.position() < 0 || cells == 0)
        ? cells
        : cells / shape[band.position()] * (band.to() - band.from());
  }

  /** The place of an index, counted from zero, in row-major order. */
  final long number(int[] at) {
    long number = 0;
    for (int axis = 0; axis < at.length; axis++) {
      number = number * shape[axis] + at[axis];
    }
    return number;
  }

  /** The cells in the box, active or not. */
  public final long cellCount() {
    long cells = 1;
    for (int size : shape) {
      if (cells >= 1L << 32 && size > 0 && cells > Long.MAX_VALUE / size) {
        throw new IllegalArgumentException(
            "The count of cells in shape " + Faults.tuple(shape) + " overflows a long");
      }
      cells *= size;
    }
    return cells;
  }

  /** Does some work, and tells a watcher before each use of a domain's cells in it. */
  public static <T extends @Nullable Object> T watching(
      Consumer<HostDomain> watcher, Supplier<T> work) {
    return ScopedValue.where(WATCHER, watcher).<T, RuntimeException>call(work::get);
  }

  /**
   * Takes the device's lock and waits for the held launches that use these cells, or throws without
   * the lock, as it does if this domain cannot be used.
   */
  final void enter() {
    enter(false);
  }

  /** The same. If the host only reads, launches that only read may stay held. */
  final void enter(boolean onlyReads) {
    enterToDeclare();
    try {
      if (this instanceof TreeDomain cells) {
        device.backlog().finishFor(cells.tree(), onlyReads);
      }
    } catch (Throwable e) {
      device.leave();
      throw e;
    }
  }

  /** The same for what uses no cells, and so waits for no launch. */
  final void enterToDeclare() {
    if (WATCHER.isBound()) {
      WATCHER.get().accept(this);
    }
    if (device.isForeign()) {
      throw new IllegalArgumentException(Faults.here(Faults.otherDevice(name())));
    }
    device.enterAhead();
    try {
      requireOpen();
    } catch (Throwable e) {
      device.leave();
      throw e;
    }
  }

  final void leave() {
    device.leave();
  }

  final void requireRank(int expected, int actual) {
    if (expected != actual) {
      throw new IllegalArgumentException(Faults.here(Faults.wrongRank(name(), expected, actual)));
    }
  }

  /** Checks an index of the first {@code rank} axes, and counts it from zero. */
  final int[] locate(Index index, int rank) {
    requireRank(rank, index.rank());
    int[] at = new int[shape.length];
    for (int axis = 0; axis < rank; axis++) {
      at[axis] = index.get(axis) - origin[axis];
      if (at[axis] < 0 || at[axis] >= shape[axis]) {
        throw new IndexOutOfBoundsException(
            Faults.here(Faults.outOfBounds(name(), index.toArray(), origin, shape)));
      }
    }
    return at;
  }

  /** The index that a user knows a cell by. */
  public final Index indexOf(int[] at) {
    int[] index = at.clone();
    for (int axis = 0; axis < index.length; axis++) {
      index[axis] += origin[axis];
    }
    return Index.of(index);
  }

  /** A copy of an origin for a view of this domain, once it is checked. */
  final int[] checkOrigin(int[] moved) {
    requireRank(shape.length, moved.length);
    for (int axis = 0; axis < moved.length; axis++) {
      if ((long) moved[axis] + shape[axis] - 1 > Integer.MAX_VALUE) {
        throw new IllegalArgumentException(Faults.here(Faults.originOverflows(name(), moved)));
      }
    }
    return moved.clone();
  }

  private int checkAxis(int axis) {
    if (axis < 0 || axis >= shape.length) {
      throw new IndexOutOfBoundsException(Faults.here(Faults.noAxis(name(), axis, shape.length)));
    }
    return axis;
  }

  @Override
  public final int rank() {
    return shape.length;
  }

  @Override
  public final int size(int axis) {
    return shape[checkAxis(axis)];
  }

  @Override
  public final int origin(int axis) {
    return origin[checkAxis(axis)];
  }

  @Override
  public final int[] shape() {
    return shape.clone();
  }

  @Override
  public final boolean contains(Index index) {
    requireRank(shape.length, index.rank());
    for (int axis = 0; axis < shape.length; axis++) {
      if (Integer.compareUnsigned(index.get(axis) - origin[axis], shape[axis]) >= 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public final List<Index> activeIndices() {
    enter();
    try {
      List<Index> indices =
          new ArrayList<>(Transfer.arrayLength(activeCount(), "A list of indices"));
      visit(at -> indices.add(indexOf(at)));
      indices.sort(null);
      return indices;
    } finally {
      leave();
    }
  }

  @Override
  public final Index rescale(Index index, Domain other) {
    requireRank(shape.length, index.rank());
    if (!(other instanceof HostDomain to)) {
      throw new IllegalArgumentException(Faults.here(Faults.RESCALE_TO_PART));
    }

    int[] result = new int[to.axes.length];
    int shared = 0;
    for (int position = 0; position < to.axes.length; position++) {
      int own = Arrays.binarySearch(axes, to.axes[position]);
      if (own >= 0) {
        int offset = Rescaling.offset(index.get(own) - origin[own], shape[own], to.shape[position]);
        result[shared++] = to.origin[position] + offset;
      }
    }
    return Index.of(Arrays.copyOf(result, shared));
  }

  private @Nullable Object launch(Kernel kernel, Form form, @Nullable Combiner reduction) {
    return device.launch(new Launch(this, Objects.requireNonNull(kernel), form, reduction, true));
  }

  private double reduce(Kernel kernel, Form form, Combiner reduction) {
    return (Double) Objects.requireNonNull(launch(kernel, form, reduction));
  }

  @Override
  public final <T> T reduceByIndex(T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge) {
    return isOnHost()
        ? CellFold.parallel(this, identity, value, merge)
        : CellFold.serial(this, identity, value, merge);
  }

  @Override
  public final <T> void reduceIntoByIndex(
      Field<T> target, T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge) {
    CellFold.into(this, target, identity, value, merge);
  }

  @Override
  public Domain region(Index from, Index to) {
    return DomainPart.regionOf(this, from, to);
  }

  /** Whether some cells may be inactive. Kernels can ask too. */
  final boolean isSparse() {
    return this instanceof TreeDomain cells && !cells.spec.isAlwaysActive();
  }

  /** Whether the caller is outside any kernel. */
  final boolean isOnHost() {
    return !HostDevice.isInterpreting();
  }

  /** The indices of a part. Unlike a range, it may have as many cells as a hash node has. */
  final Domain box(Index first, int[] sizes) {
    return new HostRange(device, sizes, first.toArray());
  }

  /** Launches one of Weft's own kernels, which the user's counts and random numbers do not see. */
  public final void forEachUncounted(Kernel.BodyN body) {
    var _ = device.launch(new Launch(this, body, Form.BODY_N, null, false));
  }

  @Override
  public final void forEach(Kernel.Body1 body) {
    var _ = launch(body, Form.BODY1, null);
  }

  @Override
  public final void forEach(Kernel.Body2 body) {
    var _ = launch(body, Form.BODY2, null);
  }

  @Override
  public final void forEach(Kernel.Body3 body) {
    var _ = launch(body, Form.BODY3, null);
  }

  @Override
  public final void forEachIndex(Kernel.BodyN body) {
    var _ = launch(body, Form.BODY_N, null);
  }

  @Override
  public final double sum(Kernel.Term1 term) {
    return reduce(term, Form.TERM1, Combiner.ADD);
  }

  @Override
  public final double sum(Kernel.Term2 term) {
    return reduce(term, Form.TERM2, Combiner.ADD);
  }

  @Override
  public final double sum(Kernel.Term3 term) {
    return reduce(term, Form.TERM3, Combiner.ADD);
  }

  @Override
  public final double sumByIndex(Kernel.TermN term) {
    return reduce(term, Form.TERM_N, Combiner.ADD);
  }

  @Override
  public final double min(Kernel.Term1 term) {
    return reduce(term, Form.TERM1, Combiner.MIN);
  }

  @Override
  public final double min(Kernel.Term2 term) {
    return reduce(term, Form.TERM2, Combiner.MIN);
  }

  @Override
  public final double min(Kernel.Term3 term) {
    return reduce(term, Form.TERM3, Combiner.MIN);
  }

  @Override
  public final double minByIndex(Kernel.TermN term) {
    return reduce(term, Form.TERM_N, Combiner.MIN);
  }

  @Override
  public final double max(Kernel.Term1 term) {
    return reduce(term, Form.TERM1, Combiner.MAX);
  }

  @Override
  public final double max(Kernel.Term2 term) {
    return reduce(term, Form.TERM2, Combiner.MAX);
  }

  @Override
  public final double max(Kernel.Term3 term) {
    return reduce(term, Form.TERM3, Combiner.MAX);
  }

  @Override
  public final double maxByIndex(Kernel.TermN term) {
    return reduce(term, Form.TERM_N, Combiner.MAX);
  }

  @Override
  public final String toString() {
    return name() + " of shape " + Faults.tuple(shape);
  }
}
