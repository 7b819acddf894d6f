package dev.weft.internal.runtime.cuda;

import dev.weft.internal.back.llvm.Ptx;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.simt.GridPipeline;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.compiled.ProgramSink;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.stream.Stream;

/** Writes the PTX that the {@code cuda} device would run a program as. */
public final class PtxSink implements ProgramSink {
  @Override
  public void accept(Program program, Dump dump) {
    var quiet = new Dump(null, "");
    GridPipeline.Output output =
        LargeStack.run(() -> new GridPipeline(Ptx.ABILITIES, _ -> true, true, quiet).run(program));
    Stream.of(output.main(), output.probe())
        .filter(Objects::nonNull)
        .forEach(
            compiled ->
                dump.write(
                    "kernel.ptx",
                    () ->
                        new String(
                            Ptx.compile(compiled.kernel(), DiskCache.NONE, quiet),
                            StandardCharsets.UTF_8)));
  }
}
