package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.KernelCache;
import dev.weft.internal.front.lift.Lifter;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.runtime.model.Modes;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.runtime.model.Recorder;
import dev.weft.internal.runtime.tape.Differentiator;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.Storage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds or compiles the kernel for each launch, and runs it. */
public abstract class CompiledDevice extends HostDevice {
  private final KernelCache<UserKernel> kernels;

  private final BiFunction<Program, String, Consumer<Invocation>> sink =
      ProgramSink.fromEnvironment();

  private final TapePrograms tapePrograms;
  private final Differentiator differentiator;

  private final BatchLog log = new BatchLog();
  private final LaunchQueue queue;
  private final int mostKernels;
  private long compilations;

  /**
   * Takes the limit on the device's memory, or zero for most of the host's, and {@link
   * #mostKernels}.
   */
  protected CompiledDevice(long memory, int mostKernels, Modes modes) {
    this(new Ledger(memory), mostKernels, modes);
  }

  /** A device above another, with that one's memory and options. */
  protected CompiledDevice(CompiledDevice below) {
    this(below.ledger(), below.mostKernels, below.modes());
  }

  // Its parts only keep the reference.
  @SuppressWarnings("this-escape")
  private CompiledDevice(Ledger ledger, int mostKernels, Modes modes) {
    super(ledger, modes);
    this.mostKernels = mostKernels;
    kernels =
        new KernelCache<>(this, mostKernels, this::compileKernel, UserKernel::plan, this::free);
    queue = new LaunchQueue(this, log);
    useBacklog(queue);
    // Most kernels under a tape have two programs: their own, and their derivative's.
    tapePrograms = new TapePrograms(this, 2 * mostKernels);
    differentiator = new Differentiator(this, tapePrograms, mostKernels);
  }

  /** How many compiled kernels a device keeps. */
  protected static int mostKernels(Options options) {
    return options.count("kernels", 1 << 20, 512);
  }

  /** Compiles a program, with the lock held. The name is for dumps. */
  protected abstract Executable compile(Program program, String name);

  private Program inMode(Program lifted) {
    return modes().exact() ? lifted.exactly() : lifted;
  }

  private Executable compileWithChecks(Program program, String name) {
    boolean located =
        program.iteration().body().contains(each -> each.location() != Instruction.NOWHERE);
    return located
        ? new CheckedKernel(this, program, checked -> compile(checked, name))
        : compile(program, name);
  }

  /** Frees what the back end holds. */
  protected abstract void releaseBackEnd();

  public static void requireNoInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw interruption();
    }
  }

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

    // Processes tell each other of an interrupt in the launch itself.
    if (Thread.currentThread().isInterrupted() && !isInStep()) {
      throw interruption();
    }
    Recorder recorder = recorder();
    if (recorder != null) {
      return recorder.launch(launch, randomKey);
    }
    KernelCache.Found<UserKernel> found = kernels.find(launch);
    return found.kernel().launch(launch, found.binding(), randomKey, queue);
  }

  private void free(UserKernel kernel) {
    queue.finish();
    kernel.code.executable().free();
  }

  /** Whether launches return before they have run. */
  protected abstract boolean queuesLaunches();

  /**
   * Runs what a thread's batches have held back, with the lock held. An interrupt must not stop it.
   *
   * @return the result of the launch that closes the sequence, if there is one
   */
  protected abstract @Nullable Object runTogether(LaunchSequence sequence, Thread owner);

  /** Whether this thread is in a batch. It needs the lock. */
  protected final boolean isBatching() {
    return queue.isBatching();
  }

  protected final BatchLog batchLog() {
    return log;
  }

  @Override
  protected final List<Profile.Batched> batched() {
    return log.rows();
  }

  /** Compiles a program whose making began at some {@link System#nanoTime}. */
  final LoadedProgram load(Program lifted, String name, long start) {
    Program program = inMode(lifted);

    Executable executable = compileWithChecks(program, name);
    return new LoadedProgram(
        program,
        name,
        executable,
        Duration.ofNanos(System.nanoTime() - start),
        sink.apply(program, name));
  }

  private UserKernel compileKernel(Launch launch) {
    long start = System.nanoTime();
    Lifter.Lifted lifted = Lifter.lift(this, launch);
    LoadedProgram code = load(lifted.program(), lifted.name(), start);
    compilations += launch.counted() ? 1 : 0;
    return new UserKernel(lifted, code);
  }

  @Override
  protected final List<Profile.Entry> kernels() {
    return Stream.of(
            kernels.kernels().map(kernel -> kernel.code.profile()),
            queue.profile(),
            tapePrograms.profile())
        .flatMap(entries -> entries)
        .toList();
  }

  @Override
  protected final void release() {
    kernels.forget();
    tapePrograms.forget();
    differentiator.forget();
    record(null);
    releaseBackEnd();
  }

  /**
   * Whether a launch's scattered floats have the same sums in every run, even if they are not
   * exact.
   */
  protected boolean repeatsAdds() {
    return true;
  }

  /** This device, as one above it uses it: for programs and trees that are not its user's. */
  public final class Engine {
    public Executable compile(Program program, String name) {
      return locked(() -> CompiledDevice.this.compile(program, name));
    }

    /** Runs a program to its end. */
    public @Nullable Object run(Executable code, Invocation invocation) {
      return CompiledDevice.this.<@Nullable Object>locked(
          () -> {
            Object result = code.run(invocation);
            settle();
            return result;
          });
    }

    public void free(Executable code) {
      exclusively(code::free);
    }

    /** A zeroed tree, or null if memory is exhausted. */
    public @Nullable Storage allocate(TreeLayout layout, int[] topSizes) {
      return CompiledDevice.this.allocate(layout, topSizes);
    }

    /** Whether its trees lie in the host's memory. */
    public boolean isHost() {
      return !queuesLaunches();
    }

    public boolean repeatsAdds() {
      return CompiledDevice.this.repeatsAdds();
    }

    /** The state of a launch of its own that captures nothing. */
    public Binding binding() {
      return Binding.empty(CompiledDevice.this);
    }

    public Ledger ledger() {
      return CompiledDevice.this.ledger();
    }

    public void close() {
      CompiledDevice.this.close();
    }
  }
}
