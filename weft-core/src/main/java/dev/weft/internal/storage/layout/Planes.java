package dev.weft.internal.storage.layout;

import java.util.ArrayList;
import java.util.List;

/**
 * Splits a record into the planes of a planar node. A plane holds up to four neighbouring 32-bit
 * scalars, or one of another size. That is narrow enough for a row of cells to be loaded as whole
 * vectors, and wide enough for one cell's part to be a single load when lanes look in different
 * places.
 */
public final class Planes {
  private static final int MOST = 4;

  private final List<List<Scalar>> planes = new ArrayList<>();
  private final List<Integer> offsets;
  private int leaves;

  private Planes(Schema schema) {
    offsets = Struct.of(schema).offsets();
  }

  /** The scalars of each plane, in the order of the leaves. */
  public static List<List<Scalar>> of(Schema schema) {
    var result = new Planes(schema);
    result.add(schema);
    return result.planes;
  }

  /** A short vector is kept in one plane, since it is usually used whole. */
  private void add(Schema schema) {
    List<Scalar> scalars = schema.leaves().stream().map(Schema::storage).toList();
    if (schema instanceof Schema.Aggregate record && (scalars.isEmpty() || !fit(scalars))) {
      record.components().forEach(component -> add(component.schema()));
      return;
    }
    List<Scalar> joined = new ArrayList<>(planes.isEmpty() ? List.of() : planes.getLast());
    joined.addAll(scalars);
    if (!planes.isEmpty() && fit(joined) && offsets.get(leaves) == offsets.get(leaves - 1) + 4) {
      planes.set(planes.size() - 1, joined);
    } else {
      planes.add(scalars);
    }
    leaves += scalars.size();
  }

  private static boolean fit(List<Scalar> scalars) {
    return scalars.size() <= MOST && scalars.stream().allMatch(scalar -> scalar.bytes() == 4);
  }
}
