package dev.weft.internal.lower.simd;

import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.Bits;

/** Builds the masks, loads and stores of iterations that each have one bit of a vector of words. */
final class BitRows {
  private static final long I32_VALUES = 1L << Integer.SIZE;

  final Type words;

  /** The iterations in one vector. */
  final int bits;

  private final Builder b;

  BitRows(Builder b, int wordCount) {
    this.b = b;
    words = new Type(Scalar.I64, wordCount);
    bits = wordCount * Long.SIZE;
  }

  private Value splat(Value scalar) {
    return b.value(new Op.Splat(words.lanes()), scalar);
  }

  /** The bits whose positions are below an i64. Few vectors of a row have only some. */
  private Value prefix(Value count) {
    return b.pick(
        b.compare(Op.Compare.UNSIGNED_LESS, b.add(count, -1), Value.i64(bits - 1L)),
        () -> {
          Value left = b.sub(splat(count), b.mul(b.value(new Op.Iota(words)), Long.SIZE));
          Value rest =
              b.binary(Binary.SHIFT_LEFT, left.like(-1), b.binary(Binary.MAX, left, left.like(0)));
          return b.select(b.less(left, left.like(Long.SIZE)), b.not(rest), left.like(-1));
        },
        () -> splat(b.binary(Binary.SHIFT_RIGHT, b.unary(Op.Unary.NEGATE, count), Value.i64(63))));
  }

  /**
   * Compares an i32 that grows by one from bit to bit, and may wrap, with one that all bits share.
   *
   * @param swapped whether the shared one is the comparison's first operand
   */
  Value compare(Op.Compare op, Value first, Value shared, boolean swapped) {
    boolean signed = op == Op.Compare.LESS || op == Op.Compare.LESS_EQUAL;
    long bias = signed ? Integer.MIN_VALUE : 0;
    Value start = unsigned(b.add(first, bias));
    Value limit = unsigned(b.add(shared, bias));
    return switch (op) {
      case EQUAL -> below(unsigned(b.sub(first, shared)), Value.i64(1));
      case NOT_EQUAL -> b.not(compare(Op.Compare.EQUAL, first, shared, swapped));
      case LESS, UNSIGNED_LESS ->
          swapped ? b.not(below(start, b.add(limit, 1))) : below(start, limit);
      case LESS_EQUAL, UNSIGNED_LESS_EQUAL ->
          swapped ? b.not(below(start, limit)) : below(start, b.add(limit, 1));
    };
  }

  private Value unsigned(Value i32) {
    return b.convert(Op.Conversion.UNSIGNED, Scalar.I64, i32);
  }

  /** The bits whose position plus {@code start}, modulo 2^32, is below a limit. */
  private Value below(Value start, Value limit) {
    Value room = b.sub(limit, start);
    Value wrap = b.sub(Value.i64(I32_VALUES), start);
    return b.pick(
        b.less(room, Value.i64(bits)),
        () -> b.or(prefix(room), b.and(b.not(prefix(wrap)), prefix(b.add(wrap, limit)))),
        () -> Value.constant(words, -1));
  }

  private Value any(Value conditions) {
    return b.nonZero(b.value(Op.Lanes.MASK_BITS, conditions));
  }

  Value anyBit(Value mask) {
    return any(b.nonZero(mask));
  }

  /** The i32 position of the lowest bit that is set. */
  Value lowest(Value mask) {
    Value word = lowestSet(b.value(Op.Lanes.MASK_BITS, b.nonZero(mask)));
    return b.add(b.mul(word, Long.SIZE), lowestSet(b.value(Op.Lanes.EXTRACT, mask, word)));
  }

  private Value lowestSet(Value word) {
    return b.cast(Scalar.I32, b.unary(Op.Unary.TRAILING_ZEROS, word));
  }

  /**
   * Where a vector's first bit is.
   *
   * @param bit its distance in bits from the base
   * @param shift its position in its byte, which lies at {@code start + offset}
   */
  record Place(Value base, Value bit, Value start, Value offset, Value shift, Value startsWord) {}

  Place place(Value base, Value bit) {
    return new Place(base, bit, base, bytes(bit), b.and(bit, Value.i64(7)), startsWord(bit));
  }

  Value bytes(Value bit) {
    return b.binary(Binary.SHIFT_RIGHT, bit, Value.i64(3));
  }

  Value startsWord(Value bit) {
    return b.not(b.nonZero(b.and(bit, Value.i64(Long.SIZE - 1))));
  }

  /** It reads at most nine bytes from a bit of the mask, which every allocation has room for. */
  Value load(Op.LoadBits load, Place at, Value mask) {
    Value on = b.nonZero(mask);
    Value low =
        b.value(new Op.VectorLoad(Scalar.I64, 1, 0, 8, load.order()), at.start(), at.offset(), on);
    if (at.shift().is(0)) {
      return low;
    }
    Value high =
        b.value(new Op.VectorLoad(Scalar.I64, 1, 1, 8, load.order()), at.start(), at.offset(), on);
    return b.or(
        b.binary(Binary.UNSIGNED_SHIFT_RIGHT, low, splat(at.shift())),
        b.binary(Binary.SHIFT_LEFT, high, splat(b.sub(Value.i64(8), at.shift()))));
  }

  /**
   * Whole, aligned words are stored; the rest are replaced one by one, to spare their neighbours.
   */
  void store(Place at, Value plane, Value mask) {
    Value whole = b.and(b.equal(mask, mask.like(-1)), splat(at.startsWord()));
    b.effect(new Op.VectorStore(0, 8, false), at.start(), at.offset(), whole, plane);
    Value partial = b.value(Op.Lanes.MASK_BITS, b.and(b.nonZero(mask), b.not(whole)));
    b.when(
        b.nonZero(partial),
        () -> {
          b.effect(Op.Signal.COLD);
          Loop loop = b.loop();
          Value left = loop.carry(partial);
          Value word = lowestSet(left);
          b.effect(
              new Op.Call(Routines.get(Bits.class, "replace"), Op.Sharing.NONE),
              at.base(),
              b.add(at.bit(), b.mul(b.index(word), Long.SIZE)),
              b.value(Op.Lanes.EXTRACT, b.and(plane, mask), word),
              b.value(Op.Lanes.EXTRACT, mask, word));
          Value rest = b.and(left, b.add(left, -1));
          loop.next(left, rest);
          loop.end(b.nonZero(rest));
        });
  }
}
