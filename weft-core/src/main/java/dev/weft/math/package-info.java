/**
 * Small vectors, matrices, indices and GLSL's functions, for kernels and for the host alike.
 *
 * <p>Every type is an immutable record, so it can be the element of a field. In a kernel the
 * records vanish and only their arithmetic is left.
 *
 * {@snippet :
 * Vec3 ray = vec3(u, v, 1).normalize();
 * Mat3.Svd svd = deformation.svd();
 * Mat3 rotation = svd.u().mul(svd.v().transpose());
 * }
 *
 * <p>{@link Vec2}, {@link Mat2} and their larger kin hold floats; a leading {@code D} means doubles
 * and a leading {@code I} ints. The int vectors are also {@link Index}es. {@link Maths} has the
 * constructors and functions, to be imported statically.
 *
 * <p>Products and sums are evaluated in the order written and never fused, so results do not depend
 * on the device. {@code equals} is that of records: it tells {@code 0.0} from {@code -0.0}, and NaN
 * equals NaN.
 */
package dev.weft.math;
