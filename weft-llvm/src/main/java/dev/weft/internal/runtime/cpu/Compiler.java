package dev.weft.internal.runtime.cpu;

import dev.weft.internal.back.llvm.Jit;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Program;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Pipeline;
import dev.weft.internal.pipeline.Specialisation;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.transform.CostModel;
import java.nio.file.Path;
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
  }

  /**
   * If it speculates, the code is only for launches that meet its {@link MachineCode#assumption}.
   */
  MachineCode compile(Program program, boolean speculates, String name) {
    Jit loaded = LargeStack.await(Objects.requireNonNull(jit));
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
              compile(
                  loaded, program, speculates, new Specialisation(scalar ? 1 : width, null), name);
          Pipeline.Output output = first.output();
          return new MachineCode(
              program,
              output,
              new Variants.First(
                  first.variant(),
                  output.nest(),
                  width,
                  lanes != 0,
                  forcing.variants(),
                  System.nanoTime() - start),
              other ->
                  LargeStack.apart(
                      () -> compile(loaded, program, speculates, other, name).variant()));
        });
  }

  private CostModel.Machine machine(Jit loaded) {
    return new CostModel.Machine(
        loaded.target().lanes(),
        loaded.target().registers(),
        lanes != 0 ? lanes : loaded.target().lanes());
  }

  private record Compiled(Variant variant, Pipeline.Output output) {}

  private Compiled compile(
      Jit loaded, Program program, boolean speculates, Specialisation wanted, String name) {
    var dump = new Dump(dumps, name);
    Pipeline.Output output = Pipeline.run(program, speculates, machine(loaded), wanted, dump);
    var variant =
        new Variant(
            loaded.load(output.kernel(), dump),
            output.schedule(),
            output.census(),
            (long) program.localBytes() * wanted.lanes(),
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
