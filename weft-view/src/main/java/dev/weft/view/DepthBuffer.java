package dev.weft.view;

import dev.weft.math.Vec3;
import java.util.function.Consumer;

/**
 * Rasterises solids, keeping the nearest at each of a pixel's 2 by 2 samples.
 *
 * <p>Places and directions here are {@linkplain Camera#relative relative to the camera}: down,
 * right and forward.
 */
final class DepthBuffer {
  /** What is nearer than this share of a shape's farthest depth is cut off. */
  static final float NEAR = 1e-4f;

  private static final int SAMPLES = 2;
  private static final Vec3 TO_LIGHT = new Vec3(-0.62f, -0.42f, -0.66f).normalize();

  /** Lets a line win against the surface that it lies in. */
  private static final float LINE_BIAS = 1.002f;

  /** A vertex with its lit colour. */
  record Corner(Vec3 place, int colour) {
    Corner towards(Corner other, float share) {
      return new Corner(place.mix(other.place, share), Colours.blend(colour, other.colour, share));
    }

    /** The point at a depth on the way to another corner. */
    Corner cutAt(float depth, Corner other) {
      Corner cut = towards(other, (depth - place.z()) / (other.place.z() - place.z()));
      return new Corner(cut.place.withZ(depth), cut.colour);
    }
  }

  private final int width;
  private final int height;
  private final int[] colours;

  /** One over the depth, which varies evenly across the picture of a plane; 0 where nothing is. */
  private final float[] nearness;

  DepthBuffer(int pixelsAcross, int pixelsDown) {
    width = SAMPLES * pixelsAcross;
    height = SAMPLES * pixelsDown;
    colours = new int[width * height];
    nearness = new float[width * height];
  }

  /** From 0 to 1, for a surface that faces along a unit vector. */
  static float brightness(Vec3 normal) {
    return 0.28f - 0.1f * normal.x() + 0.65f * Math.max(normal.dot(TO_LIGHT), 0);
  }

  void inBands(int shapes, Consumer<Band> draw) {
    Band.forEach(width, height, shapes, draw);
  }

  void spheres(Camera camera, Points centres, float radius) {
    inBands(
        // A single sphere may fill the picture.
        Integer.MAX_VALUE,
        band -> {
          for (int n = 0; n < centres.count(); n++) {
            Vec3 centre = camera.relative(centres.place(n));
            if (centre.isFinite() && centre.z() + radius > 0) {
              sphere(band, camera, centre, radius, centres.colour(n));
            }
          }
        });
  }

  /** Meets the ray of each sample with the sphere, which is right in perspective and close up. */
  private void sphere(Band band, Camera camera, Vec3 centre, float given, int colour) {
    float focal = SAMPLES * camera.focalLength();
    // Never so small that it slips between the samples.
    float radius = Math.max(given, 0.75f * centre.z() / focal);
    float nearest = Math.max(centre.z() - radius, NEAR * radius);
    float farthest = centre.z() + radius;
    double middleRow = row(camera, 0);
    int top = band.firstRow(row(camera, least(centre.x() - radius, nearest, farthest)));
    int bottom = band.lastRow(row(camera, -least(-centre.x() - radius, nearest, farthest)));
    if (top > bottom) {
      return;
    }
    double middleColumn = column(camera, 0);
    int left = band.firstColumn(column(camera, least(centre.y() - radius, nearest, farthest)));
    int right = band.lastColumn(column(camera, -least(-centre.y() - radius, nearest, farthest)));
    float step = 1 / focal;
    for (int row = top; row <= bottom; row++) {
      float down = (float) (row + 0.5 - middleRow) * step;
      for (int column = left; column <= right; column++) {
        int sample = row * width + column;
        if (nearness[sample] * nearest > 1) {
          continue;
        }
        var ray = new Vec3(down, (float) (column + 0.5 - middleColumn) * step, 1);
        float inverse = 1 / ray.lengthSquared();
        float closest = ray.dot(centre) * inverse;
        float inside = radius * radius - ray.mul(closest).distanceSquared(centre);
        if (inside >= 0) {
          float depth = closest - (float) Math.sqrt(inside * inverse);
          if (depth > 0 && nearness[sample] * depth < 1) {
            nearness[sample] = 1 / depth;
            Vec3 normal = ray.mul(depth).sub(centre).mul(1 / radius);
            colours[sample] = Colours.dim(colour, Math.min(brightness(normal), 1));
          }
        }
      }
    }
  }

  /** The least slope from the eye to an offset that lies somewhere between two depths. */
  private static double least(float offset, float nearest, float farthest) {
    return offset / (offset < 0 ? nearest : farthest);
  }

  void lines(Camera camera, Points ends, float pixelsWide) {
    float reach = Math.max(SAMPLES * pixelsWide / 2, 0.5f);
    inBands(
        ends.count(),
        band -> {
          for (int n = 0; n < ends.count(); n += 2) {
            var a = new Corner(camera.relative(ends.place(n)), ends.colour(n));
            var b = new Corner(camera.relative(ends.place(n + 1)), ends.colour(n + 1));
            float near = NEAR * Math.max(a.place.z(), b.place.z());
            if (near > 0 && a.place.isFinite() && b.place.isFinite()) {
              line(
                  band,
                  camera,
                  a.place.z() < near ? a.cutAt(near, b) : a,
                  b.place.z() < near ? b.cutAt(near, a) : b,
                  reach);
            }
          }
        });
  }

  private void line(Band band, Camera camera, Corner a, Corner b, float reach) {
    float first = 1 / a.place.z();
    float second = 1 / b.place.z();
    band.around(
        column(camera, a.place.y() * first),
        row(camera, a.place.x() * first),
        column(camera, b.place.y() * second),
        row(camera, b.place.x() * second),
        reach,
        (sample, _, along) -> {
          float near = first * (1 - along) + second * along;
          if (near * LINE_BIAS > nearness[sample]) {
            nearness[sample] = near * LINE_BIAS;
            colours[sample] = Colours.blend(a.colour, b.colour, along * second / near);
          }
        });
  }

  /** Draws the part of a triangle that is in front of the eye. */
  void triangle(Band band, Camera camera, Corner a, Corner b, Corner c) {
    float near = NEAR * Math.max(a.place.z(), Math.max(b.place.z(), c.place.z()));
    if (!(near > 0)) {
      return;
    }
    boolean cutA = a.place.z() < near;
    boolean cutB = b.place.z() < near;
    boolean cutC = c.place.z() < near;
    if (!cutA && !cutB && !cutC) {
      fill(band, camera, a, b, c);
    } else if (!cutA || cutC) {
      // Turned until the first corner is behind and the last in front.
      triangle(band, camera, b, c, a);
    } else if (cutB) {
      fill(band, camera, a.cutAt(near, c), b.cutAt(near, c), c);
    } else {
      Corner onLastEdge = a.cutAt(near, c);
      fill(band, camera, a.cutAt(near, b), b, onLastEdge);
      fill(band, camera, onLastEdge, b, c);
    }
  }

  private void fill(Band band, Camera camera, Corner a, Corner b, Corner c) {
    double nearA = 1.0 / a.place.z();
    double nearB = 1.0 / b.place.z();
    double nearC = 1.0 / c.place.z();
    double ay = row(camera, a.place.x() * nearA);
    double by = row(camera, b.place.x() * nearB);
    double cy = row(camera, c.place.x() * nearC);
    int top = band.firstRow(Math.min(ay, Math.min(by, cy)));
    int bottom = band.lastRow(Math.max(ay, Math.max(by, cy)));
    if (top > bottom) {
      return;
    }
    double ax = column(camera, a.place.y() * nearA);
    double bx = column(camera, b.place.y() * nearB);
    double cx = column(camera, c.place.y() * nearC);
    int left = band.firstColumn(Math.min(ax, Math.min(bx, cx)));
    int right = band.lastColumn(Math.max(ax, Math.max(bx, cx)));
    double perArea = 1 / ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax));
    if (!Double.isFinite(perArea)) {
      return;
    }
    for (int row = top; row <= bottom; row++) {
      double y = row + 0.5;
      for (int column = left; column <= right; column++) {
        double x = column + 0.5;
        // Two triangles get the same products for an edge that they share, so there are no cracks.
        double wa = ((bx - x) * (cy - y) - (by - y) * (cx - x)) * perArea * nearA;
        double wb = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) * perArea * nearB;
        double wc = ((ax - x) * (by - y) - (ay - y) * (bx - x)) * perArea * nearC;
        float near = (float) (wa + wb + wc);
        int sample = row * width + column;
        if (wa >= 0 && wb >= 0 && wc >= 0 && near > nearness[sample]) {
          nearness[sample] = near;
          int edge = Colours.blend(a.colour, b.colour, wb == 0 ? 0 : (float) (wb / (wa + wb)));
          colours[sample] = Colours.blend(edge, c.colour, (float) wc / near);
        }
      }
    }
  }

  /** Where a direction meets the samples, given how far it goes down for each unit forward. */
  private static double row(Camera camera, double slope) {
    return SAMPLES * (camera.centre().x() + 0.5 + camera.focalLength() * slope);
  }

  private static double column(Camera camera, double slope) {
    return SAMPLES * (camera.centre().y() + 0.5 + camera.focalLength() * slope);
  }

  /** Lays the samples over a picture's pixels, and empties this buffer. */
  void moveOnto(int[] pixels) {
    int across = width / SAMPLES;
    Band.forEach(
        across,
        height / SAMPLES,
        pixels.length,
        band -> {
          for (int row = band.top(); row < band.bottom(); row++) {
            for (int column = 0; column < across; column++) {
              int pixel = row * across + column;
              pixels[pixel] = takeMean(SAMPLES * (row * width + column), pixels[pixel]);
            }
          }
        });
  }

  private int takeMean(int corner, int background) {
    int redBlue = 0x020002;
    int green = 0x0200;
    for (int n = 0; n < 4; n++) {
      int sample = corner + (n >> 1) * width + (n & 1);
      int colour = nearness[sample] > 0 ? colours[sample] : background;
      nearness[sample] = 0;
      redBlue += colour & 0xFF00FF;
      green += colour & 0xFF00;
    }
    return (redBlue >> 2 & 0xFF00FF) | (green >> 2 & 0xFF00);
  }
}
