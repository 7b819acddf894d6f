package dev.weft.internal.compile;

import dev.weft.internal.analysis.Usage;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Printer;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Verifier;
import dev.weft.internal.opt.AtomicUpdates;
import dev.weft.internal.opt.Forwarding;
import dev.weft.internal.opt.Relaxing;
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
   */
  public record Forwarded(Program program, boolean hasOwnedAdd) {}

  public Forwarded forward(Program lifted) {
    var _ = finish("lifted", lifted.iteration());
    Program relaxed = lifted.with(finish("relaxed", Relaxing.run(lifted)));
    Program atomic = lifted.with(finish("atomic", AtomicUpdates.run(relaxed)));
    var usage = new Usage(atomic);
    return new Forwarded(
        lifted.with(finish("forwarded", Forwarding.run(atomic, usage))), usage.hasOwnedAdd());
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
}
