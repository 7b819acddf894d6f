package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Span;
import dev.weft.internal.ir.Abi;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The order in which some launches run: phases, one after another, each of tasks that may run side
 * by side, each of pieces of launches.
 */
public record Tiles(List<List<List<Tiles.Piece>>> phases) {
  /** What a call costs beyond its iterations. */
  private static final double CALL_NANOS = 15;

  /** Some calls of equal length, each of which starts a stride after the one before. */
  public record Calls(long begin, long end, long count, long stride) {}

  /** The iterations of a launch in some slices of the first dimension, or a part of those. */
  public record Piece(int launch, int fromSlice, int toSlice, List<Calls> calls) {}

  /** The slices from one up to another, which have one tile. */
  private record Stripe(int tile, int from, int to) {}

  private record Placed(int phase, long task, int column, int step, Piece piece) {}

  /** Cuts the launches from one number up to another, given their slices in each dimension. */
  static Tiles of(
      List<TiledLaunch> launches, int from, int to, TileShape shape, Tiler.Slicer slicer) {
    var down = new TileGrowth(shape.slabs(), shape.thickness());
    var across = new TileGrowth(shape.columns(), shape.width());
    List<Placed> all = new ArrayList<>();
    for (int number = from; number < to; number++) {
      TiledLaunch launch = launches.get(number);
      Slices rows = slicer.slices(launch, 0);
      Slices columns = shape.cutsAcross() ? slicer.slices(launch, 1) : null;
      Ruler ruler = columns == null ? Ruler.NONE : columns.loop;
      List<Integer> sizes = launch.order().stream().map(launch.footprint().shape()::get).toList();
      List<Stripe> parts = stripes(columns == null ? new int[1] : across.add(launch, columns));
      for (Stripe row : stripes(down.add(launch, rows))) {
        for (Stripe part : parts) {
          List<Calls> calls = calls(launch, sizes, rows.loop, row, ruler, part);
          if (!calls.isEmpty()) {
            all.add(
                new Placed(
                    TileGrowth.phase(row.tile) + TileGrowth.phase(part.tile),
                    (long) TileGrowth.task(row.tile) << 32 | TileGrowth.task(part.tile),
                    TileGrowth.step(part.tile),
                    TileGrowth.step(row.tile),
                    new Piece(number, row.from, row.to, calls)));
          }
        }
      }
    }
    // The sort is stable, so the pieces of one tile stay in the order of their launches.
    all.sort(
        (one, other) ->
            one.column != other.column ? one.column - other.column : one.step - other.step);
    Map<Integer, Map<Long, List<Piece>>> phases = new TreeMap<>();
    for (Placed each : all) {
      phases
          .computeIfAbsent(each.phase, _ -> new TreeMap<>())
          .computeIfAbsent(each.task, _ -> new ArrayList<>())
          .add(each.piece);
    }
    return new Tiles(phases.values().stream().map(tasks -> List.copyOf(tasks.values())).toList());
  }

  private static List<Stripe> stripes(int[] tiles) {
    List<Stripe> stripes = new ArrayList<>();
    for (int from = 0, to = 1; from < tiles.length; to++) {
      if (to == tiles.length || tiles[to] != tiles[from]) {
        stripes.add(new Stripe(tiles[from], from, to));
        from = to;
      }
    }
    return stripes;
  }

  private static List<Calls> calls(
      TiledLaunch launch, List<Integer> sizes, Ruler down, Stripe row, Ruler across, Stripe part) {
    if (launch.chunks() instanceof TiledLaunch.Chunks chunks) {
      return List.of(new Calls(chunks.cuts().get(row.from), chunks.cuts().get(row.to), 1, 0));
    }
    List<Span> box = new ArrayList<>();
    for (int axis : launch.order()) {
      Span span =
          limit(limit(new Span(0, sizes.get(box.size()) - 1), axis, down, row), axis, across, part);
      if (span == null) {
        return List.of();
      }
      box.add(span);
    }
    List<Calls> calls = new ArrayList<>();
    cover(box, sizes, 0, launch.iterations(), calls);
    return calls;
  }

  private static @Nullable Span limit(@Nullable Span span, int axis, Ruler ruler, Stripe stripe) {
    return (span == null || axis != ruler.axis())
        ? span
        : span.within(ruler.start(stripe.from), ruler.start(stripe.to) - 1);
  }

  /** Adds the calls for a box in an array of some cells, whose first has a number. */
  private static void cover(
      List<Span> box, List<Integer> sizes, long first, long cells, List<Calls> calls) {
    int cut = box.size() - 1;
    while (cut > 0 && box.get(cut).width() + 1 == sizes.get(cut)) {
      cut--;
    }
    if (cut < 0) {
      calls.add(new Calls(first, first + 1, 1, 0));
      return;
    }
    Span outer = box.getFirst();
    long row = cells / sizes.getFirst();
    long start = first + outer.low() * row;
    long count = outer.high() - outer.low() + 1;
    if (cut == 0) {
      calls.add(new Calls(start, start + count * row, 1, 0));
    } else if (cut == 1) {
      long inner = row / sizes.get(1);
      calls.add(
          new Calls(
              start + box.get(1).low() * inner,
              start + (box.get(1).high() + 1) * inner,
              count,
              row));
    } else {
      for (long r = 0; r < count; r++) {
        cover(
            box.subList(1, box.size()),
            sizes.subList(1, sizes.size()),
            start + r * row,
            row,
            calls);
      }
    }
  }

  /** A guess at its time on some threads; infinite if a call is too long for a kernel. */
  double nanos(List<TiledLaunch> launches, int threads) {
    double total = 0;
    for (List<List<Piece>> tasks : phases) {
      DoubleSummaryStatistics times =
          tasks.stream()
              .mapToDouble(task -> task.stream().mapToDouble(piece -> nanos(launches, piece)).sum())
              .summaryStatistics();
      total += Math.max(times.getMax(), times.getSum() / threads);
    }
    return total;
  }

  private static double nanos(List<TiledLaunch> launches, Piece piece) {
    double nanos = 0;
    for (Calls calls : piece.calls) {
      long length = calls.end - calls.begin;
      nanos +=
          length > Abi.MAX_ITERATIONS
              ? Double.POSITIVE_INFINITY
              : (double) calls.count * (CALL_NANOS + launches.get(piece.launch).nanos(length));
    }
    return nanos;
  }
}
