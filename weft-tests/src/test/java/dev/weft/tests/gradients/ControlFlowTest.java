package dev.weft.tests.gradients;

import static dev.weft.tests.gradients.Differences.backward;
import static dev.weft.tests.gradients.Differences.both;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.Tape;
import dev.weft.math.DVec2;
import dev.weft.math.Maths;
import dev.weft.tests.OnCompiledDevices;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Branches, loops, local arrays and objects. */
class ControlFlowTest {
  static boolean ran(Device device, String suffix) {
    return device.profile().kernels().stream()
        .map(Profile.Entry::name)
        .anyMatch(name -> name.endsWith(suffix));
  }

  @OnCompiledDevices
  void nestedLoopsEndOnTheirDataWithBreakAndContinue(Device device) {
    both(
        device,
        (_, x, loss) ->
            x.forEach(
                i -> {
                  double v = x.get(i);
                  outer:
                  while (v < 9) {
                    for (int j = i % 3; j < x.size(0); j += 3) {
                      if (x.get(j) < 0.5) {
                        continue;
                      }
                      v += 0.1 * v * x.get(j);
                      if (v > 7 && j % 2 == 0) {
                        break outer;
                      }
                    }
                    loss.add(v / 8);
                  }
                  loss.add(v * v);
                }));
    assertThat(ran(device, "stack depth")).isTrue();
  }

  @OnCompiledDevices
  void loopsThatOnlyCountAndSumNeedNoStack(Device device) {
    backward(
        device,
        (_, x, loss) ->
            x.forEach(
                i -> {
                  double force = 0;
                  for (int j = 0; j < x.size(0); j++) {
                    for (int k = j; k < i; k += 2) {
                      force += x.get(j) / (1 + x.get(k) * x.get(i));
                    }
                  }
                  loss.add(force * force);
                }));
    assertThat(ran(device, "stack depth")).isFalse();
  }

  @OnCompiledDevices
  void aStackThatIsTooLargeIsUsedInBatches(Device device) {
    int count = 9000;
    Field<Double> x = device.field(Double.class, count), y = device.field(Double.class, count);
    Field<Double> ones = device.field(Double.class, count);
    x.fill(1.0);
    ones.fill(1.0);
    try (Tape tape = device.tape().watch(x)) {
      x.forEach(
          i -> {
            double product = 1;
            for (int turn = 0; turn < (i % 4000 == 7 ? 2000 : i % 5); turn++) {
              product *= x.get(i);
            }
            y.set(i, product);
          });
      tape.backward(y, ones);
      double[] gradient = tape.gradient(x).toDoubles();
      for (int i = 0; i < count; i++) {
        assertThat(gradient[i]).isEqualTo(i % 4000 == 7 ? 2000 : i % 5);
      }
    }
    assertThat(device.profile().kernels())
        .filteredOn(entry -> entry.name().endsWith("adjoint"))
        .singleElement()
        .satisfies(entry -> assertThat(entry.launches()).isEqualTo(3));
  }

  @OnCompiledDevices
  void valuesThatNothingDependsOnAddNoNaN(Device device) {
    both(
        device,
        (run, x, loss) -> {
          Field<Double> unused = run.scratch();
          x.forEach(
              i -> {
                double gap = Math.max(x.get(i) - 1, 0);
                double inverse = x.get(i) * (1 / gap);
                unused.set(i, Math.sqrt(-x.get(i)) * x.get(i));
                loss.add(gap > 0 ? Math.sqrt(gap) * inverse : x.get(i));
              });
          x.forEach(i -> loss.add(Double.isNaN(unused.get(i)) ? 1 : unused.get(i)));
        });
  }

  @OnCompiledDevices
  void localArraysAreSortedAndOverwritten(Device device) {
    both(
        device,
        (_, x, loss) ->
            x.forEach(
                i -> {
                  double[] near = new double[6];
                  int count = 3 + i % 4;
                  for (int n = 0; n < count; n++) {
                    double next = x.get((i + 3 * n) % x.size(0));
                    int at = n;
                    for (; at > 0 && near[at - 1] > next; at--) {
                      near[at] = near[at - 1];
                    }
                    near[at] = next;
                  }
                  near[i % 3] *= near[count - 1];
                  loss.add(near[0] * near[1] + near[2]);
                }));
  }

  sealed interface Shape {}

  record Disc(double radius) implements Shape {}

  record Box(DVec2 sides) implements Shape {}

  record Body(int kind, DVec2 at, float mass) {}

  @OnCompiledDevices
  void recordsSwitchesAndMembersCarryDerivatives(Device device) {
    both(
        device,
        (run, x, loss) -> {
          Field<Body> bodies = run.device().field(Body.class, x.size(0)).withOrigin(-3);
          x.forEach(i -> bodies.set(i - 3, new Body(i % 2, new DVec2(x.get(i), i * x.get(0)), 2)));
          Field<DVec2> at = bodies.member(Body::at);
          at.forEach(i -> at.set(i, at.get(i).yx().normalize()));
          bodies.forEach(
              i -> {
                Body body = bodies.get(i);
                Shape shape = body.kind() == 0 ? new Disc(body.at().x()) : new Box(body.at());
                loss.add(
                    switch (shape) {
                      case Disc(double radius) -> body.mass() * radius * radius;
                      case Box(DVec2 sides) -> sides.x() * sides.y();
                    });
              });
        });
  }

  @OnCompiledDevices
  void randomNumbersAreTheSameGoingBackAndInReplays(Device device) {
    both(
        device,
        (run, x, _) -> {
          run.steps(
              5,
              _ ->
                  x.forEach(
                      i -> {
                        double v = x.get(i);
                        while (Maths.randomDouble() < 0.6) {
                          v += v * (Maths.randomDouble() - 0.5);
                        }
                        x.set(i, v);
                      }));
          run.score(x);
        });
  }

  @OnCompiledDevices
  void capturedValuesAndArraysAreThoseOfEachLaunch(Device device) {
    backward(
        device,
        (run, x, _) -> {
          double[][] factors = {{1, 2}, {3}};
          int[] counts = new int[x.size(0)];
          run.steps(
              5,
              t -> {
                factors[0][t % 2] = 0.5 + 0.1 * t;
                x.forEach(
                    i -> {
                      counts[i] += i % 3;
                      x.set(i, x.get(i) * (factors[0][i % 2] + 0.1 * counts[i]) + t);
                    });
              });
          assertThat(counts[2]).isEqualTo(10);
          factors[0][0] = 100;
          run.score(x);
        });
  }

  @OnCompiledDevices
  void reductionsInsideAKernelAreLoops(Device device) {
    both(
        device,
        (run, x, loss) ->
            run.device()
                .serial(
                    () -> loss.set(x.sum(i -> x.get(i) * i) * x.max(i -> x.get(i) * x.get(0)))));
  }

  @OnCompiledDevices
  void capturedArraysOfArraysAreThoseOfEachLaunch(Device device) {
    both(
        device,
        (run, x, _) -> {
          double[][] weights = new double[20][];
          int[][] neighbours = new int[20][];
          Arrays.setAll(weights, i -> new double[] {0.1 * i, 0.5, -0.2});
          Arrays.setAll(
              neighbours, i -> IntStream.range(0, i % 4).map(k -> (3 * i + k) % 20).toArray());
          double[][][] scales = new double[20][1][1];
          Field<Double> y = run.scratch();
          run.steps(
              3,
              step -> {
                weights[step + 1][0] += 0.7;
                neighbours[4 * step] = new int[] {step};
                y.forEach(
                    i -> {
                      scales[i][0][0] += weights[i][0];
                      double sum = x.get(i) * scales[i][0][0];
                      for (int k = 0; k < neighbours[i].length; k++) {
                        sum = 0.5 * sum * x.get(neighbours[i][k]) + weights[i][k];
                      }
                      y.set(i, sum);
                    });
                x.forEach(i -> x.add(i, 0.1 * y.get(i)));
              });
          run.score(x);
        });
  }

  private static double branching(double v, double by) {
    return v > 3 ? v : 0.3 * v * branching(v + by, 1.1 * by) + by;
  }

  @OnCompiledDevices
  void recursionOnData(Device device) {
    both(device, (_, x, loss) -> x.forEach(i -> loss.add(branching(x.get(i), 0.5 + x.get(0)))));
  }
}
