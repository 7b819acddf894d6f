package dev.weft.math;

/** An immutable vector of two doubles. Arithmetic is component-wise unless stated. */
public record DVec2(double x, double y) {
  /** All zeros. */
  public static final DVec2 ZERO = new DVec2(0, 0);

  /** All ones. */
  public static final DVec2 ONE = new DVec2(1, 1);

  /** The unit vector along x. */
  public static final DVec2 UNIT_X = new DVec2(1, 0);

  /** The unit vector along y. */
  public static final DVec2 UNIT_Y = new DVec2(0, 1);

  /**
   * Component {@code i}, counting from 0; any other number throws {@link
   * IndexOutOfBoundsException}.
   */
  public double get(int i) {
    return switch (i) {
      case 0 -> x;
      case 1 -> y;
      default -> throw noComponent(i);
    };
  }

  /** A copy with component {@code i} replaced; a bad {@code i} throws as in {@link #get}. */
  public DVec2 with(int i, double value) {
    if (i < 0 || i >= 2) {
      throw noComponent(i);
    }
    return new DVec2(i == 0 ? value : x, i == 1 ? value : y);
  }

  /** A copy with x replaced. */
  public DVec2 withX(double value) {
    return new DVec2(value, y);
  }

  /** A copy with y replaced. */
  public DVec2 withY(double value) {
    return new DVec2(x, value);
  }

  /** The sum. */
  public DVec2 add(DVec2 v) {
    return new DVec2(x + v.x, y + v.y);
  }

  /** Adds {@code s} to each component. */
  public DVec2 add(double s) {
    return new DVec2(x + s, y + s);
  }

  /** The difference. */
  public DVec2 sub(DVec2 v) {
    return new DVec2(x - v.x, y - v.y);
  }

  /** Subtracts {@code s} from each component. */
  public DVec2 sub(double s) {
    return new DVec2(x - s, y - s);
  }

  /** The component-wise product. */
  public DVec2 mul(DVec2 v) {
    return new DVec2(x * v.x, y * v.y);
  }

  /** Multiplies each component by {@code s}. */
  public DVec2 mul(double s) {
    return new DVec2(x * s, y * s);
  }

  /** The component-wise quotient. */
  public DVec2 div(DVec2 v) {
    return new DVec2(x / v.x, y / v.y);
  }

  /** Divides each component by {@code s}; a true division, not a product with {@code 1 / s}. */
  public DVec2 div(double s) {
    return new DVec2(x / s, y / s);
  }

  /** The smaller of each pair of components. */
  public DVec2 min(DVec2 v) {
    return new DVec2(Math.min(x, v.x), Math.min(y, v.y));
  }

  /** Lowers each component to at most {@code s}. */
  public DVec2 min(double s) {
    return new DVec2(Math.min(x, s), Math.min(y, s));
  }

  /** The larger of each pair of components. */
  public DVec2 max(DVec2 v) {
    return new DVec2(Math.max(x, v.x), Math.max(y, v.y));
  }

  /** Raises each component to at least {@code s}. */
  public DVec2 max(double s) {
    return new DVec2(Math.max(x, s), Math.max(y, s));
  }

  /** Limits each component to the range between those of {@code low} and {@code high}. */
  public DVec2 clamp(DVec2 low, DVec2 high) {
    return max(low).min(high);
  }

  /** Limits each component to the range from {@code low} to {@code high}. */
  public DVec2 clamp(double low, double high) {
    return max(low).min(high);
  }

  /** The opposite vector. */
  public DVec2 neg() {
    return new DVec2(-x, -y);
  }

  /** The magnitude of each component. */
  public DVec2 abs() {
    return new DVec2(Math.abs(x), Math.abs(y));
  }

  /** Each component rounded down. */
  public DVec2 floor() {
    return new DVec2(Maths.floor(x), Maths.floor(y));
  }

  /** Each component rounded up. */
  public DVec2 ceil() {
    return new DVec2(Maths.ceil(x), Maths.ceil(y));
  }

  /** What each component has above its floor. */
  public DVec2 fract() {
    return sub(floor());
  }

  /** The linear blend that is this vector at {@code t = 0} and {@code v} at {@code t = 1}. */
  public DVec2 mix(DVec2 v, double t) {
    return new DVec2(Maths.mix(x, v.x, t), Maths.mix(y, v.y, t));
  }

  /** The sum of the components, from left to right. */
  public double sum() {
    return x + y;
  }

  /** The product of the components, from left to right. */
  public double product() {
    return x * y;
  }

  /** The smallest component. */
  public double minComponent() {
    return Math.min(x, y);
  }

  /** The largest component. */
  public double maxComponent() {
    return Math.max(x, y);
  }

  /** The dot product, summed from left to right and never fused. */
  public double dot(DVec2 v) {
    return x * v.x + y * v.y;
  }

  /**
   * The z component of the cross product: positive if {@code v} lies anticlockwise of this vector.
   */
  public double cross(DVec2 v) {
    return x * v.y - y * v.x;
  }

  /** This vector turned a quarter turn from x towards y. */
  public DVec2 perpendicular() {
    return new DVec2(-y, x);
  }

  /** The matrix with {@code get(i) * v.get(j)} in row i and column j. */
  public DMat2 outer(DVec2 v) {
    return DMat2.ofRows(v.mul(x), v.mul(y));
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
  public double distance(DVec2 v) {
    return sub(v).length();
  }

  /** The squared distance to {@code v}. */
  public double distanceSquared(DVec2 v) {
    return sub(v).lengthSquared();
  }

  /** This vector divided by its length; NaNs for the zero vector. */
  public DVec2 normalize() {
    return div(length());
  }

  /** As {@link #normalize}, but {@code fallback} if the length is zero. */
  public DVec2 normalizeOr(DVec2 fallback) {
    double length = length();
    return length == 0 ? fallback : div(length);
  }

  /** This direction after it bounces off a surface with the unit {@code normal}. */
  public DVec2 reflect(DVec2 normal) {
    return sub(normal.mul(2 * dot(normal)));
  }

  /**
   * This unit direction after it crosses a surface whose unit {@code normal} faces it, or zero on
   * total internal reflection. {@code eta} is the refractive index left over the index entered.
   */
  public DVec2 refract(DVec2 normal, double eta) {
    double cosine = dot(normal);
    double k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? ZERO : mul(eta).sub(normal.mul(eta * cosine + Maths.sqrt(k)));
  }

  /** Whether no component is infinite or NaN. */
  public boolean isFinite() {
    return Math.abs(x) <= Double.MAX_VALUE && Math.abs(y) <= Double.MAX_VALUE;
  }

  /** The vector (y, x). */
  public DVec2 yx() {
    return new DVec2(y, x);
  }

  /** Each component truncated towards zero, as by Java's cast. */
  public IVec2 toInt() {
    return new IVec2((int) x, (int) y);
  }

  /** Each component rounded down: the grid cell that holds this point. */
  public IVec2 floorToInt() {
    return floor().toInt();
  }

  /** Each component rounded to the nearest float. */
  public Vec2 toFloat() {
    return new Vec2((float) x, (float) y);
  }

  /** The components in a new array. */
  public double[] toArray() {
    return new double[] {x, y};
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ")";
  }

  private static IndexOutOfBoundsException noComponent(int i) {
    return new IndexOutOfBoundsException("DVec2 has no component " + i);
  }
}
