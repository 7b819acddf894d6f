package dev.weft.internal.run;

import dev.weft.Profile;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.internal.capture.Binding;
import dev.weft.internal.compile.Pipeline;
import dev.weft.internal.ir.Program;
import dev.weft.internal.lift.Lifter;
import dev.weft.internal.model.HostDevice;
import dev.weft.internal.model.Launch;
import dev.weft.internal.model.Recorder;
import dev.weft.internal.tape.Differentiator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds or compiles the kernel for each launch, and runs it. */
public abstract class CompiledDevice extends HostDevice {
  /** The kernels of each lambda's class, the most recently used first. */
  private final Map<Class<?>, List<UserKernel>> kernels = new HashMap<>();

  private final BiConsumer<Program, String> sink = ProgramSink.fromEnvironment();

  // Both only keep the reference.
  @SuppressWarnings("this-escape")
  private final TapePrograms tapePrograms = new TapePrograms(this);

  @SuppressWarnings("this-escape")
  private final Differentiator differentiator = new Differentiator(this, tapePrograms);

  private long compilations;

  /** Takes the limit on the device's memory, or zero for most of the host's. */
  protected CompiledDevice(long memory) {
    super(memory);
  }

  /** Compiles a program, with the lock held. The name is for dumps. */
  protected abstract Executable compile(Program program, String name);

  final Executable dumpAndCompile(Program program, String name) {
    sink.accept(program, name);
    return compile(program, name);
  }

  /** Frees what the back end holds. */
  protected abstract void releaseBackEnd();

  /** The exception for a launch whose thread is interrupted. */
  public static CancellationException interruption() {
    return new CancellationException("The launch was stopped because its thread was interrupted");
  }

  @Override
  protected final long compilations() {
    return compilations + differentiator.compilations();
  }

  @Override
  public final Tape tape() {
    return differentiator.tape();
  }

  @Override
  public final Tangents tangents() {
    return differentiator.tangents();
  }

  @Override
  protected final @Nullable Object execute(Launch launch, long randomKey) {

    if (Thread.currentThread().isInterrupted()) {
      throw interruption();
    }
    Recorder recorder = recorder();
    if (recorder != null) {
      return recorder.launch(launch, randomKey);
    }
    List<UserKernel> candidates =
        kernels.computeIfAbsent(launch.kernel().getClass(), _ -> new ArrayList<>());
    for (int k = 0; k < candidates.size(); k++) {
      UserKernel kernel = candidates.get(k);
      Binding binding = kernel.bind(this, launch);
      if (binding != null) {
        if (k > 0) {
          candidates.addFirst(candidates.remove(k));
        }
        return kernel.run(launch, binding, randomKey);
      }
    }
    long start = System.nanoTime();
    Lifter.Lifted lifted = Lifter.lift(this, launch);
    Pipeline.admit(lifted);
    Executable executable = dumpAndCompile(lifted.program(), lifted.name());
    var kernel =
        new UserKernel(launch, lifted, executable, Duration.ofNanos(System.nanoTime() - start));
    candidates.addFirst(kernel);
    compilations += launch.counted() ? 1 : 0;
    Binding binding = kernel.bind(this, launch);
    if (binding == null) {
      throw new ConcurrentModificationException(
          "What a kernel captured changed while it was compiled");
    }
    return kernel.run(launch, binding, randomKey);
  }

  @Override
  protected final List<Profile.Entry> kernels() {
    return Stream.concat(
            kernels.values().stream().flatMap(List::stream).map(UserKernel::profile),
            tapePrograms.profile())
        .toList();
  }

  @Override
  protected final void release() {
    kernels.clear();
    record(null);
    releaseBackEnd();
  }
}
