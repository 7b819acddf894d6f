package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Footprint;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives each slice of a sequence's launches a tile, along one dimension, by full sparse tiling.
 *
 * <p>The dimension is cut into slabs, which run side by side, and each slab into steps, which run
 * in order. A slice starts in the tile of its position, and moves on to a later one if it depends
 * on a slice there. Tiles so lean back in time as far as each stencil needs. What depends on two
 * slabs goes to a wedge between them, in a second phase; what depends on two wedges, to a third.
 *
 * <pre>
 * launch 3   0 1 1 2 2 w w w w 0 1 1
 * launch 2   0 0 1 1 2 2 w w 0 0 1 1
 * launch 1   0 0 1 1 2 2 2 0 0 0 1 1      two slabs, with steps 0 to 2; w is their wedge
 * </pre>
 *
 * <p>So a slice that depends on another is in a later phase, or in the same task and no earlier
 * step. The first slab wraps round, so that there are as many wedges as slabs, and so that a
 * periodic edge is like any other place.
 */
final class TileGrowth {
  // A tile is its phase, task and step, in one int.
  private static final int TASK_SHIFT = 16;
  private static final int PHASE_SHIFT = 28;
  private static final int NONE = -1;
  private static final int LAST = 2 << PHASE_SHIFT;
  static final int MOST_SLABS = 1 << (PHASE_SHIFT - TASK_SHIFT);

  private final int slabs;
  private final double thickness;

  /** By field and unit: the earliest tiles that come after its last write, and after its reads. */
  private final Map<Integer, int[]> written = new HashMap<>();

  private final Map<Integer, int[]> read = new HashMap<>();

  /** For each slice, the tile of its position and the nearest wedge. */
  private final Map<Slices, int[][]> starts = new HashMap<>();

  /** Takes the thickness of a step, as a part of the whole dimension. */
  TileGrowth(int slabs, double thickness) {
    this.slabs = slabs;
    this.thickness = Math.max(thickness, 4.0 / (1 << TASK_SHIFT));
  }

  static int phase(int tile) {
    return tile >> PHASE_SHIFT;
  }

  /** Its phase and task. */
  static int task(int tile) {
    return tile >> TASK_SHIFT;
  }

  static int step(int tile) {
    return tile & ((1 << TASK_SHIFT) - 1);
  }

  /** The tile of each slice of the next launch. */
  int[] add(TiledLaunch launch, Slices slices) {
    int[][] writes = states(written, launch, slices);
    int[][] reads = states(read, launch, slices);
    List<Footprint.Use> uses = launch.footprint().uses();
    int floor = NONE;
    for (int use : slices.scattered.stream().toArray()) {
      floor = after(floor, writes[use], 0, writes[use].length - 1, LAST);
      floor =
          uses.get(use).writes() ? after(floor, reads[use], 0, reads[use].length - 1, LAST) : floor;
    }
    int[][] start = starts.computeIfAbsent(slices, this::start);
    int[] tiles = new int[slices.count()];
    int[] wedges = start[1];
    for (int slice = 0; slice < tiles.length; slice++) {
      tiles[slice] = floor == NONE ? start[0][slice] : join(start[0][slice], floor, wedges[slice]);
    }
    int[] all = slices.packed;
    for (int at = 0; at < all.length; at += Slices.WORDS) {
      int slice = all[at];
      int use = all[at + 1];
      tiles[slice] = after(tiles[slice], writes[use], all[at + 3], all[at + 4], wedges[slice]);
      if (all[at + 2] != 0) {
        tiles[slice] = after(tiles[slice], reads[use], all[at + 3], all[at + 4], wedges[slice]);
      }
    }
    // The slices of one launch do not wait for each other, so they are noted only now.
    for (int at = 0; at < all.length; at += Slices.WORDS) {
      note(
          (all[at + 2] != 0 ? writes : reads)[all[at + 1]],
          all[at + 3],
          all[at + 4],
          tiles[all[at]],
          wedges[all[at]]);
    }
    for (int use : slices.scattered.stream().toArray()) {
      int[] state = (uses.get(use).writes() ? writes : reads)[use];
      note(state, 0, state.length - 1, after(NONE, tiles, 0, tiles.length - 1, LAST), LAST);
    }
    return tiles;
  }

  private int[][] start(Slices slices) {
    int[][] start = new int[2][slices.count()];
    for (int slice = 0; slice < slices.count(); slice++) {
      start[0][slice] = seed(slices.positions[slice]);
      start[1][slice] = wedge(slices.positions[slice]);
    }
    return start;
  }

  private static int[] none(int units) {
    int[] tiles = new int[units];
    Arrays.fill(tiles, NONE);
    return tiles;
  }

  private static int[][] states(Map<Integer, int[]> known, TiledLaunch launch, Slices slices) {
    int[][] states = new int[slices.fields.size()][];
    for (int use = 0; use < states.length; use++) {
      int units = slices.fields.get(use).units();
      states[use] = known.computeIfAbsent(launch.fields().get(use), _ -> none(units));
    }
    return states;
  }

  /** How far from a slab's edge a launch's slices have left the first phase. */
  double lag(Slices slices, int[] tiles) {
    double lag = 0;
    for (int slice = 0; slice < tiles.length; slice++) {
      if (phase(tiles[slice]) > 0 && tiles.length > 1) {
        double turned = turned(slices.positions[slice]) * slabs;
        lag = Math.max(lag, Math.abs(turned - Math.rint(turned)) / slabs);
      }
    }
    return lag;
  }

  private double turned(double position) {
    return slabs == 1 ? position : (position + 0.5 / slabs) % 1;
  }

  private int seed(double position) {
    double turned = turned(position);
    int slab = Math.min((int) (turned * slabs), slabs - 1);
    // Steps count from a slab's middle, so that no step of the first lies at both ends of a field.
    double middle = slabs == 1 ? 0 : (slab + 0.5) / slabs;
    double step = Math.floor((turned - middle) / thickness) + Math.ceil(0.5 / thickness);
    return slab << TASK_SHIFT | (int) step;
  }

  /** That at the nearest edge of a slab. */
  private int wedge(double position) {
    return 1 << PHASE_SHIFT | (int) Math.rint(turned(position) * slabs) % slabs << TASK_SHIFT;
  }

  private static int after(int first, int[] tiles, int low, int high, int wedge) {
    int tile = first;
    for (int unit = low; unit <= high; unit++) {
      tile = join(tile, tiles[unit], wedge);
    }
    return tile;
  }

  private static void note(int[] tiles, int low, int high, int tile, int wedge) {
    for (int unit = low; unit <= high; unit++) {
      tiles[unit] = join(tiles[unit], tile, wedge);
    }
  }

  /** A tile that comes no earlier than either. */
  private static int join(int one, int other, int wedge) {
    if (one >> PHASE_SHIFT != other >> PHASE_SHIFT || one >> TASK_SHIFT == other >> TASK_SHIFT) {
      return Math.max(one, other);
    }
    return phase(one) == 0 ? wedge : LAST;
  }
}
