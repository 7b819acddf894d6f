package dev.weft.tests.fuzz;

import dev.weft.Device;
import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a program did on one device.
 *
 * @param rounds for each round, its launches' outcomes by what they covered
 * @param state the data at the end
 */
record Trace(List<Map<String, Outcome>> rounds, Map<String, List<?>> state) {
  private static final String WHOLE = "the launch";

  /** Launches the whole domain in each round, up to the first fault. */
  static Trace whole(Class<?> program, Device device) {
    Instance instance = new Instance(program, device);
    List<Map<String, Outcome>> rounds = new ArrayList<>();
    for (int round = 0; round < Program.ROUNDS; round++) {
      Outcome outcome = instance.launch(round);
      rounds.add(Map.of(WHOLE, outcome));
      if (outcome.fault() != null) {
        // Which other iterations have run is unspecified.
        return new Trace(rounds, Map.of());
      }
    }
    return new Trace(rounds, instance.snapshot());
  }

  /** Launches each iteration by itself, so that even with faults every effect is specified. */
  static Trace oneByOne(Class<?> program, Device device, boolean backwards) {
    Instance instance = new Instance(program, device);
    List<Map<String, Outcome>> rounds = new ArrayList<>();
    for (int round = 0; round < Program.ROUNDS; round++) {
      Map<String, Outcome> outcomes = new LinkedHashMap<>();
      List<Index> iterations = instance.iterations();
      for (Index at : backwards ? iterations.reversed() : iterations) {
        outcomes.put("iteration " + at, instance.launch(at, round));
      }
      rounds.add(outcomes);
    }
    return new Trace(rounds, instance.snapshot());
  }

  /** The outcome of a round of whole launches. */
  Outcome outcome(int round) {
    return rounds.get(round).get(WHOLE);
  }

  boolean faults() {
    return rounds.stream().flatMap(r -> r.values().stream()).anyMatch(o -> o.fault() != null);
  }
}
