package dev.weft.internal.lower;

import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** How terms that are added to a scalar are summed apart from it, in one or more <em>words</em>. */
public enum Summation {
  /** Integers, as they are. */
  WRAPPING,
  /** Floats and doubles, in a double. */
  DOUBLE,
  /** Floats and doubles, as {@link BinnedSums}. */
  BINNED;

  public static Summation of(Scalar scalar, boolean exact) {
    return !scalar.isFloat() ? WRAPPING : exact ? BINNED : DOUBLE;
  }

  /** What folds one word into another. */
  public Op.Binary how() {
    return this == BINNED ? Op.Binary.BINNED : Op.Binary.ADD;
  }

  /** The types of the words for a scalar. */
  List<Scalar> words(Scalar scalar) {
    return switch (this) {
      case WRAPPING -> List.of(scalar);
      case DOUBLE -> List.of(Scalar.F64);
      case BINNED -> Collections.nCopies(BinnedSums.WORDS, Scalar.I64);
    };
  }

  /** Builds the sum of one term. */
  public List<Value> words(Builder b, Value term) {
    return switch (this) {
      case WRAPPING -> List.of(term);
      case DOUBLE -> List.of(b.cast(Scalar.F64, term));
      case BINNED ->
          IntStream.range(0, BinnedSums.WORDS)
              .mapToObj(
                  q ->
                      b.cast(
                          Scalar.I64,
                          Routines.inline(
                              b,
                              BinnedSums.class,
                              term.scalar() == Scalar.F32 ? "floatWord" : "word",
                              b.bits(term),
                              Value.i32(q))))
              .toList();
    };
  }

  /** Builds a scalar plus the sum that a {@link SumTree} has stored for it. */
  Value plus(Builder b, Value old, List<Value> words) {
    return switch (this) {
      case WRAPPING -> b.add(old, words.getFirst());
      case DOUBLE -> b.cast(old.scalar(), b.sub(b.cast(Scalar.F64, old), words.getFirst()));
      case BINNED ->
          b.cast(
              old.scalar(),
              b.add(
                  b.cast(Scalar.F64, old),
                  Routines.inline(b, BinnedSums.class, "value", words.toArray(Value[]::new))));
    };
  }
}
