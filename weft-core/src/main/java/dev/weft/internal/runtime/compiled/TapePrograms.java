package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.tape.Backend;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles and runs the programs of a device's tapes, and keeps their figures. Only those that ran
 * last stay loaded; a tape that needs another has it compiled again.
 */
final class TapePrograms implements Backend {
  private final CompiledDevice device;
  private final int capacity;

  /** The least recently run first. */
  private final SequencedMap<Timed, Executable> loaded = new LinkedHashMap<>(16, 0.75f, true);

  TapePrograms(CompiledDevice device, int capacity) {
    this.device = device;
    this.capacity = capacity;
  }

  @Override
  public Compiled compile(Program program, String name) {
    return new Timed(program, name);
  }

  @Override
  public boolean repeatsAdds() {
    return device.repeatsAdds();
  }

  /** Forgets every program without freeing it, for a device that is closing. */
  void forget() {
    loaded.clear();
  }

  Stream<Profile.Entry> profile() {
    return loaded.entrySet().stream().map(entry -> entry.getKey().profile(entry.getValue()));
  }

  private final class Timed implements Compiled {
    private final Program program;
    private final String name;
    private Duration compileTime = Duration.ZERO;
    private long launches;
    private long nanos;

    Timed(Program program, String name) {
      this.program = program;
      this.name = name;
    }

    private Executable load() {
      Executable executable = loaded.get(this);
      if (executable == null) {
        long start = System.nanoTime();
        executable = device.dumpAndCompile(program, name);
        compileTime = compileTime.plusNanos(System.nanoTime() - start);
        loaded.put(this, executable);
        if (loaded.size() > capacity) {
          loaded.pollFirstEntry().getValue().free();
        }
      }
      return executable;
    }

    @Override
    public @Nullable Object run(Call call) {
      Executable executable = load();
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

    Profile.Entry profile(Executable executable) {
      return executable.profile(name, launches, Duration.ofNanos(nanos), compileTime);
    }
  }
}
