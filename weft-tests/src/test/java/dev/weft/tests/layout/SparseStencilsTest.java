package dev.weft.tests.layout;

import static dev.weft.Axes.IJ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Profile;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** Neighbours in sparse blocks, which compiled devices find from the loop's own block. */
class SparseStencilsTest {
  private static final int N = 48;

  private static final List<BiFunction<Node, Boolean, Node>> BLOCKS =
      List.of(
          (parent, masked) -> masked ? parent.bitmasked(IJ, 8, 16) : parent.dense(IJ, 8, 16),
          (parent, masked) -> masked ? parent.bitmasked(IJ, 6, 3) : parent.dense(IJ, 6, 3));

  private static int wrap(int i) {
    return Math.floorMod(i, N);
  }

  private static int clamp(int i) {
    return Math.clamp(i, 0, N - 1);
  }

  /** Gives the values and the active cells of two outputs: one beside the input, and one apart. */
  private static List<Object> run(Device device, int shape, boolean maskedIn, boolean maskedOut) {
    int[] blocks = shape == 0 ? new int[] {6, 3} : new int[] {8, 16};
    Node parent = device.root().pointer(IJ, blocks);
    Field<Integer> beside = BLOCKS.get(shape).apply(parent, maskedOut).place(Integer.class);
    Field<Integer> in = BLOCKS.get(shape).apply(parent, maskedIn).place(Integer.class);
    Field<Integer> apart =
        BLOCKS.get(shape).apply(device.root().hash(IJ, blocks), maskedOut).place(Integer.class);
    device.forEach(
        N,
        N,
        (i, j) -> {
          if ((i / 8 + j / 16) % 3 != 1 && (7 * i + j * j) % 5 != 0) in.set(i, j, 100 * i + j + 1);
        });
    in.forEach(
        (i, j) -> {
          int sum = in.get(clamp(i - 1), clamp(j + 2)) + 3 * in.get(wrap(i + 9), (j + N - 1) % N);
          sum += 5 * in.get(i == 0 ? N - 1 : i - 1, (j + 1) & 31) + 7 * in.getOr(i, j - 17, -1);
          if (in.isActive(wrap(i + 1), clamp(j - 1))) sum += 1_000_000;
          if (sum % 3 != 0) beside.set(i, j, sum);
          if (sum % 2 != 0) apart.add(wrap(i - 2), clamp(j + 1), sum);
        });
    return List.of(
        beside.activeIndices(),
        beside.activeValues(),
        Set.copyOf(apart.activeIndices()),
        apart.toList());
  }

  @OnCompiledDevices
  void clampedWrappedAndMaskedNeighboursAreJavas(DeviceName name) {
    try (Device device = name.open();
        Device jvm = Device.open("jvm")) {
      for (int form = 0; form < 5; form++) {
        int shape = form / 4;
        boolean maskedIn = form % 2 == 0;
        boolean maskedOut = form % 4 < 2;
        assertThat(run(device, shape, maskedIn, maskedOut))
            .as("form %d", form)
            .isEqualTo(run(jvm, shape, maskedIn, maskedOut));
      }
    }
  }

  @Test
  void aRowOfABitmaskedBlockIsReadAndActivatedAtOnce() {
    try (Device device = Device.open("cpu:lanes=8")) {
      Node parent = device.root().pointer(IJ, 4);
      Field<Float> a = parent.bitmasked(IJ, 8).place(Float.class);
      Field<Float> b = parent.bitmasked(IJ, 8).place(Float.class);
      a.set(9, 8, 1f);
      a.set(9, 7, 2f);
      a.forEach((i, j) -> b.set(i, j, a.isActive(i, j - 1) ? a.get(i, j - 1) : -1f));
      assertThat(b.activeValues()).containsExactly(-1f, 2f);
      assertThat(device.profile().kernels().getFirst())
          .extracting(Profile.Entry::gathers, Profile.Entry::perLane)
          .containsExactly(0, 0);
    }
  }
}
