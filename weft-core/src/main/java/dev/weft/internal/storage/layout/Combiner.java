package dev.weft.internal.storage.layout;

/** A way of folding one number into another. */
public enum Combiner {
  ADD,
  MIN,
  MAX;

  /** The value that changes nothing, which is also the result over no values. */
  public double identity() {
    return switch (this) {
      case ADD -> 0;
      case MIN -> Double.POSITIVE_INFINITY;
      case MAX -> Double.NEGATIVE_INFINITY;
    };
  }

  public double apply(double a, double b) {
    return switch (this) {
      case ADD -> a + b;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
    };
  }

  public long apply(long a, long b) {
    return switch (this) {
      case ADD -> a + b;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
    };
  }
}
