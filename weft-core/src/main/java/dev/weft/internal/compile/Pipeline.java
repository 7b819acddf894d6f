package dev.weft.internal.compile;

import dev.weft.internal.capture.LargeStack;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Printer;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Verifier;
import dev.weft.internal.lift.Lifter;
import dev.weft.internal.lower.Lowered;
import dev.weft.internal.lower.Lowering;
import dev.weft.internal.opt.Forwarding;
import dev.weft.internal.opt.Races;
import dev.weft.internal.vector.Vectoriser;
import java.util.OptionalInt;

/** Runs the passes in order. After each, it removes dead code, verifies and dumps. */
public final class Pipeline {
  private Pipeline() {}

  /**
   * Refuses what can only be seen in the whole of a lifted kernel.
   *
   * @throws dev.weft.KernelCompileException if it is refused
   */
  public static void admit(Lifter.Lifted lifted) {
    OptionalInt race = LargeStack.run(() -> Races.find(lifted.program()));
    if (race.isPresent()) {
      throw lifted.refuse(
          race.getAsInt(),
          "every iteration reads and then overwrites this one place, so updates would be lost;"
              + " use a field's add, min or max, or the domain's sum");
    }
  }

  /** Compiles a program down to what a back end with vectors of this many lanes takes. */
  public static Lowered run(Program program, int lanes, Dump dump) {
    finish("lifted", program.iteration(), dump);
    program = Forwarding.run(program);
    finish("forwarded", program.iteration(), dump);
    Lowered lowered = Lowering.run(program, lanes);
    finish("lowered", lowered.kernel(), dump);
    lowered = lowered.with(Vectoriser.run(lowered.kernel(), lanes));
    finish("vectorised", lowered.kernel(), dump);
    return lowered;
  }

  private static void finish(String stage, Function function, Dump dump) {
    DeadCode.remove(function);
    dump.write(stage + ".ir", () -> Printer.print(function));
    Verifier.verify(function);
  }
}
