package dev.weft.internal.runtime.compiled;

import dev.weft.internal.ir.Program;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.launch.Invocation;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * The service that writes each program as PTX when {@code WEFT_DUMP_PTX} names a folder, whichever
 * device compiles it.
 */
public interface ProgramSink {
  /** Takes a program with its first launch. */
  void accept(Program program, Invocation launch, Dump dump);

  /** What is to be done with the first launch of each program, given that and its name. */
  static BiFunction<Program, String, Consumer<Invocation>> fromEnvironment() {
    String folder = System.getenv("WEFT_DUMP_PTX");
    if (folder == null || folder.isBlank()) {
      return (_, _) -> _ -> {};
    }
    ProgramSink sink =
        ServiceLoader.load(ProgramSink.class, ProgramSink.class.getClassLoader())
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "WEFT_DUMP_PTX needs the dependency dev.weft:weft-llvm"));
    return (program, name) ->
        launch -> sink.accept(program, launch, new Dump(Path.of(folder), name));
  }
}
