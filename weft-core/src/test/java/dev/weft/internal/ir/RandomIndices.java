package dev.weft.internal.ir;

import java.util.List;
import java.util.SplittableRandom;

/** Seeded integer expressions of the kinds that indices are made of. */
public final class RandomIndices {
  private static final List<Op.Binary> BY_CONSTANT =
      List.of(
          Op.Binary.ADD,
          Op.Binary.ADD,
          Op.Binary.MUL,
          Op.Binary.MUL,
          Op.Binary.DIV,
          Op.Binary.REM,
          Op.Binary.AND,
          Op.Binary.SHIFT_RIGHT,
          Op.Binary.UNSIGNED_SHIFT_RIGHT,
          Op.Binary.MIN,
          Op.Binary.MAX);
  private static final List<Op.Binary> OF_TWO =
      List.of(
          Op.Binary.ADD,
          Op.Binary.ADD,
          Op.Binary.ADD,
          Op.Binary.SUB,
          Op.Binary.SUB,
          Op.Binary.MUL,
          Op.Binary.MIN,
          Op.Binary.MAX);

  private RandomIndices() {}

  /** One constant in twenty is large enough to make sums wrap. */
  public static Value expression(
      Builder b, List<Value> leaves, SplittableRandom random, int depth) {
    if (depth == 0) {
      return leaves.get(random.nextInt(leaves.size()));
    }
    Value left = expression(b, leaves, random, depth - 1);
    int constant =
        random.nextInt(20) == 0
            ? Integer.MAX_VALUE - random.nextInt(4)
            : random.nextInt(1, 9) * (random.nextInt(4) == 0 ? -1 : 1);
    return random.nextBoolean()
        ? b.binary(BY_CONSTANT.get(random.nextInt(BY_CONSTANT.size())), left, Value.i32(constant))
        : b.binary(
            OF_TWO.get(random.nextInt(OF_TWO.size())),
            left,
            expression(b, leaves, random, random.nextInt(depth)));
  }

  /** A pure value, for some arguments and some values of parameters. */
  public static long evaluate(
      Value value, long[] arguments, List<Value> parameters, int... values) {
    var evaluator = new Evaluator(arguments);
    for (int p = 0; p < values.length; p++) {
      evaluator.bind(parameters.get(p), values[p]);
    }
    return evaluator.bits(value);
  }
}
