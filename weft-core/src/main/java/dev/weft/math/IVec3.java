package dev.weft.math;

/**
 * An immutable vector of three ints, which is also the {@link Index} of rank 3. Arithmetic is
 * component-wise and wraps on overflow.
 */
public record IVec3(int x, int y, int z) implements Index {
  /** All zeros. */
  public static final IVec3 ZERO = new IVec3(0, 0, 0);

  /** All ones. */
  public static final IVec3 ONE = new IVec3(1, 1, 1);

  /** The unit vector along x. */
  public static final IVec3 UNIT_X = new IVec3(1, 0, 0);

  /** The unit vector along y. */
  public static final IVec3 UNIT_Y = new IVec3(0, 1, 0);

  /** The unit vector along z. */
  public static final IVec3 UNIT_Z = new IVec3(0, 0, 1);

  @Override
  public int rank() {
    return 3;
  }

  @Override
  public int get(int axis) {
    return switch (axis) {
      case 0 -> x;
      case 1 -> y;
      case 2 -> z;
      default -> throw new IndexOutOfBoundsException("An index of rank 3 has no axis " + axis);
    };
  }

  @Override
  public IVec3 with(int axis, int value) {
    Indices.checkAxis(this, axis);
    return new IVec3(axis == 0 ? value : x, axis == 1 ? value : y, axis == 2 ? value : z);
  }

  @Override
  public IVec3 shift(int axis, int by) {
    Indices.checkAxis(this, axis);
    return new IVec3(axis == 0 ? x + by : x, axis == 1 ? y + by : y, axis == 2 ? z + by : z);
  }

  /** A copy with x replaced. */
  public IVec3 withX(int value) {
    return new IVec3(value, y, z);
  }

  /** A copy with y replaced. */
  public IVec3 withY(int value) {
    return new IVec3(x, value, z);
  }

  /** A copy with z replaced. */
  public IVec3 withZ(int value) {
    return new IVec3(x, y, value);
  }

  /** The sum. */
  public IVec3 add(IVec3 v) {
    return new IVec3(x + v.x, y + v.y, z + v.z);
  }

  @Override
  public IVec3 add(Index other) {
    Indices.checkSameRank(this, other);
    return add(new IVec3(other.get(0), other.get(1), other.get(2)));
  }

  @Override
  public IVec3 add(int s) {
    return new IVec3(x + s, y + s, z + s);
  }

  /** The difference. */
  public IVec3 sub(IVec3 v) {
    return new IVec3(x - v.x, y - v.y, z - v.z);
  }

  @Override
  public IVec3 sub(Index other) {
    Indices.checkSameRank(this, other);
    return sub(new IVec3(other.get(0), other.get(1), other.get(2)));
  }

  @Override
  public IVec3 sub(int s) {
    return new IVec3(x - s, y - s, z - s);
  }

  /** The component-wise product. */
  public IVec3 mul(IVec3 v) {
    return new IVec3(x * v.x, y * v.y, z * v.z);
  }

  @Override
  public IVec3 mul(Index other) {
    Indices.checkSameRank(this, other);
    return mul(new IVec3(other.get(0), other.get(1), other.get(2)));
  }

  @Override
  public IVec3 mul(int s) {
    return new IVec3(x * s, y * s, z * s);
  }

  /** The component-wise quotient, rounded towards zero. */
  public IVec3 div(IVec3 v) {
    return new IVec3(x / v.x, y / v.y, z / v.z);
  }

  /** Divides each component by {@code s}, rounding towards zero. */
  public IVec3 div(int s) {
    return new IVec3(x / s, y / s, z / s);
  }

  /** The component-wise quotient, rounded down. */
  public IVec3 floorDiv(IVec3 v) {
    return new IVec3(Math.floorDiv(x, v.x), Math.floorDiv(y, v.y), Math.floorDiv(z, v.z));
  }

  @Override
  public IVec3 floorDiv(Index other) {
    Indices.checkSameRank(this, other);
    return floorDiv(new IVec3(other.get(0), other.get(1), other.get(2)));
  }

  @Override
  public IVec3 floorDiv(int s) {
    return new IVec3(Math.floorDiv(x, s), Math.floorDiv(y, s), Math.floorDiv(z, s));
  }

  /** What {@code floorDiv} leaves over, with the sign of the divisor. */
  public IVec3 floorMod(IVec3 v) {
    return new IVec3(Math.floorMod(x, v.x), Math.floorMod(y, v.y), Math.floorMod(z, v.z));
  }

  /** Each component modulo {@code s}, with the sign of {@code s}. */
  public IVec3 floorMod(int s) {
    return new IVec3(Math.floorMod(x, s), Math.floorMod(y, s), Math.floorMod(z, s));
  }

  /** The smaller of each pair of components. */
  public IVec3 min(IVec3 v) {
    return new IVec3(Math.min(x, v.x), Math.min(y, v.y), Math.min(z, v.z));
  }

  /** Lowers each component to at most {@code s}. */
  public IVec3 min(int s) {
    return new IVec3(Math.min(x, s), Math.min(y, s), Math.min(z, s));
  }

  /** The larger of each pair of components. */
  public IVec3 max(IVec3 v) {
    return new IVec3(Math.max(x, v.x), Math.max(y, v.y), Math.max(z, v.z));
  }

  /** Raises each component to at least {@code s}. */
  public IVec3 max(int s) {
    return new IVec3(Math.max(x, s), Math.max(y, s), Math.max(z, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public IVec3 clamp(IVec3 low, IVec3 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public IVec3 clamp(int low, int high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public IVec3 neg() {
    return new IVec3(-x, -y, -z);
  }

  /** The magnitude of each component. */
  public IVec3 abs() {
    return new IVec3(Math.abs(x), Math.abs(y), Math.abs(z));
  }

  /** The sum of the components, from left to right. */
  public int sum() {
    return x + y + z;
  }

  /** The product of the components, from left to right. */
  public int product() {
    return x * y * z;
  }

  /** The smallest component. */
  public int minComponent() {
    return Math.min(Math.min(x, y), z);
  }

  /** The largest component. */
  public int maxComponent() {
    return Math.max(Math.max(x, y), z);
  }

  /** The dot product. */
  public int dot(IVec3 v) {
    return x * v.x + y * v.y + z * v.z;
  }

  /** The right-handed cross product. */
  public IVec3 cross(IVec3 v) {
    return new IVec3(y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x);
  }

  /** The dot product with itself. */
  public int lengthSquared() {
    return dot(this);
  }

  /** The Euclidean length, computed in floats so that it does not wrap. */
  public float length() {
    return toFloat().length();
  }

  /** The Euclidean distance to {@code v}, computed in floats. */
  public float distance(IVec3 v) {
    return toFloat().distance(v.toFloat());
  }

  /** The vector (x, y). */
  public IVec2 xy() {
    return new IVec2(x, y);
  }

  /** The vector (x, z). */
  public IVec2 xz() {
    return new IVec2(x, z);
  }

  /** The vector (y, z). */
  public IVec2 yz() {
    return new IVec2(y, z);
  }

  /** The vector (y, z, x). */
  public IVec3 yzx() {
    return new IVec3(y, z, x);
  }

  /** The vector (z, x, y). */
  public IVec3 zxy() {
    return new IVec3(z, x, y);
  }

  /** The vector (z, y, x). */
  public IVec3 zyx() {
    return new IVec3(z, y, x);
  }

  /** Each component rounded to the nearest float. */
  public Vec3 toFloat() {
    return new Vec3((float) x, (float) y, (float) z);
  }

  /** The same vector in doubles. */
  public DVec3 toDouble() {
    return new DVec3(x, y, z);
  }

  @Override
  public int[] toArray() {
    return new int[] {x, y, z};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ", " + z + ")";
  }
}
