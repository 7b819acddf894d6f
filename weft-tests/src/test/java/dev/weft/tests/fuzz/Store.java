package dev.weft.tests.fuzz;

import java.util.List;

/**
 * A name by which a kernel reaches a field or a captured array.
 *
 * @param axes for an array, one axis with a cell for each index of the loop, in row-major order
 * @param shift what to add to each of the loop's indices to get the iteration's own cell
 * @param twin a field that differs in its values alone, or null
 */
record Store(
    String name, Type type, Role role, Form form, List<Axis> axes, int shift, String twin) {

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
    MAX
  }

  enum Form {
    ARRAY,
    FIELD,
    /** Alone in a sparse tree, so that its own role says who changes its activity. */
    SPARSE,
    /** As {@link #SPARSE}, and each cell can be deactivated by itself. */
    BITMASKED
  }

  record Axis(int origin, int size) {}

  String declaredType() {
    return form == Form.ARRAY ? type.name() + "[]" : "Field<" + type.boxed() + ">";
  }

  boolean isOwn() {
    return role == Role.OWN || role == Role.OWN_WHOLE;
  }
}
