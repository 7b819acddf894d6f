package dev.weft.internal.storage.layout;

import dev.weft.Quant;
import org.jspecify.annotations.Nullable;

/** What a field's cells hold: a schema, and the format of its values if they are packed. */
public record ElementType(Schema schema, Quant.@Nullable Format packing) {
  public static ElementType of(Class<?> type) {
    return new ElementType(Schemas.ofField(type), null);
  }

  public static ElementType of(Quant<?> type) {
    return new ElementType(Schemas.ofField(type.type()), type.format());
  }

  /** How many leaves one slot holds. */
  public int leavesPerSlot() {
    return packing instanceof Quant.SharedExponent shared ? shared.count() : 1;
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
    if (schema instanceof Schema.Composite) {
      throw new IllegalArgumentException(
          "compareAndSet needs a scalar, not " + this + ": use it on a member of the field");
    }
  }

  @Override
  public String toString() {
    return schema.type().getSimpleName() + (packing == null ? "" : " as " + packing);
  }
}
