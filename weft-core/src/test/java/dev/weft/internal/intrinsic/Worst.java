package dev.weft.internal.intrinsic;

/** The largest error seen so far, and its arguments. */
record Worst(double ulps, double x, double y) {
  static final Worst NONE = new Worst(0, 0, 0);

  Worst or(double otherUlps, double otherX, double otherY) {
    return otherUlps > ulps ? new Worst(otherUlps, otherX, otherY) : this;
  }
}
