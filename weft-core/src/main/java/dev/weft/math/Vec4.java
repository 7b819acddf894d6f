package dev.weft.math;

/** An immutable vector of four floats. Arithmetic is component-wise unless stated. */
public record Vec4(float x, float y, float z, float w) {
  /** All zeros. */
  public static final Vec4 ZERO = new Vec4(0, 0, 0, 0);

  /** All ones. */
  public static final Vec4 ONE = new Vec4(1, 1, 1, 1);

  /** The unit vector along x. */
  public static final Vec4 UNIT_X = new Vec4(1, 0, 0, 0);

  /** The unit vector along y. */
  public static final Vec4 UNIT_Y = new Vec4(0, 1, 0, 0);

  /** The unit vector along z. */
  public static final Vec4 UNIT_Z = new Vec4(0, 0, 1, 0);

  /** The unit vector along w. */
  public static final Vec4 UNIT_W = new Vec4(0, 0, 0, 1);

  /**
   * Component {@code i}, counting from 0; any other number throws {@link
   * IndexOutOfBoundsException}.
   */
  public float get(int i) {
    return switch (i) {
      case 0 -> x;
      case 1 -> y;
      case 2 -> z;
      case 3 -> w;
      default -> throw noComponent(i);
    };
  }

  /** A copy with component {@code i} replaced; a bad {@code i} throws as in {@link #get}. */
  public Vec4 with(int i, float value) {
    if (i < 0 || i >= 4) {
      throw noComponent(i);
    }
    return new Vec4(i == 0 ? value : x, i == 1 ? value : y, i == 2 ? value : z, i == 3 ? value : w);
  }

  /** A copy with x replaced. */
  public Vec4 withX(float value) {
    return new Vec4(value, y, z, w);
  }

  /** A copy with y replaced. */
  public Vec4 withY(float value) {
    return new Vec4(x, value, z, w);
  }

  /** A copy with z replaced. */
  public Vec4 withZ(float value) {
    return new Vec4(x, y, value, w);
  }

  /** A copy with w replaced. */
  public Vec4 withW(float value) {
    return new Vec4(x, y, z, value);
  }

  /** The sum. */
  public Vec4 add(Vec4 v) {
    return new Vec4(x + v.x, y + v.y, z + v.z, w + v.w);
  }

  /** Adds {@code s} to each component. */
  public Vec4 add(float s) {
    return new Vec4(x + s, y + s, z + s, w + s);
  }

  /** The difference. */
  public Vec4 sub(Vec4 v) {
    return new Vec4(x - v.x, y - v.y, z - v.z, w - v.w);
  }

  /** Subtracts {@code s} from each component. */
  public Vec4 sub(float s) {
    return new Vec4(x - s, y - s, z - s, w - s);
  }

  /** The component-wise product. */
  public Vec4 mul(Vec4 v) {
    return new Vec4(x * v.x, y * v.y, z * v.z, w * v.w);
  }

  /** Multiplies each component by {@code s}. */
  public Vec4 mul(float s) {
    return new Vec4(x * s, y * s, z * s, w * s);
  }

  /** The component-wise quotient. */
  public Vec4 div(Vec4 v) {
    return new Vec4(x / v.x, y / v.y, z / v.z, w / v.w);
  }

  /** Divides each component by {@code s}; a true division, not a product with {@code 1 / s}. */
  public Vec4 div(float s) {
    return new Vec4(x / s, y / s, z / s, w / s);
  }

  /** The smaller of each pair of components. */
  public Vec4 min(Vec4 v) {
    return new Vec4(Math.min(x, v.x), Math.min(y, v.y), Math.min(z, v.z), Math.min(w, v.w));
  }

  /** Lowers each component to at most {@code s}. */
  public Vec4 min(float s) {
    return new Vec4(Math.min(x, s), Math.min(y, s), Math.min(z, s), Math.min(w, s));
  }

  /** The larger of each pair of components. */
  public Vec4 max(Vec4 v) {
    return new Vec4(Math.max(x, v.x), Math.max(y, v.y), Math.max(z, v.z), Math.max(w, v.w));
  }

  /** Raises each component to at least {@code s}. */
  public Vec4 max(float s) {
    return new Vec4(Math.max(x, s), Math.max(y, s), Math.max(z, s), Math.max(w, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public Vec4 clamp(Vec4 low, Vec4 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public Vec4 clamp(float low, float high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public Vec4 neg() {
    return new Vec4(-x, -y, -z, -w);
  }

  /** The magnitude of each component. */
  public Vec4 abs() {
    return new Vec4(Math.abs(x), Math.abs(y), Math.abs(z), Math.abs(w));
  }

  /** Each component rounded down. */
  public Vec4 floor() {
    return new Vec4(Maths.floor(x), Maths.floor(y), Maths.floor(z), Maths.floor(w));
  }

  /** Each component rounded up. */
  public Vec4 ceil() {
    return new Vec4(Maths.ceil(x), Maths.ceil(y), Maths.ceil(z), Maths.ceil(w));
  }

  /** What each component has above its floor. */
  public Vec4 fract() {
    return sub(floor());
  }

  /** The linear blend that is this vector at {@code t = 0} and {@code v} at {@code t = 1}. */
  public Vec4 mix(Vec4 v, float t) {
    return new Vec4(
        Maths.mix(x, v.x, t), Maths.mix(y, v.y, t), Maths.mix(z, v.z, t), Maths.mix(w, v.w, t));
  }

  /** The sum of the components, from left to right. */
  public float sum() {
    return x + y + z + w;
  }

  /** The product of the components, from left to right. */
  public float product() {
    return x * y * z * w;
  }

  /** The smallest component. */
  public float minComponent() {
    return Math.min(Math.min(x, y), Math.min(z, w));
  }

  /** The largest component. */
  public float maxComponent() {
    return Math.max(Math.max(x, y), Math.max(z, w));
  }

  /** The dot product, summed from left to right and never fused. */
  public float dot(Vec4 v) {
    return x * v.x + y * v.y + z * v.z + w * v.w;
  }

  /** The matrix with {@code get(i) * v.get(j)} in row i and column j. */
  public Mat4 outer(Vec4 v) {
    return Mat4.ofRows(v.mul(x), v.mul(y), v.mul(z), v.mul(w));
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
  public float distance(Vec4 v) {
    return sub(v).length();
  }

  /** The squared distance to {@code v}. */
  public float distanceSquared(Vec4 v) {
    return sub(v).lengthSquared();
  }

  /** This vector divided by its length; NaNs for the zero vector. */
  public Vec4 normalize() {
    return div(length());
  }

  /** As {@link #normalize}, but {@code fallback} if the length is zero. */
  public Vec4 normalizeOr(Vec4 fallback) {
    float length = length();
    return length == 0 ? fallback : div(length);
  }

  /** This direction after it bounces off a surface with the unit {@code normal}. */
  public Vec4 reflect(Vec4 normal) {
    return sub(normal.mul(2 * dot(normal)));
  }

  /**
   * This unit direction after it crosses a surface whose unit {@code normal} faces it, or zero on
   * total internal reflection. {@code eta} is the refractive index left over the index entered.
   */
  public Vec4 refract(Vec4 normal, float eta) {
    float cosine = dot(normal);
    float k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? ZERO : mul(eta).sub(normal.mul(eta * cosine + Maths.sqrt(k)));
  }

  /** Whether no component is infinite or NaN. */
  public boolean isFinite() {
    return Math.abs(x) <= Float.MAX_VALUE
        && Math.abs(y) <= Float.MAX_VALUE
        && Math.abs(z) <= Float.MAX_VALUE
        && Math.abs(w) <= Float.MAX_VALUE;
  }

  /** The vector (x, y). */
  public Vec2 xy() {
    return new Vec2(x, y);
  }

  /** The vector (z, w). */
  public Vec2 zw() {
    return new Vec2(z, w);
  }

  /** The vector (x, y, z). */
  public Vec3 xyz() {
    return new Vec3(x, y, z);
  }

  /** The vector (w, z, y, x). */
  public Vec4 wzyx() {
    return new Vec4(w, z, y, x);
  }

  /** Each component truncated towards zero, as by Java's cast. */
  public IVec4 toInt() {
    return new IVec4((int) x, (int) y, (int) z, (int) w);
  }

  /** Each component rounded down: the grid cell that holds this point. */
  public IVec4 floorToInt() {
    return floor().toInt();
  }

  /** The same vector in doubles. */
  public DVec4 toDouble() {
    return new DVec4(x, y, z, w);
  }

  /** The components in a new array. */
  public float[] toArray() {
    return new float[] {x, y, z, w};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ", " + z + ", " + w + ")";
  }

  private static IndexOutOfBoundsException noComponent(int i) {
    return new IndexOutOfBoundsException("Vec4 has no component " + i);
  }
}
