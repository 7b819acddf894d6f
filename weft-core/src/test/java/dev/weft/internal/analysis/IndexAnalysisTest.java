package dev.weft.internal.analysis;

import static dev.weft.internal.ir.RandomIndices.evaluate;
import static dev.weft.internal.ir.RandomIndices.expression;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the analyses say of random indices holds for every value of their variables. */
class IndexAnalysisTest {
  private static final int CASES = 1500;

  private final SplittableRandom random = new SplittableRandom(1);
  private final IndexAnalysis indices = new IndexAnalysis();
  private Builder b;
  private List<Value> axes;
  private long[] arguments;

  /** An index of two axes and two arguments, which it also draws values for. */
  private Value draw() {
    b = new Builder();
    axes = List.of(b.parameter(Type.I32), b.parameter(Type.I32));
    arguments = new long[] {random.nextInt(1, 9), random.nextInt(-9, 9)};
    return expression(
        b,
        List.of(
            axes.get(0),
            axes.get(0),
            axes.get(1),
            b.argument(0, Scalar.I32),
            b.argument(1, Scalar.I32)),
        random,
        3);
  }

  private long at(Value value, int i, int j) {
    return evaluate(value, arguments, axes, i, j);
  }

  @Test
  void aPolynomialIsItsValue() {
    for (int n = 0; n < CASES; n++) {
      Value value = draw();
      Value rebuilt = indices.polynomial(value).build(b, atom -> atom);
      int i = random.nextInt();
      int j = random.nextInt(-50, 50);
      assertThat(at(rebuilt, i, j)).isEqualTo(at(value, i, j));
    }
  }

  @Test
  void sumsAreTakenApartHoweverTheyAreWritten() {
    var _ = draw();
    Value i = axes.get(0);
    Value n = b.argument(0, Scalar.I32);
    Polynomial distance =
        indices.difference(
            b.add(axes.get(1), b.mul(b.add(i, 1), n)), b.add(b.mul(n, i), axes.get(1)));
    assertThat(distance).isEqualTo(Polynomial.atom(n));
  }

  @Test
  void boundsHoldTheirValues() {
    int tight = 0;
    for (int n = 0; n < CASES; n++) {
      Value value = draw();
      var bounds = new Bounds(b, indices, each -> indices.isInvariant(each) ? each : null);
      bounds.count(axes.get(0), b.argument(0, Scalar.I32));
      bounds.count(axes.get(1), Value.i32(5));
      Bounds.Interval interval = bounds.of(value);
      if (interval != null) {
        var seen = new LongSummaryStatistics();
        IntStream.range(0, 5 * (int) arguments[0])
            .forEach(cell -> seen.accept(at(value, cell / 5, cell % 5)));
        assertThat(at(interval.low(), 0, 0)).isLessThanOrEqualTo(seen.getMin());
        assertThat(at(interval.high(), 0, 0)).isGreaterThanOrEqualTo(seen.getMax());
        tight +=
            at(interval.low(), 0, 0) == seen.getMin() && at(interval.high(), 0, 0) == seen.getMax()
                ? 1
                : 0;
      }
    }
    assertThat(tight).isGreaterThan(CASES / 3);
  }

  @Test
  void aStrideIsWhatEachLaneAdds() {
    int linear = 0;
    for (int n = 0; n < CASES; n++) {
      Value value = draw();
      long stride =
          new Uniformity(b.finish("index", List.of(value)).body(), axes.subList(0, 1), 1).of(value);
      if (stride != Uniformity.VARYING) {
        int i = random.nextInt();
        assertThat((int) (at(value, i + 7, 3) - at(value, i, 3))).isEqualTo((int) (7 * stride));
        linear += stride != 0 ? 1 : 0;
      }
    }
    assertThat(linear).isGreaterThan(CASES / 30);
  }

  @Test
  void iterationsNeverMeetAtPrivateAccesses() {
    int apart = 0;
    for (int n = 0; n < CASES; n++) {
      Value offset = draw();
      Value width = Value.i32(random.nextInt(1, 8));
      Value first =
          b.add(
              b.add(b.mul(axes.get(0), width), axes.get(1)),
              random.nextBoolean() ? offset : b.argument(1, Scalar.I32));
      List<Value> subscripts = List.of(first, b.add(first, random.nextInt(3)));
      subscripts.forEach(
          index ->
              b.effect(
                  new Op.Store(0, Op.Order.PLAIN, "int[]", -1),
                  b.argument(3, Scalar.I64),
                  b.mul(b.index(index), 4),
                  Value.i32(1)));
      var program = new Program(b.finish("stores", List.of()), new Program.Box(List.of(0, 2)), 0);
      arguments = Arrays.copyOf(arguments, Abi.CAPTURED);
      arguments[2] = random.nextInt(1, 5);
      var effects = new Effects(program);
      Value condition =
          new Dependence(new Builder(), program, effects.indices())
              .arePrivate(effects.accesses(new Access.OfArrays("int[]", 0)));
      if (at(condition, 0, 0) != 0) {
        apart++;
        Map<Long, Integer> owners = new HashMap<>();
        for (int cell = 0; cell < arguments[0] * arguments[2]; cell++) {
          for (Value index : subscripts) {
            assertThat(
                    owners.putIfAbsent(
                        at(index, cell / (int) arguments[2], cell % (int) arguments[2]), cell))
                .isIn(null, cell);
          }
        }
      }
    }
    assertThat(apart).isGreaterThan(CASES / 10);
  }
}
