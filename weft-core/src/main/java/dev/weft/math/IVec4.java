package dev.weft.math;

/**
 * An immutable vector of four ints, which is also the {@link Index} of rank 4. Arithmetic is
 * component-wise and wraps on overflow.
 */
public record IVec4(int x, int y, int z, int w) implements Index {
  /** All zeros. */
  public static final IVec4 ZERO = new IVec4(0, 0, 0, 0);

  /** All ones. */
  public static final IVec4 ONE = new IVec4(1, 1, 1, 1);

  /** The unit vector along x. */
  public static final IVec4 UNIT_X = new IVec4(1, 0, 0, 0);

  /** The unit vector along y. */
  public static final IVec4 UNIT_Y = new IVec4(0, 1, 0, 0);

  /** The unit vector along z. */
  public static final IVec4 UNIT_Z = new IVec4(0, 0, 1, 0);

  /** The unit vector along w. */
  public static final IVec4 UNIT_W = new IVec4(0, 0, 0, 1);

  @Override
  public int rank() {
    return 4;
  }

  @Override
  public int get(int axis) {
    return switch (axis) {
      case 0 -> x;
      case 1 -> y;
      case 2 -> z;
      case 3 -> w;
      default -> throw new IndexOutOfBoundsException("An index of rank 4 has no axis " + axis);
    };
  }

  @Override
  public IVec4 with(int axis, int value) {
    Indices.checkAxis(this, axis);
    return new IVec4(
        axis == 0 ? value : x, axis == 1 ? value : y, axis == 2 ? value : z, axis == 3 ? value : w);
  }

  @Override
  public IVec4 shift(int axis, int by) {
    Indices.checkAxis(this, axis);
    return new IVec4(
        axis == 0 ? x + by : x,
        axis == 1 ? y + by : y,
        axis == 2 ? z + by : z,
        axis == 3 ? w + by : w);
  }

  /** A copy with x replaced. */
  public IVec4 withX(int value) {
    return new IVec4(value, y, z, w);
  }

  /** A copy with y replaced. */
  public IVec4 withY(int value) {
    return new IVec4(x, value, z, w);
  }

  /** A copy with z replaced. */
  public IVec4 withZ(int value) {
    return new IVec4(x, y, value, w);
  }

  /** A copy with w replaced. */
  public IVec4 withW(int value) {
    return new IVec4(x, y, z, value);
  }

  /** The sum. */
  public IVec4 add(IVec4 v) {
    return new IVec4(x + v.x, y + v.y, z + v.z, w + v.w);
  }

  @Override
  public IVec4 add(Index other) {
    Indices.checkSameRank(this, other);
    return add(new IVec4(other.get(0), other.get(1), other.get(2), other.get(3)));
  }

  @Override
  public IVec4 add(int s) {
    return new IVec4(x + s, y + s, z + s, w + s);
  }

  /** The difference. */
  public IVec4 sub(IVec4 v) {
    return new IVec4(x - v.x, y - v.y, z - v.z, w - v.w);
  }

  @Override
  public IVec4 sub(Index other) {
    Indices.checkSameRank(this, other);
    return sub(new IVec4(other.get(0), other.get(1), other.get(2), other.get(3)));
  }

  @Override
  public IVec4 sub(int s) {
    return new IVec4(x - s, y - s, z - s, w - s);
  }

  /** The component-wise product. */
  public IVec4 mul(IVec4 v) {
    return new IVec4(x * v.x, y * v.y, z * v.z, w * v.w);
  }

  @Override
  public IVec4 mul(Index other) {
    Indices.checkSameRank(this, other);
    return mul(new IVec4(other.get(0), other.get(1), other.get(2), other.get(3)));
  }

  @Override
  public IVec4 mul(int s) {
    return new IVec4(x * s, y * s, z * s, w * s);
  }

  /** The component-wise quotient, rounded towards zero. */
  public IVec4 div(IVec4 v) {
    return new IVec4(x / v.x, y / v.y, z / v.z, w / v.w);
  }

  /** Divides each component by {@code s}, rounding towards zero. */
  public IVec4 div(int s) {
    return new IVec4(x / s, y / s, z / s, w / s);
  }

  /** The component-wise quotient, rounded down. */
  public IVec4 floorDiv(IVec4 v) {
    return new IVec4(
        Math.floorDiv(x, v.x), Math.floorDiv(y, v.y), Math.floorDiv(z, v.z), Math.floorDiv(w, v.w));
  }

  @Override
  public IVec4 floorDiv(Index other) {
    Indices.checkSameRank(this, other);
    return floorDiv(new IVec4(other.get(0), other.get(1), other.get(2), other.get(3)));
  }

  @Override
  public IVec4 floorDiv(int s) {
    return new IVec4(
        Math.floorDiv(x, s), Math.floorDiv(y, s), Math.floorDiv(z, s), Math.floorDiv(w, s));
  }

  /** What {@code floorDiv} leaves over, with the sign of the divisor. */
  public IVec4 floorMod(IVec4 v) {
    return new IVec4(
        Math.floorMod(x, v.x), Math.floorMod(y, v.y), Math.floorMod(z, v.z), Math.floorMod(w, v.w));
  }

  /** Each component modulo {@code s}, with the sign of {@code s}. */
  public IVec4 floorMod(int s) {
    return new IVec4(
        Math.floorMod(x, s), Math.floorMod(y, s), Math.floorMod(z, s), Math.floorMod(w, s));
  }

  /** The smaller of each pair of components. */
  public IVec4 min(IVec4 v) {
    return new IVec4(Math.min(x, v.x), Math.min(y, v.y), Math.min(z, v.z), Math.min(w, v.w));
  }

  /** Lowers each component to at most {@code s}. */
  public IVec4 min(int s) {
    return new IVec4(Math.min(x, s), Math.min(y, s), Math.min(z, s), Math.min(w, s));
  }

  /** The larger of each pair of components. */
  public IVec4 max(IVec4 v) {
    return new IVec4(Math.max(x, v.x), Math.max(y, v.y), Math.max(z, v.z), Math.max(w, v.w));
  }

  /** Raises each component to at least {@code s}. */
  public IVec4 max(int s) {
    return new IVec4(Math.max(x, s), Math.max(y, s), Math.max(z, s), Math.max(w, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public IVec4 clamp(IVec4 low, IVec4 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public IVec4 clamp(int low, int high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public IVec4 neg() {
    return new IVec4(-x, -y, -z, -w);
  }

  /** The magnitude of each component. */
  public IVec4 abs() {
    return new IVec4(Math.abs(x), Math.abs(y), Math.abs(z), Math.abs(w));
  }

  /** The sum of the components, from left to right. */
  public int sum() {
    return x + y + z + w;
  }

  /** The product of the components, from left to right. */
  public int product() {
    return x * y * z * w;
  }

  /** The smallest component. */
  public int minComponent() {
    return Math.min(Math.min(x, y), Math.min(z, w));
  }

  /** The largest component. */
  public int maxComponent() {
    return Math.max(Math.max(x, y), Math.max(z, w));
  }

  /** The dot product. */
  public int dot(IVec4 v) {
    return x * v.x + y * v.y + z * v.z + w * v.w;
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
  public float distance(IVec4 v) {
    return toFloat().distance(v.toFloat());
  }

  /** The vector (x, y). */
  public IVec2 xy() {
    return new IVec2(x, y);
  }

  /** The vector (z, w). */
  public IVec2 zw() {
    return new IVec2(z, w);
  }

  /** The vector (x, y, z). */
  public IVec3 xyz() {
    return new IVec3(x, y, z);
  }

  /** The vector (w, z, y, x). */
  public IVec4 wzyx() {
    return new IVec4(w, z, y, x);
  }

  /** Each component rounded to the nearest float. */
  public Vec4 toFloat() {
    return new Vec4((float) x, (float) y, (float) z, (float) w);
  }

  /** The same vector in doubles. */
  public DVec4 toDouble() {
    return new DVec4(x, y, z, w);
  }

  @Override
  public int[] toArray() {
    return new int[] {x, y, z, w};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ", " + z + ", " + w + ")";
  }
}
