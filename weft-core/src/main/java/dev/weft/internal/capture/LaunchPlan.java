package dev.weft.internal.capture;

import dev.weft.internal.model.HostDevice;
import dev.weft.internal.model.Launch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a launch's captured state for one compiled kernel, without reflection. */
public final class LaunchPlan {
  private final Step[] steps;
  private final @Nullable Object[] constants;
  private final int words;
  private final List<CapturedArray> arrays;

  LaunchPlan(
      List<Step> steps, @Nullable Object[] constants, int words, List<CapturedArray> arrays) {
    this.steps = steps.toArray(new Step[0]);
    this.constants = constants;
    this.words = words;
    this.arrays = arrays;
  }

  /** The launch's state, or null if it needs another kernel. It needs the device's lock. */
  public @Nullable Binding bind(HostDevice device, Launch launch) {
    var binding = new Binding(device, constants.clone(), words);
    binding.objects[Binding.KERNEL] = launch.kernel();
    binding.objects[Binding.DOMAIN] = launch.domain();
    for (Step step : steps) {
      if (!step.apply(binding)) {
        return null;
      }
    }
    return binding;
  }

  /** The arrays whose elements the kernel uses, which must be copied for each launch. */
  public List<ArrayCopies.Argument> arrays(Binding binding) {
    if (arrays.isEmpty()) {
      return List.of();
    }
    return arrays.stream()
        .map(
            array ->
                new ArrayCopies.Argument(
                    binding.object(array.slot()), array.argument(), array.written()))
        .toList();
  }
}
