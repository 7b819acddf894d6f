package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Bvh.Found;
import dev.weft.geometry.Triangle.Sight;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/**
 * Triangles to cast rays at and to measure distances to.
 *
 * {@snippet :
 * TriangleMesh ground = TriangleMesh.of(vertices, triangles);
 * x.forEach(p -> height.set(p, ground.cast(x.get(p), vec3(0, -1, 0), 100).distance()));
 * }
 *
 * <p>They need not share vertices or be closed, and may have no area. A triangle with a vertex that
 * is not finite is left out. Each {@code limit} may be infinite; a small one makes a query quick.
 *
 * <p>A build throws {@link IllegalArgumentException} if a corner has a finite coordinate beyond
 * 1e17. So does a query from such a place, if its limit reaches farther than 1e17.
 */
public final class TriangleMesh implements AutoCloseable {
  /**
   * A point on a mesh, or none.
   *
   * @param triangle its index in the field of triangles
   * @param distance infinity if there is no such point, and then the other components mean nothing
   * @param normal the triangle's, to the side from which its corners run anticlockwise. Its length
   *     is 1, or 0 if the triangle has no area.
   * @param weights the share of each of the triangle's corners in the point
   */
  public record Hit(int triangle, float distance, Vec3 point, Vec3 normal, Vec3 weights) {
    private static final Hit NONE =
        new Hit(-1, Float.POSITIVE_INFINITY, Vec3.ZERO, Vec3.ZERO, Vec3.ZERO);

    public boolean exists() {
      return distance < Float.POSITIVE_INFINITY;
    }
  }

  private static final Vec3 NOWHERE = Vec3.ONE.mul(Float.NaN);

  private final Device device;
  private final Field<Vec3> vertices;
  private final Field<IVec3> triangles;
  private final Bvh bvh;
  private final Winding winding;

  /** The corners of the triangles, in the order of the hierarchy's slots. */
  private Field<Triangle> sorted;

  private TriangleMesh(Field<Vec3> vertices, Field<IVec3> triangles) {
    Things.requireOneDevice(vertices, triangles);
    device = vertices.device();
    this.vertices = vertices;
    this.triangles = triangles;
    bvh = Bvh.unbuilt(triangles, index -> triangle(index).box(), "TriangleMesh");
    winding = new Winding(bvh);
    sorted = bvh.holdings().field(Triangle.class, 0);
    bvh.holdings().orClose(this::rebuild);
  }

  /**
   * Builds a hierarchy over triangles, each of which holds three indices of {@code vertices}.
   *
   * @throws IllegalArgumentException if a triangle has a corner that is not a vertex
   */
  public static TriangleMesh of(Field<Vec3> vertices, Field<IVec3> triangles) {
    return new TriangleMesh(vertices, triangles);
  }

  /** Reads the vertices and triangles again, as {@link Bvh#rebuild} does. Host only. */
  public void rebuild() {
    build(bvh::rebuild);
  }

  /** Reads the vertices and triangles again, as {@link Bvh#refit} does. Host only. */
  public void refit() {
    build(bvh::refit);
  }

  private void build(Runnable hierarchy) {
    bvh.holdings().requireOpen();
    device.aside(
        () -> {
          requireCorners();
          Coordinates.requireInRange("Triangle", triangles, t -> triangle(t).farthest());
          sorted = bvh.holdings().fit(sorted, Things.count("triangles", triangles));
          hierarchy.run();
          device.forEach(
              bvh.count(),
              slot ->
                  sorted.set(
                      slot,
                      bvh.boxAt(slot).isProper()
                          ? triangle(bvh.indexAt(slot))
                          : new Triangle(NOWHERE, NOWHERE, NOWHERE)));
          winding.refit(sorted);
        });
  }

  private void requireCorners() {
    int count = Things.count("vertices", vertices);
    var _ = Things.count("triangles", triangles);
    int first = vertices.origin(0);
    double bad =
        triangles.min(
            t -> {
              IVec3 corners = triangles.get(t).sub(first);
              return corners.minComponent() < 0 || corners.maxComponent() >= count
                  ? t
                  : Double.POSITIVE_INFINITY;
            });
    if (bad < Double.POSITIVE_INFINITY) {
      throw new IllegalArgumentException(
          "Triangle %s has the corners %s, but there are %s vertices from %s on"
              .formatted((int) bad, triangles.get((int) bad), count, first));
    }
  }

  private Triangle triangle(int index) {
    IVec3 corners = triangles.get(index);
    return new Triangle(vertex(corners.x()), vertex(corners.y()), vertex(corners.z()));
  }

  private Vec3 vertex(int index) {
    return vertices.isActive(index) ? vertices.get(index) : NOWHERE;
  }

  /**
   * The first point, on either side of a triangle, from 0 to {@code limit} times the direction
   * along a ray. Its distance is in those units. No ray passes between triangles that share an
   * edge.
   */
  public Hit cast(Vec3 origin, Vec3 direction, float limit) {
    Coordinates.requireInRange(origin, limit * direction.abs().maxComponent());
    Sight sight = Sight.of(origin, direction);
    Found found = bvh.castSlots(origin, direction, limit, slot -> sight.distance(sorted.get(slot)));
    if (!found.exists()) {
      return Hit.NONE;
    }
    // Only the slot is taken from the walk, which therefore has no part in a gradient.
    Triangle triangle = sorted.get(found.index());
    Vec3 weights = sight.weights(triangle);
    return hit(found.index(), sight.distance(triangle), weights.div(weights.sum()));
  }

  /** The point closest to a place, if any is within {@code limit}. */
  public Hit closest(Vec3 place, float limit) {
    Coordinates.requireInRange(place, limit);
    Found found =
        bvh.least(
            place.isFinite() && limit >= 0 ? limit * limit : -1,
            box -> box.gap(place).lengthSquared(),
            slot -> {
              Triangle triangle = sorted.get(slot);
              return triangle.offset(place, triangle.closest(place)).lengthSquared();
            });
    if (!found.exists()) {
      return Hit.NONE;
    }
    Triangle triangle = sorted.get(found.index());
    Vec3 weights = triangle.closest(place);
    return hit(found.index(), triangle.offset(place, weights).length(), weights);
  }

  private Hit hit(int slot, float distance, Vec3 weights) {
    Triangle triangle = sorted.get(slot);
    return new Hit(bvh.indexAt(slot), distance, triangle.at(weights), triangle.normal(), weights);
  }

  /**
   * Whether the triangles fill more than half the view from a place, counting fronts against backs.
   * For a closed mesh that is its inside, whichever way it faces. A hole is closed as if by a film.
   */
  public boolean contains(Vec3 place) {
    return place.isFinite() && Math.abs(winding.at(place, sorted)) > 0.5f;
  }

  /**
   * The distance to the closest point, or {@code limit} if that is less; negative where the mesh
   * {@link #contains} the place.
   */
  public float signedDistance(Vec3 place, float limit) {
    float distance = Math.min(closest(place, limit).distance(), limit);
    return contains(place) ? -distance : distance;
  }

  /**
   * Activates the cells of a grid that are within {@code width} of the mesh, and sets every active
   * cell to its {@link #signedDistance} with that limit. A cell lies at its index times the
   * spacing. On a sparse grid the time follows the size of the band, not of the grid. Host only.
   */
  public void narrowBand(Field<Float> grid, float spacing, float width) {
    Things.requireGrid(grid);
    Things.requireOneDevice(grid, vertices);
    var band =
        new BandSearch(
            this, grid, Things.positive("spacing", spacing), Things.positive("width", width));
    bvh.holdings().requireOpen();
    device.aside(
        () -> {
          band.activate();
          grid.forEach3(cell -> grid.set(cell, signedDistance(cell.toFloat().mul(spacing), width)));
        });
  }

  /** Frees the hierarchy. The vertices and triangles stay open. Idempotent. */
  @Override
  public void close() {
    bvh.close();
  }
}
