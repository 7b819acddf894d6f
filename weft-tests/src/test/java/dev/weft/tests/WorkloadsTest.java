package dev.weft.tests;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.benchmarks.BatchBenchmarks;
import dev.weft.benchmarks.Run;
import dev.weft.benchmarks.Workload;
import dev.weft.benchmarks.WorkloadSize;
import java.util.Arrays;

/** The benchmark workloads compute what their twins in Taichi do. */
class WorkloadsTest {
  /** Taichi's fast math and the order of atomic adds both move the last digits. */
  private static final double TOLERANCE = 1e-5;

  /** What {@code benchmarks/taichi_workloads.py --small} prints under Taichi 1.7.4. */
  private static double checksumInTaichi(Workload workload) {
    return switch (workload) {
      case SAXPY -> 7431.319;
      case DOT -> 25540.77;
      case JACOBI -> 124.5702;
      case JULIA -> 177007.0;
      case NBODY -> 9505.359;
      case RAYMARCH -> 3005.105;
      case MPM2D -> 39.0547;
      case MPM3D -> 27.82505;
      case SHELL -> 2781.785;
      case SPLAT -> 1416.0;
      case BINS -> 3994.0;
      case LAUNCH -> 8000.0;
      case LIFE -> 3893.0;
      case PATHTRACE -> 33809.66;
      case SPMV -> 77.16524;
      case ADVECT -> 869.2106;
      case HISTOGRAM -> 27479.0;
      case LBM -> 269.3681;
      case SPH -> 936.1522;
      case CUBES -> 2636.211;
      case RIGID -> 789.1982;
      case FEM -> 182.7695;
    };
  }

  @OnEveryDevice
  @AlsoSimulated
  void checksumsAreTaichis(DeviceName name) {
    assertAll(Arrays.stream(Workload.values()).map(workload -> () -> check(workload, name)));
  }

  @OnCompiledDevices
  void batchesChangeNoChecksum(DeviceName name) {
    try (Device device = name.with("batches=eager").open()) {
      var apart = BatchBenchmarks.workloads(false);
      BatchBenchmarks.workloads(true)
          .forEach(
              (label, batched) ->
                  assertEquals(
                      firstChecksum(apart.get(label).apply(device, WorkloadSize.SMALL)),
                      firstChecksum(batched.apply(device, WorkloadSize.SMALL)),
                      label));
    }
  }

  private static double firstChecksum(Run run) {
    run.step().run();
    return run.checksum().getAsDouble();
  }

  private static void check(Workload workload, DeviceName name) {
    try (Device device = name.open()) {
      Run run = workload.prepare(device, WorkloadSize.SMALL);
      for (int step = 0; step < run.steps(); step++) {
        run.step().run();
      }
      double expected = checksumInTaichi(workload);
      assertEquals(expected, run.checksum().getAsDouble(), TOLERANCE * expected, workload.label());
    }
  }
}
