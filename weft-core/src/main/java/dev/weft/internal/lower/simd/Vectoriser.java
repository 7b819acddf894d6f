package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.AddressAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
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
  /** So many vectors stay in the first cache between two passes. */
  private static final int STRETCH = 32;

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
      vector(instruction, from, to, false);
    } else {
      b.when(
          b.less(from, to),
          () -> {
            if (rereadsStores(instruction)) {
              alternately(instruction, from, to);
            } else {
              loop(instruction, from, to, lanes);
            }
          });
    }
    return List.of();
  }

  private void loop(Instruction parallelFor, Value from, Value to, int step) {
    Loop loop = b.loop();
    Value first = loop.carry(from);
    vector(parallelFor, first, to, true);
    loop.next(first, b.add(first, step));
    // Subtracting from the limit cannot overflow, as adding to the number could.
    loop.end(b.less(first, b.add(to, -step)));
  }

  /**
   * Whether each vector loads memory that the one before has just stored to, as in a red-black
   * sweep. Such a load has to wait until the store has reached the cache.
   */
  private boolean rereadsStores(Instruction parallelFor) {
    Region body = parallelFor.body();
    if (lanes == 1 || parallelFor.op() != Op.Control.UNMASKED_FOR || !Alignment.isOrderless(body)) {
      return false;
    }
    var uniformity = new Uniformity(body, 1);
    AddressAnalysis addresses = AddressAnalysis.relative();
    List<Instruction> stores = Alignment.stores(body);
    return body.contains(
        each ->
            each.op() instanceof Op.Load load
                && load.order() == Op.Order.PLAIN
                && stores.stream()
                    .anyMatch(
                        store -> {
                          long stride = uniformity.of(store.operand(1));
                          Polynomial apart = addresses.of(store).minus(addresses.of(each));
                          long behind =
                              apart.constant()
                                  + ((Op.Store) store.op()).displacement()
                                  - load.displacement();
                          return stride > 0
                              && apart.isConstant()
                              && behind >= stride
                              && behind <= stride * lanes;
                        }));
  }

  /**
   * Takes the even vectors of a stretch and then the odd ones, so that none follows its neighbour.
   */
  private void alternately(Instruction parallelFor, Value from, Value to) {
    Loop stretches = b.loop();
    Value start = stretches.carry(from);
    Value length = b.binary(Op.Binary.MIN, b.sub(to, start), Value.i32(STRETCH * lanes));
    Value end = b.add(start, length);
    b.count(
        Value.i32(0),
        b.select(b.less(Value.i32(lanes), length), Value.i32(2), Value.i32(1)),
        odd -> loop(parallelFor, b.add(start, b.mul(odd, lanes)), end, 2 * lanes));
    stretches.next(start, end);
    stretches.end(b.less(end, to));
  }

  private void vector(Instruction parallelFor, Value first, Value to, boolean hasNext) {
    bind(parallelFor.body().parameters(), List.of(first, Value.i32(0)));
    if (lanes == 1) {
      var _ = inline(parallelFor.body());
      return;
    }
    var widener = new Widener(this, b, parallelFor.body(), lanes, hasNext, streams);
    Value mask =
        parallelFor.op() == Op.Control.UNMASKED_FOR
            ? Value.constant(new Type(Scalar.BOOL, lanes), 1)
            : b.less(
                b.value(new Op.Iota(new Type(Scalar.I32, lanes))), widener.splat(b.sub(to, first)));
    widener.region(parallelFor.body(), mask);
  }
}
