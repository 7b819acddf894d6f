package dev.weft.tests.fuzz;

import java.util.List;

/**
 * A name by which a kernel reaches a field, a captured array or a captured list.
 *
 * @param axes for an array, one for each level, with the length that all its rows have at least
 * @param shift what to add to each of the loop's indices to get the iteration's own cell
 * @param twin a field that differs in its values alone, or null
 * @param packed whether its values have fewer bits than their type
 */
record Store(
    String name,
    Type type,
    Role role,
    Form form,
    List<Axis> axes,
    int shift,
    String twin,
    boolean packed) {

  Store(String name, Type type, Role role, Form form, List<Axis> axes) {
    this(name, type, role, form, axes, 0, null, false);
  }

  /** What all iterations may do to some storage, by any name, without a race. */
  enum Role {
    /** Read anywhere. */
    INPUT,
    /** Do anything to the own cell, or to the own row if there is one more axis than the loop's. */
    OWN,
    /** As {@link #OWN}, with small whole numbers, so that float adds may be reassociated. */
    OWN_WHOLE,
    /** Add anywhere. */
    ADD,
    MIN,
    MAX,
    OR,
    AND,
    XOR
  }

  enum Form {
    ARRAY,
    /** An array of arrays of which any may be short or null, so that each access needs a test. */
    GAPPED,
    /** A {@code java.util.List}, which is only read. */
    LIST,
    FIELD,
    /** Alone in a sparse tree, so that its own role says who changes its activity. */
    SPARSE,
    /** As {@link #SPARSE}, and each cell can be deactivated by itself. */
    BITMASKED
  }

  record Axis(int origin, int size) {}

  String declaredType() {
    return switch (form) {
      case ARRAY, GAPPED -> type.name() + "[]".repeat(axes.size());
      case LIST -> "List<" + type.boxed() + ">";
      case FIELD, SPARSE, BITMASKED -> "Field<" + type.boxed() + ">";
    };
  }

  boolean isField() {
    return form == Form.FIELD || form == Form.SPARSE || form == Form.BITMASKED;
  }

  Store named(String other) {
    return new Store(other, type, role, form, axes, shift, null, packed);
  }

  /** The source of a plain read, which for an array can also be assigned to. */
  String get(List<String> index) {
    return form == Form.ARRAY || form == Form.GAPPED
        ? name + "[" + String.join("][", index) + "]"
        : type.unboxed(name + ".get(" + String.join(", ", index) + ")");
  }

  /** The source of a plain write. */
  String set(List<String> index, String value) {
    return isField()
        ? name + ".set(" + String.join(", ", index) + (index.isEmpty() ? "" : ", ") + value + ")"
        : get(index) + " = " + value;
  }

  /** The source of the test that a {@link Form#GAPPED} array has an element. */
  String has(List<String> index) {
    String row = name + "[" + index.getFirst() + "]";
    return row + " != null && " + index.getLast() + " < " + row + ".length";
  }

  boolean isOwn() {
    return role == Role.OWN || role == Role.OWN_WHOLE;
  }
}
