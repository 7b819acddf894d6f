package dev.weft.internal.run;

import dev.weft.Profile;
import dev.weft.internal.ir.Program;
import dev.weft.internal.tape.Backend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles and runs the programs of a device's tapes, and keeps their figures. */
final class TapePrograms implements Backend {
  private final CompiledDevice device;
  private final List<Timed> programs = new ArrayList<>();

  TapePrograms(CompiledDevice device) {
    this.device = device;
  }

  @Override
  public Compiled compile(Program program, String name) {
    long start = System.nanoTime();
    Executable executable = device.dumpAndCompile(program, name);
    programs.add(new Timed(executable, name, Duration.ofNanos(System.nanoTime() - start)));
    return programs.getLast();
  }

  Stream<Profile.Entry> profile() {
    return programs.stream().map(Timed::profile);
  }

  private final class Timed implements Compiled {
    private final Executable executable;
    private final String name;
    private final Duration compileTime;
    private long launches;
    private long nanos;

    Timed(Executable executable, String name, Duration compileTime) {
      this.executable = executable;
      this.name = name;
      this.compileTime = compileTime;
    }

    @Override
    public @Nullable Object run(Call call) {
      long start = System.nanoTime();
      try {
        // Held a second time, the lock is not released in the middle of the tape's work.
        return device.<@Nullable Object>locked(
            () ->
                executable.run(
                    new Invocation(
                        call.words(),
                        call.trees(),
                        call.arrays(),
                        call.cells(),
                        call.reduction(),
                        new Messages(call.sites(), call.binding(), call.query()))));
      } finally {
        launches++;
        nanos += System.nanoTime() - start;
      }
    }

    Profile.Entry profile() {
      return executable.profile(name, launches, Duration.ofNanos(nanos), compileTime);
    }
  }
}
