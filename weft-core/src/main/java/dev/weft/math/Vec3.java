package dev.weft.math;

/** An immutable vector of three floats. Arithmetic is component-wise unless stated. */
public record Vec3(float x, float y, float z) {
  /** All zeros. */
  public static final Vec3 ZERO = new Vec3(0, 0, 0);

  /** All ones. */
  public static final Vec3 ONE = new Vec3(1, 1, 1);

  /** The unit vector along x. */
  public static final Vec3 UNIT_X = new Vec3(1, 0, 0);

  /** The unit vector along y. */
  public static final Vec3 UNIT_Y = new Vec3(0, 1, 0);

  /** The unit vector along z. */
  public static final Vec3 UNIT_Z = new Vec3(0, 0, 1);

  /**
   * Component {@code i}, counting from 0; any other number throws {@link
   * IndexOutOfBoundsException}.
   */
  public float get(int i) {
    return switch (i) {
      case 0 -> x;
      case 1 -> y;
      case 2 -> z;
      default -> throw noComponent(i);
    };
  }

  /** A copy with component {@code i} replaced; a bad {@code i} throws as in {@link #get}. */
  public Vec3 with(int i, float value) {
    if (i < 0 || i >= 3) {
      throw noComponent(i);
    }
    return new Vec3(i == 0 ? value : x, i == 1 ? value : y, i == 2 ? value : z);
  }

  /** A copy with x replaced. */
  public Vec3 withX(float value) {
    return new Vec3(value, y, z);
  }

  /** A copy with y replaced. */
  public Vec3 withY(float value) {
    return new Vec3(x, value, z);
  }

  /** A copy with z replaced. */
  public Vec3 withZ(float value) {
    return new Vec3(x, y, value);
  }

  /** The sum. */
  public Vec3 add(Vec3 v) {
    return new Vec3(x + v.x, y + v.y, z + v.z);
  }

  /** Adds {@code s} to each component. */
  public Vec3 add(float s) {
    return new Vec3(x + s, y + s, z + s);
  }

  /** The difference. */
  public Vec3 sub(Vec3 v) {
    return new Vec3(x - v.x, y - v.y, z - v.z);
  }

  /** Subtracts {@code s} from each component. */
  public Vec3 sub(float s) {
    return new Vec3(x - s, y - s, z - s);
  }

  /** The component-wise product. */
  public Vec3 mul(Vec3 v) {
    return new Vec3(x * v.x, y * v.y, z * v.z);
  }

  /** Multiplies each component by {@code s}. */
  public Vec3 mul(float s) {
    return new Vec3(x * s, y * s, z * s);
  }

  /** The component-wise quotient. */
  public Vec3 div(Vec3 v) {
    return new Vec3(x / v.x, y / v.y, z / v.z);
  }

  /** Divides each component by {@code s}; a true division, not a product with {@code 1 / s}. */
  public Vec3 div(float s) {
    return new Vec3(x / s, y / s, z / s);
  }

  /** The smaller of each pair of components. */
  public Vec3 min(Vec3 v) {
    return new Vec3(Math.min(x, v.x), Math.min(y, v.y), Math.min(z, v.z));
  }

  /** Lowers each component to at most {@code s}. */
  public Vec3 min(float s) {
    return new Vec3(Math.min(x, s), Math.min(y, s), Math.min(z, s));
  }

  /** The larger of each pair of components. */
  public Vec3 max(Vec3 v) {
    return new Vec3(Math.max(x, v.x), Math.max(y, v.y), Math.max(z, v.z));
  }

  /** Raises each component to at least {@code s}. */
  public Vec3 max(float s) {
    return new Vec3(Math.max(x, s), Math.max(y, s), Math.max(z, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public Vec3 clamp(Vec3 low, Vec3 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public Vec3 clamp(float low, float high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public Vec3 neg() {
    return new Vec3(-x, -y, -z);
  }

  /** The magnitude of each component. */
  public Vec3 abs() {
    return new Vec3(Math.abs(x), Math.abs(y), Math.abs(z));
  }

  /** Each component rounded down. */
  public Vec3 floor() {
    return new Vec3(Maths.floor(x), Maths.floor(y), Maths.floor(z));
  }

  /** Each component rounded up. */
  public Vec3 ceil() {
    return new Vec3(Maths.ceil(x), Maths.ceil(y), Maths.ceil(z));
  }

  /** What each component has above its floor. */
  public Vec3 fract() {
    return sub(floor());
  }

  /** The linear blend that is this vector at {@code t = 0} and {@code v} at {@code t = 1}. */
  public Vec3 mix(Vec3 v, float t) {
    return new Vec3(Maths.mix(x, v.x, t), Maths.mix(y, v.y, t), Maths.mix(z, v.z, t));
  }

  /** The sum of the components, from left to right. */
  public float sum() {
    return x + y + z;
  }

  /** The product of the components, from left to right. */
  public float product() {
    return x * y * z;
  }

  /** The smallest component. */
  public float minComponent() {
    return Math.min(Math.min(x, y), z);
  }

  /** The largest component. */
  public float maxComponent() {
    return Math.max(Math.max(x, y), z);
  }

  /** The dot product, summed from left to right and never fused. */
  public float dot(Vec3 v) {
    return x * v.x + y * v.y + z * v.z;
  }

  /** The right-handed cross product. */
  public Vec3 cross(Vec3 v) {
    return new Vec3(y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x);
  }

  /** The matrix with {@code get(i) * v.get(j)} in row i and column j. */
  public Mat3 outer(Vec3 v) {
    return Mat3.ofRows(v.mul(x), v.mul(y), v.mul(z));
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
  public float distance(Vec3 v) {
    return sub(v).length();
  }

  /** The squared distance to {@code v}. */
  public float distanceSquared(Vec3 v) {
    return sub(v).lengthSquared();
  }

  /** This vector divided by its length; NaNs for the zero vector. */
  public Vec3 normalize() {
    return div(length());
  }

  /** As {@link #normalize}, but {@code fallback} if the length is zero. */
  public Vec3 normalizeOr(Vec3 fallback) {
    float length = length();
    return length == 0 ? fallback : div(length);
  }

  /** This direction after it bounces off a surface with the unit {@code normal}. */
  public Vec3 reflect(Vec3 normal) {
    return sub(normal.mul(2 * dot(normal)));
  }

  /**
   * This unit direction after it crosses a surface whose unit {@code normal} faces it, or zero on
   * total internal reflection. {@code eta} is the refractive index left over the index entered.
   */
  public Vec3 refract(Vec3 normal, float eta) {
    float cosine = dot(normal);
    float k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? ZERO : mul(eta).sub(normal.mul(eta * cosine + Maths.sqrt(k)));
  }

  /** Whether no component is infinite or NaN. */
  public boolean isFinite() {
    return Math.abs(x) <= Float.MAX_VALUE
        && Math.abs(y) <= Float.MAX_VALUE
        && Math.abs(z) <= Float.MAX_VALUE;
  }

  /** The vector (x, y). */
  public Vec2 xy() {
    return new Vec2(x, y);
  }

  /** The vector (x, z). */
  public Vec2 xz() {
    return new Vec2(x, z);
  }

  /** The vector (y, z). */
  public Vec2 yz() {
    return new Vec2(y, z);
  }

  /** The vector (y, z, x). */
  public Vec3 yzx() {
    return new Vec3(y, z, x);
  }

  /** The vector (z, x, y). */
  public Vec3 zxy() {
    return new Vec3(z, x, y);
  }

  /** The vector (z, y, x). */
  public Vec3 zyx() {
    return new Vec3(z, y, x);
  }

  /** Each component truncated towards zero, as by Java's cast. */
  public IVec3 toInt() {
    return new IVec3((int) x, (int) y, (int) z);
  }

  /** Each component rounded down: the grid cell that holds this point. */
  public IVec3 floorToInt() {
    return floor().toInt();
  }

  /** The same vector in doubles. */
  public DVec3 toDouble() {
    return new DVec3(x, y, z);
  }

  /** The components in a new array. */
  public float[] toArray() {
    return new float[] {x, y, z};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ", " + z + ")";
  }

  private static IndexOutOfBoundsException noComponent(int i) {
    return new IndexOutOfBoundsException("Vec3 has no component " + i);
  }
}
