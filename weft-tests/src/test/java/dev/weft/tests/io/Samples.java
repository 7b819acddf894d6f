package dev.weft.tests.io;

import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Mat2;
import dev.weft.math.Vec3;
import java.util.ArrayList;
import java.util.List;

/** Element types and contents that the tests of files share. */
final class Samples {
  enum Phase {
    SOLID,
    LIQUID,
    GAS
  }

  record Tag(boolean alive, double weight, char letter) {}

  /** It has padding, nesting, a vector, a matrix and an enum. */
  record Particle(byte kind, Vec3 position, Tag tag, Mat2 strain, Phase phase) {
    static Particle number(int n) {
      return new Particle(
          (byte) -n,
          new Vec3(n, n + 0.5f, -n),
          new Tag(n % 2 == 1, n / 4.0, (char) (40_000 + n)),
          new Mat2(n, 1, 2, 3),
          Phase.values()[n % 3]);
    }
  }

  private Samples() {}

  /** 0, 1, 2 and so on, for each scalar of a field. */
  static float[] ramp(int length) {
    float[] ramp = new float[length];
    for (int n = 0; n < length; n++) {
      ramp[n] = n;
    }
    return ramp;
  }

  /** All that can be seen of a field through the host's own access, which files do not use. */
  static List<Object> stateOf(Field<?> field) {
    List<Object> state = new ArrayList<>(List.of(field.activeIndices(), field.activeValues()));
    state.add(field.packing());
    for (Node node = field.parent(); !node.equals(field.device().root()); node = node.parent()) {
      if (node.kind() != Node.Kind.DENSE) {
        state.add(node.activeIndices());
      }
    }
    return state;
  }
}
