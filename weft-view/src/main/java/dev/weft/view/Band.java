package dev.weft.view;

import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The rows of a raster from {@code top} up to but excluding {@code bottom}. Each thread draws all
 * the shapes in order, but only within its own band, so the result does not depend on the threads.
 */
record Band(int width, int top, int bottom) {
  /** A pixel near a segment. */
  interface Visitor {
    /**
     * Visits a pixel.
     *
     * @param along from 0 to 1, how far along the segment its nearest point is
     */
    void visit(int pixel, float distance, float along);
  }

  /** Fewer shapes than this are not worth waking threads for. */
  private static final int FEW = 256;

  static void forEach(int width, int height, int shapes, Consumer<Band> draw) {
    int count = shapes < FEW ? 1 : Math.min(Runtime.getRuntime().availableProcessors(), height);
    IntStream.range(0, count)
        .parallel()
        .forEach(n -> draw.accept(new Band(width, n * height / count, (n + 1) * height / count)));
  }

  /** The first row whose middle is at or below a height. */
  int firstRow(double y) {
    return (int) Math.max(Math.ceil(y - 0.5), top);
  }

  /** The last row whose middle is at or above a height. */
  int lastRow(double y) {
    return (int) Math.min(Math.floor(y - 0.5), bottom - 1);
  }

  int firstColumn(double x) {
    return (int) Math.max(Math.ceil(x - 0.5), 0);
  }

  int lastColumn(double x) {
    return (int) Math.min(Math.floor(x - 0.5), width - 1);
  }

  /**
   * Visits the pixels whose middles are within {@code reach} of a segment, in time that follows
   * their number. Doubles keep a line true even when its ends are far outside the picture.
   */
  void around(double x0, double y0, double x1, double y1, float reach, Visitor visitor) {
    if (!Double.isFinite(x0 + y0 + x1 + y1)) {
      return;
    }
    int last = lastRow(Math.max(y0, y1) + reach);
    double dx = x1 - x0;
    double dy = y1 - y0;
    double inverse = dx == 0 && dy == 0 ? 0 : 1 / (dx * dx + dy * dy);
    for (int row = firstRow(Math.min(y0, y1) - reach); row <= last; row++) {
      double y = row + 0.5 - y0;
      double a = dy == 0 ? 0 : dx * Math.clamp((y - reach) / dy, 0, 1);
      double b = dy == 0 ? dx : dx * Math.clamp((y + reach) / dy, 0, 1);
      int end = lastColumn(x0 + Math.max(a, b) + reach);
      for (int column = firstColumn(x0 + Math.min(a, b) - reach); column <= end; column++) {
        double x = column + 0.5 - x0;
        double along = Math.max(0, Math.min((x * dx + y * dy) * inverse, 1));
        double offX = x - along * dx;
        double offY = y - along * dy;
        float distance = (float) Math.sqrt(offX * offX + offY * offY);
        if (distance <= reach) {
          visitor.visit(row * width + column, distance, (float) along);
        }
      }
    }
  }
}
