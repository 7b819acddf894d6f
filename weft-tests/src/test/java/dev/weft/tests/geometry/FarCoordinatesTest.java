package dev.weft.tests.geometry;

import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.geometry.Shapes.cloud;
import static dev.weft.tests.geometry.Shapes.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Aabb;
import dev.weft.geometry.Bvh;
import dev.weft.geometry.NearestPoints;
import dev.weft.geometry.Neighbours;
import dev.weft.geometry.TriangleMesh;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.geometry.Shapes.Surface;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Where products of coordinates overflow floats, a search is right or is refused. */
class FarCoordinatesTest {
  private static final float ANY = Float.POSITIVE_INFINITY;
  private static final String CAUSE = " has a coordinate beyond 1e17";

  @AutoClose final Device host = Device.open("jvm");

  private static Surface ring(float scale) {
    Surface unit = Shapes.torus(12);
    return new Surface(unit.vertices().stream().map(v -> v.mul(scale)).toList(), unit.triangles());
  }

  private static int nearestOfAll(List<Vec3> points, Vec3 place) {
    return IntStream.range(0, points.size())
        .boxed()
        .min(Comparator.comparingDouble(n -> points.get(n).toDouble().distance(place.toDouble())))
        .orElseThrow();
  }

  @Test
  void aHugeMeshAnswersAsASmallOneDoes() {
    float scale = 0x1p55f;
    TriangleMesh small = ring(1).on(host);
    TriangleMesh huge = ring(scale).on(host);
    for (Vec3 p : cloud(1, 200, 1.3f)) {
      assertThat(huge.signedDistance(p.mul(scale), ANY) / scale)
          .isCloseTo(small.signedDistance(p, ANY), within(1e-5f));
      assertThat(huge.cast(p.mul(scale), p.neg(), ANY).distance() / scale)
          .isCloseTo(small.cast(p, p.neg(), ANY).distance(), within(1e-5f));
    }
  }

  @Test
  void theNearestPointIsRightThroughoutTheRange() {
    List<Vec3> points = cloud(2, 40, 1e17f);
    NearestPoints<Vec3> tree = NearestPoints.of(field(host, Vec3.class, points));
    for (Vec3 place : cloud(3, 40, 1e17f)) {
      int[] found = {-1};
      tree.nearest(place, 1, (_, j, _) -> found[0] = j);
      assertThat(found[0]).isEqualTo(nearestOfAll(points, place));
    }
  }

  @Test
  void neighboursAndBoxesTakeAnyCoordinates() {
    List<Vec3> points = cloud(4, 60, 1e37f);
    Field<Vec3> x = field(host, Vec3.class, points);
    Neighbours<Vec3> near = Neighbours.of(x, 1);
    assertThat(points).allMatch(p -> near.around(p).count() == 1);
    Bvh bvh = Bvh.of(x, n -> Aabb.around(x.get(n), 0));
    for (Vec3 p : cloud(5, 20, 1e37f)) {
      Bvh.Found found =
          bvh.nearest(p, ANY, n -> (float) x.get(n).toDouble().distance(p.toDouble()));
      assertThat(found.index()).isEqualTo(nearestOfAll(points, p));
    }
  }

  @OnEveryDevice
  void pointsAndPlacesBeyondTheRangeAreRefused(Device device) {
    Field<Vec3> x = field(device, Vec3.class, List.of(Vec3.ZERO, Vec3.ONE));
    Field<Integer> found = device.field(Integer.class, 2);
    NearestPoints<Vec3> tree = NearestPoints.of(x);
    x.set(1, vec3(0, -1e20f, 0));
    assertThatThrownBy(tree::rebuild)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("Point 1" + CAUSE);
    assertThatThrownBy(
            () -> {
              x.forEach(i -> tree.nearest(x.get(i), 1, (_, j, _) -> found.set(i, j)));
              var _ = found.get(0);
            })
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("The place of a search" + CAUSE);
    NearestPoints.periodic(x, Vec3.ONE).close();
  }

  @Test
  void aMeshRefusesOnlyWhatItCouldGetWrong() {
    assertThatThrownBy(() -> ring(1e20f).on(host)).hasMessageStartingWith("Triangle 0" + CAUSE);
    TriangleMesh mesh = ring(1).on(host);
    Vec3 far = vec3(1e25f, 0, 0);
    assertThatThrownBy(() -> mesh.closest(far, ANY)).hasMessageContaining(CAUSE);
    assertThatThrownBy(() -> mesh.cast(far, far.neg(), 2)).hasMessageContaining(CAUSE);
    assertThat(mesh.signedDistance(far, 5)).isEqualTo(5);
    assertThat(mesh.cast(far, vec3(-1, 0, 0), 5).exists()).isFalse();
  }
}
