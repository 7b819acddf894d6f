package dev.weft.solve;

import dev.weft.math.DMat2;
import dev.weft.math.DMat3;
import dev.weft.math.DMat4;
import dev.weft.math.DVec2;
import dev.weft.math.DVec3;
import dev.weft.math.DVec4;
import dev.weft.math.Mat2;
import dev.weft.math.Mat3;
import dev.weft.math.Mat4;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.util.stream.Stream;

/** The entries of a {@link SparseMatrix}, and the values of the fields that it multiplies. */
public final class EntryType<E, T> {
  public static final EntryType<Float, Float> FLOAT = new EntryType<>(Float.class, Float.class);
  public static final EntryType<Mat2, Vec2> MAT2 = new EntryType<>(Mat2.class, Vec2.class);
  public static final EntryType<Mat3, Vec3> MAT3 = new EntryType<>(Mat3.class, Vec3.class);
  public static final EntryType<Mat4, Vec4> MAT4 = new EntryType<>(Mat4.class, Vec4.class);
  public static final EntryType<Double, Double> DOUBLE =
      new EntryType<>(Double.class, Double.class);
  public static final EntryType<DMat2, DVec2> DMAT2 = new EntryType<>(DMat2.class, DVec2.class);
  public static final EntryType<DMat3, DVec3> DMAT3 = new EntryType<>(DMat3.class, DVec3.class);
  public static final EntryType<DMat4, DVec4> DMAT4 = new EntryType<>(DMat4.class, DVec4.class);

  final Class<E> entry;
  final Class<T> vector;

  private EntryType(Class<E> entry, Class<T> vector) {
    this.entry = entry;
    this.vector = vector;
  }

  // The vector's class has been compared.
  @SuppressWarnings("unchecked")
  static <T> EntryType<?, T> multiplying(Class<T> vector) {
    return (EntryType<?, T>)
        Stream.of(FLOAT, MAT2, MAT3, MAT4, DOUBLE, DMAT2, DMAT3, DMAT4)
            .filter(type -> type.vector == vector)
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "A matrix multiplies floats, doubles and their vectors, not "
                            + vector.getSimpleName()));
  }

  @Override
  public String toString() {
    return entry.getSimpleName();
  }
}
