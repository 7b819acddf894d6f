package dev.weft.examples;

import static dev.weft.math.Maths.exp;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.solve.Adam;
import dev.weft.view.Viewer;
import java.util.Locale;

/**
 * Fits coloured Gaussians to a picture, by Adam. The picture is on the left, and their sum on the
 * right. One tape is restarted for each step, so the loop allocates nothing.
 */
final class Fit implements AutoCloseable {
  private static final int SIZE = 128;
  private static final int ACROSS = 16;
  private static final int BLOBS = ACROSS * ACROSS;

  /**
   * A Gaussian. Its numbers are scaled so that one rate suits them all.
   *
   * @param centre in units of the first spacing between Gaussians
   * @param sharpness the logarithms of the inverses of its widths
   */
  private record Blob(Vec2 centre, Vec2 sharpness, float skew, Vec3 colour) {
    Vec3 at(Vec2 point) {
      Vec2 offset = point.sub(centre);
      float u = (offset.x() + skew * offset.y()) * exp(sharpness.x());
      float v = offset.y() * exp(sharpness.y());
      return colour.mul(exp(-Math.min(u * u + v * v, 30)));
    }
  }

  private final Field<Vec3> picture;
  private final Field<Vec3> drawn;
  private final Field<Blob> blobs;
  private final Field<Blob> slopes;
  private final Adam<Blob> adam;
  private final Tape tape;

  Fit(Device device) {
    picture = device.field(Vec3.class, SIZE, SIZE);
    drawn = device.field(Vec3.class, SIZE, SIZE);
    blobs = device.field(Blob.class, BLOBS);
    slopes = device.field(Blob.class, BLOBS);
    picture.forEach(
        (row, column) -> picture.set(row, column, sunset(point(row, column).div(ACROSS))));
    blobs.forEach(
        n -> {
          Vec2 centre =
              ivec2(n % ACROSS, n / ACROSS).toFloat().add(vec2(randomFloat(), randomFloat()));
          blobs.set(n, new Blob(centre, Vec2.ZERO, 0, vec3(0.1f)));
        });
    adam = Adam.of(blobs);
    tape = device.tape().watch(blobs);
  }

  static void run(Device device, Viewer ui) {
    Field<Vec3> both = device.field(Vec3.class, SIZE, 2 * SIZE);
    try (var fit = new Fit(device)) {
      for (int frame = 0; ui.nextFrame(); frame++) {
        double error = 0;
        for (int step = 0; step < 3; step++) {
          error = fit.step(0.05 / (1 + frame / 25.0));
        }
        both.forEach(
            (row, column) ->
                both.set(
                    row,
                    column,
                    column < SIZE
                        ? fit.picture.get(row, column)
                        : fit.drawn.get(row, column - SIZE)));
        ui.image(both);
        ui.text(String.format(Locale.ROOT, "%.1f dB", -10 * Math.log10(error)));
      }
    }
  }

  /** Improves the Gaussians, and returns the mean square error that they had. */
  double step(double rate) {
    tape.restart();
    drawn.forEach(
        (row, column) -> {
          Vec3 sum = Vec3.ZERO;
          for (int n = 0; n < BLOBS; n++) {
            sum = sum.add(blobs.get(n).at(point(row, column)));
          }
          drawn.set(row, column, sum);
        });
    double squares =
        tape.backwardSum(
            drawn,
            (row, column) -> drawn.get(row, column).distanceSquared(picture.get(row, column)));
    tape.gradient(blobs, slopes);
    adam.step(slopes, rate);
    return squares / (3 * SIZE * SIZE);
  }

  private static Vec2 point(int row, int column) {
    return vec2(column + 0.5f, row + 0.5f).mul((float) ACROSS / SIZE);
  }

  /** A sun behind two ranges of hills, in a unit square whose y goes down. */
  private static Vec3 sunset(Vec2 p) {
    if (p.y() > 0.82f + 0.06f * sin(7 * p.x() + 1)) {
      return vec3(0.05f, 0.2f, 0.15f);
    } else if (p.y() > 0.5f + 0.5f * Math.abs(p.x() * 2.2f % 1 - 0.5f)) {
      return vec3(0.3f, 0.22f, 0.45f);
    }
    return p.distance(vec2(0.45f, 0.42f)) < 0.16f
        ? vec3(1, 0.92f, 0.55f)
        : vec3(0.15f, 0.25f, 0.6f).mix(vec3(1, 0.45f, 0.2f), 1.4f * p.y());
  }

  @Override
  public void close() {
    tape.close();
    adam.close();
  }
}
