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
import dev.weft.view.Viewer;

/**
 * The Julia sets of z * z + c, as c goes round a circle.
 *
 * <p>A kernel is a lambda. It can call ordinary methods, and it reads what it captures at each
 * launch, so a slider changes the picture without compiling anything again.
 */
final class Fractal {
  private Fractal() {}

  static void run(Device device, Viewer ui) {
    Field<Vec3> image = device.field(Vec3.class, ui.height(), ui.width());
    Vec2 middle = vec2(ui.width(), ui.height()).div(2);
    float angle = 2.8f;
    while (ui.nextFrame()) {
      Vec2 c = vec2(cos(angle), sin(angle)).mul(ui.slider("radius", 0.3f, 1, 0.7885f));
      float pixel = 3.4f / ui.width() / ui.slider("zoom", 1, 20, 1);
      angle += ui.toggle("move", true) ? 0.003f : 0;
      image.forEach(
          (row, column) -> {
            Vec2 z = vec2(column - middle.x(), middle.y() - row).mul(pixel);
            image.set(row, column, colour(z, c));
          });
      ui.image(image);
    }
  }

  /** Black if z stays near the origin, and otherwise a colour for how soon it leaves. */
  static Vec3 colour(Vec2 z, Vec2 c) {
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
