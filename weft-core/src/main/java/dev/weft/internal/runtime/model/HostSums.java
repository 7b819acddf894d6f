package dev.weft.internal.runtime.model;

import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.intrinsic.PhaseLoop;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Cursor;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.math.Index;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The sums of the floats that a launch on {@code jvm} adds to each cell. The adds themselves happen
 * at once, so that an iteration sees its own. When the launch ends, each cell gets its sum in their
 * place, rounded once, as on a compiled device. A cell that has been used in another way starts
 * again from there.
 */
public final class HostSums implements PhaseLoop.Observer {
  private record Place(Storage storage, NodeLayout node, Slot slot, Index index) {}

  private static final class Sum {
    final double start;
    final long firstIteration;
    final long[] words = new long[BinnedSums.WORDS];
    double total = -0.0;
    long lastIteration;

    /** The {@link #step} of the first add, and whether another has had a different one. */
    int firstStep;

    boolean spansSteps;

    /** What the last add left in the cell. */
    long left;

    Sum(double start, long iteration) {
      this.start = start;
      firstIteration = iteration;
    }
  }

  private final Map<Place, Sum> sums = new HashMap<>();
  private final boolean exact;
  private long iteration;

  /** The iteration of the phase that is running, or -1. */
  private int step = -1;

  public HostSums(boolean exact) {
    this.exact = exact;
  }

  public void nextIteration() {
    iteration++;
  }

  @Override
  public void beginPhase() {}

  @Override
  public void beginIteration(int index) {
    step = index;
  }

  @Override
  public void endPhase() {
    step = -1;
  }

  /**
   * Takes note of an add that has just been made to a cell, given the bits of its terms and of its
   * old values.
   */
  void added(
      Storage storage,
      NodeLayout node,
      List<Slot> slots,
      int[] index,
      long[] terms,
      long[] olds,
      Cursor cell) {
    for (int s = 0; s < slots.size(); s++) {
      Slot slot = slots.get(s);
      if (slot.scalar() == Scalar.F32 || (exact && slot.scalar() == Scalar.F64)) {
        var place = new Place(storage, node, slot, Index.of(index));
        Sum sum = sums.get(place);
        if (sum == null || !isSame(slot, sum.left, olds[s])) {
          sum = new Sum(number(slot, olds[s]), iteration);
          sum.firstStep = step;
          sums.put(place, sum);
        }
        sum.spansSteps |= sum.firstStep != step;
        add(sum, number(slot, terms[s]));
        sum.left = cell.read(slot);
        sum.lastIteration = iteration;
      }
    }
  }

  private void add(Sum sum, double term) {
    sum.total += term;
    for (int q = 0; exact && q < BinnedSums.WORDS; q++) {
      sum.words[q] =
          BinnedSums.merge(sum.words[q], BinnedSums.word(Double.doubleToRawLongBits(term), q));
    }
  }

  /**
   * Takes note of a read or a write. If the iteration has added to that cell, what it has seen must
   * stand.
   */
  void used(Storage storage, NodeLayout node, List<Slot> slots, Supplier<int[]> index) {
    for (Slot slot : sums.isEmpty() ? List.<Slot>of() : slots) {
      sums.computeIfPresent(
          new Place(storage, node, slot, Index.of(index.get())),
          (_, sum) -> sum.lastIteration == iteration ? null : sum);
    }
  }

  /** Stores the sums. Unless they are exact, the adds of a single iteration keep Java's order. */
  public void finish() {
    sums.forEach(
        (place, sum) -> {
          var cell = new Cursor(place.storage(), place.node());
          Slot slot = place.slot();
          if ((exact || sum.spansSteps || sum.firstIteration != sum.lastIteration)
              && cell.seek(place.index().toArray())
              && isSame(slot, cell.read(slot), sum.left)) {
            long[] words = sum.words;
            double result =
                sum.start
                    + (exact
                        ? BinnedSums.value(words[0], words[1], words[2], words[3])
                        : sum.total);
            cell.write(
                slot,
                slot.scalar() == Scalar.F32
                    ? Float.floatToRawIntBits((float) result)
                    : Double.doubleToRawLongBits(result));
          }
        });
  }

  private static boolean isSame(Slot slot, long a, long b) {
    return slot.scalar() == Scalar.F32 ? (int) a == (int) b : a == b;
  }

  private static double number(Slot slot, long bits) {
    return slot.scalar() == Scalar.F32
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }
}
