package dev.weft.tests.geometry;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.geometry.Shapes.cloud;
import static dev.weft.tests.geometry.Shapes.field;
import static dev.weft.tests.geometry.Shapes.ring;
import static dev.weft.tests.geometry.Shapes.torus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.TriangleMesh;
import dev.weft.geometry.TriangleMesh.Hit;
import dev.weft.math.DMat3;
import dev.weft.math.DVec3;
import dev.weft.math.IVec3;
import dev.weft.math.Index;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.geometry.Shapes.Surface;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Queries of meshes against a loop over all triangles in doubles, and against known shapes. */
class TriangleMeshTest {
  @AutoClose static final SharedDevices DEVICES = new SharedDevices();

  private static final float FAR = Float.POSITIVE_INFINITY;

  @AutoClose final Device host = Device.open("jvm");

  private record Corners(DVec3 a, DVec3 b, DVec3 c) {
    static Corners of(Surface surface, IVec3 t) {
      List<Vec3> v = surface.vertices();
      return new Corners(v.get(t.x()).toDouble(), v.get(t.y()).toDouble(), v.get(t.z()).toDouble());
    }

    DVec3 normal() {
      return b.sub(a).cross(c.sub(a));
    }

    /** Signed, along the line. */
    double meet(DVec3 origin, DVec3 way) {
      DVec3 at = DMat3.ofColumns(b.sub(a), c.sub(a), way.neg()).solve(origin.sub(a));
      return at.x() >= 0 && at.y() >= 0 && at.x() + at.y() <= 1 ? at.z() : Double.NaN;
    }

    double distance(DVec3 p) {
      double face = Math.abs(meet(p, normal().normalize()));
      return face >= 0 ? face : Math.min(edge(a, b, p), Math.min(edge(b, c, p), edge(c, a, p)));
    }

    static double edge(DVec3 from, DVec3 to, DVec3 p) {
      double t = from.equals(to) ? 0 : p.sub(from).dot(to.sub(from)) / from.distanceSquared(to);
      return from.mix(to, Math.clamp(t, 0, 1)).distance(p);
    }
  }

  /** A ring among loose triangles: slivers, lines, points and some that are not finite. */
  private static Surface soup() {
    Surface soup = torus(8);
    List<Vec3> loose = cloud(1, 120, 1.5f);
    for (int n = 0; n < loose.size(); n += 3) {
      Vec3 a = loose.get(n);
      Vec3 b = a.mix(loose.get(n + 1), 0.3f);
      Vec3 c = a.mix(loose.get(n + 2), 0.3f);
      int first = soup.vertices().size();
      soup.triangles().add(ivec3(first, first + 1, first + 2));
      soup.vertices()
          .addAll(
              switch (n / 3 % 8) {
                case 0 -> List.of(a, a, a);
                case 1 -> List.of(a, b, b);
                case 2 -> List.of(a, b, a.mix(b, 0.37f));
                case 3 -> List.of(a, b, a.mix(b, 2).mix(c, 1e-5f));
                case 4 -> List.of(a, b, vec3(n % 16 == 12 ? FAR : Float.NaN));
                default -> List.of(a, b, c);
              });
    }
    return soup;
  }

  private static void checkAgainstAll(TriangleMesh mesh, Surface surface, Device device) {
    List<Vec3> places = cloud(2, 200, 1.5f);
    Field<Vec3> x = field(device, Vec3.class, places);
    Field<Hit> hits = device.field(Hit.class, places.size(), 2);
    x.forEach(
        q -> {
          hits.set(q, 0, mesh.cast(x.get(q), x.get(q).yzx().mul(3), FAR));
          hits.set(q, 1, mesh.closest(x.get(q), 0.4f));
        });
    List<Corners> all =
        surface.triangles().stream()
            .map(t -> Corners.of(surface, t))
            .filter(t -> t.a.add(t.b).add(t.c).isFinite())
            .toList();
    List<Hit> found = hits.toList();
    for (int q = 0; q < places.size(); q++) {
      DVec3 p = places.get(q).toDouble();
      DVec3 way = p.yzx().mul(3);
      Hit hit = found.get(2 * q);
      Hit near = found.get(2 * q + 1);
      check(
          hit,
          surface,
          all.stream().mapToDouble(t -> t.meet(p, way)).filter(t -> t >= 0).min().orElse(FAR));
      check(
          near,
          surface,
          all.stream().mapToDouble(t -> t.distance(p)).filter(d -> d <= 0.4).min().orElse(FAR));
      if (hit.exists()) {
        assertThat(p.add(way.mul(hit.distance())).distance(hit.point().toDouble()))
            .isLessThan(1e-4);
      }
      if (near.exists()) {
        assertThat(p.distance(near.point().toDouble())).isCloseTo(near.distance(), within(1e-5));
      }
    }
    assertThat(found.stream().filter(Hit::exists).count()).isBetween(100L, 300L);
  }

  private static void check(Hit hit, Surface surface, double distance) {
    assertThat((double) hit.distance()).isCloseTo(distance, within(1e-5));
    if (hit.exists()) {
      Corners t = Corners.of(surface, surface.triangles().get(hit.triangle()));
      DVec3 point = DMat3.ofColumns(t.a, t.b, t.c).mul(hit.weights().toDouble());
      assertThat(point.distance(hit.point().toDouble())).isLessThan(1e-5);
      assertThat(hit.weights().minComponent()).isGreaterThan(-1e-6f);
      assertThat(t.normal().dot(hit.normal().toDouble()))
          .isCloseTo(t.normal().length(), within(1e-6));
    }
  }

  @OnEveryDevice
  void raysAndClosestPointsAmongDegenerateTriangles(DeviceName name) {
    Device device = DEVICES.get(name);
    Surface soup = soup();
    Field<Vec3> vertices = field(device, Vec3.class, soup.vertices());
    try (var mesh = TriangleMesh.of(vertices, field(device, IVec3.class, soup.triangles()))) {
      checkAgainstAll(mesh, soup, device);
      soup.vertices().replaceAll(v -> vec3(v.z() + v.x() * v.y() / 3, v.x(), -v.y()));
      vertices.copyFrom(soup.vertices());
      mesh.refit();
      checkAgainstAll(mesh, soup, device);
    }
  }

  @Test
  void noRayPassesThroughAVertexOrAnEdge() {
    Surface ring = torus(14);
    TriangleMesh mesh = ring.on(host);
    List<Vec3> origins = new ArrayList<>(cloud(3, 12, 0.15f));
    origins.add(Vec3.ZERO);
    for (Vec3 offset : origins) {
      Vec3 inside = offset.add(Vec3.UNIT_X);
      for (IVec3 t : ring.triangles()) {
        Vec3 a = ring.vertices().get(t.x());
        for (Vec3 aim : List.of(a, a.mix(ring.vertices().get(t.y()), 0.3f))) {
          Hit hit = mesh.cast(inside, aim.sub(inside), FAR);
          assertThat(hit.exists()).isTrue();
        }
      }
    }
  }

  @Test
  void raysAlongAnAxisMeetTheRimOfAFlatSheetButNotItsPlane() {
    var corners = List.of(vec3(0, 0, 0), vec3(1, 0, 0), vec3(1, 0, 1), vec3(0, 0, 1));
    TriangleMesh sheet = new Surface(corners, List.of(ivec3(0, 2, 1), ivec3(0, 3, 2))).on(host);
    for (Vec3 corner : corners) {
      Hit hit = sheet.cast(corner.withY(2), Vec3.UNIT_Y.neg(), 2);
      assertThat(hit.distance()).isEqualTo(2);
      assertThat(hit.normal().y()).isEqualTo(1);
      assertThat(sheet.cast(corner.withY(2), Vec3.UNIT_Y.neg(), 1.99f).exists()).isFalse();
    }
    for (Vec3 way : List.of(Vec3.UNIT_X, Vec3.ZERO, vec3(Float.NaN))) {
      assertThat(sheet.cast(vec3(0.5f, 0, 0.2f), way, FAR).exists()).isFalse();
    }
    assertThat(sheet.closest(vec3(0.5f, 0, 0.2f), -1).exists()).isFalse();
    assertThat(sheet.closest(vec3(Float.NaN), FAR).exists()).isFalse();
  }

  @Test
  void tinyAndHugeMeshesAnswerAsTheyDoAtUnitSize() {
    Surface unit = torus(6);
    TriangleMesh reference = unit.on(host);
    for (float scale : new float[] {0x1p-30f, 0x1p30f}) {
      var scaled = unit.vertices().stream().map(v -> v.mul(scale)).toList();
      TriangleMesh mesh = new Surface(scaled, unit.triangles()).on(host);
      for (Vec3 p : cloud(4, 100, 1)) {
        assertThat(mesh.signedDistance(p.mul(scale), FAR) / scale)
            .isCloseTo(reference.signedDistance(p, FAR), within(1e-6f));
        assertThat(mesh.cast(p.mul(scale), p.zxy().mul(scale), FAR).distance())
            .isCloseTo(reference.cast(p, p.zxy(), FAR).distance(), within(1e-6f));
      }
    }
  }

  @OnEveryDevice
  void theSignSurvivesHolesFlippingAndLooseTriangles(DeviceName name) {
    Device device = DEVICES.get(name);
    Surface closed = torus(32);
    List<IVec3> holed = new ArrayList<>(closed.triangles());
    holed.removeIf(t -> t.x() % 97 == 0);
    List<IVec3> flipped = closed.triangles().stream().map(t -> ivec3(t.z(), t.y(), t.x())).toList();
    Field<Vec3> x =
        field(
            device,
            Vec3.class,
            cloud(5, 300, 1).stream().map(p -> p.mul(vec3(1.5f, 1.5f, 0.5f))).toList());
    Field<Float> error = device.field(Float.class, x.size(0));
    for (List<IVec3> triangles : List.of(closed.triangles(), holed, flipped)) {
      TriangleMesh mesh = new Surface(closed.vertices(), triangles).on(device);
      x.forEach(
          q -> {
            float exact = Math.max(Math.min(ring(x.get(q)), 0.3f), -0.3f);
            error.set(q, Math.abs(mesh.signedDistance(x.get(q), 0.3f) - exact));
          });
      assertThat(error.toList())
          .allMatch(e -> e < (triangles.size() == holed.size() ? 0.04 : 0.01));
    }
  }

  @Test
  void theSignIsRightAHairFromEveryTriangle() {
    Surface ring = torus(24);
    TriangleMesh mesh = ring.on(host);
    for (IVec3 corners : ring.triangles()) {
      Corners t = Corners.of(ring, corners);
      DVec3 on = t.a.mix(t.b, 0.5).mix(t.c, 0.01);
      DVec3 hair = t.normal().normalize().mul(1e-5);
      assertThat(mesh.contains(on.sub(hair).toFloat())).isTrue();
      assertThat(mesh.contains(on.add(hair).toFloat())).isFalse();
    }
  }

  @OnEveryDevice
  void aNarrowBandHasJustTheNearCellsOfAHugeGrid(DeviceName name) {
    Device device = DEVICES.get(name);
    Surface ring = torus(8);
    int half = 1 << 22;
    Field<Float> band =
        device
            .root()
            .hash(IJK, 1 << 20)
            .bitmasked(IJK, 8)
            .place(Float.class)
            .withOrigin(-half, -half, -half);
    ring.on(device).narrowBand(band, 0.17f, 0.2f);
    TriangleMesh mesh = ring.on(host);
    List<Index> near =
        new ArrayList<>(host.range(ivec3(-11, -11, -5), ivec3(12, 12, 6)).activeIndices());
    near.removeIf(cell -> !mesh.closest(((IVec3) cell).toFloat().mul(0.17f), 0.2f).exists());
    assertThat(band.activeIndices()).hasSizeGreaterThan(500).isEqualTo(near);
    for (Index cell : near) {
      float exact = mesh.signedDistance(((IVec3) cell).toFloat().mul(0.17f), FAR);
      assertThat(band.get(cell)).isCloseTo(exact, within(1e-5f));
    }
  }

  @Test
  void wholeBlocksAndDenseGridsGetTheSignAtTheLimit() {
    TriangleMesh mesh = torus(16).on(host);
    Field<Float> dense = host.field(Float.class, 15, 9, 6);
    Field<Float> blocks = host.root().pointer(IJK, 5, 3, 2).dense(IJK, 3).place(Float.class);
    mesh.narrowBand(dense, 0.11f, 0.1f);
    mesh.narrowBand(blocks, 0.11f, 0.1f);
    assertThat(dense.get(9, 0, 0)).isEqualTo(-0.1f);
    assertThat(dense.get(0, 0, 5)).isEqualTo(0.1f);
    assertThat(blocks.activeCount()).isLessThan(dense.activeCount());
    for (Index cell : dense.activeIndices()) {
      boolean needed = Math.abs(dense.get(cell)) < 0.1f;
      if (needed || blocks.isActive(cell)) {
        assertThat(blocks.get(cell)).isEqualTo(dense.get(cell));
      }
    }
  }

  @Test
  void aMeshOfListsMayStartEmpty() {
    Field<Vec3> vertices = host.root().dynamic(I, 100).place(Vec3.class);
    Field<IVec3> triangles = host.root().dynamic(I, 100).place(IVec3.class);
    TriangleMesh mesh = TriangleMesh.of(vertices, triangles);
    assertThat(mesh.cast(Vec3.ZERO, Vec3.ONE, FAR).exists()).isFalse();
    assertThat(mesh.signedDistance(Vec3.ZERO, 7)).isEqualTo(7);
    List.of(Vec3.UNIT_X, Vec3.UNIT_Y, Vec3.UNIT_Z).forEach(vertices::append);
    triangles.append(ivec3(0, 1, 2));
    mesh.rebuild();
    assertThat(mesh.cast(Vec3.ZERO, Vec3.ONE, FAR).distance()).isCloseTo(1 / 3f, within(1e-6f));

    triangles.append(ivec3(0, 3, 2));
    assertThatThrownBy(mesh::rebuild)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("Triangle 1 has the corners (0, 3, 2), but there are 3 vertices from 0 on");
    assertThat(mesh.closest(Vec3.ZERO, FAR).triangle()).isZero();
    assertThatThrownBy(() -> mesh.narrowBand(host.field(Float.class, 4, 4), 1, 1))
        .hasMessageContaining("must have rank 3");
    assertThatThrownBy(() -> mesh.narrowBand(host.field(Float.class, 4, 4, 4), 1, -1))
        .hasMessage("The width must be positive and finite, not -1.0");
  }
}
