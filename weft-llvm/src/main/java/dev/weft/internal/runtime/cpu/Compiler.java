package dev.weft.internal.runtime.cpu;

import dev.weft.internal.back.llvm.Jit;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.Routing;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Pipeline;
import dev.weft.internal.pipeline.Specialisation;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.transform.CostModel;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes programs to machine code. */
final class Compiler {

  final Forcing forcing;
  private final int lanes;
  private final @Nullable Path dumps;
  private final DiskCache cache;
  private final boolean avx2Only;
  private @Nullable CompletableFuture<Jit> jit;
  private @Nullable CompletableFuture<MemorySegment> scheduler;

  Compiler(Options options) {
    lanes = options.count("lanes", 64, 0);
    if (Integer.bitCount(lanes) > 1) {
      throw new IllegalArgumentException("Option lanes must be a power of two, not " + lanes);
    }
    forcing = Forcing.of(options);
    dumps = Dump.root(options);
    cache = DiskCache.of(options);
    avx2Only =
        switch (options.text("isa", "host")) {
          case "host" -> false;
          case "avx2" -> true;
          default -> throw new IllegalArgumentException("Option isa must be host or avx2");
        };
  }

  /** Loads LLVM while the program goes on to make its fields. */
  void start() {
    jit = LargeStack.begin(() -> new Jit(cache, avx2Only));
    scheduler = LargeStack.begin(() -> routine(NativeRoutines.SCHEDULER));
  }

  MemorySegment scheduler() {
    return LargeStack.await(Objects.requireNonNull(scheduler));
  }

  MemorySegment routine(NativeRoutines which) {
    return which.get(cache);
  }

  /** A program after the passes that do not depend on how its adds are routed. */
  record Unit(Program lifted, Stages.Forwarded forwarded, String name, Deque<Stages> begun) {
    Unit with(Program changed) {
      return new Unit(
          lifted,
          new Stages.Forwarded(changed, forwarded.hasOwnedAdd(), forwarded.assumption()),
          name,
          begun);
    }
  }

  /**
   * If it speculates, the code is only for launches that meet the forwarded program's assumption.
   */
  Unit begin(Program program, boolean speculates, String name) {
    var stages = new Stages(new Dump(dumps, name));
    Stages.Forwarded forwarded =
        LargeStack.apart(
            () -> speculates ? stages.speculate(program) : stages.forwardWithPhases(program));
    return new Unit(program, forwarded, name, new ArrayDeque<>(List.of(stages)));
  }

  /**
   * Takes whether the order of the iterations shows in the results, so that no trial may change it.
   */
  MachineCode compile(Unit unit, Routing routing, boolean ordered) {
    Jit loaded = LargeStack.await(Objects.requireNonNull(jit));
    Program program = unit.lifted();
    return LargeStack.apart(
        () -> {
          long start = System.nanoTime();
          var costs = new CostModel(program);
          int width =
              program.space() instanceof Program.Once
                  ? 1
                  : lanes != 0 ? lanes : costs.lanes(machine(loaded));
          boolean scalar = lanes == 0 && costs.favoursScalars();
          Compiled first =
              compile(loaded, unit, routing, new Specialisation(scalar ? 1 : width, null));
          Pipeline.Output output = first.output();
          return new MachineCode(
              program,
              output,
              new Variants.First(
                  first.variant(),
                  output.nest(),
                  width,
                  lanes != 0,
                  ordered,
                  forcing.variants(),
                  System.nanoTime() - start),
              other -> LargeStack.apart(() -> compile(loaded, unit, routing, other).variant()));
        });
  }

  private CostModel.Machine machine(Jit loaded) {
    return new CostModel.Machine(
        loaded.target().lanes(),
        loaded.target().registers(),
        lanes != 0 ? lanes : loaded.target().lanes(),
        loaded.target().hasQuickGathers());
  }

  private record Compiled(Variant variant, Pipeline.Output output) {}

  private Compiled compile(Jit loaded, Unit unit, Routing routing, Specialisation wanted) {
    // The first code goes on in the dump that the unit began.
    Stages stages =
        unit.begun().isEmpty() ? new Stages(new Dump(dumps, unit.name())) : unit.begun().pop();
    Pipeline.Output output =
        Pipeline.run(unit.forwarded(), routing, machine(loaded), wanted, stages);
    var variant =
        new Variant(
            loaded.load(output.kernel(), stages.dump()),
            output.schedule(),
            output.census(),
            output.scratchBytes(),
            Pressure.of(output.kernel()));
    return new Compiled(variant, output);
  }

  void free(Variant variant) {
    LargeStack.await(Objects.requireNonNull(jit)).unload(variant.entry());
  }

  void close() {
    // If LLVM could not be loaded, there is nothing to free, and a launch has said why.
    Objects.requireNonNull(jit).thenAccept(Jit::close).exceptionally(_ -> null).join();
  }
}
