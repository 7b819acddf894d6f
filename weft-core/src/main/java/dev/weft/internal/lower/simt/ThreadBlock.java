package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** Builds what the threads of a group do together. Every one of them must reach that code. */
final class ThreadBlock {
  private final Builder b;
  private final int size;
  private final int warp;
  private final Map<Scalar, GridOp.Shared> exchanges = new EnumMap<>(Scalar.class);
  private int arrays;

  ThreadBlock(Builder b, int size, int warp) {
    this.b = b;
    this.size = size;
    this.warp = warp;
  }

  int size() {
    return size;
  }

  int warp() {
    return warp;
  }

  GridOp.Shared share(Scalar scalar, int length) {
    return new GridOp.Shared(arrays++, scalar, length);
  }

  /** The most shared memory that {@link #total} takes: an array of each kind of number. */
  int bytesForTotals() {
    return size * (4 * Integer.BYTES + 2 * Long.BYTES);
  }

  /** Whether this thread is the first of a run of so many, which is a power of two. */
  Value leads(int width) {
    return b.not(b.nonZero(b.and(b.value(GridOp.Where.THREAD), Value.i32(width - 1))));
  }

  /**
   * Folds a value over each run of threads, in a fixed order. The run's first thread has the
   * result.
   */
  Value total(Op.Binary op, Value value, int width) {
    int span = 1;
    for (; span < Math.min(warp, width); span *= 2) {
      value = b.binary(op, value, b.value(new GridOp.Shuffle(span), value));
    }
    GridOp.Shared array = exchanges.computeIfAbsent(value.scalar(), scalar -> share(scalar, size));
    Value thread = b.value(GridOp.Where.THREAD);
    while (span < width) {
      int step = span;
      int radix = Math.min(warp > 1 ? 8 : 4, width / span);
      Value own = value;
      b.effect(new GridOp.SharedStore(array), thread, own);
      b.effect(GridOp.Sync.BARRIER);
      value =
          b.pick(
              leads(step * radix),
              () -> {
                Value folded = own;
                for (int other = 1; other < radix; other++) {
                  folded =
                      b.binary(
                          op,
                          folded,
                          b.value(
                              new GridOp.SharedLoad(array), b.add(thread, (long) other * step)));
                }
                return folded;
              },
              () -> own);
      b.effect(GridOp.Sync.BARRIER);
      span *= radix;
    }
    return value;
  }

  /** Builds work for each number below a count that is not negative, spread over the group. */
  void forEach(Value count, Consumer<Value> body) {
    Value thread = b.value(GridOp.Where.THREAD);
    b.when(
        count.isConstant() && count.bits() >= size ? Value.TRUE : b.within(thread, count),
        () -> {
          if (count.isConstant() && count.bits() <= size) {
            body.accept(thread);
            return;
          }
          Loop loop = b.loop();
          Value number = loop.carry(thread);
          body.accept(number);
          loop.next(number, b.add(number, size));
          // Without a sign, since the last step may pass the largest int.
          loop.end(b.within(b.add(number, size), count));
        });
  }
}
