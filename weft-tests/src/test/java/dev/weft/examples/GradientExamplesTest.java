package dev.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Device;
import dev.weft.math.Vec2;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GradientExamplesTest {
  @AutoClose final Device device = Device.open("cpu");

  @Test
  void jellyLandsOnTheFloorAndKeepsItsShape() {
    var jelly = new Jelly(device);
    double lowest = 1;
    for (int step = 0; step < 70; step++) {
      jelly.step();
      lowest =
          Math.min(
              lowest, jelly.position.toList().stream().mapToDouble(Vec2::y).min().orElseThrow());
    }
    assertThat(lowest).isBetween(Jelly.FLOOR - 0.01, (double) Jelly.FLOOR);
    assertThat((double) jelly.position.get(0, 5).distance(jelly.position.get(20, 5)))
        .isCloseTo(0.5, withinPercentage(25));
  }

  @Test
  void gaussiansComeNearThePicture() {
    try (var fit = new Fit(device)) {
      double first = fit.step(0.05);
      for (int step = 0; step < 30; step++) {
        var _ = fit.step(0.05);
      }
      assertThat(fit.step(0.05)).isLessThan(first / 10);
    }
  }
}
