package dev.weft.internal.vector;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.opt.Shapes;
import java.util.List;

/**
 * Turns each spread of a lowered kernel into loops over whole vectors; with one lane, into a plain
 * loop. A small body is built twice, without a mask and with one for the remainder:
 *
 * <pre>spread n in [from, to)  =>  while (to - n >= 16) body(n..n+15);  if (n &lt; to) masked body
 * </pre>
 */
public final class Vectoriser extends Rewriter {
  /** A larger body is built once, since its masks cost less than compiling it again. */
  private static final int LARGEST_BUILT_TWICE = 400;

  private final int lanes;

  private Vectoriser(int lanes) {
    super(new Builder());
    this.lanes = lanes;
  }

  public static Function run(Function kernel, int lanes) {
    boolean[] spreads = {false};
    kernel.body().forEachNested(instruction -> spreads[0] |= instruction.op() == Op.Control.SPREAD);
    return spreads[0] ? new Vectoriser(lanes).copy(kernel) : kernel;
  }

  static Op.Accumulator widen(Op.Accumulator scalar, int lanes) {
    return new Op.Accumulator(scalar.id(), new Type(scalar.type().scalar(), lanes), scalar.how());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (instruction.op() instanceof Op.Total total) {
      return b.emit(new Op.Total(widen(total.of(), lanes)), List.of());
    } else if (instruction.op() != Op.Control.SPREAD) {
      return super.rewrite(instruction);
    }
    Value from = get(instruction.operand(0));
    Value to = get(instruction.operand(1));
    if (lanes == 1) {
      b.count(
          from,
          to,
          number -> {
            bind(instruction.body().parameters(), List.of(number, Value.i32(0)));
            var _ = inline(instruction.body());
          });
    } else {
      spread(instruction, from, to);
    }
    return List.of();
  }

  private void spread(Instruction spread, Value from, Value to) {
    var widener = new Widener(this, b, new Shapes(spread.body(), 1), lanes);
    Value all = Value.constant(new Type(Scalar.BOOL, lanes), 1);
    if (spread.body().size() > LARGEST_BUILT_TWICE) {
      var _ =
          whileAtLeast(
              1,
              from,
              to,
              first -> widener.iterations(spread.body(), first, remainder(widener, first, to)));
      return;
    }
    Value rest =
        whileAtLeast(lanes, from, to, first -> widener.iterations(spread.body(), first, all));
    b.when(
        b.less(rest, to),
        () -> widener.iterations(spread.body(), rest, remainder(widener, rest, to)));
  }

  private Value remainder(Widener widener, Value first, Value to) {
    return b.less(
        b.value(new Op.Iota(new Type(Scalar.I32, lanes))), widener.splat(b.sub(to, first)));
  }

  /** Runs vectors while this many iterations are left, and gives the first that has not run. */
  private Value whileAtLeast(
      int count, Value from, Value to, java.util.function.Consumer<Value> body) {
    Value limit = b.add(to, 1 - count);
    return b.choose(
            b.less(from, limit),
            () -> {
              Loop loop = b.loop();
              Value first = loop.carry(from);
              body.accept(first);
              Value next = b.add(first, lanes);
              loop.next(first, next);
              // Subtracting from the limit cannot overflow, as adding to the number could.
              loop.end(b.less(first, b.add(limit, -lanes)));
              return List.of(loop.export(next));
            },
            () -> List.of(from))
        .getFirst();
  }
}
