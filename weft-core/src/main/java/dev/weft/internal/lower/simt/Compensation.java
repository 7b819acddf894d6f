package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a float that takes many atomic adds from drifting, by error diffusion.
 *
 * <p>An add to a number far larger than its term loses a noticeable part of that term. The old
 * value shows exactly how much, as a fraction of the sum's last place. Such fractions are totalled
 * in a small cache in the {@link Control} buffer, and whenever a total passes a whole place, that
 * is added to the float.
 *
 * <p>An add that misses in the cache only takes an entry. So a float that takes one add has Java's
 * bits, and a race for an entry, or its loss to another float, costs less than one place.
 *
 * <p>NVIDIA's atomic add also takes denormal floats for zeros. The old value shows that loss too,
 * which is then added in full.
 */
final class Compensation {
  /** Each bucket has two entries, of a tag and a total. */
  private static final int BUCKETS = 1 << 14;

  static final int BYTES = BUCKETS * 16;

  /** Adds to numbers up to this much larger than their terms lose 2^-14 of those terms at most. */
  private static final double HARMLESS_RATIO = 1024;

  private static final int EXPONENT = 0x7F80_0000;
  private static final int LAST_PLACE = 23 << 23;
  private static final int GOLDEN = 0x9E3779B1;

  /** The losses of so many adds share one loop, which keeps the code short and lanes busy. */
  private static final int MOST_PENDING = 16;

  /** Unless the magnitudes of an add's operands sum to less than this, denormals change nothing. */
  private static final float SWAMPS_DENORMALS = 0x1p-99f;

  /** An add, and whether it has lost anything that counts. */
  private record Loss(Words words, Value at, Value old, Value term, Value counts) {}

  /** Builds an atomic add of a float that keeps denormals. */
  interface Adder {
    void add(Words words, Value at, Value term);
  }

  private final Builder b;
  private final boolean flushes;
  private final Adder adder;
  private final List<Loss> pending = new ArrayList<>();

  /** It serves the adds of one region, and takes whether they flush denormals to zero. */
  Compensation(Builder b, boolean flushes, Adder adder) {
    this.flushes = flushes;
    this.b = b;
    this.adder = adder;
  }

  /** Takes an atomic add that has just been built. */
  void note(Words words, Value at, Value old, Value term) {
    if (pending.size() == MOST_PENDING
        || (!pending.isEmpty() && !pending.getFirst().words().base().equals(words.base()))) {
      settle();
    }
    Value counts = b.or(drifts(old, term), flushes ? areTiny(old, term) : Value.FALSE);
    pending.add(new Loss(words, at, old, term, counts));
  }

  private Value size(Value value) {
    return b.unary(Op.Unary.ABS, value);
  }

  private static Value constant(double value) {
    return Value.floating(Type.of(Scalar.F32), value);
  }

  /** What rounding takes from a term that is smaller than the number it is added to. */
  private Value lost(Value old, Value term) {
    return b.sub(term, b.sub(b.add(old, term), old));
  }

  private Value drifts(Value old, Value term) {
    Value swamped = b.less(b.mul(size(term), constant(HARMLESS_RATIO)), size(old));
    return b.and(swamped, b.nonZero(lost(old, term)));
  }

  /** Whether a denormal could matter to an add. */
  private Value areTiny(Value old, Value term) {
    Value both = b.bits(b.add(size(old), size(term)));
    return b.within(b.add(both, -1), Value.i32(Float.floatToRawIntBits(SWAMPS_DENORMALS) - 1));
  }

  /** Builds what follows from the adds that it has taken. */
  void settle() {
    Value all = Value.i32(0);
    for (int n = 0; n < pending.size(); n++) {
      all = b.or(all, b.select(pending.get(n).counts(), Value.i32(1 << n), Value.i32(0)));
    }
    Value losses = all;
    if (pending.size() == 1) {
      b.when(b.nonZero(losses), () -> repair(pending.getFirst()));
    } else if (!pending.isEmpty()) {
      b.when(b.nonZero(losses), () -> repairEach(losses));
    }
    pending.clear();
  }

  private void repairEach(Value losses) {
    Loop loop = b.loop();
    Value left = loop.carry(losses);
    Loss next = pending.getFirst();
    for (int n = 1; n < pending.size(); n++) {
      Value isNext = b.equal(b.and(left, Value.i32((2 << n) - 1)), Value.i32(1 << n));
      next =
          new Loss(
              next.words(),
              b.select(isNext, pending.get(n).at(), next.at()),
              b.select(isNext, pending.get(n).old(), next.old()),
              b.select(isNext, pending.get(n).term(), next.term()),
              Value.TRUE);
    }
    repair(next);
    Value rest = b.and(left, b.add(left, -1));
    loop.next(left, rest);
    loop.end(b.nonZero(rest));
  }

  private static Value asFloat(Builder b, Value bits) {
    return b.convert(Op.Conversion.BITS, Scalar.F32, bits);
  }

  private void repair(Loss loss) {
    Value old = loss.old();
    Value term = loss.term();
    if (flushes) {
      Value kept = b.add(b.sub(old, ifDenormal(old)), b.sub(term, ifDenormal(term)));
      Value flushed = b.add(b.add(ifDenormal(old), ifDenormal(term)), ifDenormal(kept));
      b.when(
          b.and(areTiny(old, term), b.nonZero(flushed)),
          () -> adder.add(loss.words(), loss.at(), flushed));
    }
    Value exponent = b.and(b.bits(b.add(old, term)), Value.i32(EXPONENT));
    // In units of 2^-32 of the last place, which is 2^-23 of the sum's power of two.
    Value relative = b.mul(lost(old, term), asFloat(b, b.sub(Value.i32(254 << 23), exponent)));
    Value fraction = b.cast(Scalar.I32, b.mul(relative, constant(0x1p55)));
    Value normal = b.within(b.add(exponent, -(24 << 23)), Value.i32(230 << 23));
    b.when(
        b.and(b.and(drifts(old, term), normal), b.nonZero(fraction)),
        () -> diffuse(loss.words(), loss.at(), fraction, b.add(exponent, -LAST_PLACE)));
  }

  private Value ifDenormal(Value value) {
    return b.select(b.less(size(value), constant(Float.MIN_NORMAL)), value, constant(0));
  }

  /** Takes the bits of the float that is the sum's last place. */
  private void diffuse(Words words, Value at, Value fraction, Value place) {
    Words control = Words.control(b);
    // A base is a binding on some devices, and no number, so its argument stands for it.
    int salt = words.base().op() instanceof Op.Argument argument ? argument.number() : 0;
    Value high = b.mul(b.add(b.mul(b.cast(Scalar.I32, b.shiftRight(at, 16)), 1021), salt), GOLDEN);
    Value number =
        b.and(
            b.add(b.shiftRight(b.cast(Scalar.I32, at), 2), b.shiftRight(high, 18)),
            Value.i32(BUCKETS - 1));
    Value bucket = b.add(b.mul(b.index(number), 16), Control.FRACTIONS);
    Value tag = b.add(high, b.mul(Given.SERIAL.i32(b), 0x85EBCA6B));
    Value inFirst = b.equal(control.acquire(bucket), tag);
    Value inSecond = b.equal(control.acquire(b.add(bucket, 8)), tag);
    Value odd = b.nonZero(b.and(b.value(GridOp.Where.GROUP), Value.i32(1)));
    Value entry =
        b.add(
            bucket,
            b.select(b.and(b.not(inFirst), b.or(inSecond, odd)), Value.i64(8), Value.i64(0)));
    b.either(
        b.or(inFirst, inSecond),
        () -> {
          Value before = control.atomic(Op.Binary.ADD, b.add(entry, 4), fraction);
          Value after = b.add(before, fraction);
          Value rises = b.less(Value.i32(0), fraction);
          b.when(
              b.select(rises, b.less(after, before), b.less(before, after)),
              () ->
                  adder.add(
                      words,
                      at,
                      asFloat(b, b.or(place, b.and(fraction, Value.i32(Integer.MIN_VALUE))))));
        },
        () -> {
          control.store(b.add(entry, 4), fraction);
          control.store(entry, tag);
        });
  }
}
