package dev.weft.view;

import static dev.weft.math.Maths.radians;
import static dev.weft.math.Maths.tan;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.math.Mat3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/**
 * A pinhole camera, which kernels can capture. A place in its picture is (row, column), as an
 * image's indices are, and the middle of a pixel is at whole numbers.
 *
 * @param axes the rows are the directions down, right and forward
 * @param centre the place in the picture that is straight ahead
 * @param focalLength in pixels
 */
public record Camera(Vec3 eye, Mat3 axes, Vec2 centre, float focalLength) {
  /**
   * An upright camera, in a world where y is up.
   *
   * @param fieldOfView in degrees, from the top of the picture to the bottom
   */
  public static Camera lookingAt(Vec3 eye, Vec3 target, float fieldOfView, int width, int height) {
    Vec3 forward = target.sub(eye).normalize();
    if (!forward.isFinite()) {
      throw new IllegalArgumentException("A camera at " + eye + " cannot look at " + target);
    }
    if (!(fieldOfView > 0 && fieldOfView < 180)) {
      throw new IllegalArgumentException(
          "A field of view must be between 0 and 180 degrees, not " + fieldOfView);
    }
    Vec3 right = forward.cross(Vec3.UNIT_Y).normalizeOr(Vec3.UNIT_X);
    return new Camera(
        eye,
        Mat3.ofRows(forward.cross(right), right, forward),
        vec2(height - 1, width - 1).div(2),
        height / (2 * tan(radians(fieldOfView) / 2)));
  }

  /** The unit vector from the eye through a place in the picture. */
  public Vec3 direction(Vec2 pixel) {
    return axes.transpose().mul(vec3(pixel.sub(centre), focalLength)).normalize();
  }

  /** How far a point is below, to the right of and in front of the eye. */
  public Vec3 relative(Vec3 point) {
    return axes.mul(point.sub(eye));
  }

  /** The place in the picture of a point that is in front of the eye. */
  public Vec2 project(Vec3 point) {
    Vec3 seen = relative(point);
    return seen.xy().mul(focalLength / seen.z()).add(centre);
  }
}
