package dev.weft.benchmarks;

import dev.weft.Device;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.BiFunction;

/**
 * As {@link Benchmarks}, for steps of many launches, in a batch unless {@code --apart} is given.
 */
public final class BatchBenchmarks {
  private BatchBenchmarks() {}

  /** The workloads by name, with each step in a batch or not. */
  public static SequencedMap<String, BiFunction<Device, WorkloadSize, Run>> workloads(
      boolean batched) {
    SequencedMap<String, BiFunction<Device, WorkloadSize, Run>> all = new LinkedHashMap<>();
    all.put("diffuse", TimeSteps::diffuse);
    all.put("acoustic", TimeSteps::acoustic);
    all.put("maxwell", TimeSteps::maxwell);
    all.put("torus", TimeSteps::torus);
    all.put("conjugate", TimeSteps::conjugate);
    all.put("disc", TimeSteps::disc);
    all.put("harris", ImagePipelines::harris);
    all.put("unsharp", ImagePipelines::unsharp);
    all.put("pyramid", ImagePipelines::pyramid);
    if (batched) {
      all.replaceAll((_, apart) -> (device, size) -> batched(device, apart.apply(device, size)));
    }
    return all;
  }

  private static Run batched(Device device, Run run) {
    return new Run(run.steps(), () -> device.batch(run.step()), run.checksum());
  }

  public static void main(String[] args) {
    List<String> rest = new ArrayList<>(List.of(args));
    Benchmarks.run(workloads(!rest.remove("--apart")), rest);
  }
}
