package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes lowered addresses apart. An address is an i64 {@link Polynomial}, in which an i32 atom
 * stands for its sign extension.
 *
 * <pre>base + (i64(i + 1) * n + i64(j)) * 4  =>  base + 4 i n + 4 n + 4 j</pre>
 */
public final class AddressAnalysis {
  private static final Op INDEX = new Op.Convert(Op.Conversion.INDEX, Scalar.I64);

  private final IndexAnalysis sums = new IndexAnalysis();
  private final boolean relative;

  /** Of the indices that differ only by constants, the first that was seen stands for all. */
  private final Map<Polynomial, Value> firstOfForm = new HashMap<>();

  private AddressAnalysis(boolean relative) {
    this.relative = relative;
  }

  /**
   * Gives each address exactly. A positive constant comes out of an index: the index could then
   * wrap only to a negative one, which is never used.
   */
  public static AddressAnalysis exact() {
    return new AddressAnalysis(false);
  }

  /**
   * Gives addresses that are good only for the distance between two accesses that both happen. Any
   * small constant comes out of an index, since two indices that are not negative and differ by it
   * with wrapping differ by it without.
   */
  public static AddressAnalysis relative() {
    return new AddressAnalysis(true);
  }

  /** The sum of the base and the offset of an {@link Op.Memory} access. */
  public Polynomial of(Instruction access) {
    return of(access, _ -> null);
  }

  /** The same, where the caller may know a better form of an i32 index, or else gives null. */
  public Polynomial of(
      Instruction access, java.util.function.Function<Value, @Nullable Polynomial> indices) {
    return sums.polynomial(access.operand(0))
        .plus(sums.polynomial(access.operand(1)))
        .substitute(
            Scalar.I64,
            atom -> {
              Polynomial better =
                  atom.isA(INDEX) && atom.operand(0).scalar() == Scalar.I32
                      ? indices.apply(atom.operand(0))
                      : null;
              return better != null ? better : widened(atom);
            });
  }

  private Polynomial widened(Value atom) {
    if (!atom.isA(INDEX)) {
      return Polynomial.atom(atom);
    }
    Value index = atom.operand(0);
    if (relative && index.scalar() == Scalar.I32) {
      Polynomial sum = sums.polynomial(index);
      Value first = firstOfForm.computeIfAbsent(sum.withoutConstant(), _ -> index);
      long distance = sum.constant() - sums.polynomial(first).constant();
      boolean near = Math.abs(distance) < 1 << 30;
      return Polynomial.constant(Scalar.I64, near ? distance : 0)
          .plus(Polynomial.atom(near ? first : index));
    }
    long step =
        index.isA(Op.Binary.ADD) && index.operand(1).isConstant() ? index.operand(1).bits() : 0;
    boolean comesOut = step > 0 && step < 1 << 30;
    return Polynomial.constant(Scalar.I64, comesOut ? step : 0)
        .plus(Polynomial.atom(comesOut ? index.operand(0) : index));
  }
}
