package dev.weft.internal.runtime.compiled;

import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.LaunchPlan;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Lifter;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.Launch;
import java.util.List;

/** One compilation of a lambda. */
final class UserKernel {
  final LoadedProgram code;
  private final LaunchPlan plan;
  private final List<Site> sites;
  private final boolean hasEntries;

  UserKernel(Lifter.Lifted lifted, LoadedProgram code) {
    this.code = code;
    plan = lifted.plan();
    sites = lifted.sites();
    hasEntries = lifted.program().entries() != null;
  }

  LaunchPlan plan() {
    return plan;
  }

  Invocation invocation(Launch launch, Binding binding, long randomKey) {
    binding.words()[Abi.RANDOM_KEY] = randomKey;
    HostDomain domain = launch.domain();
    return new Invocation(
        binding.words(),
        binding.trees(),
        plan.arrays(binding),
        domain == null ? 1 : hasEntries ? 0 : domain.cellCount(),
        launch.reduction(),
        new Messages(sites, binding, launch.form() == Launch.Form.QUERY));
  }
}
