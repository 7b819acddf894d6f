package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.tape.Backend;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles and runs the programs of a device's tapes. Only those that ran last stay loaded; a tape
 * that needs another has it compiled again.
 */
final class TapePrograms implements Backend {
  private final CompiledDevice device;
  private final Recent<Compiled, LoadedProgram> loaded;

  TapePrograms(CompiledDevice device, int capacity) {
    this.device = device;
    loaded = new Recent<>(capacity, code -> code.executable().free());
  }

  @Override
  public Compiled compile(Program program, String name) {
    return new Compiled() {
      @Override
      public @Nullable Object run(Invocation invocation) {
        LoadedProgram code = loaded.get(this, () -> device.load(program, name, System.nanoTime()));
        // Held a second time, the lock is not released in the middle of the tape's work.
        return device.<@Nullable Object>locked(() -> code.run(invocation));
      }
    };
  }

  @Override
  public boolean repeatsAdds() {
    return device.repeatsAdds();
  }

  /** Forgets every program without freeing it, for a device that is closing. */
  void forget() {
    loaded.forget();
  }

  Stream<Profile.Entry> profile() {
    return loaded.values().map(LoadedProgram::profile);
  }
}
