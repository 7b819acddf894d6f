package dev.weft.math;

/** An immutable vector of three doubles. Arithmetic is component-wise unless stated. */
public record DVec3(double x, double y, double z) {
  /** All zeros. */
  public static final DVec3 ZERO = new DVec3(0, 0, 0);

  /** All ones. */
  public static final DVec3 ONE = new DVec3(1, 1, 1);

  /** The unit vector along x. */
  public static final DVec3 UNIT_X = new DVec3(1, 0, 0);

  /** The unit vector along y. */
  public static final DVec3 UNIT_Y = new DVec3(0, 1, 0);

  /** The unit vector along z. */
  public static final DVec3 UNIT_Z = new DVec3(0, 0, 1);

  /**
   * Component {@code i}, counting from 0; any other number throws {@link
   * IndexOutOfBoundsException}.
   */
  public double get(int i) {
    return switch (i) {
      case 0 -> x;
      case 1 -> y;
      case 2 -> z;
      default -> throw noComponent(i);
    };
  }

  /** A copy with component {@code i} replaced; a bad {@code i} throws as in {@link #get}. */
  public DVec3 with(int i, double value) {
    if (i < 0 || i >= 3) {
      throw noComponent(i);
    }
    return new DVec3(i == 0 ? value : x, i == 1 ? value : y, i == 2 ? value : z);
  }

  /** A copy with x replaced. */
  public DVec3 withX(double value) {
    return new DVec3(value, y, z);
  }

  /** A copy with y replaced. */
  public DVec3 withY(double value) {
    return new DVec3(x, value, z);
  }

  /** A copy with z replaced. */
  public DVec3 withZ(double value) {
    return new DVec3(x, y, value);
  }

  /** The sum. */
  public DVec3 add(DVec3 v) {
    return new DVec3(x + v.x, y + v.y, z + v.z);
  }

  /** Adds {@code s} to each component. */
  public DVec3 add(double s) {
    return new DVec3(x + s, y + s, z + s);
  }

  /** The difference. */
  public DVec3 sub(DVec3 v) {
    return new DVec3(x - v.x, y - v.y, z - v.z);
  }

  /** Subtracts {@code s} from each component. */
  public DVec3 sub(double s) {
    return new DVec3(x - s, y - s, z - s);
  }

  /** The component-wise product. */
  public DVec3 mul(DVec3 v) {
    return new DVec3(x * v.x, y * v.y, z * v.z);
  }

  /** Multiplies each component by {@code s}. */
  public DVec3 mul(double s) {
    return new DVec3(x * s, y * s, z * s);
  }

  /** The component-wise quotient. */
  public DVec3 div(DVec3 v) {
    return new DVec3(x / v.x, y / v.y, z / v.z);
  }

  /** Divides each component by {@code s}; a true division, not a product with {@code 1 / s}. */
  public DVec3 div(double s) {
    return new DVec3(x / s, y / s, z / s);
  }

  /** The smaller of each pair of components. */
  public DVec3 min(DVec3 v) {
    return new DVec3(Math.min(x, v.x), Math.min(y, v.y), Math.min(z, v.z));
  }

  /** Lowers each component to at most {@code s}. */
  public DVec3 min(double s) {
    return new DVec3(Math.min(x, s), Math.min(y, s), Math.min(z, s));
  }

  /** The larger of each pair of components. */
  public DVec3 max(DVec3 v) {
    return new DVec3(Math.max(x, v.x), Math.max(y, v.y), Math.max(z, v.z));
  }

  /** Raises each component to at least {@code s}. */
  public DVec3 max(double s) {
    return new DVec3(Math.max(x, s), Math.max(y, s), Math.max(z, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public DVec3 clamp(DVec3 low, DVec3 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public DVec3 clamp(double low, double high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public DVec3 neg() {
    return new DVec3(-x, -y, -z);
  }

  /** The magnitude of each component. */
  public DVec3 abs() {
    return new DVec3(Math.abs(x), Math.abs(y), Math.abs(z));
  }

  /** Each component rounded down. */
  public DVec3 floor() {
    return new DVec3(Maths.floor(x), Maths.floor(y), Maths.floor(z));
  }

  /** Each component rounded up. */
  public DVec3 ceil() {
    return new DVec3(Maths.ceil(x), Maths.ceil(y), Maths.ceil(z));
  }

  /** What each component has above its floor. */
  public DVec3 fract() {
    return sub(floor());
  }

  /** The linear blend that is this vector at {@code t = 0} and {@code v} at {@code t = 1}. */
  public DVec3 mix(DVec3 v, double t) {
    return new DVec3(Maths.mix(x, v.x, t), Maths.mix(y, v.y, t), Maths.mix(z, v.z, t));
  }

  /** The sum of the components, from left to right. */
  public double sum() {
    return x + y + z;
  }

  /** The product of the components, from left to right. */
  public double product() {
    return x * y * z;
  }

  /** The smallest component. */
  public double minComponent() {
    return Math.min(Math.min(x, y), z);
  }

  /** The largest component. */
  public double maxComponent() {
    return Math.max(Math.max(x, y), z);
  }

  /** The dot product, summed from left to right and never fused. */
  public double dot(DVec3 v) {
    return x * v.x + y * v.y + z * v.z;
  }

  /** The right-handed cross product. */
  public DVec3 cross(DVec3 v) {
    return new DVec3(y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x);
  }

  /** The matrix with {@code get(i) * v.get(j)} in row i and column j. */
  public DMat3 outer(DVec3 v) {
    return DMat3.ofRows(v.mul(x), v.mul(y), v.mul(z));
  }

  /** The dot product with itself. */
  public double lengthSquared() {
    return dot(this);
  }

  /** The Euclidean length. It overflows and underflows where {@link #lengthSquared} does. */
  public double length() {
    return Maths.sqrt(lengthSquared());
  }

  /** The Euclidean distance to {@code v}. */
  public double distance(DVec3 v) {
    return sub(v).length();
  }

  /** The squared distance to {@code v}. */
  public double distanceSquared(DVec3 v) {
    return sub(v).lengthSquared();
  }

  /** This vector divided by its length; NaNs for the zero vector. */
  public DVec3 normalize() {
    return div(length());
  }

  /** As {@link #normalize}, but {@code fallback} if the length is zero. */
  public DVec3 normalizeOr(DVec3 fallback) {
    double length = length();
    return length == 0 ? fallback : div(length);
  }

  /** This direction after it bounces off a surface with the unit {@code normal}. */
  public DVec3 reflect(DVec3 normal) {
    return sub(normal.mul(2 * dot(normal)));
  }

  /**
   * This unit direction after it crosses a surface whose unit {@code normal} faces it, or zero on
   * total internal reflection. {@code eta} is the refractive index left over the index entered.
   */
  public DVec3 refract(DVec3 normal, double eta) {
    double cosine = dot(normal);
    double k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? ZERO : mul(eta).sub(normal.mul(eta * cosine + Maths.sqrt(k)));
  }

  /** Whether no component is infinite or NaN. */
  public boolean isFinite() {
    return Math.abs(x) <= Double.MAX_VALUE
        && Math.abs(y) <= Double.MAX_VALUE
        && Math.abs(z) <= Double.MAX_VALUE;
  }

  /** The vector (x, y). */
  public DVec2 xy() {
    return new DVec2(x, y);
  }

  /** The vector (x, z). */
  public DVec2 xz() {
    return new DVec2(x, z);
  }

  /** The vector (y, z). */
  public DVec2 yz() {
    return new DVec2(y, z);
  }

  /** The vector (y, z, x). */
  public DVec3 yzx() {
    return new DVec3(y, z, x);
  }

  /** The vector (z, x, y). */
  public DVec3 zxy() {
    return new DVec3(z, x, y);
  }

  /** The vector (z, y, x). */
  public DVec3 zyx() {
    return new DVec3(z, y, x);
  }

  /** Each component truncated towards zero, as by Java's cast. */
  public IVec3 toInt() {
    return new IVec3((int) x, (int) y, (int) z);
  }

  /** Each component rounded down: the grid cell that holds this point. */
  public IVec3 floorToInt() {
    return floor().toInt();
  }

  /** Each component rounded to the nearest float. */
  public Vec3 toFloat() {
    return new Vec3((float) x, (float) y, (float) z);
  }

  /** The components in a new array. */
  public double[] toArray() {
    return new double[] {x, y, z};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ", " + z + ")";
  }

  private static IndexOutOfBoundsException noComponent(int i) {
    return new IndexOutOfBoundsException("DVec3 has no component " + i);
  }
}
