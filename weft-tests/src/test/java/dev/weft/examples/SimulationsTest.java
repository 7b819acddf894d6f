package dev.weft.examples;

import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.examples.PathTracer.Sphere;
import dev.weft.examples.Snow.Flake;
import dev.weft.math.IVec2;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Something that must be true of each example. The dam break's is in {@code ExamplesTest}. */
class SimulationsTest {
  /** Only one, since drivers in software are slow at these. {@code WEFT_DEVICE} chooses it. */
  @AutoClose private final Device device = Device.open();

  @Test
  void theJuliaSetOfZeroIsTheUnitDisc() {
    double black =
        device
            .range(ivec2(-150), ivec2(150))
            .sum((i, j) -> Fractal.colour(vec2(i, j).div(100), Vec2.ZERO).sum() == 0 ? 1e-4 : 0);
    assertThat(black).isCloseTo(Math.PI, within(0.01));
  }

  @Test
  void aGliderMovesOneCellInFourStepsOnABoardOfBits() {
    Field<Integer> a = Life.board(device, ivec2(256));
    Field<Integer> b = Life.board(device, ivec2(256));
    // It crosses from one word to the next.
    List<IVec2> glider =
        List.of(ivec2(1, 61), ivec2(2, 62), ivec2(0, 63), ivec2(1, 63), ivec2(2, 63));
    glider.forEach(at -> a.set(at, 1));
    for (int twice = 0; twice < 2; twice++) {
      Life.step(a, b);
      Life.step(b, a);
    }
    assertThat(glider).allMatch(at -> a.get(at.add(1)) == 1);
    assertThat(a.sum((i, j) -> a.get(i, j))).isEqualTo(5);
    assertThat(device.stats().bytesInUse()).isLessThan(2 * 256 * 256 / 4);
  }

  @Test
  void theThrowsLossFallsAHundredfold() {
    var ball = new Throw(device);
    float goal = ball.learn() / 100;
    assertThat(Stream.generate(ball::learn).limit(12).filter(loss -> loss < goal).findFirst())
        .isPresent();
  }

  @Test
  void smokeRisesAndAirDoesNotPileUp() {
    var air = new Smoke(device, ivec2(64, 40));
    for (int step = 0; step < 60; step++) {
      air.step(0.04f, 0.15f);
    }
    double amount = air.smoke.sum((x, y) -> air.smoke.get(x, y).sum());
    assertThat(air.smoke.sum((x, y) -> y * air.smoke.get(x, y).sum()) / amount).isGreaterThan(6);
    double speed = air.wind.max((x, y) -> air.wind.get(x, y).length());
    assertThat(device.range(63, 39).max((x, y) -> Math.abs(air.outflow(x, y))))
        .isLessThan(speed / 1000);
  }

  @Test
  void aFlagInStillAirHangsFromItsPoleWithoutTearing() {
    var flag = new Cloth(device);
    Field<Vec3> position = flag.position;
    Vec3 top = position.get(0, 40);
    for (int step = 0; step < 0.5f / Cloth.STEP; step++) {
      flag.step(Cloth.STIFFEST, Vec3.ZERO);
    }
    assertThat(position.get(0, 40)).isEqualTo(top);
    assertThat(position.get(60, 40).y()).isLessThan(top.y() - 0.3f);
    assertThat(position.max((i, j) -> position.get(i, j).distance(position.getClamped(i + 1, j))))
        .isBetween(1.0 * Cloth.SPACING, 1.3 * Cloth.SPACING);
  }

  @Test
  void snowballsKeepTheirMomentumAndYieldWhenTheyMeet() {
    var snow = new Snow(device, 2000);
    Field<Flake> flakes = snow.flakes;
    snow.advance(1400, 0.0075f);
    List<Flake> after = flakes.toList();
    // Three flakes at 3 metres a second for every two at -4.5.
    assertThat(after.stream().mapToDouble(f -> f.velocity().x()).average().orElseThrow())
        .isCloseTo(0, within(0.01));
    assertThat(after).anyMatch(f -> f.packing() < 0.97f).anyMatch(f -> f.packing() > 1.1f);
    assertThat(after.stream().map(f -> f.elastic().svd().sigma()))
        .allMatch(s -> s.minComponent() > 0.999f - Snow.MOST_SQUEEZE && s.maxComponent() < 1.008f);
  }

  @Test
  void theHierarchyFindsWhatASearchOfEverySphereFinds() {
    List<Sphere> spheres = PathTracer.spiral();
    var tracer = new PathTracer(device, spheres);
    var random = new SplittableRandom(1);
    Vec3 eye = vec3(1, 2, 6);
    Vec3[] rays =
        Stream.generate(
                () -> vec3(random.nextFloat(-1, 1), random.nextFloat(-1, 0), -1).normalize())
            .limit(300)
            .toArray(Vec3[]::new);
    Field<Float> found = device.field(Float.class, rays.length);
    found.forEach(n -> found.set(n, tracer.nearest(eye, rays[n]).distance()));
    float[] distances = found.toFloats();
    for (int n = 0; n < rays.length; n++) {
      Vec3 ray = rays[n];
      float nearest =
          spheres.stream().map(s -> s.distance(eye, ray)).min(naturalOrder()).orElseThrow();
      assertThat(Math.min(distances[n], 99)).isCloseTo(Math.min(nearest, 99), within(1e-2f));
    }
  }

  @Test
  void multigridSolvesPoissonsEquationInFewIterationsAtAnyRank() {
    for (Poisson ring : List.of(new Poisson(device, 2, 128), new Poisson(device, 3, 32))) {
      ring.residual.forEachIndex(at -> ring.residual.set(at, ring.charge(at, 0)));
      assertThat(ring.solve(1e-5)).isBetween(2, 12);
      double error =
          ring.potential.maxByIndex(
              at -> Math.abs(Poisson.laplacian(ring.potential, at) - ring.charge(at, 0)));
      assertThat(error).isLessThan(1e-3);
      assertThat(ring.potential.activeCount())
          .isLessThan(device.range(ring.potential.shape()).activeCount() * 2 / 3);
    }
  }

  @Test
  void aScanRecoversTheSculptureAndItsArea() {
    var scan = new Tsdf(device);
    for (int view = 0; view < 12; view++) {
      scan.fuse(Tsdf.sensor(0.55f * view));
    }
    scan.extractMesh();
    Field<Vec3> vertices = scan.vertices;
    assertThat(vertices.sum(v -> Math.abs(Tsdf.sculpture(vertices.get(v)))) / vertices.length())
        .isLessThan(Tsdf.VOXEL / 2);
    double area =
        scan.triangles.sum(
            t -> {
              IVec3 corners = scan.triangles.get(t);
              Vec3 a = vertices.get(corners.x());
              return vertices
                      .get(corners.y())
                      .sub(a)
                      .cross(vertices.get(corners.z()).sub(a))
                      .length()
                  / 2;
            });
    double twoTori = 2 * 4 * Math.PI * Math.PI * 0.32 * 0.11;
    assertThat(area).isCloseTo(twoTori, within(0.15 * twoTori));
    assertThat(scan.blocks.activeCount()).isLessThan(1500);
  }
}
