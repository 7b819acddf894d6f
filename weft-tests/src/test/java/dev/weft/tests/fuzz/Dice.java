package dev.weft.tests.fuzz;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** One seed's random choices, and the features that it has picked. */
final class Dice {
  private final SplittableRandom random;
  private final Set<Feature> features = EnumSet.noneOf(Feature.class);
  private int names;

  Dice(long seed, Set<Feature> without) {
    random = new SplittableRandom(seed);
    int leaning = pick(35, 70, 100, 100, 140);
    for (Feature feature : Feature.values()) {
      // This one is drawn apart, so that a run without it has programs that Mesa compiles quickly.
      SplittableRandom source =
          feature == Feature.PERMUTED_FIELDS ? new SplittableRandom(~seed) : random;
      boolean drawn = source.nextInt(100) < feature.percent * leaning / 100;
      if (feature == Feature.ARITHMETIC || (drawn && !without.contains(feature))) {
        features.add(feature);
      }
    }
  }

  Set<Feature> features() {
    return features;
  }

  boolean has(Feature feature) {
    return features.contains(feature);
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  boolean chance(Feature feature, int percent) {
    return has(feature) && chance(percent);
  }

  /** Both ends are included. */
  int between(int low, int high) {
    return random.nextInt(low, high + 1);
  }

  long bits() {
    return random.nextLong();
  }

  <T> T among(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  int pick(int... options) {
    return options[random.nextInt(options.length)];
  }

  String pick(String... options) {
    return options[random.nextInt(options.length)];
  }

  /** A name that the program does not use yet. */
  String name(String prefix) {
    return prefix + names++;
  }

  Choice choice() {
    return new Choice();
  }

  /** A weighted choice among ways to make code. */
  final class Choice {
    private final List<Supplier<Code>> tickets = new ArrayList<>();

    Choice or(int weight, Supplier<Code> way) {
      for (int n = 0; n < weight; n++) {
        tickets.add(way);
      }
      return this;
    }

    Choice or(int weight, boolean possible, Supplier<Code> way) {
      return or(possible ? weight : 0, way);
    }

    Code make() {
      return among(tickets).get();
    }
  }
}
