package dev.weft.internal.front.lift;

import dev.weft.internal.analysis.CertainRaces;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.transform.AtomicUpdates;
import dev.weft.internal.transform.PhaseSharing;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Refuses each launch of a kernel that certainly races, before any of it runs. */
final class RaceRefusal {
  private RaceRefusal() {}

  /** What throws for the arguments of such a launch; null if the kernel can have none. */
  static @Nullable Consumer<long[]> check(Program program, List<Site> sites) {
    Program atomic = program.with(DeadCode.remove(AtomicUpdates.run(program)));
    var races = new CertainRaces(atomic.with(DeadCode.remove(PhaseSharing.run(atomic))));
    if (!races.arePossible()) {
      return null;
    }
    return words -> {
      CertainRaces.Race race = races.find(words);
      if (race != null) {
        throw Context.refusal(reason(race, sites), sites.get(race.storeSite()).trace());
      }
    };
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
