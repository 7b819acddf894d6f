package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Turns each parallel for of a lowered kernel into a loop over vectors, whose last is masked unless
 * the parallel for is whole. With one lane, it becomes a plain loop.
 *
 * <pre>
 * spread n in [from, to)  =>  for (n = from; n &lt; to; n += 16) body(n .. n + 15, mask: below to)
 * </pre>
 */
public final class Vectoriser extends Rewriter {
  private final int lanes;

  private final Set<Op.Accumulator> widened = new HashSet<>();

  private final Predicate<Instruction> streams;

  private Vectoriser(int lanes, Predicate<Instruction> streams) {
    super(new Builder());
    this.streams = streams;
    this.lanes = lanes;
  }

  public static Function run(Function kernel, int lanes) {
    return run(kernel, lanes, _ -> false);
  }

  /**
   * The same, where whole vectors pass the caches by on their way to memory that the kernel does
   * not read.
   */
  public static Function streaming(Function kernel, int lanes) {
    Set<Value> read = new HashSet<>();
    kernel
        .body()
        .forEachNested(
            each -> {
              if (each.op() instanceof Op.Load) {
                read.add(Access.root(each.operand(0)));
              }
            });
    return run(kernel, lanes, store -> !read.contains(Access.root(store.operand(0))));
  }

  private static Function run(Function kernel, int lanes, Predicate<Instruction> streams) {
    return kernel.body().contains(instruction -> instruction.op().isParallelFor())
        ? new Vectoriser(lanes, streams).copy(kernel)
        : kernel;
  }

  static Op.Accumulator widen(Op.Accumulator scalar, int lanes) {
    return new Op.Accumulator(scalar.id(), new Type(scalar.type().scalar(), lanes), scalar.how());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (instruction.op() instanceof Op.Total total && widened.contains(total.of())) {
      return b.emit(new Op.Total(widen(total.of(), lanes)), List.of());
    } else if (!instruction.op().isParallelFor()) {
      return super.rewrite(instruction);
    }
    instruction
        .body()
        .forEachNested(
            each -> {
              if (each.op() instanceof Op.Accumulate(var into)) {
                widened.add(into);
              }
            });
    Value from = get(instruction.operand(0));
    Value to = get(instruction.operand(1));
    if (b.sub(to, from).is(lanes)) {
      vector(instruction, from, to);
    } else {
      b.when(b.less(from, to), () -> loop(instruction, from, to));
    }
    return List.of();
  }

  private void loop(Instruction parallelFor, Value from, Value to) {
    Loop loop = b.loop();
    Value first = loop.carry(from);
    vector(parallelFor, first, to);
    loop.next(first, b.add(first, lanes));
    // Subtracting from the limit cannot overflow, as adding to the number could.
    loop.end(b.less(first, b.add(to, -lanes)));
  }

  private void vector(Instruction parallelFor, Value first, Value to) {
    bind(parallelFor.body().parameters(), List.of(first, Value.i32(0)));
    if (lanes == 1) {
      var _ = inline(parallelFor.body());
      return;
    }
    var widener = new Widener(this, b, parallelFor.body(), lanes, streams);
    Value mask =
        parallelFor.op() == Op.Control.UNMASKED_FOR
            ? Value.constant(new Type(Scalar.BOOL, lanes), 1)
            : b.less(
                b.value(new Op.Iota(new Type(Scalar.I32, lanes))), widener.splat(b.sub(to, first)));
    widener.region(parallelFor.body(), mask);
  }
}
