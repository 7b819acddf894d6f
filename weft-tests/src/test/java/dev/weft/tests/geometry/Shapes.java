package dev.weft.tests.geometry;

import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.TriangleMesh;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Inputs for the tests of geometry. */
final class Shapes {
  /** A mesh on the host. */
  record Surface(List<Vec3> vertices, List<IVec3> triangles) {
    TriangleMesh on(Device device) {
      return TriangleMesh.of(
          field(device, Vec3.class, vertices), field(device, IVec3.class, triangles));
    }
  }

  static final float MAJOR = 1;
  static final float MINOR = 0.4f;

  private Shapes() {}

  static <T> Field<T> field(Device device, Class<T> type, List<T> values) {
    Field<T> field = device.field(type, values.size());
    field.copyFrom(values);
    return field;
  }

  /** Points in the cube that reaches so far from the origin. */
  static List<Vec3> cloud(long seed, int count, float reach) {
    var random = new Random(seed);
    return Stream.generate(() -> vec3(random.nextFloat(), random.nextFloat(), random.nextFloat()))
        .map(p -> p.mul(2).sub(1).mul(reach))
        .limit(count)
        .toList();
  }

  /** A closed ring about the z axis that faces outwards, with {@code 2 * n * n} triangles. */
  static Surface torus(int n) {
    var torus = new Surface(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        double u = Math.TAU * i / n;
        double v = Math.TAU * j / n;
        double radius = MAJOR + MINOR * Math.cos(v);
        torus.vertices.add(
            vec3(
                (float) (radius * Math.cos(u)),
                (float) (radius * Math.sin(u)),
                (float) (MINOR * Math.sin(v))));
        int ahead = (i + 1) % n * n;
        int up = (j + 1) % n;
        torus.triangles.add(ivec3(i * n + j, ahead + j, ahead + up));
        torus.triangles.add(ivec3(i * n + j, ahead + up, i * n + up));
      }
    }
    return torus;
  }

  /** The signed distance to the ring that {@link #torus} stands for. */
  static float ring(Vec3 p) {
    return vec3(p.xy().length() - MAJOR, p.z(), 0).length() - MINOR;
  }
}
