package dev.weft.tests.gradients;

import static dev.weft.Axes.I;
import static dev.weft.tests.gradients.BackwardAgainTest.holding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.KernelCompileException;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.math.DMat2;
import dev.weft.math.Maths;
import dev.weft.tests.OnCompiledDevices;

/** Tangents round a tape. */
class SecondDerivativesTest {
  @OnCompiledDevices
  void aGradientOfZeroStillHasItsTangent(Device device) {
    Field<Double> x = holding(device, 4, 2), y = device.root().pointer(I, 2).place(Double.class);
    try (Tangents tangents = device.tangents().watch(x, holding(device, 1, 3));
        Tape tape = device.tape().watch(x)) {
      y.set(0, 1.0);
      x.forEach(i -> y.set(i, x.get(i)));
      x.forEach(
          i -> y.set(i, i == 0 ? Math.sqrt(x.get(0)) * x.get(1) - 4 : x.get(0) / x.get(1) - 2));
      assertThat(tape.backwardSum(x, i -> y.get(i) * y.get(i))).isZero();
      Field<Double> gradient = tape.gradient(x);
      assertThat(tangents.constant(() -> gradient.toDoubles())).containsExactly(0, 0);
      // At a root of the residuals, the Hessian is 2 J' J, and J is ((0.5, 2), (0.5, -1)).
      assertThat(tangents.tangent(gradient).toDoubles()).containsExactly(4, 31);
    }
  }

  @OnCompiledDevices
  void loopsStepsAndListsAgreeWithDifferences(Device device) {
    Differences.second(
        device,
        (run, x, loss) -> {
          Field<Double> list = run.device().root().dynamic(I, 64).place(Double.class);
          run.steps(
              3,
              _ ->
                  x.forEach(
                      i -> {
                        double[] h = {x.get(i), 0.3, 0.5 * x.get(i)};
                        double v = x.get(i);
                        for (int k = 0; k <= i % 4; k++) {
                          v = 0.3 + v * h[k % 3] / (1 + v * v);
                          h[(k + 1) % 3] += v;
                        }
                        x.set(i, v + 0.1 * h[1]);
                      }));
          x.forEach(i -> list.append(x.get(i) * x.get(i)));
          list.forEach(k -> loss.add(list.get(k) * list.get(k)));
        });
  }

  @OnCompiledDevices
  void tangentsPassThroughATapesConstantsRulesAndWeights(Device device) {
    Field<Double> x = holding(device, 3),
        k = holding(device, 2),
        y = holding(device, 0),
        z = holding(device, 0);
    try (Tangents tangents = device.tangents().watch(k, holding(device, 1));
        Tape tape = device.tape().watch(x)) {
      tape.constant(() -> z.copyFrom(k));
      tape.custom(
          () -> x.forEach(i -> y.set(i, x.get(i) * z.get(i))),
          rule -> {
            Field<Double> given = rule.gradientAfter(y),
                found = rule.gradientBefore(x),
                factor = rule.before(z);
            found.forEach(i -> found.set(i, given.get(i) * factor.get(i)));
          });
      tangents.constant(() -> x.forEach(i -> z.set(i, k.get(i))));
      y.forEach(i -> y.set(i, y.get(i) * z.get(i)));
      tape.backward(y, k);
      // The gradient is k cubed, and one of those factors is constant.
      assertThat(tangents.tangent(tape.gradient(x)).get(0)).isEqualTo(8);
    }
  }

  @OnCompiledDevices
  void whatHasNoSecondDerivativeIsRefusedAndTheTapeGoesOn(Device device) {
    Field<Double> x = holding(device, 3, 5),
        k = holding(device, 2, 2),
        most = device.field(Double.class);
    try (Tangents tangents =
            device.tangents().watch(x, holding(device, 1, 1)).watch(k, holding(device, 0, 0));
        Tape tape = device.tape().watch(x)) {
      assertThatThrownBy(() -> x.forEach(i -> most.at().max(x.get(i))))
          .isInstanceOf(KernelCompileException.class)
          .hasMessageContaining("no second derivative");
      assertThatIllegalStateException()
          .isThrownBy(
              () -> x.forEach(i -> most.add(DMat2.IDENTITY.mul(x.get(i)).svd().u().trace())))
          .withMessageContainingAll("no second derivative", "SecondDerivativesTest.java");
      assertThatIllegalStateException()
          .isThrownBy(() -> k.sum(i -> k.get(i)))
          .withMessageContaining("would be cut");
      assertThatIllegalStateException()
          .isThrownBy(() -> k.get(0))
          .withMessageContaining("on the host");
      assertThatIllegalStateException()
          .isThrownBy(() -> tangents.watch(k, x))
          .withMessageContaining("watch it first");
      assertThatIllegalStateException().isThrownBy(device::tape).withMessageContaining("already");
      assertThat(tape.backwardSum(x, i -> x.get(i) * x.get(i) * x.get(i))).isEqualTo(152);
      assertThat(tangents.tangent(tape.gradient(x)).toDoubles()).containsExactly(18, 30);
    }
    assertThat(device.isDifferentiating()).isFalse();
  }

  @OnCompiledDevices
  void elementaryFunctionsAndPolarAgreeWithDifferences(Device device) {
    assumeTrue(device.name().startsWith("cpu"), "Mesa takes many minutes to compile this kernel");
    Differences.second(
        device,
        (_, x, loss) ->
            x.forEach(
                i -> {
                  double u = x.get(i) / 2, v = x.get(19 - i);
                  loss.add(
                      Math.sin(u) * Math.cos(v)
                          + Math.tan(u)
                          + Math.tanh(v)
                          + Math.sinh(u) * Math.cosh(v)
                          + Math.asin(u) * Math.acos(u)
                          + Math.atan(v)
                          + Math.exp(u) * Math.expm1(v)
                          + Math.log(u) * Math.log10(v)
                          + Math.log1p(u)
                          + Math.cbrt(v)
                          + Math.atan2(u, v)
                          + Math.hypot(u, v)
                          + Math.pow(u, v)
                          + Math.pow(-u, 3)
                          + Maths.asinh(u)
                          + Maths.acosh(1 + v)
                          + Maths.atanh(u)
                          + Maths.exp2(u) * Maths.log2(v));
                  var polar = new DMat2(1 + u, v, -0.3, u * v + 1).polar();
                  loss.add(polar.rotation().trace() * polar.stretch().trace());
                }));
  }
}
