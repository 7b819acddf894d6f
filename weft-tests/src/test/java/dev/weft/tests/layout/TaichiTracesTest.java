package dev.weft.tests.layout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.SlowInSoftware;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Replays what Taichi 1.7.4 did on random layouts.
 *
 * <p>In {@code traces.txt}, nodes (the root is 0) and fields are numbered as declared. An {@code
 * expect} line gives a field's shape, then the count and two checksums of the cells that a loop
 * over it visited.
 */
class TaichiTracesTest {
  @OnEveryDevice
  @SlowInSoftware
  void loopsVisitWhatTaichisDid(Device device, DeviceName name) throws IOException {
    List<String> cases;
    try (InputStream traces = TaichiTracesTest.class.getResourceAsStream("traces.txt")) {
      cases = List.of(new String(traces.readAllBytes(), UTF_8).split("(?=case )", -1));
    }
    assertThat(cases).hasSizeGreaterThan(40);
    // Compiling takes the time, so each compiled device takes a share unless all are asked for.
    int stride = name.isCompiled() && !Boolean.getBoolean("weft.allTraces") ? 4 : 1;
    for (int n = Math.floorMod(name.text().length(), stride); n < cases.size(); n += stride) {
      replay(device, cases.get(n).lines().toList());
    }
  }

  private static void replay(Device device, List<String> lines) {
    List<Node> nodes = new ArrayList<>(List.of(device.root()));
    List<Field<Integer>> fields = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] word = line.split(" ", -1);
      int n = Integer.parseInt(word[1]);
      switch (word[0]) {
        case "node" -> nodes.add(child(nodes.get(n), word[2], ints(word[3]), ints(word[4])));
        case "field" -> fields.add(nodes.get(n).place(Integer.class).withOrigin(ints(word[2])));
        case "add" -> {
          Field<Integer> field = fields.get(n);
          Index at = Index.of(ints(word[2]));
          int amount = Integer.parseInt(word[3]);
          device.serial(() -> field.add(at, amount));
        }
        case "deactivate" -> {
          Node node = nodes.get(n);
          Index at = Index.of(ints(word[2]));
          device.serial(() -> node.deactivate(at));
        }
        case "expect" -> {
          String where = lines.getFirst() + ": " + line;
          assertThat(fields.get(n).shape()).as(where).isEqualTo(ints(word[2]));
          assertThat(observe(device, fields.get(n))).as(where).isEqualTo(ints(word[3]));
        }
        default -> throw new IllegalArgumentException(line);
      }
    }
  }

  private static Node child(Node parent, String kind, int[] axes, int[] sizes) {
    return switch (kind) {
      case "dense" -> parent.dense(Axes.of(axes), sizes);
      case "bitmasked" -> parent.bitmasked(Axes.of(axes), sizes);
      case "pointer" -> parent.pointer(Axes.of(axes), sizes);
      default -> throw new IllegalArgumentException(kind);
    };
  }

  private static int[] observe(Device device, Field<Integer> field) {
    try (Field<Integer> sums = device.field(Integer.class, 3)) {
      field.forEachIndex(
          at -> {
            int hash = 17;
            for (int axis = 0; axis < at.rank(); axis++) {
              hash = hash * 1009 + at.get(axis);
            }
            sums.add(0, 1);
            sums.add(1, hash * hash);
            sums.add(2, hash * field.get(at));
          });
      return sums.toInts();
    }
  }

  private static int[] ints(String list) {
    return Arrays.stream(list.split(",")).mapToInt(Integer::parseInt).toArray();
  }
}
