package dev.weft.internal.cpu;

import dev.weft.internal.capture.LargeStack;
import dev.weft.internal.compile.DiskCache;
import dev.weft.internal.compile.Dump;
import dev.weft.internal.compile.Pipeline;
import dev.weft.internal.ir.Program;
import dev.weft.internal.llvm.Jit;
import dev.weft.internal.model.Options;
import dev.weft.internal.vector.Width;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes programs to machine code. */
final class Compiler {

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

  MachineCode compile(Program program, String name) {
    Jit loaded = LargeStack.await(Objects.requireNonNull(jit));
    return LargeStack.apart(
        () -> {
          long start = System.nanoTime();
          int width =
              program.space() instanceof Program.Once
                  ? 1
                  : lanes != 0 ? lanes : Width.choose(program, loaded.target().lanes());
          boolean uncertain = lanes == 0 && width > 1 && Width.isUncertain(program);
          boolean scalarFirst = uncertain && Width.favoursScalars(program);
          Compiled first = compile(loaded, program, scalarFirst ? 1 : width, name);
          var code = new MachineCode(first.variant(), program, first.output());
          if (uncertain) {
            Supplier<Variant> other =
                () -> compile(loaded, program, scalarFirst ? width : 1, name).variant();
            code.allowChallenger(() -> LargeStack.apart(other), System.nanoTime() - start);
          }
          return code;
        });
  }

  private record Compiled(Variant variant, Pipeline.Output output) {}

  private Compiled compile(Jit loaded, Program program, int width, String name) {
    var dump = new Dump(dumps, name);
    Pipeline.Output output = Pipeline.run(program, width, dump);
    var variant =
        new Variant(
            loaded.load(output.kernel(), dump),
            width,
            output.census(),
            (long) program.localBytes() * width,
            Pressure.of(output.kernel()));
    return new Compiled(variant, output);
  }

  void close() {
    // If LLVM could not be loaded, there is nothing to free, and a launch has said why.
    Objects.requireNonNull(jit).thenAccept(Jit::close).exceptionally(_ -> null).join();
  }
}
