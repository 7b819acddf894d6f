package dev.weft.examples;

import static dev.weft.math.Maths.atan2;
import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.exp;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.view.ColourMap;
import dev.weft.view.Viewer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The potential of charges that move in an earthed ring: Poisson's equation, solved by conjugate
 * gradients with a multigrid preconditioner.
 *
 * <p>Code that uses {@code Index} works at any rank. The shape needs no mask and no boundary cases:
 * loops visit only the active cells, and the others read zero, which is the boundary's potential.
 */
final class Poisson {
  private static final int BLOCK = 8;
  private static final int MOST_ITERATIONS = 100;

  /** A grid on which to find the x whose Laplacian is b, roughly. */
  private record Level(Node cells, Field<Float> x, Field<Float> b) {
    static Level of(Device device, int rank, int size) {
      Node cells = sparseGrid(device, rank, size);
      return new Level(cells, cells.place(Float.class), cells.place(Float.class));
    }
  }

  final Field<Float> potential;

  /** Fill this with the charge. Solving leaves in it what the potential does not account for. */
  final Field<Float> residual;

  private final Field<Float> direction;
  private final List<Level> levels = new ArrayList<>();
  private final int rank;

  /** The size is a power of two. */
  Poisson(Device device, int rank, int size) {
    this.rank = rank;
    Level finest = Level.of(device, rank, size);
    potential = finest.cells.place(Float.class);
    direction = finest.cells.place(Float.class);
    residual = finest.b;
    levels.add(finest);
    device.range(potential.shape()).forEachIndex(at -> activateIf(isInRing(at), finest, at));
    for (int n = size / 2; n >= 2 * BLOCK; n /= 2) {
      Level fine = levels.getLast();
      Level coarse = Level.of(device, rank, n);
      device.range(coarse.x.shape()).forEachIndex(at -> activateIf(isFull(fine, at), coarse, at));
      levels.add(coarse);
    }
  }

  static void run(Device device, Viewer ui) {
    Map<Integer, Poisson> byRank = new HashMap<>();
    ui.canvas().region(Vec2.ZERO, Vec2.ONE);
    while (ui.nextFrame()) {
      int rank = ui.intSlider("rank", 2, 3, 2);
      int size = rank == 2 ? 256 : 64;
      Poisson ring = byRank.computeIfAbsent(rank, _ -> new Poisson(device, rank, size));
      float time = ui.frame() / 40f;
      ring.residual.forEachIndex(at -> ring.residual.set(at, ring.charge(at, time)));
      ui.text("%d iterations, %,d cells".formatted(ring.solve(1e-4), ring.residual.activeCount()));
      try (Field<Float> slice = sparseGrid(device, 2, size).place(Float.class)) {
        ring.potential.forEachIndex(
            at -> {
              if (rank == 2 || at.get(at.rank() - 1) == size / 2) {
                slice.set(at.get(0), at.get(1), ring.potential.get(at));
              }
            });
        ui.canvas().heatMap(slice, ColourMap.BLUE_RED);
        ui.canvas().blocks(slice.parent().parent(), vec2((float) BLOCK / size), vec3(0.55f));
      }
    }
  }

  /** Iterates until the residual has fallen by this factor, and says how often. */
  int solve(double tolerance) {
    Field<Float> guess = levels.getFirst().x;
    double goal = tolerance * tolerance * dot(residual, residual);
    potential.fill(0f);
    double last = Double.POSITIVE_INFINITY;
    int iterations = 0;
    for (; dot(residual, residual) > goal && iterations < MOST_ITERATIONS; iterations++) {
      cycle(0);
      double agreement = dot(residual, guess);
      float keep = (float) (agreement / last);
      last = agreement;
      direction.forEachIndex(at -> direction.set(at, guess.get(at) + keep * direction.get(at)));
      double curvature = direction.sumByIndex(at -> direction.get(at) * laplacian(direction, at));
      float step = (float) (agreement / curvature);
      direction.forEachIndex(
          at -> {
            potential.add(at, step * direction.get(at));
            residual.add(at, -step * laplacian(direction, at));
          });
    }
    return iterations;
  }

  /** Smooths, lets the next level remove what is too broad to smooth, and smooths again. */
  private void cycle(int depth) {
    Level fine = levels.get(depth);
    boolean coarsest = depth == levels.size() - 1;
    int sweeps = coarsest ? 16 : 4;
    fine.x.fill(0f);
    for (int sweep = 0; sweep < sweeps; sweep++) {
      smooth(fine, sweep % 2);
    }
    if (!coarsest) {
      Level coarse = levels.get(depth + 1);
      coarse.b.forEachIndex(
          at -> {
            float sum = 0;
            for (int n = 0; n < 1 << at.rank(); n++) {
              sum += fine.b.get(child(at, n)) - laplacian(fine.x, child(at, n));
            }
            coarse.b.set(at, sum * 4 / (1 << rank));
          });
      cycle(depth + 1);
      fine.x.forEachIndex(at -> fine.x.add(at, coarse.x.get(at.floorDiv(2))));
    }
    // In the opposite order, since conjugate gradients need a symmetric preconditioner.
    for (int sweep = sweeps - 1; sweep >= 0; sweep--) {
      smooth(fine, sweep % 2);
    }
  }

  /** Solves each cell of one colour of a chessboard, given its neighbours. */
  private static void smooth(Level level, int colour) {
    level.x.forEachIndex(
        at -> {
          int parity = 0;
          for (int axis = 0; axis < at.rank(); axis++) {
            parity ^= at.get(axis) & 1;
          }
          if (parity == colour) {
            level.x.set(at, (level.b.get(at) + neighbours(level.x, at)) / (2 * at.rank()));
          }
        });
  }

  /** With the sign that makes it positive definite. */
  static float laplacian(Field<Float> x, Index at) {
    return 2 * at.rank() * x.get(at) - neighbours(x, at);
  }

  private static float neighbours(Field<Float> x, Index at) {
    float sum = 0;
    for (int axis = 0; axis < at.rank(); axis++) {
      sum += x.getOr(at.shift(axis, -1), 0f) + x.getOr(at.shift(axis, 1), 0f);
    }
    return sum;
  }

  private static double dot(Field<Float> a, Field<Float> b) {
    return a.sumByIndex(at -> a.get(at) * b.get(at));
  }

  private static Node sparseGrid(Device device, int rank, int size) {
    return device.root().pointer(Axes.first(rank), size / BLOCK).bitmasked(Axes.first(rank), BLOCK);
  }

  /** One of the cells on the finer level that make up this one. */
  private static Index child(Index at, int n) {
    for (int axis = 0; axis < at.rank(); axis++) {
      at = at.with(axis, 2 * at.get(axis) + (n >> axis & 1));
    }
    return at;
  }

  private static boolean isFull(Level fine, Index at) {
    boolean full = true;
    for (int n = 0; n < 1 << at.rank(); n++) {
      full &= fine.cells.isActive(child(at, n));
    }
    return full;
  }

  private static void activateIf(boolean wanted, Level level, Index at) {
    if (wanted) {
      level.cells.activate(at);
    }
  }

  /** A coordinate, from -1 to 1. */
  private float place(Index at, int axis) {
    return (2 * at.get(axis) + 1f) / potential.size(axis) - 1;
  }

  private boolean isInRing(Index at) {
    Vec2 flat = vec2(place(at, 0), place(at, 1));
    float off = flat.length() - 0.6f - 0.07f * cos(5 * atan2(flat.y(), flat.x()));
    float distanceSquared = off * off;
    for (int axis = 2; axis < at.rank(); axis++) {
      distanceSquared += place(at, axis) * place(at, axis);
    }
    return distanceSquared < 0.3f * 0.3f;
  }

  /** Six blobs of alternate sign. */
  float charge(Index at, float time) {
    Vec2 flat = vec2(place(at, 0), place(at, 1));
    float off = flat.length() - 0.6f;
    return cos(3 * (atan2(flat.y(), flat.x()) - time)) * exp(-40 * off * off);
  }
}
