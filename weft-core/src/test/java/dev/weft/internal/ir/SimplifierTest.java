package dev.weft.internal.ir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Op.Compare;
import dev.weft.internal.ir.Op.Unary;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rewrite rules against folding, which applies none of them. */
class SimplifierTest {
  private static final List<Scalar> NUMBERS =
      List.of(Scalar.I32, Scalar.I64, Scalar.F32, Scalar.F64);
  private static final long[] INTEGERS = {
    0, 1, -1, 2, 3, 4, 7, 8, 31, 32, 64, -8, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE
  };
  private static final double[] FLOATS = {
    0, -0d, 1, -1, 2, 0.5, 0.1, -2.5, 3e38, 1e-44, Double.NaN, Double.POSITIVE_INFINITY
  };
  private static final int VARIABLES = 2;

  /** An expression that can be built on variables or on constants. */
  private interface Expression extends BiFunction<Builder, List<Value>, Value> {}

  @Test
  void everyRuleKeepsTheValue() {
    var random = new Random(1);
    for (int round = 0; round < 30_000; round++) {
      Expression expression =
          expression(
              random,
              random.nextInt(4) == 0 ? Scalar.BOOL : pick(random, NUMBERS),
              1 + random.nextInt(4));
      var builder = new Builder();
      List<Value> variables = new ArrayList<>();
      NUMBERS.forEach(
          scalar ->
              variables.addAll(
                  List.of(builder.parameter(Type.of(scalar)), builder.parameter(Type.of(scalar)))));
      Function simplified =
          Verifier.verify(builder.finish("f", List.of(expression.apply(builder, variables))));
      for (int trial = 0; trial < 4; trial++) {
        List<Value> constants =
            variables.stream().map(variable -> constant(random, variable.scalar())).toList();
        var evaluator = new Rewriter(new Builder());
        evaluator.bind(variables, constants);
        assertThat(describe(evaluator.inline(simplified.body()).getFirst()))
            .as(
                () ->
                    Printer.print(simplified)
                        + constants.stream().map(SimplifierTest::describe).toList())
            .isEqualTo(describe(expression.apply(new Builder(), constants)));
      }
    }
  }

  private static String describe(Value constant) {
    assertThat(constant.isConstant()).isTrue();
    return constant.scalar().isFloat()
        ? Double.toString(constant.asDouble())
        : Long.toString(constant.bits());
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Value constant(Random random, Scalar scalar) {
    return scalar.isFloat()
        ? Value.floating(Type.of(scalar), FLOATS[random.nextInt(FLOATS.length)])
        : Value.constant(Type.of(scalar), INTEGERS[random.nextInt(INTEGERS.length)]);
  }

  private static Expression expression(Random random, Scalar scalar, int depth) {
    if (depth <= 0 || random.nextInt(6) == 0) {
      Value constant = constant(random, scalar);
      int variable = VARIABLES * NUMBERS.indexOf(scalar) + random.nextInt(VARIABLES);
      return variable < 0 || random.nextInt(3) == 0
          ? (_, _) -> constant
          : (_, variables) -> variables.get(variable);
    }
    Expression x = expression(random, scalar, depth - 1);
    Expression y = random.nextInt(8) == 0 ? x : expression(random, scalar, depth - 1);
    Scalar other = pick(random, NUMBERS);
    Expression foreign = expression(random, other, depth - 1);
    return switch (random.nextInt(6)) {
      case 0 -> {
        Expression condition = expression(random, Scalar.BOOL, depth - 1);
        yield (b, v) -> b.select(condition.apply(b, v), x.apply(b, v), y.apply(b, v));
      }
      case 1, 2 -> {
        Expression second = expression(random, other, depth - 1);
        Compare compare = Compare.values()[random.nextInt(other.isFloat() ? 4 : 6)];
        yield scalar == Scalar.BOOL
            ? (b, v) -> b.compare(compare, foreign.apply(b, v), second.apply(b, v))
            : (b, v) -> b.cast(scalar, foreign.apply(b, v));
      }
      case 3 -> {
        Unary unary =
            scalar.isFloat()
                ? pick(
                    random, List.of(Unary.NEGATE, Unary.ABS, Unary.SQRT, Unary.FLOOR, Unary.RINT))
                : Unary.NOT;
        yield (b, v) -> b.unary(unary, x.apply(b, v));
      }
      default -> {
        Binary binary = pick(random, binaries(scalar));
        yield (b, v) -> b.binary(binary, x.apply(b, v), y.apply(b, v));
      }
    };
  }

  private static List<Binary> binaries(Scalar scalar) {
    if (scalar == Scalar.BOOL) {
      return List.of(Binary.AND, Binary.OR, Binary.XOR);
    }
    return scalar.isFloat()
        ? List.of(Binary.ADD, Binary.SUB, Binary.MUL, Binary.DIV, Binary.MIN, Binary.MAX)
        : Stream.of(Binary.values())
            .filter(
                binary -> binary != Binary.SUM && (binary != Binary.BINNED || scalar == Scalar.I64))
            .toList();
  }
}
