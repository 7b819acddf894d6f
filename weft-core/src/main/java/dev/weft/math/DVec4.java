package dev.weft.math;

/** An immutable vector of four doubles. Arithmetic is component-wise unless stated. */
public record DVec4(double x, double y, double z, double w) {
  /** All zeros. */
  public static final DVec4 ZERO = new DVec4(0, 0, 0, 0);

  /** All ones. */
  public static final DVec4 ONE = new DVec4(1, 1, 1, 1);

  /** The unit vector along x. */
  public static final DVec4 UNIT_X = new DVec4(1, 0, 0, 0);

  /** The unit vector along y. */
  public static final DVec4 UNIT_Y = new DVec4(0, 1, 0, 0);

  /** The unit vector along z. */
  public static final DVec4 UNIT_Z = new DVec4(0, 0, 1, 0);

  /** The unit vector along w. */
  public static final DVec4 UNIT_W = new DVec4(0, 0, 0, 1);

  /**
   * Component {@code i}, counting from 0; any other number throws {@link
   * IndexOutOfBoundsException}.
   */
  public double get(int i) {
    return switch (i) {
      case 0 -> x;
      case 1 -> y;
      case 2 -> z;
      case 3 -> w;
      default -> throw noComponent(i);
    };
  }

  /** A copy with component {@code i} replaced; a bad {@code i} throws as in {@link #get}. */
  public DVec4 with(int i, double value) {
    if (i < 0 || i >= 4) {
      throw noComponent(i);
    }
    return new DVec4(
        i == 0 ? value : x, i == 1 ? value : y, i == 2 ? value : z, i == 3 ? value : w);
  }

  /** A copy with x replaced. */
  public DVec4 withX(double value) {
    return new DVec4(value, y, z, w);
  }

  /** A copy with y replaced. */
  public DVec4 withY(double value) {
    return new DVec4(x, value, z, w);
  }

  /** A copy with z replaced. */
  public DVec4 withZ(double value) {
    return new DVec4(x, y, value, w);
  }

  /** A copy with w replaced. */
  public DVec4 withW(double value) {
    return new DVec4(x, y, z, value);
  }

  /** The sum. */
  public DVec4 add(DVec4 v) {
    return new DVec4(x + v.x, y + v.y, z + v.z, w + v.w);
  }

  /** Adds {@code s} to each component. */
  public DVec4 add(double s) {
    return new DVec4(x + s, y + s, z + s, w + s);
  }

  /** The difference. */
  public DVec4 sub(DVec4 v) {
    return new DVec4(x - v.x, y - v.y, z - v.z, w - v.w);
  }

  /** Subtracts {@code s} from each component. */
  public DVec4 sub(double s) {
    return new DVec4(x - s, y - s, z - s, w - s);
  }

  /** The component-wise product. */
  public DVec4 mul(DVec4 v) {
    return new DVec4(x * v.x, y * v.y, z * v.z, w * v.w);
  }

  /** Multiplies each component by {@code s}. */
  public DVec4 mul(double s) {
    return new DVec4(x * s, y * s, z * s, w * s);
  }

  /** The component-wise quotient. */
  public DVec4 div(DVec4 v) {
    return new DVec4(x / v.x, y / v.y, z / v.z, w / v.w);
  }

  /** Divides each component by {@code s}; a true division, not a product with {@code 1 / s}. */
  public DVec4 div(double s) {
    return new DVec4(x / s, y / s, z / s, w / s);
  }

  /** The smaller of each pair of components. */
  public DVec4 min(DVec4 v) {
    return new DVec4(Math.min(x, v.x), Math.min(y, v.y), Math.min(z, v.z), Math.min(w, v.w));
  }

  /** Lowers each component to at most {@code s}. */
  public DVec4 min(double s) {
    return new DVec4(Math.min(x, s), Math.min(y, s), Math.min(z, s), Math.min(w, s));
  }

  /** The larger of each pair of components. */
  public DVec4 max(DVec4 v) {
    return new DVec4(Math.max(x, v.x), Math.max(y, v.y), Math.max(z, v.z), Math.max(w, v.w));
  }

  /** Raises each component to at least {@code s}. */
  public DVec4 max(double s) {
    return new DVec4(Math.max(x, s), Math.max(y, s), Math.max(z, s), Math.max(w, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public DVec4 clamp(DVec4 low, DVec4 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public DVec4 clamp(double low, double high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public DVec4 neg() {
    return new DVec4(-x, -y, -z, -w);
  }

  /** The magnitude of each component. */
  public DVec4 abs() {
    return new DVec4(Math.abs(x), Math.abs(y), Math.abs(z), Math.abs(w));
  }

  /** Each component rounded down. */
  public DVec4 floor() {
    return new DVec4(Maths.floor(x), Maths.floor(y), Maths.floor(z), Maths.floor(w));
  }

  /** Each component rounded up. */
  public DVec4 ceil() {
    return new DVec4(Maths.ceil(x), Maths.ceil(y), Maths.ceil(z), Maths.ceil(w));
  }

  /** What each component has above its floor. */
  public DVec4 fract() {
    return sub(floor());
  }

  /** The linear blend that is this vector at {@code t = 0} and {@code v} at {@code t = 1}. */
  public DVec4 mix(DVec4 v, double t) {
    return new DVec4(
        Maths.mix(x, v.x, t), Maths.mix(y, v.y, t), Maths.mix(z, v.z, t), Maths.mix(w, v.w, t));
  }

  /** The sum of the components, from left to right. */
  public double sum() {
    return x + y + z + w;
  }

  /** The product of the components, from left to right. */
  public double product() {
    return x * y * z * w;
  }

  /** The smallest component. */
  public double minComponent() {
    return Math.min(Math.min(x, y), Math.min(z, w));
  }

  /** The largest component. */
  public double maxComponent() {
    return Math.max(Math.max(x, y), Math.max(z, w));
  }

  /** The dot product, summed from left to right and never fused. */
  public double dot(DVec4 v) {
    return x * v.x + y * v.y + z * v.z + w * v.w;
  }

  /** The matrix with {@code get(i) * v.get(j)} in row i and column j. */
  public DMat4 outer(DVec4 v) {
    return DMat4.ofRows(v.mul(x), v.mul(y), v.mul(z), v.mul(w));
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
  public double distance(DVec4 v) {
    return sub(v).length();
  }

  /** The squared distance to {@code v}. */
  public double distanceSquared(DVec4 v) {
    return sub(v).lengthSquared();
  }

  /** This vector divided by its length; NaNs for the zero vector. */
  public DVec4 normalize() {
    return div(length());
  }

  /** As {@link #normalize}, but {@code fallback} if the length is zero. */
  public DVec4 normalizeOr(DVec4 fallback) {
    double length = length();
    return length == 0 ? fallback : div(length);
  }

  /** This direction after it bounces off a surface with the unit {@code normal}. */
  public DVec4 reflect(DVec4 normal) {
    return sub(normal.mul(2 * dot(normal)));
  }

  /**
   * This unit direction after it crosses a surface whose unit {@code normal} faces it, or zero on
   * total internal reflection. {@code eta} is the refractive index left over the index entered.
   */
  public DVec4 refract(DVec4 normal, double eta) {
    double cosine = dot(normal);
    double k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? ZERO : mul(eta).sub(normal.mul(eta * cosine + Maths.sqrt(k)));
  }

  /** Whether no component is infinite or NaN. */
  public boolean isFinite() {
    return Math.abs(x) <= Double.MAX_VALUE
        && Math.abs(y) <= Double.MAX_VALUE
        && Math.abs(z) <= Double.MAX_VALUE
        && Math.abs(w) <= Double.MAX_VALUE;
  }

  /** The vector (x, y). */
  public DVec2 xy() {
    return new DVec2(x, y);
  }

  /** The vector (z, w). */
  public DVec2 zw() {
    return new DVec2(z, w);
  }

  /** The vector (x, y, z). */
  public DVec3 xyz() {
    return new DVec3(x, y, z);
  }

  /** The vector (w, z, y, x). */
  public DVec4 wzyx() {
    return new DVec4(w, z, y, x);
  }

  /** Each component truncated towards zero, as by Java's cast. */
  public IVec4 toInt() {
    return new IVec4((int) x, (int) y, (int) z, (int) w);
  }

  /** Each component rounded down: the grid cell that holds this point. */
  public IVec4 floorToInt() {
    return floor().toInt();
  }

  /** Each component rounded to the nearest float. */
  public Vec4 toFloat() {
    return new Vec4((float) x, (float) y, (float) z, (float) w);
  }

  /** The components in a new array. */
  public double[] toArray() {
    return new double[] {x, y, z, w};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ", " + z + ", " + w + ")";
  }

  private static IndexOutOfBoundsException noComponent(int i) {
    return new IndexOutOfBoundsException("DVec4 has no component " + i);
  }
}
