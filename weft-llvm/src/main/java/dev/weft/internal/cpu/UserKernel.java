package dev.weft.internal.cpu;

import dev.weft.Profile;
import dev.weft.Profile.AddStrategy;
import dev.weft.internal.capture.ArrayCopies;
import dev.weft.internal.capture.Binding;
import dev.weft.internal.capture.LaunchPlan;
import dev.weft.internal.capture.Site;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.layout.Combiner;
import dev.weft.internal.lift.Lifter;
import dev.weft.internal.memory.Recycling;
import dev.weft.internal.model.HostDevice;
import dev.weft.internal.model.HostDomain;
import dev.weft.internal.model.Launch;
import dev.weft.internal.vector.Census;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One compilation of a lambda: it moves Java's data to the machine code, and its messages back. */
final class UserKernel {
  private final Launch.Form form;
  private final @Nullable Combiner reduction;
  private final LaunchPlan plan;
  private final List<Site> sites;
  private final Executable executable;
  private final Shadows shadows;

  private final String name;
  private final Duration compileTime;
  private long launches;
  private long nanos;

  UserKernel(Launch launch, Lifter.Lifted lifted, Executable executable, Duration compileTime) {
    name = lifted.name();
    this.compileTime = compileTime;
    form = launch.form();
    reduction = launch.reduction();
    plan = lifted.plan();
    sites = lifted.sites();
    this.executable = executable;
    shadows = new Shadows(executable);
  }

  /** The launch's captured state, or null if it needs another kernel. */
  @Nullable Binding bind(HostDevice device, Launch launch) {
    return launch.form() == form && launch.reduction() == reduction
        ? plan.bind(device, launch)
        : null;
  }

  @Nullable Object run(Runner runner, Launch launch, Binding binding, long randomKey) {
    long start = System.nanoTime();
    binding.words()[Abi.RANDOM_KEY] = randomKey;
    HostDomain domain = launch.domain();
    var job =
        new Job(
            executable,
            binding.words(),
            binding.trees(),
            domain == null ? 1 : executable.traversal == null ? domain.cellCount() : 0,
            reduction);
    job.shadows = shadows;
    job.reporter = executable.reports ? message -> print(message, binding) : null;
    if (plan.arrays().isEmpty()) {
      run(runner, job);
    } else {
      try (var copies = new ArrayCopies()) {
        copies.copyIn(plan.arrays(), binding);
        run(runner, job);
        copies.copyOut();
      }
    }
    launches++;
    nanos += System.nanoTime() - start;
    return finish(job, binding);
  }

  Profile.Entry profile() {
    Set<AddStrategy> adds = new TreeSet<>(executable.adds);
    adds.addAll(shadows.strategies());
    Census census = executable.variant.census();
    return new Profile.Entry(
        name,
        launches,
        Duration.ofNanos(nanos),
        compileTime,
        executable.variant.lanes(),
        census.checks(),
        census.gathers(),
        census.perLane(),
        List.copyOf(adds));
  }

  private static void run(Runner runner, Job job) {
    try {
      runner.run(job);
    } finally {
      job.trees.forEach(Recycling::sweep);
    }
  }

  private @Nullable Object finish(Job job, Binding binding) {
    job.rethrow();
    long[] message = job.message();
    if (message == null) {
      return reduction == null ? null : job.total();
    }
    Site site = sites.get((int) message[0] - 1);
    Object result = build(message, binding);
    if (site.purpose() == Site.Purpose.RETURN) {
      return result;
    }
    var fault = (Throwable) Objects.requireNonNull(result);
    List<StackTraceElement> frames = new ArrayList<>(site.trace());
    frames.addAll(List.of(new Throwable().getStackTrace()));
    fault.setStackTrace(frames.toArray(new StackTraceElement[0]));
    throw UserKernel.<RuntimeException>asThrown(fault);
  }

  /** Throws as the lambda itself would have, even a checked exception that it had hidden. */
  @SuppressWarnings("unchecked")
  private static <T extends Throwable> RuntimeException asThrown(Throwable fault) throws T {
    throw (T) fault;
  }

  private @Nullable Object build(long[] message, Binding binding) {
    return sites
        .get((int) message[0] - 1)
        .recipe()
        .build(Arrays.copyOfRange(message, 1, message.length), binding);
  }

  private void print(long[] message, Binding binding) {
    boolean error = sites.get((int) message[0] - 1).purpose() == Site.Purpose.PRINT_ERROR;
    (error ? System.err : System.out).print(build(message, binding));
  }
}
