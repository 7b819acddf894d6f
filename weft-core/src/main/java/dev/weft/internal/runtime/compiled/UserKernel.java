package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.LaunchPlan;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Lifter;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.storage.layout.Combiner;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One compilation of a lambda. */
final class UserKernel {
  private final Launch.Form form;
  private final @Nullable Combiner reduction;
  private final LaunchPlan plan;
  private final List<Site> sites;
  private final Executable executable;
  private final boolean hasEntries;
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
    hasEntries = lifted.program().entries() != null;
  }

  LaunchPlan plan() {
    return plan;
  }

  void free() {
    executable.free();
  }

  @Nullable Object run(Launch launch, Binding binding, long randomKey) {
    long start = System.nanoTime();
    binding.words()[Abi.RANDOM_KEY] = randomKey;
    HostDomain domain = launch.domain();
    try {
      return executable.run(
          new Invocation(
              binding.words(),
              binding.trees(),
              plan.arrays(binding),
              domain == null ? 1 : hasEntries ? 0 : domain.cellCount(),
              reduction,
              new Messages(sites, binding, form == Launch.Form.QUERY)));
    } finally {
      launches++;
      nanos += System.nanoTime() - start;
    }
  }

  Profile.Entry profile() {
    return executable.profile(name, launches, Duration.ofNanos(nanos), compileTime);
  }
}
