package dev.weft;

import dev.weft.math.Index;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * The steps of one compaction, and its temporary fields. The chosen values are gathered aside
 * first, because the target may overlap them. Indices count from zero.
 */
final class Compaction implements AutoCloseable {
  /** Says whether to keep the value at a position. */
  interface Selector<T> extends Serializable {
    boolean keeps(Field<T> values, int position);
  }

  private final Temporaries temporaries;
  private final Device device;
  private final int length;

  /** A bit for each value. */
  private final Field<Integer> chosen;

  /** How many bits each word has set; after {@link #count}, how many those before it have. */
  private final Field<Integer> starts;

  private int kept;

  Compaction(Device device, int length) {
    this.device = device;
    this.length = length;
    temporaries = new Temporaries(device);
    chosen = temporaries.field(Integer.class, Math.ceilDiv(length, Integer.SIZE));
    starts = temporaries.field(Integer.class, chosen.size(0));
  }

  /** Asks about each value, in one launch. */
  <T> void choose(Field<T> values, Selector<T> keep) {
    Blocks words = new Blocks(length, Integer.SIZE);
    device.forEach(
        words.count(),
        word -> {
          int bits = 0;
          for (int i = words.start(word), end = words.end(word); i < end; i++) {
            bits |= keep.keeps(values, i) ? 1 << i : 0;
          }
          chosen.set(word, bits);
          starts.set(word, Integer.bitCount(bits));
        });
  }

  /** How many values were chosen. It is called once. */
  int count() {
    kept = PrefixSum.of(starts, starts, starts.size(0), false);
    return kept;
  }

  /** Writes the chosen values to a target, and moves the same cells within some other fields. */
  <T> void move(Field<T> values, Field<T> target, List<Field<?>> others) {
    // All the memory is taken before the first write, so that no field moves without the rest.
    List<Runnable> writes = new ArrayList<>(List.of(gather(values, target)));
    others.forEach(other -> writes.add(gatherWithin(other)));
    writes.forEach(Runnable::run);
  }

  private <T> Runnable gatherWithin(Field<T> field) {
    return gather(field, field);
  }

  /** Gathers the chosen cells of a field, and gives what copies them to a target. */
  private <T> Runnable gather(Field<T> values, Field<T> target) {
    Field<T> gathered = temporaries.field(values.type(), kept);
    chosen.forEach(
        word -> {
          int next = starts.get(word);
          for (int bits = chosen.get(word); bits != 0; bits &= bits - 1) {
            gathered.copyCell(
                Index.of(next++),
                values,
                Index.of(word * Integer.SIZE + Integer.numberOfTrailingZeros(bits)));
          }
        });
    return () -> gathered.forEachIndex(at -> target.copyCell(at, gathered, at));
  }

  @Override
  public void close() {
    temporaries.close();
  }
}
