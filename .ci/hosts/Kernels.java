import dev.weft.Field;
import dev.weft.math.Vec3;

/** The kernels that test_tensors.py launches. */
public final class Kernels {
  public static void number(Field<Float> grid) {
    grid.forEach((i, j) -> grid.add(i, j, 10f * i + j));
  }

  public static void cross(Field<Vec3> a, Field<Vec3> b, Field<Vec3> result) {
    result.forEach(i -> result.set(i, a.get(i).cross(b.get(i))));
  }
}
