package dev.weft.internal.runtime.cuda;

import dev.weft.internal.back.llvm.Ptx;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.simt.GridPipeline;
import dev.weft.internal.lower.simt.GridProgram;
import dev.weft.internal.lower.simt.WideSums;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.compiled.ProgramSink;
import dev.weft.internal.runtime.launch.Invocation;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.ToLongFunction;

/** Writes the PTX that the {@code cuda} device would run a program's first launch as. */
public final class PtxSink implements ProgramSink {
  @Override
  public void accept(Program program, Invocation launch, Dump dump) {
    var quiet = new Dump(null, "");
    for (GridPipeline.Compiled compiled : LargeStack.run(() -> compile(program, launch, quiet))) {
      dump.write(
          "kernel.ptx",
          () ->
              new String(
                  Ptx.compile(compiled.kernel(), DiskCache.NONE, quiet), StandardCharsets.UTF_8));
    }
  }

  private static List<GridPipeline.Compiled> compile(Program lifted, Invocation launch, Dump dump) {
    var pipeline = new GridPipeline(Ptx.ABILITIES, _ -> true, true, dump);
    GridProgram program = pipeline.prepare(lifted);
    // Pools are left out, since each device grows them in its own way.
    ToLongFunction<TreeRef> bytes = tree -> launch.trees().get(tree.id()).topBytes();
    long iterations = program.iterations(launch.cells(), bytes);
    GridPipeline.Compiled main =
        pipeline.variant(
            program,
            program.premises(launch.words(), iterations),
            program.addressing(iterations, bytes, WideSums.MOST_BYTES),
            launch.words());
    return pipeline.probe(program) instanceof GridPipeline.Compiled probe
        ? List.of(main, probe)
        : List.of(main);
  }
}
