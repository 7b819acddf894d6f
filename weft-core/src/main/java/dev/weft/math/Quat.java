package dev.weft.math;

/**
 * An immutable quaternion of floats, whose real part {@code w} is last, as in SciPy and glTF. One
 * of length 1 is a rotation, and so is its negative. Methods that speak of a rotation need that
 * length.
 */
public record Quat(float x, float y, float z, float w) {
  /** The rotation that moves nothing. The zeros of a fresh field are no rotation. */
  public static final Quat IDENTITY = new Quat(0, 0, 0, 1);

  /** Below this squared angle, two terms of a series are exact, and have a slope at zero. */
  private static final float TINY = 1e-8f;

  /** The quaternion with these imaginary parts and this real one. */
  public static Quat of(Vec3 imaginary, float real) {
    return new Quat(imaginary.x(), imaginary.y(), imaginary.z(), real);
  }

  /** The right-handed rotation by {@code angle} radians about an axis of any length but zero. */
  public static Quat rotation(Vec3 axis, float angle) {
    return of(axis.normalize().mul(Maths.sin(angle / 2)), Maths.cos(angle / 2));
  }

  /**
   * The rotation about a vector by its length in radians. A body that spins at {@code spin} goes
   * from {@code q} to {@code rotation(spin.mul(dt)).mul(q)}.
   */
  public static Quat rotation(Vec3 vector) {
    float squared = vector.lengthSquared();
    if (squared < TINY) {
      return of(vector.mul(0.5f - squared / 48), 1 - squared / 8);
    }
    return rotation(vector, Maths.sqrt(squared));
  }

  /** The rotation that a matrix makes. */
  public static Quat rotation(Mat3 m) {
    // Each candidate is the answer times one of its components, so the largest is the most exact.
    Vec3 skew = new Vec3(m.m21() - m.m12(), m.m02() - m.m20(), m.m10() - m.m01());
    float xy = m.m01() + m.m10();
    float xz = m.m02() + m.m20();
    float yz = m.m12() + m.m21();
    float trace = m.trace();
    float most = Math.max(Math.max(m.m00(), m.m11()), m.m22());
    float own = 1 + 2 * most - trace;
    Quat scaled;
    if (trace >= most) {
      scaled = of(skew, 1 + trace);
    } else if (m.m00() == most) {
      scaled = new Quat(own, xy, xz, skew.x());
    } else if (m.m11() == most) {
      scaled = new Quat(xy, own, yz, skew.y());
    } else {
      scaled = new Quat(xz, yz, own, skew.z());
    }
    return scaled.normalize();
  }

  /** The imaginary parts. */
  public Vec3 xyz() {
    return new Vec3(x, y, z);
  }

  /** The sum. */
  public Quat add(Quat q) {
    return of(xyz().add(q.xyz()), w + q.w);
  }

  /** The difference. */
  public Quat sub(Quat q) {
    return add(q.neg());
  }

  /** The negative, which is the same rotation. */
  public Quat neg() {
    return of(xyz().neg(), -w);
  }

  /** Multiplies each component by {@code s}. */
  public Quat mul(float s) {
    return of(xyz().mul(s), w * s);
  }

  /** Hamilton's product: the rotation {@code q}, and then this one. */
  public Quat mul(Quat q) {
    return of(
        q.xyz().mul(w).add(xyz().mul(q.w)).add(xyz().cross(q.xyz())), w * q.w - xyz().dot(q.xyz()));
  }

  /** Divides each component by {@code s}. */
  public Quat div(float s) {
    return of(xyz().div(s), w / s);
  }

  /** The conjugate, which undoes a rotation. */
  public Quat conjugate() {
    return of(xyz().neg(), w);
  }

  /** The reciprocal, of a quaternion of any length but zero. */
  public Quat inverse() {
    return conjugate().div(dot(this));
  }

  /** The sum of the products of the components. */
  public float dot(Quat q) {
    return xyz().dot(q.xyz()) + w * q.w;
  }

  /** The Euclidean length. */
  public float length() {
    return Maths.sqrt(dot(this));
  }

  /** This quaternion divided by its length; NaNs for zero. */
  public Quat normalize() {
    return div(length());
  }

  /** Where this rotation takes a vector. */
  public Vec3 rotate(Vec3 v) {
    Vec3 side = xyz().cross(v);
    return v.add(side.mul(w).add(xyz().cross(side)).mul(2));
  }

  /** The rotation a share {@code t} of the shorter way to {@code q}, at a steady speed. */
  public Quat slerp(Quat q, float t) {
    return mul(rotation(conjugate().mul(q).toRotationVector().mul(t)));
  }

  /** This rotation's axis times its angle, which is at most pi. */
  public Vec3 toRotationVector() {
    Quat q = w < 0 ? neg() : this;
    float squared = xyz().lengthSquared();
    if (squared < TINY) {
      return q.xyz().mul(2 + squared / 3);
    }
    float sine = Maths.sqrt(squared);
    return q.xyz().mul(2 * Maths.atan2(sine, q.w) / sine);
  }

  /** This rotation as a matrix. */
  public Mat3 toMatrix() {
    return new Mat3(
        1 - 2 * (y * y + z * z),
        2 * (x * y - z * w),
        2 * (x * z + y * w),
        2 * (x * y + z * w),
        1 - 2 * (x * x + z * z),
        2 * (y * z - x * w),
        2 * (x * z - y * w),
        2 * (y * z + x * w),
        1 - 2 * (x * x + y * y));
  }

  /** The same quaternion in doubles. */
  public DQuat toDouble() {
    return new DQuat(x, y, z, w);
  }

  @Override
  public String toString() {
    return new Vec4(x, y, z, w).toString();
  }
}
