package dev.weft.tests.gradients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Tape;
import dev.weft.math.DVec2;
import dev.weft.tests.OnCompiledDevices;
import java.util.List;
import java.util.function.Consumer;

/** A rule answers for every input that depends on a watched field. */
class CustomRulesTest {
  private static void refuses(
      Device device, Field<Double> loss, String named, Consumer<Tape> program) {
    try (Tape tape = device.tape()) {
      program.accept(tape);
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.backward(loss))
          .withMessageContainingAll(named, "zeroGradient", "CustomRulesTest.java")
          .withMessageNotContaining("load");
    }
  }

  @OnCompiledDevices
  void aForgottenInputIsNamedHoweverItWasRead(Device device) {
    Node shared = device.root().dense(Axes.I, 1);
    Field<Double> k = shared.place(Double.class).named("stiffness");
    Field<Double> b = shared.place(Double.class).named("load");
    Field<Double> derived = device.field(Double.class).named("compliance");
    Field<DVec2> v = device.field(DVec2.class).named("velocity");
    Field<Double> x = device.field(Double.class);
    k.set(0, 2.0);
    Consumer<Tape.Rule> onlyLoad = rule -> rule.gradientBefore(b).set(0, 1.0);
    Runnable onHost = () -> x.set(b.get(0) / k.get(0));
    refuses(device, x, "stiffness", tape -> tape.watch(k, b).custom(onHost, onlyLoad));
    refuses(
        device,
        x,
        "stiffness",
        tape ->
            tape.watch(k, b)
                .steps(
                    3,
                    _ -> tape.custom(() -> k.forEach(i -> x.add(b.get(i) / k.get(i))), onlyLoad)));
    refuses(
        device,
        x,
        "compliance",
        tape -> {
          tape.watch(k, b);
          device.serial(() -> derived.set(1 / k.get(0)));
          tape.custom(() -> x.set(b.sum(i -> b.get(i) * derived.get())), onlyLoad);
        });
    refuses(
        device,
        x,
        "a part of velocity",
        tape ->
            tape.watch(v)
                .custom(
                    () -> x.set(v.get().length()), rule -> rule.zeroGradient(v.member(DVec2::x))));
  }

  @OnCompiledDevices
  void onlyWhatVariesAndIsReadNeedsAnAnswer(Device device) {
    Field<Double> b = device.field(Double.class), guess = device.field(Double.class);
    Field<Double> fixed = device.field(Double.class),
        scratch = device.field(Double.class).named("scratch");
    Field<Double> logged = device.field(Double.class).named("logged"),
        total = device.field(Double.class).named("total");
    fixed.set(4.0);
    try (Tape tape = device.tape().watch(b, guess, logged, total)) {
      tape.steps(
          3,
          _ ->
              tape.custom(
                  () -> {
                    scratch.copyFrom(b);
                    double _ = tape.constant(() -> logged.get());
                    total.add(scratch.get() / fixed.get() + 0 * guess.get());
                  },
                  rule -> {
                    rule.gradientBefore(b).set(rule.gradientAfter(total).get() / 4);
                    rule.zeroGradient(guess);
                  }));
      tape.backward(total);
      assertThat(tape.gradient(b).get()).isEqualTo(0.75);
      assertThat(tape.gradient(guess).get()).isZero();
      assertThat(tape.gradient(total).get()).isEqualTo(1);
    }
  }

  @OnCompiledDevices
  void aBlockWhoseResultStaysOnTheHostIsRefused(Device device) {
    Field<Double> x = device.field(Double.class).named("height");
    double[] result = new double[1];
    try (Tape tape = device.tape().watch(x)) {
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.custom(() -> result[0] = x.get(), rule -> rule.zeroGradient(x)))
          .withMessageContainingAll("height", "wrote no field", "CustomRulesTest.java");
    }
  }

  @OnCompiledDevices
  void aRuleLoopsOverTheCellsOfSparseGradients(Device device) {
    Field<Double> x = device.root().pointer(Axes.I, 4).bitmasked(Axes.I, 2).place(Double.class);
    Field<Double> list = device.root().dynamic(Axes.I, 8).place(Double.class);
    Field<Double> loss = device.field(Double.class);
    x.set(1, 2.0);
    x.set(6, 5.0);
    try (Tape tape = device.tape().watch(x)) {
      tape.custom(
          () -> List.of(x.get(1) * x.get(1), x.get(6) * x.get(6), 1.0).forEach(list::append),
          rule -> {
            Field<Double> before = rule.before(x), found = rule.gradientBefore(x);
            Field<Double> given = rule.gradientAfter(list);
            assertThat(given.length()).isEqualTo(3);
            found.forEach(i -> found.set(i, 2 * before.get(i) * given.get(i / 4)));
          });
      device.serial(() -> loss.set(list.get(0) + 3 * list.get(1)));
      tape.backward(loss);
      assertThat(tape.gradient(x).toDoubles()).containsExactly(0, 4, 0, 0, 0, 0, 30, 0);
    }
  }
}
