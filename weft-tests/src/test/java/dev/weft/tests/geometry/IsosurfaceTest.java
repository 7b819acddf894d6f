package dev.weft.tests.geometry;

import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.geometry.Shapes.MAJOR;
import static dev.weft.tests.geometry.Shapes.MINOR;
import static dev.weft.tests.geometry.Shapes.ring;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Isosurface;
import dev.weft.math.IVec3;
import dev.weft.math.Index;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.geometry.Shapes.Surface;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class IsosurfaceTest {
  @AutoClose static final SharedDevices DEVICES = new SharedDevices();

  @AutoClose final Device host = Device.open("jvm");

  private static Surface take(Isosurface surface) {
    try (surface) {
      return new Surface(surface.vertices().toList(), surface.triangles().toList());
    }
  }

  /** The sides that have no twin the other way. No side may come twice, or vertex never. */
  private static List<Long> rim(Surface surface) {
    long[] sides =
        surface.triangles().stream()
            .flatMapToLong(
                t -> LongStream.of(side(t.x(), t.y()), side(t.y(), t.z()), side(t.z(), t.x())))
            .sorted()
            .toArray();
    assertThat(LongStream.of(sides).distinct().count()).isEqualTo(sides.length);
    assertThat(LongStream.of(sides).map(side -> side >> 32).distinct().toArray())
        .isEqualTo(LongStream.range(0, surface.vertices().size()).toArray());
    return LongStream.of(sides)
        .filter(side -> Arrays.binarySearch(sides, Long.rotateLeft(side, 32)) < 0)
        .boxed()
        .toList();
  }

  private static long side(long from, long to) {
    return (from << 32) | to;
  }

  private static double volume(Surface surface) {
    List<Vec3> v = surface.vertices();
    return surface.triangles().stream()
        .mapToDouble(t -> v.get(t.x()).cross(v.get(t.y())).dot(v.get(t.z())) / 6)
        .sum();
  }

  @OnEveryDevice
  void aRingIsTheSameFromADenseGridAndFromABand(DeviceName name) {
    Device device = DEVICES.get(name);
    Field<Float> dense = device.field(Float.class, 40, 40, 16).withOrigin(-20, -20, -8);
    Field<Float> band =
        device
            .root()
            .pointer(IJK, 10)
            .bitmasked(IJK, 4)
            .place(Float.class)
            .withOrigin(-20, -20, -20);
    dense.forEach3(
        cell -> {
          float distance = ring(cell.toFloat().mul(0.08f));
          dense.set(cell, distance);
          if (Math.abs(distance) < 0.15f) {
            band.set(cell, distance);
          }
        });
    Surface ring = take(Isosurface.ofDistance(dense, 0, 0.08f));
    assertThat(rim(ring)).isEmpty();
    assertThat(ring.triangles()).as("one handle").hasSize(2 * ring.vertices().size());
    assertThat(ring.vertices()).allMatch(v -> Math.abs(ring(v)) < 0.003f);
    assertThat(volume(ring))
        .isCloseTo(2 * Math.PI * Math.PI * MAJOR * MINOR * MINOR, withinPercentage(1));
    assertThat(take(Isosurface.ofDistance(band, 0, 0.08f))).isEqualTo(ring);
    assertThat(take(Isosurface.ofDistance(dense, 9, 1)).triangles()).isEmpty();
  }

  @OnEveryDevice
  void noiseInScatteredBlocksGivesAClosedSurface(DeviceName name) {
    Device device = DEVICES.get(name);
    Field<Float> sparse = device.root().pointer(IJK, 6).dense(IJK, 3).place(Float.class);
    Field<Float> padded = host.field(Float.class, 20, 20, 20).withOrigin(-1, -1, -1);
    var random = new Random(1);
    for (Index cell : host.range(18, 18, 18).activeIndices()) {
      if (new Random(cell.floorDiv(3).hashCode() * 7919L).nextInt(5) > 0) {
        // Some values are the level itself.
        float value = random.nextInt(1, 9);
        sparse.set(cell, value);
        padded.set(cell, -value);
      }
    }
    Surface surface = take(Isosurface.ofDensity(sparse, 4, 1));
    assertThat(rim(surface)).isEmpty();
    assertThat(volume(surface)).isPositive();
    Surface whole = take(Isosurface.ofDistance(padded, -4, 1));
    assertThat(surface.triangles()).hasSizeGreaterThan(10_000).isEqualTo(whole.triangles());
    for (int v = 0; v < whole.vertices().size(); v++) {
      assertThat(surface.vertices().get(v).distance(whole.vertices().get(v))).isLessThan(1e-5f);
    }
  }

  @Test
  void everyPairOfCubesThatShareAFaceIsClosed() {
    // Pairs lie apart along x, with zeros between and around them.
    try (Device cpu = Device.open("cpu")) {
      Field<Float> grid = cpu.field(Float.class, 4 << 12, 3, 3);
      for (IVec3 shape : List.of(ivec3(3, 2, 2), ivec3(2, 3, 2), ivec3(2, 2, 3))) {
        grid.forEach3(
            cell -> {
              IVec3 at = cell.withX(cell.x() % 4);
              int bit = (at.x() * shape.y() + at.y()) * shape.z() + at.z();
              boolean isSet = (((cell.x() / 4) >> bit) & 1) != 0;
              grid.set(cell, isSet && shape.sub(at).minComponent() > 0 ? 1f : 0f);
            });
        assertThat(rim(take(Isosurface.ofDensity(grid, 0.5f, 1)))).isEmpty();
      }
    }
  }

  @Test
  void unknownCellsLeaveOutOnlyTheirOwnCubes() {
    Field<Float> grid = host.root().bitmasked(IJK, 9).place(Float.class);
    var random = new Random(2);
    for (Index cell : host.range(9, 9, 9).activeIndices()) {
      int luck = random.nextInt(30);
      if (luck > 0) {
        float size = luck == 1 ? Float.NaN : luck == 2 ? Float.POSITIVE_INFINITY : luck;
        grid.set(cell, random.nextBoolean() ? size : -size);
      }
    }
    Surface surface = take(Isosurface.ofDistance(grid, 0, 1));
    assertThat(rim(surface)).isNotEmpty();
    assertThat(surface.vertices()).allMatch(Vec3::isFinite);
    int triangles = 0;
    Field<Float> cube = host.field(Float.class, 2, 2, 2);
    for (Index at : host.range(8, 8, 8).activeIndices()) {
      cube.forEach3(c -> cube.set(c, grid.isActive(at.add(c)) ? grid.get(at.add(c)) : Float.NaN));
      if (cube.toList().stream().noneMatch(value -> value.isNaN())) {
        triangles += take(Isosurface.ofDistance(cube, 0, 1)).triangles().size();
      }
    }
    assertThat(surface.triangles()).hasSize(triangles);
  }

  @Test
  void aHugeGridCostsWhatItsCellsDo() {
    Field<Float> grid = host.root().hash(IJK, 1 << 27).dense(IJK, 4).place(Float.class);
    grid.set(0, 0, 0, 1f);
    grid.set(1 << 28, 9, 5, 1f);
    Surface two = take(Isosurface.ofDensity(grid, 0.5f, 2));
    assertThat(two.triangles()).hasSize(16);
    assertThat(two.vertices()).contains(vec3(-1, 0, 0), vec3(1 << 29, 18, 11));
    grid.set(5, 1 << 28, 1 << 28, 1f);
    assertThatThrownBy(() -> Isosurface.ofDensity(grid, 0.5f, 1))
        .hasMessageContaining("more than 2^62 cells");
  }

  @Test
  void thinGridsAndBadArguments() {
    Field<Float> sheet = host.field(Float.class, 1, 3, 3);
    sheet.set(0, 1, 1, 1f);
    long bytes = host.stats().bytesInUse();
    assertThat(take(Isosurface.ofDistance(sheet, 0.5f, 1)).vertices()).isEmpty();
    assertThat(take(Isosurface.ofDensity(sheet, 0.5f, 1)).vertices()).hasSize(6);
    assertThat(host.stats().bytesInUse()).isEqualTo(bytes);

    assertThatThrownBy(() -> Isosurface.ofDensity(sheet, 0, 1))
        .hasMessage("The level of a density must be positive and finite, not 0.0");
    assertThatThrownBy(() -> Isosurface.ofDistance(sheet, Float.NaN, 1))
        .hasMessage("The level must be finite, not NaN");
    assertThatThrownBy(() -> Isosurface.ofDistance(sheet, 0, 0)).hasMessageContaining("spacing");
    assertThatThrownBy(() -> Isosurface.ofDistance(host.field(Float.class, 3), 0, 1))
        .hasMessageContaining("must have rank 3");
    Field<Float> solid = host.root().pointer(IJK, 2).dense(IJK, 4).place(Float.class, 1f);
    solid.set(4, 4, 4, 0f);
    assertThatThrownBy(() -> Isosurface.ofDensity(solid, 0.5f, 1))
        .hasMessageContaining("inactive cells would be inside");

    assertThat(take(Isosurface.ofDensity(host.field(Float.class, 0, 3, 3), 1, 1)).vertices())
        .isEmpty();
  }
}
