package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Footprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a dense field that lives and dies within some {@link Tiles}. Each task keeps only
 * the rows that it is working on, in a window of its own, and moves them back to the window's start
 * when it reaches the end. Rows that a later phase needs are set aside for it.
 */
public final class SlidingBuffer {

  /** Something to do between pieces. It counts in cells of the buffer. */
  public sealed interface Event {}

  /** From now on, the field's first cell would be here. It may be before the buffer's start. */
  public record Shift(long first) implements Event {}

  /** The two runs may overlap. */
  public record Move(long to, long from, long cells) implements Event {}

  public record Clear(long at, long cells) implements Event {}

  /** The units that a task touches, and the first and last of its pieces that touch each. */
  private static final class Visit {
    final int phase;
    final List<Tiles.Piece> pieces = new ArrayList<>();
    final List<List<Integer>> entering = new ArrayList<>();
    final Map<Integer, Integer> lasts = new TreeMap<>();
    final BitSet written = new BitSet();

    Visit(int phase) {
      this.phase = phase;
    }
  }

  private final int field;
  private final long unitCells;
  private final boolean startsOverwritten;
  private final IdentityHashMap<Tiles.Piece, List<Event>> before = new IdentityHashMap<>();
  private final IdentityHashMap<Tiles.Piece, List<Event>> after = new IdentityHashMap<>();

  /** The last phase that touches each unit. */
  private final Map<Integer, Integer> lastPhases = new HashMap<>();

  /** Where each unit that has been set aside lies. */
  private final Map<Integer, Integer> aside = new HashMap<>();

  private int units;

  private SlidingBuffer(int field, long unitCells, boolean startsOverwritten) {
    this.field = field;
    this.unitCells = unitCells;
    this.startsOverwritten = startsOverwritten;
  }

  /**
   * Null if the field is better stored whole.
   *
   * @param first the first launch that uses the field
   * @param spare how many times what must be in a window at once it has room for
   */
  static @Nullable SlidingBuffer of(
      List<TiledLaunch> launches,
      Tiles tiles,
      int field,
      int first,
      int spare,
      Tiler.Slicer slicer) {
    TiledLaunch maker = launches.get(first);
    Footprint.Use use = maker.footprint().uses().get(maker.fields().indexOf(field));
    Ruler ruler = Ruler.of(use, 0);
    List<Visit> visits = new ArrayList<>();
    for (int phase = 0; phase < tiles.phases().size(); phase++) {
      for (List<Tiles.Piece> task : tiles.phases().get(phase)) {
        visits.add(new Visit(phase));
        if (ruler.axis() != 0
            || !task.stream()
                .allMatch(piece -> note(visits.getLast(), piece, launches, field, slicer))) {
          return null;
        }
      }
    }
    long rowCells = use.shape().stream().skip(1).mapToLong(size -> size).reduce(1, (a, b) -> a * b);
    var buffer = new SlidingBuffer(field, ruler.grain() * rowCells, use.overwrites());
    if (!buffer.isExclusive(visits)) {
      return null;
    }
    visits.forEach(visit -> buffer.slide(visit, spare));
    return buffer.units < ruler.units() ? buffer : null;
  }

  /** Says whether the piece touches only some of the field. */
  private static boolean note(
      Visit visit, Tiles.Piece piece, List<TiledLaunch> launches, int field, Tiler.Slicer slicer) {
    TiledLaunch launch = launches.get(piece.launch());
    int use = launch.fields().indexOf(field);
    if (use < 0) {
      return true;
    }
    Slices slices = slicer.slices(launch, 0);
    List<Integer> entering = new ArrayList<>();
    for (List<Slices.Contact> slice : slices.contacts.subList(piece.fromSlice(), piece.toSlice())) {
      for (Slices.Contact contact : slice) {
        for (int unit = contact.low(); contact.use() == use && unit <= contact.high(); unit++) {
          if (visit.lasts.put(unit, visit.pieces.size()) == null) {
            entering.add(unit);
          }
          if (contact.writes()) {
            visit.written.set(unit);
          }
        }
      }
    }
    visit.pieces.add(piece);
    visit.entering.add(entering);
    return !slices.scattered.get(use);
  }

  /** Whether no task writes a unit that another in its phase touches, as parts of a launch can. */
  private boolean isExclusive(List<Visit> visits) {
    Map<Integer, Visit> latest = new HashMap<>();
    for (Visit visit : visits) {
      for (int unit : visit.lasts.keySet()) {
        Visit other = latest.put(unit, visit);
        if (other != null
            && other.phase == visit.phase
            && (other.written.get(unit) || visit.written.get(unit))) {
          return false;
        }
        lastPhases.put(unit, visit.phase);
      }
    }
    return true;
  }

  private void slide(Visit visit, int spare) {
    List<List<Integer>> leaving =
        Stream.<List<Integer>>generate(ArrayList::new).limit(visit.pieces.size()).toList();
    visit.lasts.forEach((unit, last) -> leaving.get(last).add(unit));
    var live = new BitSet();
    int needed = 0;
    for (int p = 0; p < visit.pieces.size(); p++) {
      visit.entering.get(p).forEach(live::set);
      needed = Math.max(needed, live.length() - Math.max(live.nextSetBit(0), 0));
      leaving.get(p).forEach(live::clear);
    }
    IntSummaryStatistics all =
        visit.lasts.keySet().stream().mapToInt(Integer::intValue).summaryStatistics();
    int room =
        visit.lasts.isEmpty() ? 0 : Math.min(spare * needed, all.getMax() - all.getMin() + 1);
    int window = units;
    units += room;
    int start = visit.lasts.isEmpty() ? 0 : all.getMin();
    for (int p = 0; p < visit.pieces.size(); p++) {
      List<Event> events = new ArrayList<>();
      int low = live.nextSetBit(0);
      int end = live.length();
      visit.entering.get(p).forEach(live::set);
      if (!live.isEmpty() && (live.nextSetBit(0) < start || live.length() > start + room)) {
        int moved = live.nextSetBit(0) < start ? live.length() - room : live.nextSetBit(0);
        if (low >= 0) {
          events.add(move(window + low - moved, window + low - start, end - low));
        }
        start = moved;
      }
      int first = window - start;
      events.add(new Shift(first * unitCells));
      visit.entering.get(p).forEach(unit -> enter(unit, first + unit, events));
      before.put(visit.pieces.get(p), events);
      after.put(visit.pieces.get(p), leave(visit, leaving.get(p), first));
      leaving.get(p).forEach(live::clear);
    }
  }

  private void enter(int unit, int at, List<Event> events) {
    if (aside.get(unit) instanceof Integer kept) {
      events.add(move(at, kept, 1));
    } else if (!startsOverwritten) {
      events.add(new Clear(at * unitCells, unitCells));
    }
  }

  private List<Event> leave(Visit visit, List<Integer> leaving, int first) {
    List<Event> events = new ArrayList<>();
    for (int unit : leaving) {
      if (visit.written.get(unit) && lastPhases.getOrDefault(unit, 0) > visit.phase) {
        events.add(move(aside.computeIfAbsent(unit, _ -> units++), first + unit, 1));
      }
    }
    return events;
  }

  private Move move(int to, int from, int count) {
    return new Move(to * unitCells, from * unitCells, count * unitCells);
  }

  /** Its number in the sequence. */
  public int field() {
    return field;
  }

  /** The size of the buffer, which is less than the field's. */
  public long cells() {
    return units * unitCells;
  }

  /** What must be done before a piece; nothing if it does not use the field. */
  public List<Event> before(Tiles.Piece piece) {
    return before.getOrDefault(piece, List.of());
  }

  public List<Event> after(Tiles.Piece piece) {
    return after.getOrDefault(piece, List.of());
  }
}
