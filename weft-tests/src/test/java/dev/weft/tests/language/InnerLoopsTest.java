package dev.weft.tests.language;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.internal.front.lift.Lifter;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.SlowInSoftware;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** A loop inside a kernel visits the cells that were active when it began. */
class InnerLoopsTest {
  private static final List<Function<Node, Node>> LAYOUTS =
      List.of(
          root -> root.bitmasked(IJ, 16),
          root -> root.pointer(IJ, 4).bitmasked(IJ, 4),
          root -> root.pointer(IJ, 8).dense(IJ, 2),
          root -> root.hash(IJ, 16),
          root -> root.dense(I, 16).dynamic(J, 16));

  /** Compares what a kernel leaves, and returns, with what the host's own loop does. */
  private static void assertAsOnTheJvm(
      Device device, Function<Node, Node> layout, ToDoubleFunction<Field<Integer>> scene) {
    try (Device jvm = Device.open("jvm")) {
      List<List<?>> results = new ArrayList<>();
      for (Device one : List.of(jvm, device)) {
        try (Field<Integer> f = layout.apply(one.root()).place(Integer.class)) {
          for (int n = 0; n < 9; n++) {
            f.set(n * 5 % 13, n * 3 % 11, 1);
          }
          results.add(List.of(scene.applyAsDouble(f), f.activeIndices(), f.toList()));
        }
      }
      assertThat(results.get(1)).isEqualTo(results.get(0));
    }
  }

  private static double spread(Field<Integer> f) {
    return f.sum(
        (i, j) -> {
          if (f.contains(i + 2, j + 1)) {
            f.add(i + 2, j, 1);
            f.add(i, j + 1, 1);
          }
          return 16 * i + j;
        });
  }

  @OnCompiledDevices
  @SlowInSoftware
  void cellsThatTheBodyActivatesAreNotVisited(Device device) {
    for (Function<Node, Node> layout : LAYOUTS) {
      assertAsOnTheJvm(device, layout, f -> f.device().serial(() -> spread(f)));
    }
    assertAsOnTheJvm(
        device, LAYOUTS.get(1), f -> f.device().range(40).sum(n -> n == 21 ? spread(f) : 0));
  }

  @OnCompiledDevices
  void cellsThatTheBodyDeactivatesStillAre(Device device) {
    for (Function<Node, Node> layout : List.of(LAYOUTS.get(1), LAYOUTS.get(3))) {
      assertAsOnTheJvm(
          device,
          layout,
          f ->
              f.device()
                  .serial(
                      () ->
                          f.sum(
                              (i, j) -> {
                                f.parent().deactivate((i + 5) % 13, (j + 3) % 11);
                                return 16 * i + j;
                              })));
    }
  }

  @OnCompiledDevices
  void appendingToLaterListsAndClearingThem(Device device) {
    assertAsOnTheJvm(
        device,
        LAYOUTS.getLast(),
        f ->
            f.device()
                .serial(
                    () ->
                        f.sum(
                            (i, j) -> {
                              if (j == 0 && i < 6) {
                                f.append(i + 1, 7);
                                f.clearList(i + 9);
                              }
                              return 16 * i + j;
                            })));
  }

  @OnCompiledDevices
  void aCellThatTheLaunchDroppedComesBackUnvisited(Device device) {
    Field<Integer> f = device.root().bitmasked(I, 8).place(Integer.class);
    f.set(1, 1);
    f.set(5, 1);
    double visits =
        f.sum(
            i -> {
              if (i != 5) {
                return 0;
              }
              f.parent().deactivate(i);
              return f.sum(
                  _ -> {
                    f.set(i, 2);
                    return 1;
                  });
            });
    assertThat(visits).isOne();
  }

  @OnCompiledDevices
  void withNoRoomForItsListALoopIsRightOrFails(Device device, DeviceName name) {
    assumeFalse(name.isGpu(), "Software drivers cut long loops short");
    Field<Integer> f = device.root().bitmasked(I, 20_000).place(Integer.class).named("f");
    device.forEach(10_000, i -> f.set(i, 1));
    int[] last = {9_999};
    Kernel.Body1 push =
        _ ->
            f.forEach(
                i -> {
                  if (i < last[0]) {
                    f.add(i + 1, 1);
                  }
                });
    device.forEach(1, push);
    assertThat(f.sum(i -> f.get(i))).isEqualTo(19_999);
    last[0]++;
    assertThatIllegalStateException()
        .isThrownBy(() -> device.forEach(1, push))
        .withMessageContainingAll("cells of f", "InnerLoopsTest.java");
  }

  @OnCompiledDevices
  void writingTheLoopsOwnCellsNeedsNoList(Device device) {
    Node blocks = device.root().pointer(IJ, 4);
    Field<Integer> f = blocks.bitmasked(IJ, 4).place(Integer.class);
    Field<Integer> g = blocks.dense(IJ, 4).place(Integer.class).withOrigin(0, 0);
    f.set(1, 1, 1);
    Kernel.Body2 own =
        (i, j) ->
            f.forEach(
                (k, l) -> {
                  f.add(k, l, 1);
                  f.add(i, j, 1);
                  g.set(k, l, 1);
                });
    var launch = new Launch((HostDomain) f, own, Launch.Form.BODY2, null, true);
    var host = (HostDevice) device;
    assertThat(host.locked(() -> Lifter.lift(host, launch)).program().localBytes()).isZero();
  }
}
