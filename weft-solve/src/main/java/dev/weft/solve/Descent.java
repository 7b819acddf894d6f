package dev.weft.solve;

import java.util.ArrayList;
import java.util.List;

/**
 * One run of {@link Lbfgs}: the point, the steps that it remembers, and the search along a line.
 */
final class Descent<T> {
  // Wolfe's conditions: a step must gain this part of what the slope promises, and flatten it to
  // this.
  private static final double SUFFICIENT = 1e-4;
  private static final double CURVATURE = 0.9;

  private static final int MOST_TRIALS = 50;

  /** The first step has a length of one, whatever the scale of the problem. */
  private static final int MOST_DOUBLINGS = 100;

  /** A value that changes by fewer roundings than this may not have changed. */
  private static final double ROUNDINGS = 100;

  enum Outcome {
    MOVED,
    /** No step falls, but none that the slopes allow would show through rounding either. */
    FLAT,
    STUCK
  }

  /** A step, how the gradient changed over it, and their dot product. */
  private record Pair<T>(Scalars<T> step, Scalars<T> change, double curvature) {}

  private final Holder holder;
  private final Scalars<T> x;
  private final Lbfgs.Objective<T> objective;
  private final int memory;
  private final Scalars<T> gradient;
  private final Scalars<T> direction;
  private final Scalars<T> start;
  private final Scalars<T> startGradient;
  private final List<Pair<T>> history = new ArrayList<>();
  private final List<Pair<T>> spare = new ArrayList<>();
  private double value;

  Descent(Holder holder, Scalars<T> x, Lbfgs.Objective<T> objective, int memory) {
    this.holder = holder;
    this.x = x;
    this.objective = objective;
    this.memory = memory;
    gradient = holder.like(x);
    direction = holder.like(x);
    start = holder.like(x);
    startGradient = holder.like(x);
    value = objective.evaluate(gradient.field);
  }

  double largestSlope() {
    return gradient.largest();
  }

  boolean isFinite() {
    return Double.isFinite(value) && Double.isFinite(gradient.dot(gradient));
  }

  private static <T> void combine(
      Scalars<T> out, double first, Scalars<T> a, double second, Scalars<T> b) {
    out.update((at, part) -> first * a.get(at, part) + second * b.get(at, part));
  }

  Outcome step() {
    start.assign(x);
    startGradient.assign(gradient);
    x.field.device().batch(this::aim);
    Outcome outcome = search();
    if (outcome == Outcome.MOVED) {
      remember();
    } else if (!history.isEmpty()) {
      spare.addAll(history);
      history.clear();
      return step();
    }
    return outcome;
  }

  /** The two-loop recursion. */
  private void aim() {
    if (history.isEmpty()) {
      combine(direction, -1 / Math.sqrt(gradient.dot(gradient)), gradient, 0, gradient);
      return;
    }
    combine(direction, -1, gradient, 0, gradient);
    double[] shares = new double[history.size()];
    for (int k = shares.length - 1; k >= 0; k--) {
      Pair<T> pair = history.get(k);
      shares[k] = pair.step.dot(direction) / pair.curvature;
      combine(direction, 1, direction, -shares[k], pair.change);
    }
    Pair<T> last = history.getLast();
    combine(direction, last.curvature / last.change.dot(last.change), direction, 0, gradient);
    for (int k = 0; k < shares.length; k++) {
      Pair<T> pair = history.get(k);
      combine(
          direction,
          1,
          direction,
          shares[k] - pair.change.dot(direction) / pair.curvature,
          pair.step);
    }
  }

  /**
   * Halves or doubles the step until it meets Wolfe's conditions. Unless it moves, it goes back.
   */
  private Outcome search() {
    double slope = gradient.dot(direction);
    double low = 0;
    double high = Double.POSITIVE_INFINITY;
    double length = 1;
    // The most that the value could fall, as far as the slopes have shown.
    double promised = Double.POSITIVE_INFINITY;
    boolean moved = false;
    try {
      for (int trials = 0, doublings = 0;
          trials < MOST_TRIALS && doublings < MOST_DOUBLINGS && slope < 0 && !moved; ) {
        combine(x, 1, start, length, direction);
        double there = objective.evaluate(gradient.field);
        double slopeThere = gradient.dot(direction);
        promised = slopeThere >= 0 ? Math.min(promised, -slope * length) : promised;
        boolean isHidden = Math.abs(there - value) <= ROUNDINGS * x.epsilon() * Math.abs(value);
        if (isHidden && Double.isInfinite(high) && slopeThere < CURVATURE * slope) {
          low = length;
        } else if (!(there < value
            && there <= value + SUFFICIENT * length * slope
            && Double.isFinite(slopeThere))) {
          high = length;
        } else if (slopeThere < CURVATURE * slope) {
          low = length;
        } else {
          value = there;
          moved = true;
        }
        if (Double.isInfinite(high)) {
          length *= 2;
          doublings++;
        } else {
          length = (low + high) / 2;
          trials++;
        }
      }
    } finally {
      if (!moved) {
        x.assign(start);
        gradient.assign(startGradient);
      }
    }
    double noise =
        ROUNDINGS * x.epsilon() * (Math.abs(value) + Math.sqrt(x.dot(x) * gradient.dot(gradient)));
    return moved ? Outcome.MOVED : promised <= noise ? Outcome.FLAT : Outcome.STUCK;
  }

  private void remember() {
    Pair<T> room =
        !spare.isEmpty()
            ? spare.removeLast()
            : history.size() == memory
                ? history.removeFirst()
                : new Pair<>(holder.like(x), holder.like(x), 0);
    combine(room.step, 1, x, -1, start);
    combine(room.change, 1, gradient, -1, startGradient);
    var pair = new Pair<>(room.step, room.change, room.step.dot(room.change));
    (pair.curvature > 0 ? history : spare).add(pair);
  }
}
