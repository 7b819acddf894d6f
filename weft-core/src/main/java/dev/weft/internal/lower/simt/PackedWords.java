package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.function.UnaryOperator;

/**
 * Builds accesses to {@code width} bits, at an i64 distance in bits from a base that is a multiple
 * of four, as accesses to the one to three words that hold them. Values are i64, zero-extended.
 */
final class PackedWords {
  private final Words words;
  private final Builder b;
  private final int width;
  private final Value first;
  private final Value shift;

  /** The most words that the bits can lie in. */
  private final int span;

  PackedWords(Words words, Value bit, int width) {
    this(words, bit, width, alignment(bit), Value.i64(0));
  }

  /** For a scalar at a position from a base, which may itself be no multiple of four. */
  static PackedWords of(Words words, Value position, Scalar scalar) {
    Builder b = words.b();
    Value skew = scalar.bits() < 32 ? b.and(words.base(), Value.i64(3)) : Value.i64(0);
    return new PackedWords(
        words, b.mul(b.add(position, skew), 8), scalar.bits(), scalar.bits(), skew);
  }

  private PackedWords(Words words, Value bit, int width, int alignment, Value skew) {
    this.words = words;
    this.b = words.b();
    this.width = width;
    first = b.sub(b.mul(b.shiftRight(bit, 5), 4), skew);
    shift = alignment >= 32 ? Value.i32(0) : b.and(b.cast(Scalar.I32, bit), Value.i32(31));
    span = Math.ceilDiv(32 - Math.min(alignment, 32) + width, 32);
  }

  /** A power of two, up to 32, that divides a value. */
  private static int alignment(Value value) {
    if (value.isConstant()) {
      return (int) Long.lowestOneBit(value.bits() | 32);
    } else if (value.isA(Op.Binary.ADD)) {
      return Math.min(alignment(value.operand(0)), alignment(value.operand(1)));
    }
    return value.isA(Op.Binary.MUL)
        ? Math.min(alignment(value.operand(0)) * alignment(value.operand(1)), 32)
        : 1;
  }

  /** Whether a packed slot lies within one word in every cell. */
  static boolean staysInWord(NodeLayout node, Slot slot) {
    long step = Long.lowestOneBit(8 * node.cellBytes() + node.cellBits() | 32);
    return slot.offset() % step + slot.packedBits() <= step;
  }

  private Value mask() {
    return Value.i64(-1L >>> -width);
  }

  /** The part of a value that lies in one of the words. */
  private Value part(Value value, int word) {
    Value moved =
        word == 0
            ? b.binary(Op.Binary.SHIFT_LEFT, value, b.index(shift))
            : b.binary(
                Op.Binary.UNSIGNED_SHIFT_RIGHT,
                b.shiftRight(value, 32 * word - 31),
                b.index(b.sub(Value.i32(31), shift)));
    return b.cast(Scalar.I32, moved);
  }

  /**
   * A few bytes past any cell can be read, so it does not matter if a word holds none of the bits.
   */
  Value load(Op.Order order) {
    Value low = unsigned(words.load(first, order));
    if (span > 1) {
      low = b.or(low, b.mul(unsigned(words.load(b.add(first, 4), order)), 1L << 32));
    }
    Value bits = b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, low, b.index(shift));
    if (span > 2) {
      Value high = b.mul(unsigned(words.load(b.add(first, 8), order)), 1L << 33);
      bits = b.or(bits, b.binary(Op.Binary.SHIFT_LEFT, high, b.index(b.sub(Value.i32(31), shift))));
    }
    return b.and(bits, mask());
  }

  private Value unsigned(Value word) {
    return b.convert(Op.Conversion.UNSIGNED, Scalar.I64, word);
  }

  /** Threads that store the same value never show each other another. */
  void store(Value value) {
    for (int word = 0; word < span; word++) {
      Value position = b.add(first, 4L * word);
      Value ones = part(b.and(value, mask()), word);
      Value zeros = part(b.and(b.not(value), mask()), word);
      b.when(
          b.nonZero(zeros),
          () -> {
            var _ = words.atomic(Op.Binary.AND, position, b.not(zeros));
          });
      b.when(
          b.nonZero(ones),
          () -> {
            var _ = words.atomic(Op.Binary.OR, position, ones);
          });
    }
  }

  /** Changes the value atomically, and returns the old one. */
  Value update(boolean staysInWord, UnaryOperator<Value> change) {
    return staysInWord
        ? inWord(change)
        : Updates.locked(
            b,
            first,
            () -> {
              Value old = load(Op.Order.ATOMIC);
              Value flipped = flipped(old, change);
              for (int word = 0; word < span; word++) {
                var _ = words.atomic(Op.Binary.XOR, b.add(first, 4L * word), part(flipped, word));
              }
              return old;
            });
  }

  private Value inWord(UnaryOperator<Value> change) {
    UnaryOperator<Value> extract =
        word -> b.and(unsigned(b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, word, shift)), mask());
    return extract.apply(
        Updates.word(
            words,
            first,
            word -> b.binary(Op.Binary.XOR, word, part(flipped(extract.apply(word), change), 0))));
  }

  private Value flipped(Value old, UnaryOperator<Value> change) {
    return b.and(b.binary(Op.Binary.XOR, old, change.apply(old)), mask());
  }
}
