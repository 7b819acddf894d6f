package dev.weft.tests.gpu;

import static dev.weft.Axes.IJ;
import static dev.weft.Axes.IJK;
import static dev.weft.Axes.L;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Profile;
import dev.weft.benchmarks.Workload;
import dev.weft.benchmarks.WorkloadSize;
import dev.weft.math.IVec3;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.tests.AlsoSimulated;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.OnGpus;
import java.util.List;
import java.util.function.Function;

/** Block-local storage: what is inferred, and that the results are the same without it. */
class SharedTilesTest {
  @SuppressWarnings("ArrayRecordComponent")
  private record Outcome(float[] values, List<Profile.Staged> staged) {}

  private static Outcome run(DeviceName name, Function<Device, Field<?>> program) {
    try (Device device = name.open()) {
      float[] values = program.apply(device).toFloats();
      return new Outcome(
          values,
          device.profile().kernels().stream().flatMap(kernel -> kernel.staged().stream()).toList());
    }
  }

  /** The programs use small whole numbers, so that the order of adds cannot matter. */
  private static void stages(
      DeviceName name, Function<Device, Field<?>> program, String... patches) {
    Outcome with = run(name, program);
    Outcome without = run(name.with("shared=off"), program);
    assertThat(with.staged()).map(Profile.Staged::toString).containsExactlyInAnyOrder(patches);
    assertThat(without.staged()).isEmpty();
    assertThat(with.values())
        .isEqualTo(without.values())
        .isEqualTo(run(new DeviceName("jvm"), program).values());
    assertThat(with.values()).isNotEqualTo(new float[with.values().length]);
  }

  private static Field<Float> plane(Device device, int blocks, int origin) {
    return device
        .root()
        .pointer(IJ, blocks)
        .dense(IJ, 8)
        .place(Float.class)
        .withOrigin(origin, origin);
  }

  private static Field<Float> filled(Field<Float> field) {
    int origin = field.origin(0);
    for (int n = 0; n < 300; n++) {
      field.set(origin + n * 7 % field.size(0), origin + n * 11 % (field.size(1) / 2), n % 13f);
    }
    return field;
  }

  @OnGpus
  @AlsoSimulated
  void aStencilReadsItsBlockAndHalo(DeviceName name) {
    stages(
        name,
        device -> {
          Field<Float> x = filled(plane(device, 4, -16));
          Field<Float> y = plane(device, 4, -16);
          x.forEach(
              (i, j) ->
                  y.set(
                      i,
                      j,
                      x.getOr(i - 2, j, 1f)
                          + x.getOr(i + 1, j, 2f)
                          + 3 * x.getOr(i, j + 3, 0f)
                          + 5 * x.get(i, j)));
          return y;
        },
        "reads 11x11");
  }

  @OnGpus
  void aClampedIndexIsBoundedToo(DeviceName name) {
    stages(
        name,
        device -> {
          Field<Float> x = filled(plane(device, 4, 0));
          Field<Float> y = plane(device, 4, 0);
          x.forEach(
              (i, j) -> {
                int row = Math.min(i, 29);
                y.set(i, j, x.get(row, j) + 2 * x.get(row + 1, j) + 3 * x.get(row + 2, j));
              });
          return y;
        },
        "reads 10x8");
  }

  @OnGpus
  void boundsAreInferredThroughRescaleAndOrigins(DeviceName name) {
    stages(
        name,
        device -> {
          Node blocks = device.root().pointer(IJ, 4);
          Field<Float> fine = blocks.dense(IJ, 16).place(Float.class).withOrigin(-32, -32);
          Field<Float> coarse = filled(blocks.dense(IJ, 8).place(Float.class).withOrigin(5, 5));
          fine.forEach(
              (i, j) -> {
                Index at = fine.rescale(Index.of(i, j), coarse);
                fine.set(i, j, coarse.get(at) + 2 * coarse.getOr(at.shift(0, 1), 0f));
              });
          return fine;
        },
        "reads 10x9");
  }

  @OnGpus
  void addsNearTheLoopsCellAreSummedFirst(DeviceName name) {
    stages(
        name,
        device -> {
          Field<Float> x = filled(plane(device, 4, 0));
          Field<Float> y = plane(device, 5, -3);
          x.forEach(
              (i, j) -> {
                for (int k = 0; k < 4; k++) {
                  y.add(i + k / 2, j - k % 2, x.get(i, j) + k);
                }
              });
          return y;
        },
        "adds to 9x9");
  }

  private static Field<?> scatter(Device device, int hinted) {
    int count = 3000;
    Node blocks = device.root().pointer(IJK, 4);
    Field<Vec2> grid = blocks.dense(IJK, 4).place(Vec2.class);
    Field<Integer> members = device.root().dense(IJK, 4).dynamic(L, count).place(Integer.class);
    Field<IVec3> cells = device.field(IVec3.class, count);
    // One list is longer than a group takes at once.
    cells.forEach(
        p -> cells.set(p, p % 2 == 0 ? ivec3(p % 3, p % 4, 1) : ivec3(p % 13, p % 11, p % 7)));
    cells.forEach(p -> members.append(cells.get(p).floorDiv(4), p));
    members.forEachIndex(
        at -> {
          int p = members.get(at);
          IVec3 base =
              within(
                  cells.get(p),
                  ivec3(at.get(0), at.get(1), at.get(2)).mul(4),
                  device.constant(hinted));
          for (int k = 0; k < 8; k++) {
            grid.add(base.add(ivec3(k / 4, k / 2 % 2, k % 2)), vec2(1, k + p % 5));
          }
        });
    return grid;
  }

  @OnGpus
  @AlsoSimulated
  void aBlocksParticlesScatterWithinAHint(DeviceName name) {
    stages(name, device -> scatter(device, 4), "adds to 5x5x5");
  }

  @OnEveryDevice
  void aHintThatIsWrongThrows(Device device) {
    assertThatThrownBy(() -> scatter(device, 3).toFloats())
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining("is not within 3 from");
  }

  @OnGpus
  void whatTheLaunchWritesIsNotStaged(DeviceName name) {
    stages(
        name,
        device -> {
          Field<Float> x = filled(plane(device, 4, 0));
          x.forEach(
              (i, j) -> {
                if (i % 4 == 1) {
                  x.set(i, j, x.get(i - 1, j) + x.get(i + 1, j) + x.get(i + 2, j));
                }
              });
          return x;
        });
  }

  @OnGpus
  void theShellWorkloadIsStaged(DeviceName name) {
    try (Device device = name.open()) {
      Workload.SHELL.prepare(device, WorkloadSize.SMALL).step().run();
      assertThat(device.profile().toString()).contains("reads 10x10x10");
    }
  }
}
