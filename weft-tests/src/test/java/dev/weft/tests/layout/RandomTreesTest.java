package dev.weft.tests.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.layout.ModelNode.Kind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Random trees under random operations, against {@link ModelNode}. The system properties {@code
 * weft.trees} and {@code weft.seed} give the number of trees and the first one's seed.
 */
class RandomTreesTest {
  private static final int INTERPRETED_TREES = 100;
  private static final int COMPILED_TREES = 24;
  private static final int GPU_TREES = 5;

  @OnEveryDevice
  void treesBehaveAsTheirModels(DeviceName name) {
    int trees =
        Integer.getInteger(
            "weft.trees",
            name.isGpu() ? GPU_TREES : name.isCompiled() ? COMPILED_TREES : INTERPRETED_TREES);
    // Each compiled device takes other trees, since there is time for few.
    long first = Long.getLong("weft.seed", name.isCompiled() ? name.text().hashCode() : 0);
    try (Device device = name.withThreads(4).open()) {
      for (long seed = first; seed < first + trees; seed++) {
        var trial = new Trial(device, seed, name.isCompiled() ? 3000 : 200);
        try {
          trial.run(20);
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError("-Dweft.seed=" + seed + ", after " + trial.lastBatch(), e);
        }
        assertThat(device.stats().bytesInUse()).as("bytes left by seed %d", seed).isZero();
      }
    }
  }

  @Test
  void theTreesCoverEveryNestingTypeAndWidthOfKey() {
    List<ModelNode> nodes = new ArrayList<>();
    List<Sample<?>> samples = new ArrayList<>();
    try (Device device = Device.open("jvm")) {
      for (long seed = 0; seed < INTERPRETED_TREES; seed++) {
        var tree = new RandomTree(device.root(), Trial.random(seed));
        tree.nodes.forEach(twin -> nodes.add(twin.model()));
        tree.fields.forEach(placed -> samples.add(placed.sample()));
      }
    }
    for (Kind parent : List.of(Kind.DENSE, Kind.BITMASKED, Kind.POINTER, Kind.HASH)) {
      assertThat(nodes.stream().filter(n -> n.parent != null && n.parent.kind == parent))
          .extracting(node -> node.kind)
          .contains(Kind.values());
    }
    assertThat(samples).containsAll(Sample.ALL);
    assertThat(nodes).anyMatch(node -> node.shape.size() == 8);
    assertThat(nodes).anyMatch(node -> keyBits(node) > 32 && keyBits(node) < 64);
    assertThat(nodes).anyMatch(node -> keyBits(node) > 64);
  }

  private static int keyBits(ModelNode node) {
    return node.sizes.values().stream().mapToInt(n -> 31 - Integer.numberOfLeadingZeros(n)).sum();
  }
}
