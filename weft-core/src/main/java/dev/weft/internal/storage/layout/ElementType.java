package dev.weft.internal.storage.layout;

import dev.weft.Quant;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a field's cells hold: a schema, and how its values are stored.
 *
 * @param packing the format of values that are packed
 * @param background the leaves of an inactive cell, unless all are zero. A leaf is stored as an
 *     integer, the exclusive or of its bits with these, so zeroed memory reads as the background.
 * @param share for a member of floats that share an exponent, where it starts among them; else -1
 */
public record ElementType(
    Schema schema, Quant.@Nullable Format packing, @Nullable List<Long> background, int share) {
  public static ElementType of(Class<?> type) {
    return of(Schemas.ofField(type));
  }

  public static ElementType of(Schema schema) {
    return new ElementType(schema, null, null, -1);
  }

  public static ElementType of(Quant<?> type) {
    return new ElementType(Schemas.ofField(type.type()), type.format(), null, -1);
  }

  /** The same with a background. */
  public ElementType on(@Nullable List<Long> leaves) {
    boolean isZero = leaves == null || leaves.stream().allMatch(leaf -> leaf == 0);
    return new ElementType(schema, packing, isZero ? null : leaves, share);
  }

  /** The bits that a leaf is flipped by when it is stored. */
  public long mask(int leaf) {
    return background == null
        ? 0
        : Schema.storage(schema.leaves().get(leaf)).normalise(background.get(leaf));
  }

  public long[] backgroundLeaves() {
    return IntStream.range(0, schema.leaves().size()).mapToLong(this::mask).toArray();
  }

  /** Whether its slots hold its leaves as they are. */
  public boolean isPlain() {
    return packing == null && background == null;
  }

  /** Whether it is only part of what its slot holds. */
  public boolean isShare() {
    return share >= 0;
  }

  /** How its floats are packed, if they are. */
  public @Nullable FloatCodec codec() {
    if (packing == null || packing instanceof Quant.Integral) {
      return null;
    }
    FloatCodec whole = FloatCodec.of(packing);
    return isShare()
        ? new FloatCodec.Share((FloatCodec.Shared) whole, share, leavesPerSlot())
        : whole;
  }

  /** How many leaves one slot holds. */
  public int leavesPerSlot() {
    return packing instanceof Quant.SharedExponent ? schema.leaves().size() : 1;
  }

  public int slotCount() {
    return schema.leaves().size() / Math.max(leavesPerSlot(), 1);
  }

  /** Whether {@code add}, {@code min} and {@code max} mean anything for it. */
  public void requireNumeric() {
    for (Class<?> leaf : schema.leaves()) {
      if (leaf.isEnum() || leaf == boolean.class) {
        throw new IllegalArgumentException(
            "There is no arithmetic on " + this + ", which holds " + leaf.getSimpleName());
      }
    }
  }

  /** Whether {@code compareAndSet} can be atomic for it. */
  public void requireScalar() {
    if (isShare()) {
      throw new IllegalArgumentException("compareAndSet cannot take one of " + packing);
    } else if (schema instanceof Schema.Aggregate) {
      throw new IllegalArgumentException(
          "compareAndSet needs a scalar, not " + this + ": use it on a member of the field");
    }
  }

  @Override
  public String toString() {
    return schema.type().getSimpleName() + (packing == null ? "" : " as " + packing);
  }
}
