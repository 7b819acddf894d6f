package dev.weft.geometry;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.LevelGrid.Corners;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/**
 * The steps of marching cubes. One pass over the active cells lists the cubes that the surface goes
 * through, and all else takes time and memory for those alone.
 *
 * <p>The vertex on an edge belongs to the cube whose corner 0 is the edge's lower end. The cubes
 * are sorted in row-major order, so the result does not depend on the layout or on threads, and a
 * cube finds its neighbours' vertices by binary search.
 */
final class CubeMarch {
  /** So many cubes have fewer triangles than an int can count. */
  private static final int MOST_CUBES = Integer.MAX_VALUE / 5;

  /** The rows along z, beside its own, in which a cube has corners. */
  private static final int ROWS = 3;

  private static final int RUN = 16;

  /**
   * @param inside its corners, or none if it has no triangles because one is unknown
   * @param owned a bit for each axis on whose edge it has a vertex
   */
  private record Cube(IVec3 at, short inside, short owned) {}

  private final Device device;
  private final LevelGrid grid;
  private final int count;
  private final Field<Cube> cubes;

  /** Each cube's place in row-major order within a box round them all. */
  private final Field<Long> keys;

  /** What a key gains with a step along x, and along y. */
  private final long plane;

  private final long row;

  /** The vertices in the low half and the triangles in the high half, of all the cubes before. */
  private final Field<Long> before;

  private final Field<Integer> guides;
  private final long totals;

  CubeMarch(LevelGrid grid, Holdings temporaries) {
    this.grid = grid;
    device = grid.values().device();
    Field<IVec3> listed = temporaries.list(IVec3.class);
    list(grid, listed);
    count = listed.length();
    if (count > MOST_CUBES) {
      throw new IllegalArgumentException("The surface crosses too many cubes: " + count);
    }
    Field<IVec3> bounds = temporaries.field(IVec3.class, 2);
    bounds.fill(count == 0 ? IVec3.ZERO : listed.get(0));
    listed.forEach(n -> bounds.at(0).min(listed.get(n)));
    listed.forEach(n -> bounds.at(1).max(listed.get(n)));
    IVec3 low = bounds.get(0);
    // One cube more on each axis, so that no neighbour's key is that of another cube.
    var sides = bounds.get(1).toDouble().sub(low.toDouble()).add(2);
    if (sides.product() > 0x1p62) {
      throw new IllegalArgumentException(
          "The surface reaches from %s to %s, and that box has more than 2^62 cells"
              .formatted(low, bounds.get(1)));
    }
    row = (long) sides.z();
    plane = row * (long) sides.y();
    keys = temporaries.field(Long.class, count);
    cubes = temporaries.field(Cube.class, count);
    before = temporaries.field(Long.class, count);
    guides = temporaries.field(Integer.class, (count / RUN + 2) * ROWS);
    sort(listed, low, temporaries.field(Integer.class, count));
    totals = Algorithms.exclusivePrefixSum(before, before);
  }

  private static void list(LevelGrid grid, Field<IVec3> listed) {
    Field<Float> values = grid.values();
    values.forEach3(
        cube -> {
          if (grid.cornersByValue(cube).isMixed()) {
            listed.append(cube);
          }
        });
    if (grid.kind() == LevelGrid.Kind.DISTANCE) {
      return;
    }
    // No loop comes to a cube whose corner 0 is not stored, so its first inside corner lists it.
    values.forEach3(
        cell -> {
          if (!grid.isInside(cell)) {
            return;
          }
          int missing = 0;
          for (int corner = 1; corner < 8; corner++) {
            missing |= grid.isStored(cell.sub(CubeCases.offset(corner))) ? 0 : 1 << corner;
          }
          for (; missing != 0; missing &= missing - 1) {
            int corner = Integer.numberOfTrailingZeros(missing);
            IVec3 cube = cell.sub(CubeCases.offset(corner));
            if (Integer.numberOfTrailingZeros(grid.cornersByValue(cube).inside()) == corner) {
              listed.append(cube);
            }
          }
        });
  }

  /** Fills in the keys and the cubes, and what each cube adds to {@link #before}. */
  private void sort(Field<IVec3> listed, IVec3 low, Field<Integer> order) {
    device.forEach(
        count,
        n -> {
          IVec3 at = listed.get(n);
          long x = (long) at.x() - low.x();
          long y = (long) at.y() - low.y();
          keys.set(n, x * plane + y * row + at.z() - low.z());
          order.set(n, n);
        });
    Algorithms.sortByKey(keys, order);
    device.forEach(
        count,
        n -> {
          Cube cube = classify(listed.get(order.get(n)));
          long triangles = CubeCases.triangleCount(CubeCases.of(cube.inside));
          cubes.set(n, cube);
          before.set(n, (triangles << 32) + Integer.bitCount(cube.owned));
        });
  }

  private Cube classify(IVec3 at) {
    Corners corners = grid.corners(at);
    int owned = 0;
    for (int axis = 0; axis < 3; axis++) {
      owned |= corners.crosses(axis) ? 1 << axis : 0;
    }
    return corners.isKnown()
        ? new Cube(at, (short) corners.inside(), (short) owned)
        : new Cube(at, (short) 0, (short) (owned & edgesOfKnownCubes(at)));
  }

  /** The axes on which the edge from a cell is also that of a cube with no unknown corner. */
  private int edgesOfKnownCubes(IVec3 cell) {
    int axes = 0;
    for (int corner = 1; corner < 7; corner++) {
      IVec3 back = CubeCases.offset(corner);
      if (grid.corners(cell.sub(back)).isKnown()) {
        axes |= 7 - (back.x() + 2 * back.y() + 4 * back.z());
      }
    }
    return axes;
  }

  int vertexCount() {
    return (int) totals;
  }

  int triangleCount() {
    return (int) (totals >>> 32);
  }

  void writeVertices(Field<Vec3> vertices, float spacing) {
    device.forEach(
        count,
        n -> {
          Cube cube = cubes.get(n);
          for (int axis = 0; axis < 3; axis++) {
            if (((cube.owned >> axis) & 1) != 0) {
              IVec3 step = CubeCases.offset(CubeCases.step(axis));
              Vec3 along = step.toFloat().mul(grid.crossing(cube.at, cube.at.add(step)));
              vertices.set(vertexOf(n, axis), cube.at.toFloat().add(along).mul(spacing));
            }
          }
        });
  }

  private int vertexOf(int cube, int axis) {
    return (int) (long) before.get(cube)
        + Integer.bitCount(cubes.get(cube).owned & ((1 << axis) - 1));
  }

  void writeTriangles(Field<IVec3> triangles) {
    // Where every RUN-th cube's searches end, which leaves only a few steps for those between.
    device.forEach(
        Math.ceilDiv(count, RUN) + Math.min(count, 1),
        ROWS,
        (run, r) -> {
          long key = keys.get(Math.min(run * RUN, count - 1));
          guides.set(run * ROWS + r, firstFrom(key + rowStep(r), 0, count - 1));
        });
    device.forEach(
        count,
        n -> {
          int[] owners = ownersRound(n);
          int[] vertices = new int[CubeCases.EDGES];
          for (int edge = 0; edge < CubeCases.EDGES; edge++) {
            vertices[edge] = vertexOf(owners[CubeCases.lowerCorner(edge)], CubeCases.axisOf(edge));
          }
          long found = CubeCases.of(cubes.get(n).inside);
          int first = (int) (before.get(n) >>> 32);
          for (int t = 0; t < CubeCases.triangleCount(found); t++) {
            triangles.set(
                first + t,
                new IVec3(
                    vertices[CubeCases.edge(found, t, 0)],
                    vertices[CubeCases.edge(found, t, 1)],
                    vertices[CubeCases.edge(found, t, 2)]));
          }
        });
  }

  /** What a key gains from a cube to its corner 2, 4 or 6. */
  private long rowStep(int number) {
    IVec3 offset = CubeCases.offset(2 * (number + 1));
    return offset.x() * plane + offset.y() * row;
  }

  /** The cube at each corner of one. Where none is listed it is any cube, and is not needed. */
  private int[] ownersRound(int cube) {
    int[] owners = new int[8];
    owners[0] = cube;
    owners[1] = Math.min(cube + 1, count - 1);
    for (int r = 0; r < ROWS; r++) {
      long wanted = keys.get(cube) + rowStep(r);
      int guide = cube / RUN * ROWS + r;
      int at = firstFrom(wanted, guides.get(guide), guides.get(guide + ROWS));
      owners[2 * r + 2] = at;
      owners[2 * r + 3] = Math.min(keys.get(at) == wanted ? at + 1 : at, count - 1);
    }
    return owners;
  }

  /** The first of some cubes with at least some key, or else the last of them. */
  private int firstFrom(long key, int from, int last) {
    int first = from;
    for (int left = last - from + 1; left > 1; left -= left / 2) {
      first += keys.get(first + left / 2 - 1) < key ? left / 2 : 0;
    }
    return first;
  }
}
