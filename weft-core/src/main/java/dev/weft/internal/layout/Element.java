package dev.weft.internal.layout;

import java.util.List;

/** A field, or one member of it, within a laid-out tree. */
public record Element(ElementType type, List<Slot> slots) {
  /** The part that holds one component of this element's records. */
  public Element member(String name) {
    Schema.Component component = component(type, name);
    int first = component.firstLeaf();
    return new Element(
        memberType(type, name), slots.subList(first, first + component.schema().leaves().size()));
  }

  /** The type of {@link #member}, which is known before the tree is laid out. */
  public static ElementType memberType(ElementType type, String name) {
    Schema schema = component(type, name).schema();
    return new ElementType(Schemas.ofField(schema.type()), type.packing());
  }

  private static Schema.Component component(ElementType type, String name) {
    if (type.leavesPerSlot() > 1) {
      throw new IllegalArgumentException(
          "Floats that share an exponent have no member views: writing one would change the others");
    }
    if (type.schema() instanceof Schema.Composite record) {
      for (Schema.Component component : record.components()) {
        if (component.name().equals(name)) {
          return component;
        }
      }
    }
    throw new IllegalArgumentException(name + " is not a record component of " + type);
  }
}
