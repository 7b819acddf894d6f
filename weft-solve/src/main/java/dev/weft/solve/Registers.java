package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import java.util.Set;

/**
 * The scalars of an iterative method, on the device, so that a GPU's host need not wait for them.
 * Kernels on one thread compute them, and decide when the method stops.
 */
final class Registers {
  // The slots that every method has. Its own follow.
  static final int ONE = 0;
  private static final int STATUS = 1;
  private static final int ITERATIONS = 2;
  private static final int GOAL = 3;
  static final int OWN = 4;

  /** A GPU's host looks at the status after this many iterations. The rest change nothing. */
  private static final int UNWATCHED = 8;

  enum Status {
    RUNNING,
    CONVERGED,
    BROKEN,
    NOT_FINITE
  }

  private final Field<Double> slots;
  private final boolean isQueued;

  Registers(Holder holder, Device device, int own) {
    slots = holder.own(device.field(Double.class, OWN + own));
    isQueued = !Set.of("cpu", "jvm").contains(device.name());
    slots.set(ONE, 1.0);
  }

  /** Takes the square of the residual at which to stop. */
  void restart(double goal) {
    slots.set(STATUS, (double) Status.RUNNING.ordinal());
    slots.set(GOAL, goal);
  }

  double get(int slot) {
    return slots.get(slot);
  }

  void set(int slot, double value) {
    slots.set(slot, value);
  }

  /** Runs a kernel on one thread. */
  void compute(Kernel.Action action) {
    slots.device().serial(action);
  }

  /** Stores a dot product. */
  <T> void dot(int slot, Scalars<T> a, Scalars<T> b) {
    if (isQueued) {
      compute(() -> set(slot, 0));
      a.field.forEachIndex(at -> slots.add(slot, a.dot(at, b)));
    } else {
      // A sum can run in one pass with the launches before it.
      set(slot, a.dot(b));
    }
  }

  /** Sets {@code out} to the sum of two vectors, each times a slot. */
  <T> void combine(Scalars<T> out, int first, Scalars<T> a, int second, Scalars<T> b) {
    out.update((at, part) -> get(first) * a.get(at, part) + get(second) * b.get(at, part));
  }

  /** Adds a vector times a slot. */
  <T> void addTo(Scalars<T> out, int slot, Scalars<T> a) {
    out.update((at, part) -> out.get(at, part) + get(slot) * a.get(at, part));
  }

  boolean isRunning() {
    return get(STATUS) == Status.RUNNING.ordinal();
  }

  /** Whether the host should launch another iteration, after so many. */
  boolean goesOn(int launched) {
    return (isQueued && launched % UNWATCHED != 0) || isRunning();
  }

  /**
   * In a kernel: a quotient. It is zero once the method has stopped, as it does if there is none.
   */
  double divide(double a, double b) {
    if (isRunning() && !Double.isFinite(a / b)) {
      set(
          STATUS,
          (Double.isFinite(a) && Double.isFinite(b) ? Status.BROKEN : Status.NOT_FINITE).ordinal());
    }
    return isRunning() ? a / b : 0;
  }

  /** In a kernel: counts an iteration that has left a residual, unless the method has stopped. */
  void count(double squaredResidual) {
    if (isRunning()) {
      set(ITERATIONS, get(ITERATIONS) + 1);

      if (!Double.isFinite(squaredResidual)) {
        set(STATUS, Status.NOT_FINITE.ordinal());
      } else if (squaredResidual <= get(GOAL)) {
        set(STATUS, Status.CONVERGED.ordinal());
      }
    }
  }

  Status status() {
    return Status.values()[(int) get(STATUS)];
  }

  int iterations() {
    return (int) get(ITERATIONS);
  }
}
