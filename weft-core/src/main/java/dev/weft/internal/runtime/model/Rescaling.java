package dev.weft.internal.runtime.model;

/** The arithmetic of {@link dev.weft.Domain#rescale}, for the host and for kernels. */
public final class Rescaling {
  private Rescaling() {}

  /** Converts a distance from the origin on an axis of one size to an axis of another. */
  public static int offset(int offset, int size, int otherSize) {
    int larger = Math.max(size, otherSize);
    int smaller = Math.min(size, otherSize);
    if (smaller == 0 || larger % smaller != 0) {
      throw new IllegalArgumentException(
          "rescale needs one size to divide the other, but they are " + size + " and " + otherSize);
    }
    return size > otherSize ? Math.floorDiv(offset, larger / smaller) : offset * (larger / smaller);
  }
}
