package dev.weft.internal.runtime.gpu;

import dev.weft.Profile;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Program;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.compiled.HeldLaunch;
import dev.weft.internal.runtime.compiled.LaunchSequence;
import dev.weft.internal.runtime.model.Modes;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A device on any {@link Gpu}. */
public final class GpuDevice extends CompiledDevice {
  /** The options that every such device has. */
  private static final Set<String> OPTIONS =
      Set.of(
          "card", "memory", "cache", "check", "dump", "exact", "timing", "shared", "adds", "growth",
          "kernels", "batches");

  private final String name;
  private final DeviceParts context;
  private final boolean timing;
  private final Program.Cheapest cheapest;

  private GpuDevice(
      String name,
      DeviceParts context,
      long memory,
      int kernels,
      boolean timing,
      Modes modes,
      Program.Cheapest cheapest) {
    super(memory, kernels, modes);
    this.name = name;
    this.context = context;
    this.timing = timing;
    this.cheapest = cheapest;
  }

  /** Checks the options, those of every GPU device and a back end's own, and opens a device. */
  public static GpuDevice open(
      String name, Map<String, String> given, Set<String> own, Function<Options, Gpu> opener) {
    var options =
        new Options(
            given, Stream.concat(OPTIONS.stream(), own.stream()).collect(Collectors.toSet()));
    long memory = options.bytes("memory", 0);
    int kernels = mostKernels(options);
    boolean timing = options.flag("timing", false);
    Modes modes = Modes.of(options);
    boolean shares = options.flag("shared", true);
    Program.Cheapest cheapest = options.cheapest();
    Path dumps = Dump.root(options);
    Gpu gpu = opener.apply(options);
    try {
      return new GpuDevice(
          name,
          DeviceParts.of(gpu, shares, dumps),
          memory == 0 ? gpu.memory() : memory,
          kernels,
          timing,
          modes,
          cheapest);
    } catch (RuntimeException e) {
      gpu.close();
      throw e;
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  protected @Nullable Storage allocate(TreeLayout layout, int[] topSizes) {
    return GpuStorage.allocate(context, layout, topSizes, ledger());
  }

  @Override
  protected void await() {
    context.queue().drain();
  }

  @Override
  protected void settle() {
    finishHeld();
    context.queue().settle();
  }

  @Override
  protected void settleAll() {
    context.queue().settleAll();
  }

  @Override
  protected Executable compile(Program program, String kernel) {
    return ExactKernel.of(
        this,
        program.with(cheapest),
        kernel,
        (part, name) -> LargeStack.run(() -> new GpuKernel(this, context, part, name)));
  }

  @Override
  protected boolean queuesLaunches() {
    return true;
  }

  @Override
  protected @Nullable Object runTogether(LaunchSequence sequence, Thread owner) {
    List<HeldLaunch> launches = sequence.launches();
    context
        .queue()
        .addFor(owner, () -> launches.forEach(launch -> launch.code().run(launch.invocation())));
    batchLog()
        .tally(Profile.Treatment.CHAINED, LaunchSequence.names(launches), "")
        .add(launches.size());
    return null;
  }

  @Override
  protected boolean repeatsAdds() {
    return false;
  }

  /** The layer below, for measuring against. */
  public Gpu gpu() {
    return context.gpu();
  }

  /** Whether every launch is waited for, so that the profile has its time. */
  boolean isTiming() {
    return timing;
  }

  @Override
  protected void releaseBackEnd() {
    context.gpu().close();
  }
}
