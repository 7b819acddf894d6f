package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.analysis.Span;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A launch cut into slices along one dimension, with the units of each field that each touches. */
final class Slices {
  /** A use whose slices touch more units than this on average counts as touching all. */
  private static final int WIDEST = 64;

  static final int WORDS = 5;

  /** So many slices are asked about one by one. */
  private static final int FEW = 4;

  /** A slice reads or writes the units of a field from one up to and including another. */
  record Contact(int use, boolean writes, int low, int high) {
    boolean adjoins(Contact other) {
      return use == other.use
          && writes == other.writes
          && low <= other.high + 1
          && other.low <= high + 1;
    }
  }

  /** How the loop is cut; unused if the launch has chunks. */
  final Ruler loop;

  /** By use. */
  final List<Ruler> fields;

  /** By slice. They leave out the uses that are {@link #scattered}. */
  final List<List<Contact>> contacts = new ArrayList<>();

  /** The same in one array: for each contact, its slice, and then its parts in order. */
  final int[] packed;

  /** The uses that every slice may touch anywhere. */
  final BitSet scattered = new BitSet();

  /** Where each slice lies, from 0 to 1, by the first field that it writes. */
  final double[] positions;

  private final Footprint footprint;
  private final int[] fieldAxes;

  Slices(TiledLaunch launch, int dimension) {
    footprint = launch.footprint();
    List<Footprint.Use> uses = footprint.uses();
    fields = uses.stream().map(use -> Ruler.of(use, dimension)).toList();
    fieldAxes = fields.stream().mapToInt(Ruler::axis).toArray();
    int anchor =
        IntStream.range(0, uses.size())
            .filter(use -> fieldAxes[use] >= 0)
            .boxed()
            .min(Comparator.comparing(use -> !uses.get(use).writes()))
            .orElse(-1);
    loop = (anchor < 0 || launch.chunks() != null) ? Ruler.NONE : moving(launch, anchor);
    TiledLaunch.Chunks chunks = dimension == 0 ? launch.chunks() : null;
    positions = new double[chunks != null ? chunks.spans().size() : loop.units()];
    if (chunks != null) {
      chunks.spans().forEach(span -> contacts.add(contacts(chunks.axis(), span)));
    } else {
      findContacts(0, positions.length);
    }
    for (int slice = 0; slice < positions.length; slice++) {
      positions[slice] =
          chunks != null
              ? (chunks.cuts().get(slice) + 0.5) / (double) launch.iterations()
              : position(contacts.get(slice), anchor, slice == 0 ? 0 : positions[slice - 1]);
    }
    findScattered(uses.size());
    packed = pack();
  }

  private int[] pack() {
    int[] all = new int[WORDS * contacts.stream().mapToInt(List::size).sum()];
    int at = 0;
    for (int slice = 0; slice < contacts.size(); slice++) {
      for (Contact each : contacts.get(slice)) {
        all[at++] = slice;
        all[at++] = each.use;
        all[at++] = each.writes ? 1 : 0;
        all[at++] = each.low;
        all[at++] = each.high;
      }
    }
    return all;
  }

  int count() {
    return positions.length;
  }

  /** The axis of the loop along which a use moves the most. */
  private Ruler moving(TiledLaunch launch, int use) {
    Ruler best = Ruler.NONE;
    int least = extent(contacts(-1, Span.point(0)), use);
    for (int axis : launch.order()) {
      int size = footprint.shape().get(axis);
      int extent = extent(contacts(axis, Span.point(size / 2)), use);
      if (extent < least) {
        least = extent;
        int line = footprint.uses().stream().mapToInt(Ruler::leastGrain).max().orElseThrow();
        best =
            Ruler.of(
                axis, size, axis == launch.order().getLast() ? Math.max(line, launch.lanes()) : 1);
      }
    }
    return best;
  }

  private int extent(List<Contact> some, int use) {
    boolean writes = footprint.uses().get(use).writes();
    return some.stream()
        .filter(each -> each.use == use && each.writes == writes)
        .mapToInt(each -> each.high - each.low + 1)
        .sum();
  }

  /** Away from edges, a stencil's slices are all alike, so one question serves many. */
  private void findContacts(int from, int to) {
    if (to - from <= FEW) {
      for (int slice = from; slice < to; slice++) {
        contacts.add(contacts(loop.axis(), loop.span(slice)));
      }
      return;
    }
    List<Contact> offsets = new ArrayList<>();
    Footprint.Visitor note =
        (use, writes, span) ->
            merge(offsets, new Contact(use, writes, (int) span.low(), (int) span.high()));
    if (!footprint.reachBeside(
        loop.axis(), loop.span(from).hull(loop.span(to - 1)), fieldAxes, note)) {
      findContacts(from, (from + to) / 2);
      findContacts((from + to) / 2, to);
      return;
    }
    for (int slice = from; slice < to; slice++) {
      List<Contact> own = new ArrayList<>(offsets.size());
      for (Contact each : offsets) {
        Ruler field = fields.get(each.use);
        long low = field.axis() < 0 ? 0 : Math.max((long) loop.start(slice) + each.low, 0);
        long high = Math.min(loop.start(slice + 1) - 1L + each.high, field.size() - 1);
        if (low <= high) {
          own.add(
              new Contact(
                  each.use, each.writes, (int) low / field.grain(), (int) high / field.grain()));
        }
      }
      contacts.add(own);
    }
  }

  private List<Contact> contacts(int axis, Span iterations) {
    List<Contact> found = new ArrayList<>(4);
    footprint.reach(
        axis,
        iterations,
        fieldAxes,
        (use, writes, span) -> {
          int grain = fields.get(use).grain();
          merge(
              found, new Contact(use, writes, (int) span.low() / grain, (int) span.high() / grain));
        });
    return found;
  }

  private static void merge(List<Contact> all, Contact more) {
    for (int c = 0; c < all.size(); c++) {
      Contact old = all.get(c);
      if (old.adjoins(more)) {
        all.set(
            c,
            new Contact(
                old.use, old.writes, Math.min(old.low, more.low), Math.max(old.high, more.high)));
        return;
      }
    }
    all.add(more);
  }

  private double position(List<Contact> some, int anchor, double otherwise) {
    for (Contact contact : some) {
      if (contact.use == anchor && contact.writes == footprint.uses().get(anchor).writes()) {
        return (contact.low + 0.5) / fields.get(anchor).units();
      }
    }
    return otherwise;
  }

  private void findScattered(int uses) {
    long[] touched = new long[uses];
    contacts.forEach(slice -> slice.forEach(each -> touched[each.use] += each.high - each.low));
    for (int use = 0; use < uses; use++) {
      scattered.set(use, touched[use] > (long) WIDEST * count() + 4L * fields.get(use).units());
    }
    contacts.forEach(slice -> slice.removeIf(each -> scattered.get(each.use)));
  }
}
