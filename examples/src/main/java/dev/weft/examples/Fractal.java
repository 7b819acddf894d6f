package dev.weft.examples;

import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.log2;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** The Julia sets of z * z + c, as c goes round a circle. */
final class Fractal implements Animation {
  private static final int WIDTH = 800;
  private static final int HEIGHT = 500;

  private final Field<Vec3> image;
  private float angle = 2.8f;

  Fractal(Device device) {
    image = device.field(Vec3.class, HEIGHT, WIDTH);
  }

  @Override
  public Field<Vec3> nextFrame() {
    Vec2 c = vec2(cos(angle), sin(angle)).mul(0.7885f);
    angle += 0.003f;
    image.forEach(
        (row, column) -> {
          Vec2 z = vec2(column - WIDTH / 2f, HEIGHT / 2f - row).mul(3.4f / WIDTH);
          image.set(row, column, colour(z, c));
        });
    return image;
  }

  private static Vec3 colour(Vec2 z, Vec2 c) {
    for (int n = 0; n < 300; n++) {
      z = vec2(z.x() * z.x() - z.y() * z.y(), 2 * z.x() * z.y()).add(c);
      if (z.lengthSquared() > 256) {
        // How far z overshot gives a fraction of a step, which keeps the colours free of bands.
        float steps = n + 4 - log2(log2(z.lengthSquared()));
        return cos(vec3(2.7f, 3.2f, 3.8f).add(0.45f * (sqrt(steps) - 1))).mul(0.5f).add(0.5f);
      }
    }
    return Vec3.ZERO;
  }
}
