package dev.weft.internal.runtime.gpu;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.lower.simt.Addressing;
import dev.weft.internal.lower.simt.GridPipeline;
import dev.weft.internal.lower.simt.GridProgram;
import dev.weft.internal.lower.simt.Premises;
import dev.weft.internal.pipeline.Dump;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The variants of a program's main kernel, each compiled when a launch first needs it. */
final class KernelVariants {
  /** After so many sets of premises, a launch that meets none gets code that needs none. */
  private static final int MOST_PREMISES = 4;

  /** A launch with fewer iterations makes do with any variant that is right for it. */
  private static final long WORTH_COMPILING = 1 << 18;

  private record Key(Premises premises, Addressing addressing) {}

  private final GridProgram program;
  private final Kernels kernels;
  private final GridPipeline pipeline;
  private final Dump dump;
  private final List<Premises> known = new ArrayList<>();
  private final Map<Key, GpuKernel.Part> parts = new HashMap<>();
  private @Nullable Key latestKey;
  private GpuKernel.@Nullable Part latest;
  private long compileNanos;

  KernelVariants(GridProgram program, Kernels kernels, GridPipeline pipeline, Dump dump) {
    this.program = program;
    this.kernels = kernels;
    this.pipeline = pipeline;
    this.dump = dump;
  }

  /** The premises of the variant that a launch is to run. */
  Premises choose(long[] words, long iterations) {
    Premises met = program.premises(words, iterations);
    Premises best = null;
    for (Premises each : known) {
      best = met.imply(each) && (best == null || each.imply(best)) ? each : best;
    }
    boolean earnsOwn =
        known.isEmpty() || (iterations >= WORTH_COMPILING && known.size() < MOST_PREMISES);
    if (best == null || (earnsOwn && !best.imply(met))) {
      best = earnsOwn ? met : Premises.NONE;
      known.add(best);
    }
    return best;
  }

  GpuKernel.Part get(Premises premises, Addressing addressing, long[] words) {
    var key = new Key(premises, addressing);
    if (latest == null || !key.equals(latestKey)) {
      latest = parts.computeIfAbsent(key, _ -> compile(key, words));
      latestKey = key;
    }
    return latest;
  }

  private GpuKernel.Part compile(Key key, long[] words) {
    long start = System.nanoTime();
    try {
      return LargeStack.run(
          () -> {
            GridPipeline.Compiled compiled =
                pipeline.variant(program, key.premises(), key.addressing(), words);
            return new GpuKernel.Part(compiled, kernels.load(compiled.kernel(), dump));
          });
    } finally {
      compileNanos += System.nanoTime() - start;
    }
  }

  /** The variant that ran last, if any has. */
  GpuKernel.@Nullable Part latest() {
    return latest;
  }

  Duration compileTime() {
    return Duration.ofNanos(compileNanos);
  }

  void free() {
    parts.values().forEach(part -> part.loaded().code().free());
  }
}
