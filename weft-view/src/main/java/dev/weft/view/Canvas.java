package dev.weft.view;

import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import java.util.Objects;

/**
 * Draws on a viewer's picture in two dimensions, with x to the right and y up.
 *
 * <p>Places and radii are in the units of the {@linkplain #region region}, and the widths of lines
 * are in pixels. A field of points has rank 1, and may be a list or a view. Cells that are inactive
 * and points that are not finite are left out.
 */
public final class Canvas {
  private final Picture picture;
  private final Readback readback;
  private Vec2 from;
  private Vec2 to;
  private double pixelsPerUnit;

  Canvas(Picture picture, Readback readback) {
    this.picture = picture;
    this.readback = readback;
    from = Vec2.ZERO;
    to = vec2((float) picture.width / picture.height, 1);
    pixelsPerUnit = picture.height;
  }

  /**
   * Shows this rectangle from now on, centred and as large as fits. At first (0, 0) is the bottom
   * left corner of the picture, and its height is 1.
   */
  public void region(Vec2 from, Vec2 to) {
    picture.requireOwner();
    Vec2 size = to.sub(from);
    if (!(size.isFinite() && size.minComponent() > 0)) {
      throw new IllegalArgumentException(
          "A region must be finite and run up and right, unlike " + from + " to " + to);
    }
    this.from = from;
    this.to = to;
    pixelsPerUnit = Math.min((double) picture.width / size.x(), (double) picture.height / size.y());
  }

  /**
   * Colours the active cells of a grid of rank 2, whose axes are x and y. The cells are square, and
   * the grid is centred in the region and as large as fits. Only the cells that pixels fall on are
   * painted, so the grid may be of any size.
   */
  public void cells(Domain grid, GridPaint paint) {
    grid(grid, Objects.requireNonNull(paint, "paint"), true, "cells");
  }

  /** Draws {@link #cells} of numbers, with the ends of the colour map at the two values. */
  public void heatMap(Field<? extends Number> values, ColourMap map, float low, float high) {
    if (!Float.isFinite(high - low) || high == low) {
      throw new IllegalArgumentException(
          "A heat map needs two finite values that differ, not " + low + " and " + high);
    }
    grid(
        values,
        (i, j) -> map.at((values.get(i, j).floatValue() - low) / (high - low)),
        true,
        "heatMap");
  }

  /** Draws a heat map that runs from the least finite value to the greatest. */
  public void heatMap(Field<? extends Number> values, ColourMap map) {
    picture.requireFrame();
    Checks.rank(values, 2, "heatMap");
    Vec2 range = Readback.range(values);
    float low = range.x();
    float high = range.y();
    // Halves, whose difference cannot overflow. Equal values get the middle of the map.
    float half = high / 2 - low / 2;
    float middle = half >= 0 ? low / 2 + high / 2 : 0;
    float scale = half > 0 ? half : 1;
    grid(
        values,
        (i, j) -> map.at(0.5f + 0.5f * (values.get(i, j).floatValue() - middle) / scale),
        true,
        "heatMap");
  }

  public void circle(Vec2 centre, float radius, Vec3 colour) {
    discs(Points.of(colour, vec3(centre, 0)), radius);
  }

  public void circles(Field<Vec2> centres, float radius, Vec3 colour) {
    circles(centres, radius, _ -> colour);
  }

  public void circles(Field<Vec2> centres, float radius, Paint paint) {
    picture.requireFrame();
    discs(readback.flatPoints(centres, paint, "circles"), radius);
  }

  public void line(Vec2 from, Vec2 to, float width, Vec3 colour) {
    segments(Points.of(colour, vec3(from, 0), vec3(to, 0)), width);
  }

  /** Joins the first point to the second, the third to the fourth, and so on. */
  public void lines(Field<Vec2> ends, float width, Vec3 colour) {
    lines(ends, width, _ -> colour);
  }

  /** As {@link #lines(Field, float, Vec3)}; a line's colour runs from one end's to the other's. */
  public void lines(Field<Vec2> ends, float width, Paint paint) {
    picture.requireFrame();
    segments(Checks.pairs(readback.flatPoints(ends, paint, "lines")), width);
  }

  /** Joins each point to the next. */
  public void path(Field<Vec2> points, float width, Vec3 colour) {
    picture.requireFrame();
    Checks.size(width, "A line's width");
    strokes(readback.flatPoints(points, _ -> colour, "path"), 1, 1, width / 2);
  }

  /** Outlines a rectangle. */
  public void box(Vec2 from, Vec2 to, float width, Vec3 colour) {
    segments(BoxEdges.between(vec3(from, 0), vec3(to, 0), 2, colour), width);
  }

  /**
   * Outlines the active cells of a node of rank 2. The cell (i, j) reaches from {@code (i, j) *
   * size} to {@code (i + 1, j + 1) * size}.
   */
  public void blocks(Domain node, Vec2 size, Vec3 colour) {
    picture.requireFrame();
    segments(BoxEdges.ofActiveCells(node, 2, vec3(size, 0), colour), 1);
  }

  void image(Field<Vec3> colours) {
    grid(colours, (row, column) -> colours.get(row, column), false, "image");
  }

  /** The place that is so many pixels right and down from the picture's top left corner. */
  Vec2 placeOf(Vec2 pixel) {
    Vec2 offset = vec2(pixel.x() - picture.width / 2f, picture.height / 2f - pixel.y());
    return from.mix(to, 0.5f).add(offset.div((float) pixelsPerUnit));
  }

  private void grid(Domain grid, GridPaint paint, boolean yUp, String method) {
    int[] pixels = picture.pixels();
    Checks.rank(grid, 2, method);
    double columns = grid.size(yUp ? 0 : 1);
    double rows = grid.size(yUp ? 1 : 0);
    if (columns == 0 || rows == 0) {
      return;
    }
    Vec2 room = yUp ? to.sub(from).mul((float) pixelsPerUnit) : vec2(picture.width, picture.height);
    double scale = Math.min(room.x() / columns, room.y() / rows);
    int width = Math.clamp(Math.round(columns * scale), 1, picture.width);
    int height = Math.clamp(Math.round(rows * scale), 1, picture.height);
    int[] cells = readback.pixels(grid, paint, yUp, width, height);
    int corner = (picture.height - height) / 2 * picture.width + (picture.width - width) / 2;
    for (int row = 0; row < height; row++) {
      for (int column = 0; column < width; column++) {
        int cell = cells[row * width + column];
        int pixel = corner + row * picture.width + column;
        pixels[pixel] =
            cell >>> 24 == 0xFF
                ? cell & 0xFFFFFF
                : Colours.blend(pixels[pixel], cell, (cell >>> 24) / 255f);
      }
    }
  }

  private void discs(Points centres, float radius) {
    Checks.size(radius, "A radius");
    strokes(centres, 0, 1, (float) (radius * pixelsPerUnit));
  }

  private void segments(Points ends, float width) {
    Checks.size(width, "A line's width");
    strokes(ends, 1, 2, width / 2);
  }

  /**
   * Draws all that is within a radius, in pixels, of each of some segments. They start at every
   * {@code stride}th point and end {@code span} points later, so a span of 0 gives discs.
   */
  private void strokes(Points points, int span, int stride, float radius) {
    int[] pixels = picture.pixels();
    double left = picture.width / 2.0 - pixelsPerUnit * ((double) from.x() + to.x()) / 2;
    double top = picture.height / 2.0 + pixelsPerUnit * ((double) from.y() + to.y()) / 2;
    // What is thinner than a pixel is drawn a pixel wide but fainter, or it would flicker.
    float reach = Math.max(radius, 0.5f) + 0.5f;
    float opacity = (float) Math.pow(Math.min(2 * radius, 1), 2 - span);
    Band.forEach(
        picture.width,
        picture.height,
        points.count(),
        band -> {
          for (int n = 0; n + span < points.count(); n += stride) {
            Vec3 a = points.place(n);
            Vec3 b = points.place(n + span);
            int first = points.colour(n);
            int second = points.colour(n + span);
            band.around(
                left + a.x() * pixelsPerUnit,
                top - a.y() * pixelsPerUnit,
                left + b.x() * pixelsPerUnit,
                top - b.y() * pixelsPerUnit,
                reach,
                (pixel, distance, along) -> {
                  int colour = first == second ? first : Colours.blend(first, second, along);
                  float cover = opacity * Math.min(reach - distance, 1);
                  pixels[pixel] = Colours.blend(pixels[pixel], colour, cover);
                });
          }
        });
  }
}
