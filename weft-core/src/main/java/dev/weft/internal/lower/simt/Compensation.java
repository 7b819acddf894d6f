package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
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

  /**
   * What an add has lost.
   *
   * @param word the fraction, with the sum's exponent in its low byte; zero if it is harmless
   */
  private record Loss(Words words, Value at, Value word) {}

  /** Builds an atomic add of a float. */
  interface Adder {
    void add(Words words, Value at, Value term);
  }

  private final Builder b;
  private final Adder adder;
  private final List<Loss> pending = new ArrayList<>();

  /** It serves the adds of one region. */
  Compensation(Builder b, Adder adder) {
    this.b = b;
    this.adder = adder;
  }

  /** Takes an atomic add that has just been built. */
  void note(Words words, Value at, Value old, Value term) {
    if (pending.size() == MOST_PENDING
        || (!pending.isEmpty() && !pending.getFirst().words().base().equals(words.base()))) {
      settle();
    }
    Value size = b.unary(Op.Unary.ABS, term);
    Value sum = b.add(old, term);
    Value exponent = b.and(b.bits(sum), Value.i32(EXPONENT));
    Value lost = b.sub(term, b.sub(sum, old));
    // In units of 2^-32 of the last place, which is 2^-23 of the sum's power of two.
    Value relative = b.mul(lost, asFloat(b, b.sub(Value.i32(254 << 23), exponent)));
    Value fraction =
        b.and(
            b.cast(Scalar.I32, b.mul(relative, Value.floating(size.type(), 0x1p55))),
            Value.i32(-256));
    Value swamped =
        b.less(
            b.mul(size, Value.floating(size.type(), HARMLESS_RATIO)), b.unary(Op.Unary.ABS, old));
    Value normal = b.within(b.add(exponent, -(24 << 23)), Value.i32(230 << 23));
    Value counts = b.and(b.and(swamped, normal), b.nonZero(fraction));
    pending.add(
        new Loss(
            words, at, b.select(counts, b.or(fraction, b.shiftRight(exponent, 23)), Value.i32(0))));
  }

  /** Builds what follows from the adds that it has taken. */
  void settle() {
    Value all = Value.i32(0);
    for (int n = 0; n < pending.size(); n++) {
      all = b.or(all, b.select(b.nonZero(pending.get(n).word()), Value.i32(1 << n), Value.i32(0)));
    }
    Value losses = all;
    if (pending.size() == 1) {
      b.when(b.nonZero(losses), () -> diffuse(pending.getFirst()));
    } else if (!pending.isEmpty()) {
      b.when(b.nonZero(losses), () -> diffuseEach(losses));
    }
    pending.clear();
  }

  private void diffuseEach(Value losses) {
    Loop loop = b.loop();
    Value left = loop.carry(losses);
    Loss next = pending.getFirst();
    for (int n = 1; n < pending.size(); n++) {
      Value isNext = b.equal(b.and(left, Value.i32((2 << n) - 1)), Value.i32(1 << n));
      next =
          new Loss(
              next.words(),
              b.select(isNext, pending.get(n).at(), next.at()),
              b.select(isNext, pending.get(n).word(), next.word()));
    }
    diffuse(next);
    Value rest = b.and(left, b.add(left, -1));
    loop.next(left, rest);
    loop.end(b.nonZero(rest));
  }

  private static Value asFloat(Builder b, Value bits) {
    return b.convert(Op.Conversion.BITS, Scalar.F32, bits);
  }

  private void diffuse(Loss loss) {
    Words words = loss.words();
    Value at = loss.at();
    Value fraction = b.and(loss.word(), Value.i32(-256));
    Value place = b.add(b.mul(b.and(loss.word(), Value.i32(255)), 1 << 23), -LAST_PLACE);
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
