package dev.weft.internal.compile;

import dev.weft.Profile.AddStrategy;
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
import dev.weft.internal.opt.Usage;
import dev.weft.internal.vector.Census;
import dev.weft.internal.vector.Splitting;
import dev.weft.internal.vector.Unpacking;
import dev.weft.internal.vector.Vectoriser;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs the passes in order. After each that made new code, it removes dead code, dumps and
 * verifies.
 */
public final class Pipeline {
  /**
   * A kernel that a back end can take.
   *
   * @param scatters the adds that the host may send to shadows
   * @param adds the strategies of the other adds
   */
  public record Output(
      Function kernel, List<Lowered.Scatter> scatters, Set<AddStrategy> adds, Census census) {}

  private final Dump dump;
  private @Nullable Function latest;

  private Pipeline(Dump dump) {
    this.dump = dump;
  }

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

  /** Compiles a program for a back end that runs this many iterations side by side. */
  public static Output run(Program program, int lanes, Dump dump) {
    var pipeline = new Pipeline(dump);
    var _ = pipeline.finish("lifted", program.iteration());
    var usage = new Usage(program);
    Program forwarded = program.with(pipeline.finish("forwarded", Forwarding.run(program, usage)));
    Lowered lowered = Lowering.run(forwarded, lanes);
    Function kernel = pipeline.finish("lowered", lowered.kernel());
    kernel = pipeline.finish("split", Splitting.run(kernel, lanes));
    kernel = pipeline.finish("unpacked", Unpacking.run(kernel, lanes));
    Census census = Census.of(kernel, lanes);
    kernel = pipeline.finish("vectorised", Vectoriser.run(kernel, lanes));
    Set<AddStrategy> adds =
        usage.hasOwnedAdd() ? EnumSet.of(AddStrategy.PLAIN) : EnumSet.noneOf(AddStrategy.class);
    adds.addAll(lowered.adds());
    return new Output(kernel, lowered.scatters(), adds, census);
  }

  @SuppressWarnings("ReferenceEquality")
  private Function finish(String stage, Function function) {
    if (function != latest) {
      latest = DeadCode.remove(function);
      dump.write(stage + ".ir", () -> Printer.print(function));
      var _ = Verifier.verify(function);
    }
    return function;
  }
}
