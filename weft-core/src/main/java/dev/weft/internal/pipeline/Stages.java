package dev.weft.internal.pipeline;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Printer;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Verifier;
import dev.weft.internal.transform.AtomicUpdates;
import dev.weft.internal.transform.DeadFills;
import dev.weft.internal.transform.Forwarding;
import dev.weft.internal.transform.PhaseSharing;
import dev.weft.internal.transform.PlainPhases;
import dev.weft.internal.transform.Relaxing;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a compilation through its passes. After each that made new code, it removes dead code,
 * dumps and verifies.
 */
public final class Stages {
  private final Dump dump;
  private @Nullable Function latest;

  public Stages(Dump dump) {
    this.dump = dump;
  }

  /**
   * A program after the passes that every device starts with.
   *
   * @param hasOwnedAdd whether an add has become a read and a write
   * @param assumption what a launch must meet for the program to be right
   */
  public record Forwarded(Program program, boolean hasOwnedAdd, Assumption assumption) {}

  /** For every launch. Each group is one thread, and its phases are plain loops. */
  public Forwarded forward(Program lifted) {
    return forwardWithPhases(PlainPhases.run(lifted));
  }

  /** For every launch, on a device that runs phases in parallel. See {@link PhaseSharing}. */
  public Forwarded forwardWithPhases(Program lifted) {
    Program relaxed = relax(lifted);
    return forward(relaxed, AtomicUpdates.run(relaxed), Assumption.NONE);
  }

  /**
   * For the usual launch, in which no two arrays are one, no wrapped trees overlap, and updates
   * that may be private are.
   */
  public Forwarded speculate(Program lifted) {
    Program relaxed = relax(lifted);
    Set<Integer> arrays = lifted.arrays().arguments();
    var effects = new Effects(relaxed);
    boolean distinct = (!arrays.isEmpty() && effects.writesArrays()) || effects.wrapsSeveral();
    AtomicUpdates.Speculated atomic = AtomicUpdates.speculate(relaxed);
    return forward(
        relaxed.with(new Program.Arrays(arrays, distinct)),
        atomic.function(),
        new Assumption(distinct, atomic.condition()));
  }

  private Program relax(Program lifted) {
    var _ = finish("lifted", lifted.iteration());
    return lifted.with(finish("relaxed", Relaxing.run(lifted)));
  }

  private Forwarded forward(Program program, Function withAtomics, Assumption assumption) {
    Program atomic = program.with(finish("atomic", withAtomics));
    atomic = atomic.with(finish("shared", PhaseSharing.run(atomic)));
    atomic = atomic.with(finish("unfilled", DeadFills.run(atomic.iteration())));
    var effects = new Effects(atomic);
    Program forwarded = program.with(finish("forwarded", Forwarding.run(atomic, effects)));
    if (!forwarded.hasPhases()) {
      // Its phases may have folded away, and left arrays that nothing shares.
      forwarded = PlainPhases.run(forwarded);
    }
    return new Forwarded(forwarded, effects.hasOwnedAdd(), assumption);
  }

  /** Returns the function. */
  @SuppressWarnings("ReferenceEquality")
  public Function finish(String stage, Function function) {
    if (function != latest) {
      latest = DeadCode.remove(function);
      dump.write(stage + ".ir", () -> Printer.print(function));
      var _ = Verifier.verify(function);
    }
    return function;
  }

  public Dump dump() {
    return dump;
  }
}
