package dev.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Device;
import dev.weft.geometry.Isosurface;
import dev.weft.math.Vec3;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GeometryExamplesTest {
  @AutoClose final Device device = Device.open("cpu");

  @Test
  void waterFallsWithinItsTankAndKeepsItsVolume() {
    var water = new Sph(device);
    for (int step = 0; step < 300; step++) {
      water.step();
    }
    List<Vec3> points = water.position.toList();
    assertThat(points).allMatch(p -> p.distance(p.clamp(Vec3.ZERO, Sph.TANK)) < Sph.SPACING);
    assertThat(points.stream().mapToDouble(Vec3::y).average().orElseThrow()).isBetween(0.1, 0.3);
    try (Isosurface surface = water.surface()) {
      List<Vec3> v = surface.vertices().toList();
      double volume =
          surface.triangles().toList().stream()
              .mapToDouble(t -> v.get(t.x()).dot(v.get(t.y()).cross(v.get(t.z()))) / 6)
              .sum();
      assertThat(volume).isCloseTo(points.size() * Math.pow(Sph.SPACING, 3), withinPercentage(20));
    }
  }

  @Test
  void grainsComeToRestOnTheMesh() {
    var pour = new Grains(device, 25);
    for (int step = 0; step < 4000; step++) {
      pour.step();
    }
    List<Grains.Grain> grains = pour.grains.toList();
    assertThat(grains)
        .allMatch(g -> pour.ground.signedDistance(g.position(), 1) > Grains.RADIUS)
        .allMatch(g -> pour.ground.closest(g.position(), 3 * Grains.RADIUS).exists())
        .allMatch(g -> g.velocity().length() < 0.2f);
  }
}
