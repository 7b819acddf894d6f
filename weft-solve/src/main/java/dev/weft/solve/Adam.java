package dev.weft.solve;

import dev.weft.Field;

/**
 * Kingma and Ba's optimiser, for the floats and doubles of a field of any type and layout. It keeps
 * two more fields like that one.
 */
public final class Adam<T> implements AutoCloseable {
  private static final double EPSILON = 1e-8;

  private final Holder holder;
  private final Scalars<T> x;
  private final Scalars<T> mean;

  /** The root of the mean square, which unlike that fits wherever the gradient does. */
  private final Scalars<T> root;

  private final double first;
  private final double second;
  private int steps;

  private Adam(Holder holder, Field<T> parameters, double first, double second) {
    this.holder = holder;
    this.first = first;
    this.second = second;
    x = new Scalars<>(parameters);
    mean = holder.like(x);
    root = holder.like(x);
  }

  /** With the usual decays of 0.9 and 0.999. */
  public static <T> Adam<T> of(Field<T> parameters) {
    return of(parameters, 0.9, 0.999);
  }

  /** Takes how much of the gradient's mean, and of its mean square, each step keeps. */
  public static <T> Adam<T> of(Field<T> parameters, double meanDecay, double squareDecay) {
    if (!(meanDecay >= 0 && meanDecay < 1 && squareDecay >= 0 && squareDecay < 1)) {
      throw new IllegalArgumentException(
          "Adam's decays are from 0 up to 1, not " + meanDecay + " and " + squareDecay);
    }
    return Matching.quietly(
        parameters.device(),
        () -> Holder.building(holder -> new Adam<>(holder, parameters, meanDecay, squareDecay)));
  }

  /**
   * Moves the active parameters against a gradient, each by about the rate at most, in one launch.
   */
  public void step(Field<T> gradient, double rate) {
    var slope = new Scalars<>(Matching.aligned("gradient", gradient, "parameters", x.field));
    if (!(rate >= 0 && Double.isFinite(rate))) {
      throw new IllegalArgumentException("Adam's rate cannot be " + rate);
    }
    double unbiased = rate / (1 - Math.pow(first, steps + 1));
    double scale = 1 / Math.sqrt(1 - Math.pow(second, steps + 1));
    x.field.forEachIndex(
        at -> {
          for (int part = 0; part < x.count(); part++) {
            double g = slope.get(at, part);
            double m = first * mean.get(at, part) + (1 - first) * g;
            double old = root.get(at, part);
            double r = Math.sqrt(second * old * old + (1 - second) * g * g);
            mean.set(at, part, m);
            root.set(at, part, r);
            x.set(at, part, x.get(at, part) - unbiased * m / (r * scale + EPSILON));
          }
        });
    steps++;
  }

  /** Frees its own fields. Idempotent. */
  @Override
  public void close() {
    holder.close();
  }
}
