package dev.weft.internal.cpu;

import dev.weft.Profile;
import dev.weft.internal.capture.Binding;
import dev.weft.internal.compile.Pipeline;
import dev.weft.internal.lift.Lifter;
import dev.weft.internal.model.HostDevice;
import dev.weft.internal.model.Launch;
import dev.weft.internal.model.Options;
import java.time.Duration;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds or compiles the kernel for each launch, and runs it. */
final class CpuDevice extends HostDevice {
  private final Compiler compiler;
  private final Runner runner;

  /** The kernels of each lambda's class, the most recently used first. */
  private final Map<Class<?>, List<UserKernel>> kernels = new HashMap<>();

  private long compilations;

  CpuDevice(Options options) {
    int threads = options.count("threads", 1024, Runtime.getRuntime().availableProcessors());
    var checked = new Compiler(options);
    super(options);
    compiler = checked;
    runner = new Runner(threads, compiler);
    compiler.start();
  }

  @Override
  public String name() {
    return "cpu";
  }

  @Override
  protected long compilations() {
    return compilations;
  }

  @Override
  protected @Nullable Object execute(Launch launch, long randomKey) {
    if (runner.isRunning()) {
      throw new IllegalStateException(
          "Printing from a kernel cannot launch another: compute the value before the launch");
    }
    if (Thread.currentThread().isInterrupted()) {
      throw Runner.interruption();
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
        return kernel.run(runner, launch, binding, randomKey);
      }
    }
    long start = System.nanoTime();
    Lifter.Lifted lifted = Lifter.lift(this, launch);
    Pipeline.admit(lifted);
    Executable executable = compiler.compile(lifted.program(), lifted.name());
    var kernel =
        new UserKernel(launch, lifted, executable, Duration.ofNanos(System.nanoTime() - start));
    candidates.addFirst(kernel);
    compilations += launch.counted() ? 1 : 0;
    Binding binding = kernel.bind(this, launch);
    if (binding == null) {
      throw new ConcurrentModificationException(
          "What a kernel captured changed while it was compiled");
    }
    return kernel.run(runner, launch, binding, randomKey);
  }

  @Override
  protected List<Profile.Entry> kernels() {
    return kernels.values().stream().flatMap(List::stream).map(UserKernel::profile).toList();
  }

  @Override
  protected void release() {
    kernels.clear();
    runner.close();
    compiler.close();
  }
}
