package dev.weft.internal.runtime.model;

import dev.weft.Domain;
import dev.weft.math.Index;

/**
 * Where a region or a slice lies in a whole domain. Kernels compile it too.
 *
 * @param box the view's own indices, which are the whole's without the axes that are sliced
 * @param kept a bit for each of the whole's axes that is not
 * @param anchor an index of the whole, with the coordinates of those that are
 */
record Cutout(Domain box, int kept, Index anchor) {
  static Cutout of(Domain whole) {
    int[] origin = origin(whole);
    return new Cutout(whole, (1 << origin.length) - 1, Index.of(origin));
  }

  static int[] origin(Domain domain) {
    int[] origin = new int[domain.rank()];
    for (int axis = 0; axis < origin.length; axis++) {
      origin[axis] = domain.origin(axis);
    }
    return origin;
  }

  boolean keeps(int axis) {
    return (box.device().constant(kept) >> axis & 1) != 0;
  }

  private Domain range(Index from, int[] shape) {
    return ((HostDomain) box).box(from, shape);
  }

  Cutout region(Index from, Index to) {
    if (from.rank() != box.rank()) {
      throw new IllegalArgumentException(
          "A region needs ends of rank " + box.rank() + ", not " + from.rank());
    }
    Domain part = range(from, Extents.between(from, to));
    for (int axis = 0; axis < box.rank(); axis++) {
      requireInside("A region", axis, from.get(axis), part.size(axis));
    }
    return new Cutout(part, kept, anchor);
  }

  private void requireInside(String what, int axis, int first, int count) {
    long end = (long) box.origin(axis) + box.size(axis);
    if (first < box.origin(axis) || (long) first + count > end) {
      throw new IndexOutOfBoundsException(
          what
              + " from "
              + first
              + " up to "
              + ((long) first + count)
              + " is out of bounds on axis "
              + axis
              + ", which runs from "
              + box.origin(axis)
              + " up to "
              + end);
    }
  }

  Cutout slice(int sliced, int at) {
    requireInside("A slice", sliced, at, 1);
    int[] origin = new int[box.rank() - 1];
    int[] shape = new int[origin.length];
    int own = box.device().constant(sliced);
    for (int axis = 0; axis < origin.length; axis++) {
      origin[axis] = box.origin(axis < own ? axis : axis + 1);
      shape[axis] = box.size(axis < own ? axis : axis + 1);
    }
    int whole = 0;
    for (int axis = 0, passed = 0; axis < anchor.rank(); axis++) {
      whole = (keeps(axis) && passed++ == own) ? axis : whole;
    }
    return new Cutout(
        range(Index.of(origin), shape),
        box.device().constant(kept) & ~(1 << whole),
        anchor.with(whole, at));
  }

  Cutout withOrigin(Index origin) {
    return new Cutout(range(origin, box.shape()), kept, anchor);
  }

  /** The whole's index for one of the box's rank. */
  Index toWhole(Index index) {
    return overlay(anchor, index);
  }

  /** An index of the whole's rank, with another's coordinates on the axes that are kept. */
  Index overlay(Index whole, Index index) {
    for (int axis = 0, own = 0; axis < anchor.rank(); axis++) {
      if (keeps(axis)) {
        whole = whole.with(axis, index.get(own++));
      }
    }
    return whole;
  }

  Index fromWhole(Index whole) {
    Index index = Index.of(new int[box.rank()]);
    for (int axis = 0, own = 0; axis < anchor.rank(); axis++) {
      if (keeps(axis)) {
        index = index.with(own++, whole.get(axis));
      }
    }
    return index;
  }

  boolean shows(Index whole) {
    boolean inside = box.contains(fromWhole(whole));
    for (int axis = 0; axis < anchor.rank(); axis++) {
      inside &= keeps(axis) || whole.get(axis) == anchor.get(axis);
    }
    return inside;
  }
}
