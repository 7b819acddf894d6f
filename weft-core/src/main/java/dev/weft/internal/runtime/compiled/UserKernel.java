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
import org.jspecify.annotations.Nullable;

/** One compilation of a lambda. */
final class UserKernel {
  final LoadedProgram code;
  private final LaunchPlan plan;
  private final List<Site> sites;
  private final boolean hasEntries;
  private final Executable executable;
  private final boolean mayRepeat;

  UserKernel(Lifter.Lifted lifted, LoadedProgram code) {
    this.code = code;
    plan = lifted.plan();
    executable = code.executable();
    mayRepeat = !plan.hasArrays();
    sites = lifted.sites();
    hasEntries = lifted.program().entries() != null;
  }

  LaunchPlan plan() {
    return plan;
  }

  /** Runs a launch, or gives it to the queue. */
  @Nullable Object launch(Launch launch, Binding binding, long randomKey, LaunchQueue queue) {
    if (mayRepeat && queue.isIdle()) {
      long[] words = binding.words();
      words[Abi.RANDOM_KEY] = randomKey;
      Object result = executable.repeat(words, cells(launch));
      if (result instanceof long[] message) {
        return messages(launch, binding).conclude(message);
      } else if (!Executable.UNPLANNED.equals(result)) {
        return result;
      }
    }
    return queue.submit(code, invocation(launch, binding, randomKey));
  }

  private long cells(Launch launch) {
    HostDomain domain = launch.domain();
    return domain == null ? 1 : hasEntries ? 0 : domain.cellCount();
  }

  private Messages messages(Launch launch, Binding binding) {
    return new Messages(sites, binding, launch.form() == Launch.Form.QUERY);
  }

  private Invocation invocation(Launch launch, Binding binding, long randomKey) {
    binding.words()[Abi.RANDOM_KEY] = randomKey;
    return new Invocation(
        binding.words(),
        binding.trees(),
        plan.arrays(binding),
        cells(launch),
        launch.reduction(),
        messages(launch, binding));
  }
}
