package dev.weft.internal.runtime.compiled;

import dev.weft.internal.ir.Program;
import dev.weft.internal.pipeline.Dump;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.BiConsumer;

/**
 * The service that writes each program as PTX when {@code WEFT_DUMP_PTX} names a folder, whichever
 * device compiles it.
 */
public interface ProgramSink {
  void accept(Program program, Dump dump);

  /** What is to be done with each program and its name. */
  static BiConsumer<Program, String> fromEnvironment() {
    String folder = System.getenv("WEFT_DUMP_PTX");
    if (folder == null || folder.isBlank()) {
      return (_, _) -> {};
    }
    ProgramSink sink =
        ServiceLoader.load(ProgramSink.class, ProgramSink.class.getClassLoader())
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "WEFT_DUMP_PTX needs the dependency dev.weft:weft-llvm"));
    return (program, name) -> sink.accept(program, new Dump(Path.of(folder), name));
  }
}
