package dev.weft.examples;

import static dev.weft.math.Maths.vec3;

import dev.weft.math.Mat3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/**
 * A pinhole camera. Places in its picture are (row, column), as an image's indices are.
 *
 * @param axes the rows are down, right and forward
 * @param focalLength in pixels
 */
record Camera(Vec3 eye, Mat3 axes, Vec2 centre, float focalLength) {
  static Camera lookingAt(Vec3 target, Vec3 eye, Vec2 size, float focalLength) {
    Vec3 forward = target.sub(eye).normalize();
    Vec3 right = forward.cross(Vec3.UNIT_Y).normalize();
    Mat3 axes = Mat3.ofRows(forward.cross(right), right, forward);
    return new Camera(eye, axes, size.sub(1).div(2), focalLength);
  }

  Ray through(Vec2 pixel) {
    return new Ray(eye, axes.transpose().mul(vec3(pixel.sub(centre), focalLength)).normalize());
  }

  Vec2 project(Vec3 point) {
    Vec3 seen = axes.mul(point.sub(eye));
    return seen.xy().mul(focalLength / seen.z()).add(centre);
  }
}
