package dev.weft.internal.front.lift;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.CertainRaces;
import dev.weft.internal.analysis.OutlinedPhase;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Evaluator;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.transform.AtomicUpdates;
import dev.weft.internal.transform.PhaseSharing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Refuses each launch of a kernel that certainly races, before any of it runs. */
final class RaceRefusal {
  private static final String THROUGH_A_CALL =
      "this updates a place that iterations may share by way of a call that cannot be inlined, which could not be atomic; let the call compute only the change, and then add that or use a Cell's atomics";

  private RaceRefusal() {}

  /**
   * What throws for the arguments of such a launch; null if the kernel can have none.
   *
   * @param called see {@link CalledUpdates#in}
   */
  static @Nullable Consumer<long[]> check(Program program, List<Site> sites, Set<Object> called) {
    Map<Integer, Value> lost = called.isEmpty() ? Map.of() : lostUpdates(program, called);
    Program atomic = program.with(DeadCode.remove(AtomicUpdates.run(program)));
    var races = new CertainRaces(atomic.with(DeadCode.remove(PhaseSharing.run(atomic))));
    if (!races.arePossible() && lost.isEmpty()) {
      return null;
    }
    return words -> {
      lost.forEach(
          (site, isPrivate) -> {
            if (new Evaluator(words).bits(isPrivate) == 0) {
              throw Context.refusal(THROUGH_A_CALL, sites.get(site).trace());
            }
          });
      CertainRaces.Race race = races.find(words);
      if (race != null) {
        throw Context.refusal(reason(race, sites), sites.get(race.storeSite()).trace());
      }
    };
  }

  /** The sites of updates that stay plain, each with the condition on which a launch loses none. */
  private static Map<Integer, Value> lostUpdates(Program program, Set<Object> called) {
    Map<Integer, Value> lost = new LinkedHashMap<>();
    AtomicUpdates.leftPlain(program, store -> called.contains(store.site()))
        .forEach((store, isPrivate) -> lost.put(store.site(), isPrivate));
    for (Phase phase : Phase.in(program.iteration().body())) {
      var outlined = new OutlinedPhase(program, phase);
      Predicate<Access> wanted =
          store ->
              called.contains(store.site()) || called.contains(outlined.array(store.instruction()));
      AtomicUpdates.leftPlain(outlined.program(), wanted)
          .forEach(
              (store, isPrivate) -> {
                if (!isPrivate.is(1)) {
                  lost.put(store.site() < 0 ? phase.op().site() : store.site(), Value.FALSE);
                }
              });
    }
    lost.values().removeIf(isPrivate -> isPrivate.is(1));
    return lost;
  }

  private static String reason(CertainRaces.Race race, List<Site> sites) {
    List<StackTraceElement> read =
        race.readSite() < 0 ? List.of() : sites.get(race.readSite()).trace();
    return "one iteration overwrites a place that another reads"
        + read.stream()
            .filter(frame -> !Faults.isLibrary(frame.getClassName()))
            .findFirst()
            .map(frame -> " at " + Faults.place(frame))
            .orElse("")
        + ", so the result would depend on their order; write to a second field or array, or use"
        + " add or a Cell's atomics";
  }
}
