package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives each iteration of a parallel for one bit of a vector, if it only reads and writes rows of
 * single bits and computes with the small numbers that they make. Others are left as they are.
 *
 * <pre>
 * parallel for n { c[n] = a[n] + b[n] == 2 ? 1 : 0 }
 *   =>  for (n = from; n &lt; to; n += 512) c[n .. n + 511] = a[n .. n + 511] &amp; b[n .. n + 511]
 * </pre>
 *
 * <p>There are two such loops: one for a {@link UsualRow}, and one for any.
 */
public final class BitSlicing extends Rewriter {
  /** The most instructions that a body may become. */
  private static final int LARGEST = 4000;

  private final BitRows rows;

  private BitSlicing(int words) {
    super(new Builder());
    rows = new BitRows(b, words);
  }

  /** Takes how many 64-bit words a vector holds. */
  public static Function run(Function kernel, int words) {
    return kernel.body().contains(BitSlicing::isCandidate)
        ? new BitSlicing(words).copy(kernel)
        : kernel;
  }

  private static boolean isCandidate(Instruction instruction) {
    return instruction.op().isParallelFor()
        && instruction.operands().size() == 2
        && instruction.body().contains(each -> each.op().equals(new Op.StoreBits(1)));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (isCandidate(instruction)) {
      Builder.Mark mark = b.mark();
      if (slice(instruction)) {
        return List.of();
      }
      mark.rollBack();
    }
    return super.rewrite(instruction);
  }

  private boolean slice(Instruction parallelFor) {
    Region body = parallelFor.body();
    Value from = get(parallelFor.operand(0));
    Value to = get(parallelFor.operand(1));
    Value start = b.sub(from, lead(body, from));
    var usual = new UsualRow(b, this, rows, body, start, from, to);
    boolean[] built = {true};
    b.either(
        usual.condition(),
        () -> built[0] &= vectors(body, start, from, to, usual),
        () -> built[0] &= vectors(body, start, from, to, null));
    return built[0];
  }

  private boolean vectors(
      Region body, Value start, Value from, Value to, @Nullable UsualRow usual) {
    Builder.Mark mark = b.mark();
    var copies = new Rewriter(b, this);
    if (usual != null) {
      usual.bindConditions(copies);
    }
    Value count = b.binary(Binary.MAX, b.sub(to, from), Value.i32(0));
    Loop loop = b.loop();
    Value first = loop.carry(start);
    Value mask = rows.compare(Op.Compare.UNSIGNED_LESS, b.sub(first, from), count, false);
    if (!new SlicedBody(copies, b, rows, body, first, usual).region(body, mask)) {
      mark.rollBack();
      return false;
    }
    loop.next(first, b.add(first, rows.bits));
    loop.end(b.less(first, b.add(to, -rows.bits)));
    return mark.sizeSince() <= LARGEST;
  }

  /** How far before a first iteration to start, so that a body's first store is of whole words. */
  private Value lead(Region body, Value from) {
    var preview = new Preview(b, this, body, List.of(from, Value.i32(0)));
    List<Value> bits = new ArrayList<>();
    body.forEachNested(
        each -> {
          if (each.op() instanceof Op.StoreBits
              && preview.of(List.of(each.operand(1))) instanceof List<Value> bit) {
            bits.addAll(bit);
          }
        });
    return bits.isEmpty()
        ? Value.i32(0)
        : b.and(b.cast(Scalar.I32, bits.getFirst()), Value.i32(Long.SIZE - 1));
  }
}
