package dev.weft.view;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.util.Objects;

/**
 * Draws on a viewer's picture in three dimensions, as one camera sees them.
 *
 * <p>Nearer things hide farther ones, and the light comes from above the camera's left shoulder.
 * Radii are in the world's units, and the widths of lines are in pixels. A field of points has rank
 * 1, and may be a list or a view. Points that are inactive or not finite are left out, with the
 * lines and triangles that use them.
 */
public final class Scene {
  private final Picture picture;
  private final Readback readback;
  private final Camera camera;

  Scene(Picture picture, Readback readback, Camera camera) {
    this.picture = picture;
    this.readback = readback;
    this.camera = Objects.requireNonNull(camera, "camera");
  }

  public void sphere(Vec3 centre, float radius, Vec3 colour) {
    Checks.size(radius, "A radius");
    picture.solids(camera).spheres(camera, Points.of(colour, centre), radius);
  }

  public void particles(Field<Vec3> centres, float radius, Vec3 colour) {
    particles(centres, radius, _ -> colour);
  }

  public void particles(Field<Vec3> centres, float radius, Paint paint) {
    Checks.size(radius, "A radius");
    picture.solids(camera).spheres(camera, readback.points(centres, paint, "particles"), radius);
  }

  /**
   * Draws triangles, each of which holds three indices of {@code vertices}. They have two sides,
   * and those that share a vertex are shaded smoothly across it.
   *
   * @throws IndexOutOfBoundsException if a triangle names a vertex that is not there
   */
  public void mesh(Field<Vec3> vertices, Field<IVec3> triangles, Vec3 colour) {
    mesh(vertices, triangles, _ -> colour);
  }

  /** As {@link #mesh(Field, Field, Vec3)}, with a colour for each vertex. */
  public void mesh(Field<Vec3> vertices, Field<IVec3> triangles, Paint paint) {
    DepthBuffer solids = picture.solids(camera);
    Points points = readback.points(vertices, paint, "mesh");
    new Mesh(camera, points, readback.corners(triangles, vertices, points.count())).draw(solids);
  }

  /** Draws a field of rank 2 as a sheet, in which each point is joined to its neighbours. */
  public void surface(Field<Vec3> points, Vec3 colour) {
    surface(points, (_, _) -> colour);
  }

  public void surface(Field<Vec3> points, GridPaint paint) {
    DepthBuffer solids = picture.solids(camera);
    Points vertices = readback.gridPoints(points, paint, "surface");
    new Mesh(camera, vertices, Mesh.sheet(points.size(0), points.size(1))).draw(solids);
  }

  public void line(Vec3 from, Vec3 to, float width, Vec3 colour) {
    segments(Points.of(colour, from, to), width);
  }

  /** Joins the first point to the second, the third to the fourth, and so on. */
  public void lines(Field<Vec3> ends, float width, Vec3 colour) {
    lines(ends, width, _ -> colour);
  }

  /** As {@link #lines(Field, float, Vec3)}; a line's colour runs from one end's to the other's. */
  public void lines(Field<Vec3> ends, float width, Paint paint) {
    picture.requireFrame();
    segments(Checks.pairs(readback.points(ends, paint, "lines")), width);
  }

  /** Outlines a box. */
  public void box(Vec3 from, Vec3 to, float width, Vec3 colour) {
    segments(BoxEdges.between(from, to, 3, colour), width);
  }

  /**
   * Outlines the active cells of a node of rank 3. The cell at an index reaches from {@code index *
   * size} to {@code (index + 1) * size}.
   */
  public void blocks(Domain node, Vec3 size, Vec3 colour) {
    picture.requireFrame();
    segments(BoxEdges.ofActiveCells(node, 3, size, colour), 1);
  }

  private void segments(Points ends, float width) {
    Checks.size(width, "A line's width");
    picture.solids(camera).lines(camera, ends, width);
  }
}
