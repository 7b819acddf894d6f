package dev.weft.tests.solve;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static dev.weft.tests.solve.Systems.*;
import static org.assertj.core.api.Assertions.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.DVec2;
import dev.weft.math.Vec2;
import dev.weft.solve.*;
import dev.weft.solve.Adam;
import dev.weft.solve.Lbfgs;
import dev.weft.tests.OnEveryDevice;
import org.apache.commons.math3.linear.*;

class OptimisersTest {
  record Blob(Vec2 centre, int kind, double weight) {}

  @OnEveryDevice
  void adamTakesThePapersStepsInEveryFloatOfARecord(Device device) {
    Field<Blob> x = device.root().pointer(I, 4).place(Blob.class);
    Field<Blob> gradient = device.field(Blob.class, 4);
    x.set(2, new Blob(vec2(1, -2), 7, 3));
    double[] expected = {1, -2, 3};
    double[] mean = new double[3];
    double[] square = new double[3];
    try (Adam<Blob> adam = Adam.of(x)) {
      for (int step = 1; step <= 20; step++) {
        gradient.copyFrom(x);
        adam.step(gradient, 0.1);
        for (int k = 0; k < 3; k++) {
          mean[k] = 0.9 * mean[k] + 0.1 * expected[k];
          square[k] = 0.999 * square[k] + 0.001 * expected[k] * expected[k];
          expected[k] -=
              0.1
                  * mean[k]
                  / (1 - Math.pow(0.9, step))
                  / (Math.sqrt(square[k] / (1 - Math.pow(0.999, step))) + 1e-8);
        }
      }
      assertThatThrownBy(() -> adam.step(device.field(Blob.class, 5), 0.1))
          .hasMessageContaining("shape of the parameters");
    }
    Blob last = x.get(2);
    assertThat(new double[] {last.centre().x(), last.centre().y(), last.weight()})
        .containsExactly(expected, within(1e-5));
    assertThat(last.kind()).isEqualTo(7);
    assertThat(x.activeCount()).isOne();
  }

  private static Lbfgs.Objective<DVec2> rosenbrock(Field<DVec2> x) {
    return gradient -> {
      x.forEach(
          i -> {
            DVec2 p = x.get(i);
            double off = p.y() - p.x() * p.x();
            gradient.set(i, new DVec2(2 * (p.x() - 1) - 400 * p.x() * off, 200 * off));
          });
      return x.sum(
          i ->
              Math.pow(1 - x.get(i).x(), 2)
                  + 100 * Math.pow(x.get(i).y() - x.get(i).x() * x.get(i).x(), 2));
    };
  }

  @OnEveryDevice
  void lbfgsFollowsRosenbrocksValley(Device device) {
    Field<DVec2> x = device.field(DVec2.class, 3);
    x.fill(new DVec2(-1.2, 1));
    assertThatThrownBy(() -> Lbfgs.remembering(5).mostIterations(2).minimise(x, rosenbrock(x)))
        .hasMessageContaining("L-BFGS has not converged after 2 iterations");
    assertThat(Lbfgs.remembering(5).tolerance(1e-8).minimise(x, rosenbrock(x)).iterations())
        .isBetween(15, 60);
    assertThat(x.toDoubles()).containsOnly(new double[] {1}, within(1e-7));
  }

  @OnEveryDevice
  void lbfgsEndsWhereRoundingHidesTheFallButNotAtAWrongGradient(Device device) {
    Field<Float> x = device.field(Float.class, 20);
    Lbfgs.Objective<Float> bowl =
        gradient -> {
          x.forEach(i -> gradient.set(i, 2 * (i + 1) * (x.get(i) - 0.1f * i) + 1e-6f));
          return x.sum(i -> 100 + (i + 1) * (x.get(i) - 0.1f * i) * (x.get(i) - 0.1f * i));
        };
    assertThatThrownBy(() -> Lbfgs.remembering(5).minimise(x, gradient -> -bowl.evaluate(gradient)))
        .hasMessageContaining("found no step downhill");
    assertThat(x.toFloats()).containsOnly(0f);
    assertThat(Lbfgs.remembering(5).tolerance(0).minimise(x, bowl).residual()).isLessThan(0.1);
    assertThat(x.get(10)).isCloseTo(1f, within(1e-2f));
  }
}
