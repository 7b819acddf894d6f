package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Lanes that walk a tree together must each visit the same nodes, in the same order, as alone. */
class TreeWalksTest {
  private static final int NODES = 1023;
  private static final int WALKS = 1000;

  /** Gives a hash of the nodes that it visits. */
  interface Walk extends Serializable {
    int from(Field<Integer> keys, int seed);
  }

  private static boolean enters(Field<Integer> keys, int node, int seed) {
    return 2 * node + 2 < NODES && (keys.get(node) + seed / 3) % 5 != 0;
  }

  static int popFirst(Field<Integer> keys, int seed) {
    int[] stack = new int[16];
    int top = 1, hash = 0;
    while (top > 0) {
      int node = stack[--top];
      hash = 31 * hash + keys.get(node);
      if (enters(keys, node, seed)) {
        stack[top++] = 2 * node + 2;
        stack[top++] = 2 * node + 1;
      }
    }
    return hash;
  }

  static int ownOrderAndEarlyExit(Field<Integer> keys, int seed) {
    int[] stack = new int[16];
    float[] weight = new float[16];
    int top = 0, hash = 0;
    stack[0] = seed % 3;
    while (top >= 0) {
      int node = stack[top];
      float own = weight[top--];
      hash = 31 * hash + keys.get(node) + (int) own;
      if (hash % 97 == 0) return -hash;
      if (!enters(keys, node, seed)) continue;
      int nearer = (seed >> (node & 3)) & 1;
      for (int child = 0; child < 2; child++) {
        stack[++top] = 2 * node + 1 + (child ^ nearer);
        weight[top] = own + seed;
      }
    }
    return hash;
  }

  static int popLast(Field<Integer> keys, int seed) {
    int[] stack = new int[16];
    int top = 0, node = 0, hash = 0;
    while (true) {
      hash = 31 * hash + keys.get(node);
      if (enters(keys, node, seed)) {
        stack[top++] = 2 * node + 2;
        node = 2 * node + 1;
      } else if (top == 0) {
        return hash;
      } else {
        node = stack[--top];
      }
    }
  }

  private static Field<Integer> keys(Device device) {
    Field<Integer> keys = device.field(Integer.class, NODES);
    keys.copyFrom(new Random(1).ints(NODES, 0, 1000).toArray());
    return keys;
  }

  private static int[] run(Device device, Walk walk) {
    Field<Integer> keys = keys(device);
    Field<Integer> hashes = device.field(Integer.class, WALKS);
    hashes.forEach(i -> hashes.set(i, i % 7 == 0 ? 0 : walk.from(keys, i)));
    return hashes.toInts();
  }

  static Stream<Walk> walks() {
    return Stream.of(
        TreeWalksTest::popFirst,
        TreeWalksTest::ownOrderAndEarlyExit,
        TreeWalksTest::popLast,
        TreeWalksTest::skipping);
  }

  @ParameterizedTest
  @MethodSource("walks")
  void eachLaneGoesItsOwnWay(Walk walk, @TempDir Path dump) throws IOException {
    try (Device jvm = Device.open("jvm")) {
      int[] expected = run(jvm, walk);
      for (String options : List.of("threads=1", "lanes=4", "isa=avx2")) {
        try (Device cpu = Device.open("cpu:variants=all,cache=off,dump=" + dump + "," + options)) {
          assertThat(run(cpu, walk)).as(options).isEqualTo(expected);
        }
      }
    }
    assertThat(Dumps.stage(dump, "reconverged.ir")).contains("LeastOfLanes");
  }

  /** Takes some nodes for leaves, each with a range of keys. */
  static int withLeaves(Field<Integer> keys, int seed) {
    int[] stack = new int[16];
    int top = 1, hash = 0;
    while (top > 0) {
      int node = stack[--top];
      if (enters(keys, node, seed)) {
        stack[top++] = 2 * node + 2;
        stack[top++] = 2 * node + 1;
      } else {
        int first = keys.get(node);
        for (int k = first; k < first + first % 4; k++) hash = 31 * hash + keys.get(k);
      }
    }
    return hash;
  }

  @Test
  void aTreeWithLeavesIsReadWithoutGathersFromTheStart() {
    try (Device jvm = Device.open("jvm");
        Device cpu = Device.open("cpu:variants=first")) {
      assertThat(run(cpu, TreeWalksTest::withLeaves))
          .isEqualTo(run(jvm, TreeWalksTest::withLeaves));
      Profile.Entry kernel = cpu.profile().kernels().getFirst();
      assertThat(kernel.lanes()).isGreaterThan(1);
      assertThat(kernel.gathers()).isZero();
    }
  }

  private static String walkedTogether(Walk walk, Path dump) throws IOException {
    try (Device cpu = Device.open("cpu:variants=walks,cache=off,dump=" + dump)) {
      var _ = run(cpu, walk);
    }
    return Dumps.stage(dump, "reconverged.ir");
  }

  @Test
  void childrenInAFixedOrderNeedOnlyOneStack(@TempDir Path fixed, @TempDir Path own)
      throws IOException {
    String ownStack = "scalar=I32, length=16, shared=false";
    assertThat(walkedTogether(TreeWalksTest::popFirst, fixed)).doesNotContain(ownStack);
    assertThat(walkedTogether(TreeWalksTest::ownOrderAndEarlyExit, own)).contains(ownStack);
  }

  /** Takes a node's key for how far it may skip. */
  static int skipping(Field<Integer> keys, int seed) {
    int hash = 0;
    for (int node = seed % 2;
        node < NODES;
        node += enters(keys, node, seed) ? 1 : 1 + keys.get(node) % 50) {
      hash = 31 * hash + node;
    }
    return hash;
  }

  @Test
  void aStackThatOverflowsFaultsAsInJava() {
    try (Device cpu = Device.open("cpu:variants=all")) {
      Field<Integer> keys = keys(cpu);
      Field<Integer> depths = cpu.field(Integer.class, 100);
      assertThatThrownBy(
              () ->
                  depths.forEach(
                      i -> {
                        int[] stack = new int[20];
                        int top = 1;
                        while (top > 0) {
                          int node = stack[--top];
                          if (keys.get(node) >= 0 && node < (i == 57 ? 30 : 5)) {
                            stack[top++] = 30;
                            stack[top++] = node + 1;
                          }
                          depths.set(i, top);
                        }
                      }))
          .isInstanceOf(ArrayIndexOutOfBoundsException.class)
          .hasMessageContaining("Index 20 out of bounds for length 20");
    }
  }
}
