package dev.weft.math;

/**
 * An immutable vector of two ints, which is also the {@link Index} of rank 2. Arithmetic is
 * component-wise and wraps on overflow.
 */
public record IVec2(int x, int y) implements Index {
  /** All zeros. */
  public static final IVec2 ZERO = new IVec2(0, 0);

  /** All ones. */
  public static final IVec2 ONE = new IVec2(1, 1);

  /** The unit vector along x. */
  public static final IVec2 UNIT_X = new IVec2(1, 0);

  /** The unit vector along y. */
  public static final IVec2 UNIT_Y = new IVec2(0, 1);

  @Override
  public int rank() {
    return 2;
  }

  @Override
  public int get(int axis) {
    return switch (axis) {
      case 0 -> x;
      case 1 -> y;
      default -> throw new IndexOutOfBoundsException("An index of rank 2 has no axis " + axis);
    };
  }

  @Override
  public IVec2 with(int axis, int value) {
    Indices.checkAxis(this, axis);
    return new IVec2(axis == 0 ? value : x, axis == 1 ? value : y);
  }

  @Override
  public IVec2 shift(int axis, int by) {
    Indices.checkAxis(this, axis);
    return new IVec2(axis == 0 ? x + by : x, axis == 1 ? y + by : y);
  }

  /** A copy with x replaced. */
  public IVec2 withX(int value) {
    return new IVec2(value, y);
  }

  /** A copy with y replaced. */
  public IVec2 withY(int value) {
    return new IVec2(x, value);
  }

  /** The sum. */
  public IVec2 add(IVec2 v) {
    return new IVec2(x + v.x, y + v.y);
  }

  @Override
  public IVec2 add(Index other) {
    Indices.checkSameRank(this, other);
    return add(new IVec2(other.get(0), other.get(1)));
  }

  @Override
  public IVec2 add(int s) {
    return new IVec2(x + s, y + s);
  }

  /** The difference. */
  public IVec2 sub(IVec2 v) {
    return new IVec2(x - v.x, y - v.y);
  }

  @Override
  public IVec2 sub(Index other) {
    Indices.checkSameRank(this, other);
    return sub(new IVec2(other.get(0), other.get(1)));
  }

  @Override
  public IVec2 sub(int s) {
    return new IVec2(x - s, y - s);
  }

  /** The component-wise product. */
  public IVec2 mul(IVec2 v) {
    return new IVec2(x * v.x, y * v.y);
  }

  @Override
  public IVec2 mul(Index other) {
    Indices.checkSameRank(this, other);
    return mul(new IVec2(other.get(0), other.get(1)));
  }

  @Override
  public IVec2 mul(int s) {
    return new IVec2(x * s, y * s);
  }

  /** The component-wise quotient, rounded towards zero. */
  public IVec2 div(IVec2 v) {
    return new IVec2(x / v.x, y / v.y);
  }

  /** Divides each component by {@code s}, rounding towards zero. */
  public IVec2 div(int s) {
    return new IVec2(x / s, y / s);
  }

  /** The component-wise quotient, rounded down. */
  public IVec2 floorDiv(IVec2 v) {
    return new IVec2(Math.floorDiv(x, v.x), Math.floorDiv(y, v.y));
  }

  @Override
  public IVec2 floorDiv(Index other) {
    Indices.checkSameRank(this, other);
    return floorDiv(new IVec2(other.get(0), other.get(1)));
  }

  @Override
  public IVec2 floorDiv(int s) {
    return new IVec2(Math.floorDiv(x, s), Math.floorDiv(y, s));
  }

  /** What {@code floorDiv} leaves over, with the sign of the divisor. */
  public IVec2 floorMod(IVec2 v) {
    return new IVec2(Math.floorMod(x, v.x), Math.floorMod(y, v.y));
  }

  /** Each component modulo {@code s}, with the sign of {@code s}. */
  public IVec2 floorMod(int s) {
    return new IVec2(Math.floorMod(x, s), Math.floorMod(y, s));
  }

  /** The smaller of each pair of components. */
  public IVec2 min(IVec2 v) {
    return new IVec2(Math.min(x, v.x), Math.min(y, v.y));
  }

  /** Lowers each component to at most {@code s}. */
  public IVec2 min(int s) {
    return new IVec2(Math.min(x, s), Math.min(y, s));
  }

  /** The larger of each pair of components. */
  public IVec2 max(IVec2 v) {
    return new IVec2(Math.max(x, v.x), Math.max(y, v.y));
  }

  /** Raises each component to at least {@code s}. */
  public IVec2 max(int s) {
    return new IVec2(Math.max(x, s), Math.max(y, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public IVec2 clamp(IVec2 low, IVec2 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public IVec2 clamp(int low, int high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public IVec2 neg() {
    return new IVec2(-x, -y);
  }

  /** The magnitude of each component. */
  public IVec2 abs() {
    return new IVec2(Math.abs(x), Math.abs(y));
  }

  /** The sum of the components, from left to right. */
  public int sum() {
    return x + y;
  }

  /** The product of the components, from left to right. */
  public int product() {
    return x * y;
  }

  /** The smallest component. */
  public int minComponent() {
    return Math.min(x, y);
  }

  /** The largest component. */
  public int maxComponent() {
    return Math.max(x, y);
  }

  /** The dot product. */
  public int dot(IVec2 v) {
    return x * v.x + y * v.y;
  }

  /**
   * The z component of the cross product: positive if {@code v} lies anticlockwise of this vector.
   */
  public int cross(IVec2 v) {
    return x * v.y - y * v.x;
  }

  /** This vector turned a quarter turn from x towards y. */
  public IVec2 perpendicular() {
    return new IVec2(-y, x);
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
  public float distance(IVec2 v) {
    return toFloat().distance(v.toFloat());
  }

  /** The vector (y, x). */
  public IVec2 yx() {
    return new IVec2(y, x);
  }

  /** Each component rounded to the nearest float. */
  public Vec2 toFloat() {
    return new Vec2((float) x, (float) y);
  }

  /** The same vector in doubles. */
  public DVec2 toDouble() {
    return new DVec2(x, y);
  }

  @Override
  public int[] toArray() {
    return new int[] {x, y};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ")";
  }
}
