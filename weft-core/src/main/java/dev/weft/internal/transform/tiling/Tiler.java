package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.analysis.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts a sequence of launches into groups, and each group into {@link Tiles} if that pays. */
public final class Tiler {
  /** A longer launch gains nothing by itself, and threads share it more evenly the usual way. */
  private static final double SHORT_NANOS = 30_000;

  /** Tiles may keep threads waiting, or make calls, for this part of the time. */
  private static final double MOST_WASTE = 0.5;

  private static final double BARRIER_NANOS = 1_000;

  /** A sliding buffer has room for this many times the rows in use, so that it seldom slides. */
  private static final int SPARE_ROWS = 3;

  private static final int MOST_SLICES_KEPT = 128;

  /**
   * What runs the tiles.
   *
   * @param cacheBytes how much data each thread can keep near it
   * @param forced whether even the smallest launches are cut up and shared among all threads
   */
  public record Machine(int threads, int cacheBytes, boolean forced) {}

  /** Why a group does not take in the next launch. */
  public enum Cut {
    END("no launch was held after it"),
    FAR("the next launch reads or writes too far from where earlier ones did"),
    FULL("longer tiles would not fit the cache, or would leave threads idle");

    private final String reason;

    Cut(String reason) {
      this.reason = reason;
    }

    public String reason() {
      return reason;
    }
  }

  /**
   * The launches from one number up to another.
   *
   * @param tiles null for one launch that runs as it is
   * @param isWhole whether the tiles are just the launches, one after another
   */
  public record Plan(
      int from,
      int to,
      @Nullable Tiles tiles,
      boolean isWhole,
      List<SlidingBuffer> buffers,
      Cut cut) {}

  /** Gives a launch's slices along a dimension. */
  interface Slicer {
    Slices slices(TiledLaunch launch, int dimension);
  }

  private record Key(
      Footprint footprint,
      List<Integer> order,
      int lanes,
      TiledLaunch.@Nullable Chunks chunks,
      int dimension) {}

  private final Machine machine;
  private final SequencedMap<Key, Slices> sliced = new LinkedHashMap<>(16, 0.75f, true);

  public Tiler(Machine machine) {
    this.machine = machine;
  }

  private Slices slices(TiledLaunch launch, int dimension) {
    var key =
        new Key(launch.footprint(), launch.order(), launch.lanes(), launch.chunks(), dimension);
    Slices slices = sliced.computeIfAbsent(key, _ -> new Slices(launch, dimension));
    if (sliced.size() > MOST_SLICES_KEPT) {
      sliced.pollFirstEntry();
    }
    return slices;
  }

  /**
   * Plans launches that cannot fault, each of which has some iterations.
   *
   * @param unstored the fields that start as zeros, and that nothing uses afterwards
   */
  public List<Plan> plan(List<TiledLaunch> launches, Set<Integer> unstored) {
    Map<Integer, Span> lives = new LinkedHashMap<>();
    for (int number = 0; number < launches.size(); number++) {
      for (int field : launches.get(number).fields()) {
        if (unstored.contains(field)) {
          lives.merge(field, Span.point(number), Span::hull);
        }
      }
    }
    List<Plan> plans = new ArrayList<>();
    for (int from = 0; from < launches.size(); from = plans.getLast().to) {
      Plan plan = null;
      for (int most = launches.size() - from; plan == null; ) {
        Grown grown = grow(launches, from, from + most, lives);
        plan =
            check(
                launches,
                from,
                grown,
                lives,
                from + most == launches.size() ? grown.cut : Cut.FULL);
        most = (grown.to - from) / 2;
      }
      plans.add(plan);
    }
    return plans;
  }

  private record Grown(int to, @Nullable TileShape shape, int threads, double nanos, Cut cut) {}

  /** Takes as many launches as it can, but ends between the lives of unstored fields if it can. */
  private Grown grow(List<TiledLaunch> launches, int from, int limit, Map<Integer, Span> lives) {
    var sizer = new TileSizer(machine, this::slices);
    Grown any = null;
    Grown clean = null;
    Cut cut = Cut.END;
    for (int to = from + 1; to <= limit; to++) {
      int last = to - 1;
      sizer.add(launches.get(last));
      TileShape shape =
          sizer.shape(
              lives.values().stream().anyMatch(life -> life.low() >= from && life.low() <= last));
      if (shape == null && any != null) {
        cut = sizer.leansTooFar() ? Cut.FAR : Cut.FULL;
        break;
      }
      any = new Grown(to, shape, sizer.threads(), sizer.nanos(), cut);
      clean =
          lives.values().stream()
                  .anyMatch(life -> life.low() >= from && life.low() <= last && last < life.high())
              ? clean
              : any;
    }
    Grown best = Objects.requireNonNull(clean != null ? clean : any);
    return new Grown(best.to, best.shape, best.threads, best.nanos, cut);
  }

  /** Null if the tiles turn out badly, and fewer launches must be tried. */
  private @Nullable Plan check(
      List<TiledLaunch> launches, int from, Grown grown, Map<Integer, Span> lives, Cut cut) {
    boolean isAlone = grown.to == from + 1;
    var apart = new Plan(from, from + 1, null, true, List.of(), cut);
    if (grown.shape == null
        || (isAlone && (grown.nanos > SHORT_NANOS || launches.get(from).chunks() != null))) {
      return apart;
    }
    Tiles tiles = Tiles.of(launches, from, grown.to, grown.shape, this::slices);
    double nanos = tiles.nanos(launches, grown.threads);
    double allowed =
        (1 + MOST_WASTE) * grown.nanos / grown.threads + BARRIER_NANOS * (grown.to - from);
    if (machine.forced() ? Double.isInfinite(nanos) : nanos > allowed) {
      return isAlone ? apart : null;
    }
    List<SlidingBuffer> buffers = new ArrayList<>();
    lives.forEach(
        (field, life) -> {
          if (life.low() >= from
              && life.high() < grown.to
              && !grown.shape.cutsAcross()
              && SlidingBuffer.of(
                      launches,
                      tiles,
                      field,
                      (int) life.low(),
                      machine.forced() ? 1 : SPARE_ROWS,
                      this::slices)
                  instanceof SlidingBuffer buffer) {
            buffers.add(buffer);
          }
        });
    return new Plan(from, grown.to, tiles, grown.shape.equals(TileShape.WHOLE), buffers, cut);
  }
}
