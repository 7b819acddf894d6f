package dev.weft.internal.front.capture;

import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Launch;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads a launch's captured state for one compiled kernel, without reflection. */
public final class LaunchPlan {
  private final Step[] steps;

  /** By the number of a step that can fail: a hash of what it compares. */
  private final Map<Integer, ToLongFunction<Binding>> keys;

  private final long[] ownTrail;
  private final @Nullable Object[] constants;
  private final int words;
  private final List<CapturedArray> arrays;
  private final @Nullable Consumer<long[]> check;

  LaunchPlan(
      List<Step> steps,
      Map<Integer, ToLongFunction<Binding>> keys,
      Binding sample,
      @Nullable Object[] constants,
      int words,
      List<CapturedArray> arrays,
      @Nullable Consumer<long[]> check) {
    this.check = check;
    this.steps = steps.toArray(new Step[0]);
    this.constants = constants;
    this.words = words;
    this.arrays = arrays;
    this.keys = Map.copyOf(keys);
    ownTrail = trail(sample, steps.size());
  }

  /** The launch's state, or null if it needs another kernel. It needs the device's lock. */
  @Nullable Binding bind(HostDevice device, Launch launch) {
    Binding binding = start(device, launch);
    for (Step step : steps) {
      if (!step.apply(binding)) {
        return null;
      }
    }
    if (check != null) {
      numberArrays(binding);
      check.accept(binding.words);
    }
    return binding;
  }

  @SuppressWarnings("ReferenceEquality")
  private void numberArrays(Binding binding) {
    for (CapturedArray array : arrays) {
      int first = 0;
      while (binding.object(arrays.get(first).slot()) != binding.object(array.slot())) {
        first++;
      }
      binding.words[array.argument()] = first;
    }
  }

  private Binding start(HostDevice device, Launch launch) {
    var binding = new Binding(device, constants.clone(), words);
    binding.objects[Binding.KERNEL] = launch.kernel();
    binding.objects[Binding.DOMAIN] = launch.domain();
    return binding;
  }

  /**
   * Hashes of ever longer prefixes of a launch's key, as far as this plan can read it: up to and
   * including the first part that does not fit.
   */
  long[] trail(HostDevice device, Launch launch) {
    Binding binding = start(device, launch);
    int applied = 0;
    for (boolean fits = true; fits && applied < steps.length; ) {
      fits = steps[applied++].apply(binding);
    }
    return trail(binding, applied);
  }

  /** The trail of the launches that fit. */
  long[] ownTrail() {
    return ownTrail;
  }

  private long[] trail(Binding binding, int applied) {
    long[] trail = new long[keys.size()];
    int length = 0;
    long hash = 0;
    for (int step = 0; step < applied; step++) {
      ToLongFunction<Binding> key = keys.get(step);
      if (key != null) {
        hash = RandomStream.absorb(hash, key.applyAsLong(binding));
        trail[length++] = hash;
      }
    }
    return Arrays.copyOf(trail, length);
  }

  public boolean hasArrays() {
    return !arrays.isEmpty();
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
