package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes launches into a group one by one, and says what shape of tile would suit the group. */
final class TileSizer {
  /** Less work than this does not make up for a barrier. */
  private static final double WORTH_A_THREAD_NANOS = 3_000;

  /** The wedge at an edge of a slab may reach this far into it. */
  private static final double MOST_LAG = 0.3;

  /** More slabs than threads even out their speeds, if the wedges stay this small a part. */
  private static final double SPARE_LAG = 0.1;

  private static final int MOST_SLABS_FOR_A_THREAD = 4;

  /** A step has at least this many rows, which share their neighbours in registers, and bytes. */
  private static final int LEAST_ROWS = 8;

  private static final int LEAST_PLANES = 4;

  private static final double LEAST_STEP_BYTES = 32 << 10;

  /** A row of a tile has at least this many bytes of each field, so that it is worth a call. */
  private static final double LEAST_RUN_BYTES = 4 << 10;

  /** A group this short may take so many times its share of the cache, rather than be shorter. */
  private static final int SHORT = 8;

  private static final int OVERDRAFT = 2;

  /** Data that take this small a part of the cache stay in its inner levels, and need no steps. */
  private static final int INNER_CACHE = 8;

  private static final int MOST_PIECES = 1 << 17;

  /** A field's size, and the lags of the first and last launches that use it. */
  private record Passage(double bytes, double first, double last) {}

  private final Tiler.Machine machine;
  private final Tiler.Slicer slicer;
  private final List<TiledLaunch> launches = new ArrayList<>();
  private final TileGrowth[] probes = {new TileGrowth(2, 1), new TileGrowth(2, 1)};
  private final int[] probed = new int[2];
  private final double[] lags = new double[2];
  private final Map<Integer, Passage> passages = new HashMap<>();
  private double nanos;
  private double largest;
  private int rows = 1;
  private boolean isChunked;
  private boolean isFlat;

  TileSizer(Tiler.Machine machine, Tiler.Slicer slicer) {
    this.machine = machine;
    this.slicer = slicer;
  }

  void add(TiledLaunch launch) {
    launches.add(launch);
    nanos += launch.nanos();
    isChunked |= launch.chunks() != null;
    double before = lags[0];
    double lag = lag(0);
    for (int use = 0; use < launch.fields().size(); use++) {
      Footprint.Use field = launch.footprint().uses().get(use);
      double bytes = launch.bytes(field);
      passages.merge(
          launch.fields().get(use),
          new Passage(bytes, before, lag),
          (old, _) -> new Passage(old.bytes, old.first, lag));
      if (bytes > largest) {
        largest = bytes;
        rows = Ruler.of(field, 0).units();
        isFlat = field.shape().stream().filter(size -> size >= Ruler.SHORTEST).count() < 3;
      }
    }
  }

  /** How far the latest launch's tiles lean back along a dimension, as a part of it. */
  private double lag(int dimension) {
    while (probed[dimension] < launches.size()) {
      TiledLaunch launch = launches.get(probed[dimension]++);
      Slices slices = slicer.slices(launch, dimension);
      TileGrowth probe = probes[dimension];
      lags[dimension] = Math.max(lags[dimension], probe.lag(slices, probe.add(launch, slices)));
    }
    return lags[dimension];
  }

  int threads() {
    return machine.forced()
        ? machine.threads()
        : Math.clamp((long) (nanos / WORTH_A_THREAD_NANOS), 1, machine.threads());
  }

  /** The time that its launches would take on one thread. */
  double nanos() {
    return nanos;
  }

  /** Whether tiles would lean too far, as they do if a launch reads across the whole of a field. */
  boolean leansTooFar() {
    return lags[0] > MOST_LAG / 2;
  }

  /**
   * The shape for the launches so far; null if none keeps the threads busy and their data in the
   * cache.
   *
   * @param slides whether a field is to be kept in sliding buffers, which need whole rows
   */
  @Nullable TileShape shape(boolean slides) {
    int threads = threads();
    boolean fits =
        passages.values().stream().mapToDouble(Passage::bytes).sum()
            <= (double) machine.cacheBytes() / INNER_CACHE * threads;
    if (threads == 1 && fits && !machine.forced()) {
      return TileShape.WHOLE;
    } else if (leansTooFar()) {
      return null;
    }
    boolean wholeRows = slides || isChunked;
    int slabs = (int) Math.min(threads, MOST_LAG / lags[0]);
    int columns = Math.ceilDiv(threads, slabs);
    if (columns > 1 && (wholeRows || lag(1) * columns > MOST_LAG)) {
      return null;
    } else if (machine.forced()) {
      return new TileShape(
          slabs, 0.12 / slabs, columns, (wholeRows || launches.size() % 2 == 0) ? 1 : 0.3);
    } else if (fits) {
      return new TileShape(slabs, 1, columns, 1);
    } else if (columns == 1 && threads > 1) {
      slabs *=
          Math.clamp(
              (long) (SPARE_LAG / lags[0] / threads),
              1,
              Math.min(MOST_SLABS_FOR_A_THREAD, TileGrowth.MOST_SLABS / threads));
    }
    // A stencil in a plane is quicker in whole rows than in deeper tiles.
    boolean isShort = launches.size() <= SHORT;
    TileShape shape =
        within(machine.cacheBytes(), slabs, columns, wholeRows || (isFlat && !isShort));
    return (shape != null || !(isShort || slides))
        ? shape
        : within(OVERDRAFT * machine.cacheBytes(), slabs, columns, wholeRows);
  }

  private @Nullable TileShape within(double cache, int slabs, int columns, boolean wholeRows) {
    double stepRows = Math.ceil(LEAST_STEP_BYTES * rows / largest);
    double thickness =
        Math.max(
            Math.max(isFlat ? LEAST_ROWS : LEAST_PLANES, stepRows) / rows,
            (double) launches.size() / MOST_PIECES);
    double window =
        passages.values().stream()
            .mapToDouble(
                each -> each.bytes * Math.min(each.last - each.first + thickness + 1.0 / rows, 1))
            .sum();
    if (window <= cache) {
      return new TileShape(slabs, thickness, columns, 1);
    }
    double width = wholeRows ? 0 : cache / window - lag(1);
    if (width * largest / rows < LEAST_RUN_BYTES || width < 2 * lags[1]) {
      return null;
    }
    double strips = Math.ceil(1 / width);
    return new TileShape(
        slabs, Math.max(thickness, launches.size() * strips / MOST_PIECES), columns, 1 / strips);
  }
}
