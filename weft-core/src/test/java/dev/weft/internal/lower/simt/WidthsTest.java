package dev.weft.internal.lower.simt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Printer;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Every value of a random expression lies in the span that is inferred for it. */
class WidthsTest {
  private static final int BLOCK = 8;
  private static final List<Op.Binary> BY_CONSTANT =
      List.of(
          Op.Binary.ADD,
          Op.Binary.MUL,
          Op.Binary.DIV,
          Op.Binary.REM,
          Op.Binary.AND,
          Op.Binary.SHIFT_RIGHT,
          Op.Binary.MIN,
          Op.Binary.MAX);

  private static Value expression(
      Builder b, List<Value> leaves, SplittableRandom random, int depth) {
    if (depth == 0) {
      return leaves.get(random.nextInt(leaves.size()));
    }
    Value left = expression(b, leaves, random, depth - 1);
    return random.nextBoolean()
        ? b.binary(
            BY_CONSTANT.get(random.nextInt(BY_CONSTANT.size())),
            left,
            Value.i32(random.nextInt(1, 6) * (random.nextInt(4) == 0 ? -1 : 1)))
        : b.binary(
            List.of(Op.Binary.ADD, Op.Binary.SUB, Op.Binary.MIN).get(random.nextInt(3)),
            left,
            expression(b, leaves, random, random.nextInt(depth)));
  }

  private static long evaluate(Function function, int... arguments) {
    var copier = new Rewriter(new Builder());
    copier.bind(
        function.body().parameters(), Arrays.stream(arguments).mapToObj(Value::i32).toList());
    return copier.inline(function.body()).getFirst().bits();
  }

  @Test
  void spansHoldTheirValues() {
    var random = new SplittableRandom(1);
    int bounded = 0;
    for (int n = 0; n < 1000; n++) {
      var b = new Builder();
      List<Value> index = List.of(b.parameter(Type.I32), b.parameter(Type.I32));
      Value value = expression(b, index, random, 3);
      Function function = b.finish("value", List.of(value));
      var spans = new Widths(index, new int[] {BLOCK, 0});
      Widths.Span span = spans.of(value).orElse(null);
      if (span != null) {
        bounded++;
        int start = BLOCK * random.nextInt(-4, 5);
        long low = evaluate(spans.shared.finish("low", List.of(spans.low(span))), start, 0);
        for (int i = start; i < start + BLOCK; i++) {
          assertThat(evaluate(function, i, random.nextInt(-99, 99)) - low)
              .as(() -> Printer.print(function))
              .isBetween(0L, span.count() - 1);
        }
      }
    }
    assertThat(bounded).isGreaterThan(300);
  }
}
