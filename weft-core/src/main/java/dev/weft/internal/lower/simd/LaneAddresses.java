package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.AddressAnalysis;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Builds the addresses of a vector of iterations, with all that its lanes share in their bases.
 * Those are scalars, and are often computed before the loop. Cells near each other then have the
 * same offset:
 *
 * <pre>((i + 1) * n + j) * 4  =>  n * 4, and (i * n + j) * 4</pre>
 */
final class LaneAddresses {
  /**
   * The first two operands of an access.
   *
   * @param stride between lanes, if the offset is a scalar
   */
  record Address(Value base, Value offset, long stride) {}

  private final Widener w;
  private final Builder b;
  private final Uniformity uniformity;
  private final Value number;
  private final AddressAnalysis addresses = AddressAnalysis.exact();
  private final IndexAnalysis indices = new IndexAnalysis();

  /** The atoms that are values of the new code. */
  private final Set<Value> built = new HashSet<>();

  /** Takes the number of the parallel for. */
  LaneAddresses(Widener widener, Value number) {
    this.w = widener;
    this.b = widener.b;
    this.uniformity = widener.uniformity;
    this.number = number;
  }

  Address of(Instruction access) {
    long stride = stride(access);
    return stride > 0 ? inRow(access, stride) : scattered(access);
  }

  /**
   * How many bytes further each lane lies than the one before; {@link Uniformity#VARYING} if that
   * differs.
   */
  long stride(Instruction access) {
    return uniformity.isUniform(access.operand(0))
        ? uniformity.of(access.operand(1))
        : Uniformity.VARYING;
  }

  /** The address of lanes that lie ever lower, as if they were in the opposite order. */
  Address reversed(Instruction access) {
    long stride = stride(access);
    Address first = inRow(access, stride);
    return new Address(b.add(first.base(), stride * (w.lanes - 1)), first.offset(), -stride);
  }

  /** An address as a base that lanes share, and one i32 index of the old code times some bytes. */
  record Indexed(Value base, Value index, long scale) {}

  /** Null unless an access is to an element, of this size, of an array that lanes share. */
  @Nullable Indexed indexed(Instruction access, int bytes) {
    return indexed(access, scale -> scale == bytes);
  }

  private @Nullable Indexed indexed(Instruction access, LongPredicate wantedScale) {
    Polynomial address = addresses.of(access);
    Polynomial shared = address.part(uniformity::isUniform);
    Polynomial own = address.minus(shared);
    Value index = own.atoms().stream().findFirst().orElse(number);
    return own.terms().size() == 1
            && wantedScale.test(own.factor(index))
            && index.scalar() == Scalar.I32
        ? new Indexed(scalar(shared), index, own.factor(index))
        : null;
  }

  /**
   * An address at which the lanes that are off repeat the first that is on, so that a load needs no
   * mask; null unless it has one i32 index. Loads from several fields can then share the work of
   * taking that index apart.
   */
  @Nullable Address withoutMask(Instruction access, Value mask) {
    Indexed at = indexed(access, scale -> scale > 0);
    if (at == null) {
      return null;
    }
    Value all = w.vector(at.index());
    Value safe =
        mask.is(1)
            ? all
            : b.select(mask, all, b.value(Op.Lanes.PERMUTE, all, w.splat(w.lowest(w.bits(mask)))));
    return new Address(at.base(), b.mul(b.index(safe), at.scale()), 0);
  }

  private Address inRow(Instruction access, long stride) {
    Polynomial address = addresses.of(access, this::fromNumber);
    Polynomial shared = address.part(uniformity::isUniform);
    return new Address(scalar(shared), scalar(address.minus(shared)), stride);
  }

  /**
   * An index as the number plus a distance that lanes share, so that all rows step by the number
   * alone; null if it is no such sum. The number is not negative, so the sum can wrap only to a
   * negative index, which is never used.
   */
  private @Nullable Polynomial fromNumber(Value index) {
    Polynomial distance = indices.difference(index, number);
    if (!distance.atoms().stream().allMatch(uniformity::isUniform)) {
      return null;
    }
    Value apart = b.cast(Scalar.I64, distance.build(b, w::scalar));
    built.add(apart);
    return Polynomial.constant(Scalar.I64, 0)
        .plus(Polynomial.atom(apart))
        .plus(Polynomial.atom(number));
  }

  /** The address of an access that all lanes share, summed so that loops leave most of it out. */
  Address shared(Instruction access) {
    return new Address(scalar(addresses.of(access)), Value.i64(0), 0);
  }

  /** An address with an offset for each lane. */
  Address scattered(Instruction access) {
    Polynomial address = addresses.of(access);
    Polynomial shared = address.part(uniformity::isUniform);
    Polynomial own = address.minus(shared);
    // A machine can scale its gathers' offsets, and then needs only 32 bits for each.
    long scale = own.commonFactor();
    Polynomial.Affine sum = own.dividedBy(scale).affine(uniformity::isUniform);
    if (sum == null) {
      return new Address(
          Value.i64(0), b.add(w.vector(access.operand(0)), w.vector(access.operand(1))), 0);
    }
    Value offset = w.splat(Value.i64(0));
    for (Map.Entry<Value, Polynomial> term : sum.coefficients().entrySet()) {
      offset =
          b.add(offset, b.mul(b.index(w.vector(term.getKey())), w.splat(scalar(term.getValue()))));
    }
    return new Address(scalar(shared), b.mul(offset, scale), 0);
  }

  private Value scalar(Polynomial address) {
    return address.build(b, atom -> built.contains(atom) ? atom : w.index(atom));
  }
}
