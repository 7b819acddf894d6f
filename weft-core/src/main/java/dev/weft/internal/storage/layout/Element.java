package dev.weft.internal.storage.layout;

import dev.weft.Quant;
import java.util.List;
import java.util.Objects;

/** A field, or one member of it, within a laid-out tree. */
public record Element(ElementType type, List<Slot> slots) {
  /** No record component can be called so. */
  private static final String STEPS = "steps#";

  /** The name of the member that is one scalar of a fixed-point element, as it is stored. */
  public static String stepsOf(int scalar) {
    return STEPS + scalar;
  }

  private static int scalarOf(String steps) {
    return Integer.parseInt(steps.substring(STEPS.length()));
  }

  /** The part that holds one component of this element's records. */
  public Element member(String name) {
    if (name.startsWith(STEPS)) {
      return new Element(memberType(type, name), List.of(slots.get(scalarOf(name))));
    }
    if (type.packing() instanceof Quant.SharedExponent) {
      return new Element(memberType(type, name), slots);
    }
    Schema.Component component = component(type, name);
    int first = component.firstLeaf();
    return new Element(
        memberType(type, name), slots.subList(first, first + component.schema().leaves().size()));
  }

  /** The type of {@link #member}, which is known before the tree is laid out. */
  public static ElementType memberType(ElementType type, String name) {
    if (name.startsWith(STEPS)) {
      if (!(type.packing() instanceof Quant.Fixed fixed)) {
        throw new IllegalArgumentException("Only fixed point has steps, and not " + type);
      }
      Objects.checkIndex(scalarOf(name), type.slotCount());
      return ElementType.of(Quant.signed(fixed.bits()));
    }
    Schema.Component part = component(type, name);
    Schema schema = part.schema();
    int first = part.firstLeaf();
    List<Long> background = type.background();
    return new ElementType(
            schema.type().isPrimitive() ? Schemas.ofField(schema.type()) : schema,
            type.packing(),
            null,
            type.packing() instanceof Quant.SharedExponent ? Math.max(type.share(), 0) + first : -1)
        .on(background == null ? null : background.subList(first, first + schema.leaves().size()));
  }

  private static Schema.Component component(ElementType type, String name) {
    if (type.schema() instanceof Schema.Aggregate record) {
      for (Schema.Component component : record.components()) {
        if (component.name().equals(name)) {
          return component;
        }
      }
    }
    throw new IllegalArgumentException(name + " is not a record component of " + type);
  }
}
