package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A program for the iterations that lie in a range on one axis. A box becomes a smaller box, and a
 * loop over listed cells passes over the others.
 *
 * <pre>for i in [0, n): f(i)  =>  for i in [0, count): f(first + i)</pre>
 */
public final class Restriction {
  public final Program program;

  private final Program whole;
  private final int axis;

  /** The argument that has the first iteration. The count, or else the box's sizes, follow it. */
  private final int first;

  /** For an axis of -1, the program stays as it is. */
  public Restriction(Program whole, int axis, Signature signature) {
    this.whole = whole;
    this.axis = axis;
    first = signature.arguments(1 + rank());
    program = axis < 0 ? whole : whole.entries() != null ? guarded() : shifted();
  }

  private int rank() {
    return whole.iteration().body().parameters().size();
  }

  private Program guarded() {
    return whole.with(
        around(
            (b, index, body) -> {
              Value offset = b.sub(index.get(axis), b.argument(first, Scalar.I32));
              b.when(b.within(offset, b.argument(first + 1 + axis, Scalar.I32)), body);
            }));
  }

  private Program shifted() {
    Function iteration =
        around(
            (b, index, body) -> {
              index.set(axis, b.add(index.get(axis), b.argument(first, Scalar.I32)));
              body.run();
            });
    return new Program(
        iteration,
        new Program.Box(IntStream.range(first + 1, first + 1 + rank()).boxed().toList()),
        whole.localBytes(),
        whole.cheapest(),
        whole.arrays(),
        whole.origins(),
        whole.exact());
  }

  /** Builds an iteration. It may change the index before it runs the body. */
  private interface Wrapper {
    void build(Builder b, List<Value> index, Runnable body);
  }

  private Function around(Wrapper wrapper) {
    var b = new Builder();
    var copier = new Rewriter(b);
    Region body = whole.iteration().body();
    List<Value> index = new ArrayList<>();
    body.parameters().forEach(axis -> index.add(b.parameter(axis.type())));
    wrapper.build(
        b,
        index,
        () -> {
          copier.bind(body.parameters(), index);
          var _ = copier.inline(body);
        });
    return b.finish(whole.iteration().name(), List.of());
  }

  /** Fills in a range, and gives the cells of its box. It takes those of the whole. */
  public long fill(long[] words, int from, int to, long cells) {
    if (axis < 0) {
      return cells;
    }
    words[first] = from;
    long box = 1;
    for (int each = 0; each < rank(); each++) {
      words[first + 1 + each] = each == axis ? (long) to - from : whole.size(each).in(words);
      box *= words[first + 1 + each];
    }
    return whole.entries() != null ? cells : box;
  }
}
