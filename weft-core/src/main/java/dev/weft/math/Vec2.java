package dev.weft.math;

/** An immutable vector of two floats. Arithmetic is component-wise unless stated. */
public record Vec2(float x, float y) {
  /** All zeros. */
  public static final Vec2 ZERO = new Vec2(0, 0);

  /** All ones. */
  public static final Vec2 ONE = new Vec2(1, 1);

  /** The unit vector along x. */
  public static final Vec2 UNIT_X = new Vec2(1, 0);

  /** The unit vector along y. */
  public static final Vec2 UNIT_Y = new Vec2(0, 1);

  /**
   * Component {@code i}, counting from 0; any other number throws {@link
   * IndexOutOfBoundsException}.
   */
  public float get(int i) {
    return switch (i) {
      case 0 -> x;
      case 1 -> y;
      default -> throw noComponent(i);
    };
  }

  /** A copy with component {@code i} replaced; a bad {@code i} throws as in {@link #get}. */
  public Vec2 with(int i, float value) {
    if (i < 0 || i >= 2) {
      throw noComponent(i);
    }
    return new Vec2(i == 0 ? value : x, i == 1 ? value : y);
  }

  /** A copy with x replaced. */
  public Vec2 withX(float value) {
    return new Vec2(value, y);
  }

  /** A copy with y replaced. */
  public Vec2 withY(float value) {
    return new Vec2(x, value);
  }

  /** The sum. */
  public Vec2 add(Vec2 v) {
    return new Vec2(x + v.x, y + v.y);
  }

  /** Adds {@code s} to each component. */
  public Vec2 add(float s) {
    return new Vec2(x + s, y + s);
  }

  /** The difference. */
  public Vec2 sub(Vec2 v) {
    return new Vec2(x - v.x, y - v.y);
  }

  /** Subtracts {@code s} from each component. */
  public Vec2 sub(float s) {
    return new Vec2(x - s, y - s);
  }

  /** The component-wise product. */
  public Vec2 mul(Vec2 v) {
    return new Vec2(x * v.x, y * v.y);
  }

  /** Multiplies each component by {@code s}. */
  public Vec2 mul(float s) {
    return new Vec2(x * s, y * s);
  }

  /** The component-wise quotient. */
  public Vec2 div(Vec2 v) {
    return new Vec2(x / v.x, y / v.y);
  }

  /** Divides each component by {@code s}; a true division, not a product with {@code 1 / s}. */
  public Vec2 div(float s) {
    return new Vec2(x / s, y / s);
  }

  /** The smaller of each pair of components. */
  public Vec2 min(Vec2 v) {
    return new Vec2(Math.min(x, v.x), Math.min(y, v.y));
  }

  /** Lowers each component to at most {@code s}. */
  public Vec2 min(float s) {
    return new Vec2(Math.min(x, s), Math.min(y, s));
  }

  /** The larger of each pair of components. */
  public Vec2 max(Vec2 v) {
    return new Vec2(Math.max(x, v.x), Math.max(y, v.y));
  }

  /** Raises each component to at least {@code s}. */
  public Vec2 max(float s) {
    return new Vec2(Math.max(x, s), Math.max(y, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public Vec2 clamp(Vec2 low, Vec2 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public Vec2 clamp(float low, float high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public Vec2 neg() {
    return new Vec2(-x, -y);
  }

  /** The magnitude of each component. */
  public Vec2 abs() {
    return new Vec2(Math.abs(x), Math.abs(y));
  }

  /** Each component rounded down. */
  public Vec2 floor() {
    return new Vec2(Maths.floor(x), Maths.floor(y));
  }

  /** Each component rounded up. */
  public Vec2 ceil() {
    return new Vec2(Maths.ceil(x), Maths.ceil(y));
  }

  /** What each component has above its floor. */
  public Vec2 fract() {
    return sub(floor());
  }

  /** The linear blend that is this vector at {@code t = 0} and {@code v} at {@code t = 1}. */
  public Vec2 mix(Vec2 v, float t) {
    return new Vec2(Maths.mix(x, v.x, t), Maths.mix(y, v.y, t));
  }

  /** The sum of the components, from left to right. */
  public float sum() {
    return x + y;
  }

  /** The product of the components, from left to right. */
  public float product() {
    return x * y;
  }

  /** The smallest component. */
  public float minComponent() {
    return Math.min(x, y);
  }

  /** The largest component. */
  public float maxComponent() {
    return Math.max(x, y);
  }

  /** The dot product, summed from left to right and never fused. */
  public float dot(Vec2 v) {
    return x * v.x + y * v.y;
  }

  /**
   * The z component of the cross product: positive if {@code v} lies anticlockwise of this vector.
   */
  public float cross(Vec2 v) {
    return x * v.y - y * v.x;
  }

  /** This vector turned a quarter turn from x towards y. */
  public Vec2 perpendicular() {
    return new Vec2(-y, x);
  }

  /** The matrix with {@code get(i) * v.get(j)} in row i and column j. */
  public Mat2 outer(Vec2 v) {
    return Mat2.ofRows(v.mul(x), v.mul(y));
  }

  /** The dot product with itself. */
  public float lengthSquared() {
    return dot(this);
  }

  /** The Euclidean length. It overflows and underflows where {@link #lengthSquared} does. */
  public float length() {
    return Maths.sqrt(lengthSquared());
  }

  /** The Euclidean distance to {@code v}. */
  public float distance(Vec2 v) {
    return sub(v).length();
  }

  /** The squared distance to {@code v}. */
  public float distanceSquared(Vec2 v) {
    return sub(v).lengthSquared();
  }

  /** This vector divided by its length; NaNs for the zero vector. */
  public Vec2 normalize() {
    return div(length());
  }

  /** As {@link #normalize}, but {@code fallback} if the length is zero. */
  public Vec2 normalizeOr(Vec2 fallback) {
    float length = length();
    return length == 0 ? fallback : div(length);
  }

  /** This direction after it bounces off a surface with the unit {@code normal}. */
  public Vec2 reflect(Vec2 normal) {
    return sub(normal.mul(2 * dot(normal)));
  }

  /**
   * This unit direction after it crosses a surface whose unit {@code normal} faces it, or zero on
   * total internal reflection. {@code eta} is the refractive index left over the index entered.
   */
  public Vec2 refract(Vec2 normal, float eta) {
    float cosine = dot(normal);
    float k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? ZERO : mul(eta).sub(normal.mul(eta * cosine + Maths.sqrt(k)));
  }

  /** Whether no component is infinite or NaN. */
  public boolean isFinite() {
    return Math.abs(x) <= Float.MAX_VALUE && Math.abs(y) <= Float.MAX_VALUE;
  }

  /** The vector (y, x). */
  public Vec2 yx() {
    return new Vec2(y, x);
  }

  /** Each component truncated towards zero, as by Java's cast. */
  public IVec2 toInt() {
    return new IVec2((int) x, (int) y);
  }

  /** Each component rounded down: the grid cell that holds this point. */
  public IVec2 floorToInt() {
    return floor().toInt();
  }

  /** The same vector in doubles. */
  public DVec2 toDouble() {
    return new DVec2(x, y);
  }

  /** The components in a new array. */
  public float[] toArray() {
    return new float[] {x, y};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ")";
  }

  private static IndexOutOfBoundsException noComponent(int i) {
    return new IndexOutOfBoundsException("Vec2 has no component " + i);
  }
}
