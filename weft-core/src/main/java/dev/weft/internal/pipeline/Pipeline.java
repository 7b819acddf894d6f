package dev.weft.internal.pipeline;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.analysis.Aliasing;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.Lowered;
import dev.weft.internal.lower.Nest;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.lower.Routing;
import dev.weft.internal.lower.ThreadLowering;
import dev.weft.internal.lower.simd.AddQueueing;
import dev.weft.internal.lower.simd.BitSlicing;
import dev.weft.internal.lower.simd.Census;
import dev.weft.internal.lower.simd.Coalescing;
import dev.weft.internal.lower.simd.IndexRecombination;
import dev.weft.internal.lower.simd.LoopVersioning;
import dev.weft.internal.lower.simd.OffsetStaging;
import dev.weft.internal.lower.simd.Refilling;
import dev.weft.internal.lower.simd.ScratchSpace;
import dev.weft.internal.lower.simd.SoloAtomics;
import dev.weft.internal.lower.simd.Splitting;
import dev.weft.internal.lower.simd.Unpacking;
import dev.weft.internal.lower.simd.Vectoriser;
import dev.weft.internal.transform.ComparedMinMax;
import dev.weft.internal.transform.CostModel;
import dev.weft.internal.transform.CostModel.Machine;
import dev.weft.internal.transform.Patching;
import dev.weft.internal.transform.Reconvergence;
import dev.weft.internal.transform.Schedule;
import dev.weft.internal.transform.Unrolling;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Runs the passes for threads with vector units, in order. */
public final class Pipeline {
  /** A kernel that a back end can take. */
  public record Output(
      Function kernel,
      Set<AddStrategy> adds,
      int totals,
      Census census,
      Nest nest,
      Schedule schedule,
      long scratchBytes) {}

  private Pipeline() {}

  /** Compiles a program for vectors of some width; see {@link ThreadLowering#run}. */
  public static Output run(
      Stages.Forwarded forwarded,
      Routing routing,
      Machine machine,
      Specialisation variant,
      Stages stages) {
    int lanes = variant.lanes();
    Map<Integer, Integer> shortSizes = variant.shortSizes();
    Program program = forwarded.program();
    boolean hasPhases = program.hasPhases();
    if (!hasPhases) {
      program = program.with(stages.finish("unrolled", Unrolling.run(program.iteration())));
    }
    var costs = new CostModel(program);
    Schedule schedule = costs.schedule(lanes, machine);
    schedule = shortSizes == null ? schedule : schedule.withoutBlocks();
    int rows = variant.hasLongRows() ? costs.stencilRows(schedule) : 1;
    schedule = rows == 1 ? schedule : schedule.inRows(rows);
    if (lanes > 1 && shortSizes == null && takesPatches(costs.patching(), variant.wager())) {
      schedule = schedule.inPatches();
    }
    Function redirected =
        routing.copies().isEmpty()
            ? program.iteration()
            : stages.finish("redirected", Redirection.run(program, routing.copies()));
    program = program.with(redirected);
    boolean everyWalk = variant.wager() == Specialisation.Wager.SHARED_WALKS;
    boolean refills = variant.wager() == Specialisation.Wager.REFILLED_LANES;
    if (lanes > 1 && !hasPhases && !refills && (everyWalk || costs.favoursSharedStacks())) {
      program = Reconvergence.run(program, everyWalk);
      var _ = stages.finish("reconverged", program.iteration());
    }
    Lowered lowered = ThreadLowering.run(program, routing, schedule, shortSizes);
    Function kernel = stages.finish("lowered", lowered.kernel());
    kernel = stages.finish("min-max", ComparedMinMax.run(kernel));
    kernel = stages.finish("recombined", IndexRecombination.run(kernel, lanes));
    kernel = refills ? stages.finish("refilled", Refilling.run(kernel, lanes)) : kernel;
    var aliasing = new Aliasing(lowered.privateBases());
    int words = machine.lanes() / 2;
    kernel = lanes == 1 ? kernel : stages.finish("sliced", BitSlicing.run(kernel, words));
    kernel =
        stages.finish(
            "split",
            lanes == 1 ? Vectoriser.run(kernel, 1) : Splitting.run(kernel, schedule, aliasing));
    // Without its clamps and wraps, an interior may be sliced where the whole body could not.
    kernel = stages.finish("interior-sliced", BitSlicing.run(kernel, words));
    kernel =
        stages.finish(
            "versioned", LoopVersioning.run(kernel, schedule, aliasing, program.pairwise()));
    kernel = stages.finish("coalesced", Coalescing.run(kernel, lanes, aliasing));
    kernel = stages.finish("unpacked", Unpacking.run(kernel, lanes));
    Census census = Census.of(kernel, lanes);
    kernel =
        stages.finish(
            "vectorised",
            variant.wager() == Specialisation.Wager.STREAMING
                ? Vectoriser.streaming(kernel, lanes)
                : Vectoriser.run(kernel, lanes == 1 ? schedule.innerLanes() : lanes));
    var scratch = new ScratchSpace(lowered.scratchBytes());
    kernel = stages.finish("queued", AddQueueing.run(kernel, scratch));
    kernel = stages.finish("staged", OffsetStaging.run(kernel, scratch, machine.hasQuickGathers()));
    boolean isSealed = new Effects(program).trees().stream().noneMatch(TreeRef::isWrapped);
    kernel = stages.finish("solo", SoloAtomics.run(kernel, isSealed));
    Set<AddStrategy> adds =
        forwarded.hasOwnedAdd() ? EnumSet.of(AddStrategy.PLAIN) : EnumSet.noneOf(AddStrategy.class);
    adds.addAll(lowered.adds());
    return new Output(
        kernel, adds, lowered.totals(), census, lowered.nest(), schedule, scratch.bytes());
  }

  private static boolean takesPatches(Patching patching, Specialisation.Wager wager) {
    return wager == Specialisation.Wager.PATCHES
        ? patching.isPossible()
        : patching.mayPay()
            && patching.isLikelyToPay() != (wager == Specialisation.Wager.OTHER_SHAPE);
  }
}
