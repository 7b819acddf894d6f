package dev.weft;

import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The worst disagreement between a program's gradient and its central differences.
 *
 * {@snippet :
 * GradientCheck.of(loss, tape -> simulate(tape, v0, loss), v0).require(1e-6);
 * }
 *
 * @param field the input where it is, as text
 * @param component which number of the cell's record, in declaration order
 * @param error the difference, as a part of the largest gradient or estimate in that input
 */
public record GradientCheck(
    String field, Index index, int component, double gradient, double estimate, double error) {
  /** The most numbers of one input that are tried, each of which takes two runs. */
  private static final int PROBES = 32;

  /**
   * Takes the gradient of a program, and then runs it twice for each of some numbers in each input,
   * evenly spread over its active cells. Before each run, it restores the inputs, the loss and the
   * device's random numbers; the program must set up all else. What passes through {@link
   * Tape#constant} counts in the differences and not in the gradient.
   *
   * @param inputs fields of floats only, or of doubles only; they end up as they were
   */
  public static GradientCheck of(Field<?> loss, Consumer<Tape> program, Field<?>... inputs) {
    if (inputs.length == 0) {
      throw new IllegalArgumentException("A gradient check needs at least one input");
    }
    List<Input> saved = new ArrayList<>(Arrays.stream(inputs).map(Input::new).toList());
    saved.add(new Input(loss));
    RandomState random = loss.device().randomState();
    Runnable reset =
        () -> {
          saved.forEach(Input::restore);
          loss.device().seed(random);
        };
    try {
      List<double[]> gradients = new ArrayList<>();
      reset.run();
      try (Tape tape = loss.device().tape().watch(inputs)) {
        program.accept(tape);
        tape.backward(loss);
        Arrays.stream(inputs).forEach(input -> gradients.add(tape.gradient(input).toDoubles()));
      }
      Supplier<Double> run =
          () -> {
            program.accept(new Untaped());
            return loss.toDoubles()[0];
          };
      return IntStream.range(0, inputs.length)
          .mapToObj(i -> saved.get(i).check(gradients.get(i), reset, run))
          .flatMap(List::stream)
          .reduce((a, b) -> Double.compare(a.error, b.error) < 0 ? b : a)
          .orElseThrow(() -> new IllegalArgumentException("The inputs have no active cell"));
    } finally {
      saved.forEach(Input::restore);
    }
  }

  /**
   * Throws unless the error is within a tolerance. About 1e-6 suits doubles, and 1e-2 floats.
   *
   * @throws AssertionError that says where
   */
  public void require(double tolerance) {
    if (!(error <= tolerance)) {
      throw new AssertionError(toString());
    }
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "The gradient by number %d at %s of %s is %.8g, and differences give %.8g: an error of %.2g",
        component,
        Arrays.toString(index.toArray()),
        field,
        gradient,
        estimate,
        error);
  }

  /** A field, and what it held. */
  private static final class Input {
    private final Field<?> field;
    private final List<Class<?>> leaves;
    private final boolean single;
    private final double[] values;
    private final List<Index> cells;

    Input(Field<?> field) {
      this.field = field;
      leaves = leaves(field.type());
      single = leaves.contains(float.class);
      if (!leaves.stream().allMatch((single ? float.class : double.class)::equals)) {
        throw new IllegalArgumentException(
            "A gradient check takes fields of floats only, or of doubles only, unlike "
                + field
                + ": pass its members");
      }
      values = field.toDoubles();
      cells = field.activeIndices();
    }

    private static List<Class<?>> leaves(Class<?> type) {
      if (!Components.isComposite(type)) {
        return List.of(
            type == Float.class ? float.class : type == Double.class ? double.class : type);
      }
      return Components.of(type).stream()
          .map(java.lang.reflect.Field::getType)
          .flatMap(component -> leaves(component).stream())
          .toList();
    }

    void restore() {
      write(values);
    }

    private void write(double[] numbers) {
      if (!single) {
        field.copyFrom(numbers);
        return;
      }
      float[] floats = new float[numbers.length];
      for (int n = 0; n < floats.length; n++) {
        floats[n] = (float) numbers[n];
      }
      field.copyFrom(floats);
    }

    List<GradientCheck> check(double[] gradients, Runnable reset, Supplier<Double> run) {
      double typical = Arrays.stream(values).map(Math::abs).max().orElse(0);
      double step = Math.cbrt(single ? Math.ulp(1f) : Math.ulp(1.0)) * (typical > 0 ? typical : 1);
      long numbers = (long) cells.size() * leaves.size();
      int probes = (int) Math.min(numbers, PROBES);
      double largest = Double.MIN_NORMAL;
      List<GradientCheck> checks = new ArrayList<>();
      for (int p = 0; p < probes; p++) {
        Index cell = cells.get((int) ((long) p * cells.size() / probes));
        int component = p % leaves.size();
        int at = position(cell) * leaves.size() + component;
        double[] moved = values.clone();
        double[] losses = new double[2];
        double[] places = {rounded(values[at] - step), rounded(values[at] + step)};
        for (int side = 0; side < 2; side++) {
          reset.run();
          moved[at] = places[side];
          write(moved);
          losses[side] = run.get();
        }
        double estimate = (losses[1] - losses[0]) / (places[1] - places[0]);
        largest = Math.max(largest, Math.max(Math.abs(estimate), Math.abs(gradients[at])));
        checks.add(
            new GradientCheck(field.toString(), cell, component, gradients[at], estimate, 0));
      }
      double scale = largest;
      return checks.stream().map(check -> check.measuredBy(scale)).toList();
    }

    private double rounded(double value) {
      return single ? (float) value : value;
    }

    private int position(Index cell) {
      int position = 0;
      for (int axis = 0; axis < field.rank(); axis++) {
        position = position * field.size(axis) + cell.get(axis) - field.origin(axis);
      }
      return position;
    }
  }

  private GradientCheck measuredBy(double scale) {
    return new GradientCheck(
        field, index, component, gradient, estimate, Math.abs(gradient - estimate) / scale);
  }

  /** What the program is given in the runs that only need its loss. */
  private static final class Untaped implements Tape {
    @Override
    public void steps(int count, IntConsumer step) {
      IntStream.range(0, count).forEach(step);
    }

    @Override
    public void constant(Runnable code) {
      code.run();
    }

    @Override
    public <T> T constant(Supplier<T> code) {
      return code.get();
    }

    @Override
    public void custom(Runnable forward, Consumer<Rule> backward) {
      forward.run();
    }

    private static IllegalStateException notYours() {
      return new IllegalStateException(
          "A gradient check watches the inputs, runs the tape backward and closes it by itself");
    }

    @Override
    public Tape watch(Field<?>... fields) {
      throw notYours();
    }

    @Override
    public void backward(Field<?> loss) {
      throw notYours();
    }

    @Override
    public <T> void backward(Field<T> output, Field<T> weights) {
      throw notYours();
    }

    @Override
    public <T> Field<T> gradient(Field<T> field) {
      throw notYours();
    }

    @Override
    public <T> void gradient(Field<T> field, Field<T> into) {
      throw notYours();
    }

    @Override
    public double backwardSumByIndex(Domain domain, Kernel.TermN term) {
      throw notYours();
    }

    @Override
    public void restart() {
      throw notYours();
    }

    @Override
    public void close() {
      throw notYours();
    }
  }
}
