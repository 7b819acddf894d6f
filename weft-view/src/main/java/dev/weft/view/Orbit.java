package dev.weft.view;

import static dev.weft.math.Maths.asin;
import static dev.weft.math.Maths.clamp;
import static dev.weft.math.Maths.exp;

import dev.weft.math.Mat3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** How far the mouse has taken the camera from the pose that the program gives it. */
final class Orbit {
  private static final float RADIANS_PER_PICTURE = 3;

  /** Short of straight up, where the camera would spin. */
  private static final float STEEPEST = 1.55f;

  private long lastFrame = -1;
  private float turn;
  private float tilt;
  private float zoom = 1;
  private Vec3 slide = Vec3.ZERO;

  Camera camera(
      long frame, Input input, Vec3 eye, Vec3 target, float fieldOfView, int width, int height) {
    Camera given = Camera.lookingAt(eye, target, fieldOfView, width, height);
    Vec3 arm = eye.sub(target);
    if (frame != lastFrame) {
      lastFrame = frame;
      follow(input, given, arm, height);
    }
    if (turn == 0 && tilt == 0 && zoom == 1 && slide.equals(Vec3.ZERO)) {
      return given;
    }
    Vec3 centre = target.add(slide);
    Vec3 turned = rotation(given).mul(arm).mul(zoom);
    return Camera.lookingAt(centre.add(turned), centre, fieldOfView, width, height);
  }

  private void follow(Input input, Camera given, Vec3 arm, int height) {
    Vec2 motion = input.motion();
    if (input.left()) {
      float elevation = asin(clamp(arm.normalize().y(), -1, 1));
      turn -= RADIANS_PER_PICTURE * motion.x() / height;
      tilt += RADIANS_PER_PICTURE * motion.y() / height;
      tilt = clamp(tilt, -STEEPEST - elevation, STEEPEST - elevation);
    } else if (input.right() || input.middle()) {
      // What is as far away as the target stays under the pointer.
      Vec3 dragged = given.axes().transpose().mul(new Vec3(motion.y(), motion.x(), 0));
      slide =
          slide.sub(rotation(given).mul(dragged).mul(zoom * arm.length() / given.focalLength()));
    }
    zoom = clamp(zoom * exp(-0.1f * input.scroll()), 0.01f, 100);
  }

  private Mat3 rotation(Camera given) {
    return Mat3.rotationY(turn).mul(Mat3.rotation(given.axes().row(1), -tilt));
  }
}
