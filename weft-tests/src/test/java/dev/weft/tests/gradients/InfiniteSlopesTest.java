package dev.weft.tests.gradients;

import static dev.weft.Axes.I;
import static dev.weft.tests.gradients.Differences.INPUT;
import static dev.weft.tests.gradients.Differences.both;
import static dev.weft.tests.gradients.Differences.estimate;
import static dev.weft.tests.gradients.Differences.gradient;
import static dev.weft.tests.gradients.Differences.tangent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.math.DVec2;
import dev.weft.math.Maths;
import dev.weft.math.Vec3;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.gradients.Differences.Program;
import java.io.Serializable;
import java.util.Arrays;

/** Smooth losses in which an infinite slope meets a zero derivative, and slopes that are real. */
class InfiniteSlopesTest {
  private static final int POINTS = 5;
  private static final double[] PLANE = Arrays.copyOf(INPUT, 2 * POINTS);

  private static DVec2 point(Field<Double> x, int i) {
    return new DVec2(x.get(2 * i), x.get(2 * i + 1));
  }

  /** A function of two points, which is the same for every point with itself. */
  private interface Pair extends Serializable {
    double of(DVec2 p, DVec2 q);
  }

  private static void allPairs(Device device, Pair pair) {
    Program program =
        (run, x, loss) ->
            run.device()
                .forEach(
                    POINTS,
                    POINTS,
                    (i, j) -> loss.add(pair.of(point(x, i), point(x, j)) * (i + 1)));
    both(device, program, PLANE, estimate(program, PLANE, 1e-6), 1e-6);
  }

  @OnCompiledDevices
  void aPointIsNoDistanceFromItself(Device device) {
    allPairs(
        device,
        (p, q) -> {
          DVec2 d = p.sub(q);
          return Math.hypot(d.x(), d.y())
              + Math.cbrt(d.lengthSquared())
              + Math.pow(d.lengthSquared(), 0.25)
              + d.normalizeOr(new DVec2(1, 0)).x()
              + d.div(d.length() + 0.1).y();
        });
  }

  @OnCompiledDevices
  void infinitiesOfOppositeSignsCancel(Device device) {
    allPairs(
        device,
        (p, q) ->
            Math.sqrt(p.lengthSquared() + q.lengthSquared() - 2 * p.dot(q))
                + Math.sqrt(Math.abs(p.x() - q.x()) + p.distance(q))
                + Math.atan2(p.y() - q.y(), p.x() - q.x()));
  }

  @OnCompiledDevices
  void aDirectionMakesNoAngleWithItself(Device device) {
    // These have exact lengths, so that each cosine with itself is exactly one or is clamped to it.
    double[] input = {3, 4, -5, 12, 8, -15, 0, 2, 20, 21};
    Program program =
        (run, x, loss) ->
            run.device()
                .forEach(
                    POINTS,
                    POINTS,
                    (i, j) -> {
                      DVec2 p = point(x, i), q = point(x, j);
                      double cosine = Math.min(p.dot(q) / (p.length() * q.length()), 1);
                      loss.add(Math.acos(cosine) * (i + 2) + Math.asin(cosine));
                    });
    // Differences would see the rounding of those cosines, so they are left out.
    Program apart =
        (run, x, loss) ->
            run.device()
                .forEach(
                    POINTS,
                    POINTS,
                    (i, j) -> {
                      double cosine = point(x, i).normalize().dot(point(x, j).normalize());
                      loss.add(i == j ? 0 : Math.acos(cosine) * (i + 2) + Math.asin(cosine));
                    });
    both(device, program, input, estimate(apart, input, 1e-6), 1e-6);
  }

  @OnCompiledDevices
  void theTwoMeetAcrossLaunchesLoopsAndReplays(Device device) {
    Program program =
        (run, x, loss) -> {
          Field<Double> squares =
              run.device().root().pointer(I, POINTS).dense(I, POINTS).place(Double.class);
          run.steps(
              3,
              _ -> {
                run.device()
                    .forEach(
                        POINTS * POINTS,
                        n ->
                            squares.set(
                                n, point(x, n / POINTS).distanceSquared(point(x, n % POINTS))));
                run.device()
                    .forEach(
                        POINTS,
                        i -> {
                          double push = 0;
                          for (int j = i / 2; j < POINTS; j++) {
                            push = 0.5 * push + Math.sqrt(squares.get(POINTS * i + j));
                          }
                          x.add(2 * i, 0.1 * push);
                        });
              });
          x.forEach(i -> loss.add(x.get(i) * x.get(i)));
        };
    both(device, program, PLANE, estimate(program, PLANE, 1e-6), 1e-6);
  }

  @OnCompiledDevices
  void aRootOfSquaresTakesOnePassAndOtherZerosThree(Device device) {
    Field<Vec3> x = device.field(Vec3.class, 3);
    Field<Float> squares = device.field(Float.class, 3, 3), loss = device.field(Float.class);
    x.copyFrom(new float[] {0, 0, 0, 1, 0, 0, 2, 0, 0});
    Runnable direct =
        () ->
            squares.forEach(
                (i, j) -> {
                  float sum = 0;
                  for (int k = 0; k < 2 + i; k++) {
                    sum += k == 1 ? x.get(i).distanceSquared(x.get(j)) : 0;
                  }
                  loss.add(Maths.sqrt(sum) + x.get(i).distance(x.get(j)));
                });
    Runnable stored =
        () -> {
          squares.forEach((i, j) -> squares.set(i, j, x.get(i).distanceSquared(x.get(j))));
          squares.forEach((i, j) -> loss.add(2 * Maths.sqrt(squares.get(i, j))));
        };
    for (Runnable distances : new Runnable[] {direct, stored}) {
      int[] passes = {0};
      try (Tape tape = device.tape().watch(x)) {
        tape.custom(
            () -> x.forEach(i -> x.set(i, x.get(i))),
            rule -> {
              passes[0]++;
              rule.gradientBefore(x).copyFrom(rule.gradientAfter(x));
            });
        distances.run();
        tape.backward(loss);
        assertThat(tape.gradient(x).toFloats())
            .containsExactly(new float[] {-8, 0, 0, 0, 0, 0, 8, 0, 0}, within(1e-5f));
      }
      assertThat(passes[0]).isEqualTo(distances.equals(direct) ? 1 : 3);
    }
  }

  @OnCompiledDevices
  void zeroFactorsAndOverflowsHideASlopeInBothModes(Device device) {
    Program program =
        (run, x, loss) ->
            run.device()
                .serial(
                    () -> {
                      double root = Math.sqrt(x.get(0));
                      loss.add(x.get(0) * (root + 1) + x.get(1) * root);
                      loss.add(1 / (1 + Math.exp(-x.get(2))) + Math.exp(-1 / x.get(3)));
                    });
    both(device, program, new double[] {0, 0, -1000, 0}, new double[] {1, 0, 0, 0}, 1e-12);
  }

  @OnCompiledDevices
  void aPowerThatUndoesARootKeepsItsSlope(Device device) {
    Program program =
        (run, x, loss) ->
            run.device()
                .serial(
                    () -> {
                      double speed = Math.sqrt(x.get(0)), side = Math.cbrt(x.get(1));
                      double mass = x.get(5), r = x.get(2);
                      loss.add(0.5 * mass * speed * speed - side * side / mass * side);
                      loss.add(Math.cbrt(2 * mass * r * r * r) + Math.pow(Math.sqrt(x.get(3)), 2));
                      loss.add(Math.pow(Math.pow(x.get(4), 1 / 2.2), 2.2));
                    });
    both(
        device,
        program,
        new double[] {0, 0, 0, 0, 0, 4},
        new double[] {2, -0.25, 2, 1, 1, 0},
        1e-12);
    double[] elsewhere = Arrays.copyOf(INPUT, 6);
    both(device, program, elsewhere, estimate(program, elsewhere, 1e-6), 1e-6);
  }

  @OnCompiledDevices
  void realInfinitiesStayBesideThoseThatCancel(Device device) {
    Program program =
        (run, x, loss) -> {
          Field<Double> copy = run.scratch();
          copy.copyFrom(x);
          run.device()
              .serial(
                  () -> {
                    loss.add(Math.sqrt(x.get(0)) + Math.acos(x.get(1)) + Math.cbrt(x.get(2)));
                    loss.add(Math.sqrt(4 * x.get(3)) - 4 * Math.sqrt(x.get(3)));
                    loss.add(Math.sqrt(2 * x.get(4) - copy.get(4)) + Math.atan2(x.get(5), 0));
                    loss.add(Math.sqrt(x.get(6) - copy.get(6)) + 3 * x.get(6));
                  });
        };
    double[] input = {0, 1, 0, 0, 0, 0, 5};
    double[] gradient = gradient(device, program, input, 1e-12);
    assertThat(Arrays.copyOf(gradient, 3))
        .containsExactly(
            Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
    for (int i = 0; i < input.length; i++) {
      double[] along = new double[input.length];
      along[i] = 1;
      for (double slope : new double[] {gradient[i], tangent(device, program, input, along)}) {
        assertThat(slope == 3 || !Double.isFinite(slope)).as("slope %d is %s", i, slope).isTrue();
        assertThat(Double.isFinite(slope)).as("slope %d is finite", i).isEqualTo(i == 6);
      }
    }
  }

  @OnCompiledDevices
  void aPoleIsNotHidden(Device device) {
    Field<Float> x = device.field(Float.class, 2), loss = device.field(Float.class);
    Runnable poles =
        () -> device.serial(() -> loss.set(Maths.log(x.get(0)) + 1 / Maths.sqrt(x.get(1))));
    try (Tape tape = device.tape().watch(x)) {
      poles.run();
      tape.backward(loss);
      assertThat(tape.gradient(x).toFloats())
          .containsExactly(Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY);
    }
    Field<Float> along = device.field(Float.class, 2);
    along.set(1, 1f);
    try (Tangents tangents = device.tangents().watch(x, along)) {
      poles.run();
      assertThat(tangents.tangent(loss).get()).isEqualTo(Float.NEGATIVE_INFINITY);
    }
  }
}
