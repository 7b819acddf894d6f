package dev.weft;

import dev.weft.math.Index;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort, a digit at a time from the lowest. It sorts unsigned codes, which say how far each
 * key is above the least, so a narrow range takes few passes wherever it lies, and the passes are
 * the same kernels for every type. Values follow their codes' first positions, and move once.
 * Nothing of the caller's is written before the end.
 */
final class RadixSort {
  /** Up to this length, comparing all pairs in one launch is quicker than several passes. */
  private static final int MOST_RANKED = 256;

  /** From this length, a processor's few threads do best with long blocks and wide digits. */
  private static final int LONG_INPUT = 1 << 17;

  private static final int LONG_BLOCKS = 64;
  private static final int NARROW_DIGIT = 8;
  private static final int WIDE_DIGIT = 11;
  private static final int TOGETHER = 8;
  private static final int KEYS_IN_A_THREAD = 32;

  /** Codes in some order, in one of two widths, and where each was at first if that is needed. */
  record Run(
      @Nullable Field<Integer> narrow,
      @Nullable Field<Long> wide,
      @Nullable Field<Integer> positions) {
    long code(int at) {
      return narrow != null
          ? Integer.toUnsignedLong(narrow.get(at))
          : Objects.requireNonNull(wide).get(at);
    }

    int position(int at) {
      return positions != null ? positions.get(at) : 0;
    }

    void set(int at, long code, int position) {
      if (narrow != null) {
        narrow.set(at, (int) code);
      }
      if (wide != null) {
        wide.set(at, code);
      }
      if (positions != null) {
        positions.set(at, position);
      }
    }
  }

  /** One pass over some bits of the codes. Its tables have {@code room} for the widest digit. */
  record Pass(Blocks blocks, int shift, int values, int room) {
    int digit(long code) {
      return (int) (code >>> shift) & (values - 1);
    }

    /**
     * Gives each code of a block the next place for its digit, and moves it there if there is a run
     * to move to. Several codes take each step together, so that no load waits to learn where an
     * earlier store goes.
     */
    void place(Run from, int block, int[] next, @Nullable Run to) {
      int i = blocks.start(block);
      int end = blocks.end(block);
      for (; i < end - (TOGETHER - 1); i += TOGETHER) {
        int[] places = new int[TOGETHER];
        for (int k = 0; k < TOGETHER; k++) {
          places[k] = digit(from.code(i + k));
        }
        for (int k = 0; k < TOGETHER; k++) {
          places[k] = next[places[k]]++;
        }
        for (int k = 0; k < TOGETHER; k++) {
          move(from, i + k, to, places[k]);
        }
      }
      for (; i < end; i++) {
        move(from, i, to, next[digit(from.code(i))]++);
      }
    }
  }

  private final Device device;
  private final Temporaries temporaries;
  private final int length;
  private final int bits;
  private final boolean tracksPositions;

  private RadixSort(
      Device device, int length, int bits, boolean tracksPositions, Temporaries temporaries) {
    this.device = device;
    this.length = length;
    this.bits = bits;
    this.tracksPositions = tracksPositions;
    this.temporaries = temporaries;
  }

  /** Sorts the first {@code length} cells, from index zero. */
  static <K, V> void sort(Field<K> keys, @Nullable Field<V> values, int length) {
    Device device = keys.device();
    Numbers<K> numbers = Numbers.of(keys);
    // Keys alone can be made again from their codes, but derivatives follow only cells that move.
    boolean moves = values != null || device.isDifferentiating();
    Coder<K> coder = moves ? numbers::order : numbers::code;
    try (var temporaries = new Temporaries(device)) {
      Field<Long> bounds = temporaries.field(Long.class, 2);
      bounds.copyFrom(new long[] {Long.MAX_VALUE, Long.MIN_VALUE});
      if (TileScan.suits(device)) {
        int threads = Math.ceilDiv(length, KEYS_IN_A_THREAD);
        device.forEach(
            threads,
            t ->
                widen(
                    bounds,
                    i -> coder.code(keys.get(t + i * threads)),
                    0,
                    (length - 1 - t) / threads + 1));
      } else {
        Blocks blocks = new Blocks(length);
        device.forEach(
            blocks.count(),
            block ->
                widen(
                    bounds, i -> coder.code(keys.get(i)), blocks.start(block), blocks.end(block)));
      }
      long least = bounds.get(0);
      int bits = Long.SIZE - Long.numberOfLeadingZeros((bounds.get(1) - least) | 1);
      var sort = new RadixSort(device, length, bits, moves, temporaries);
      Run codes = sort.newRun();
      device.forEach(length, i -> codes.set(i, coder.code(keys.get(i)) - least, i));
      Run sorted = length <= MOST_RANKED ? sort.byRanks(codes) : sort.byDigits(codes);
      if (!moves) {
        device.forEach(length, i -> keys.set(i, numbers.decode(sorted.code(i) + least)));
      } else if (values == null) {
        sort.gather(keys, sorted).run();
      } else {
        // Both are read before either is written, because the keys may be part of the values.
        List.of(sort.gather(values, sorted), sort.gather(keys, sorted)).forEach(Runnable::run);
      }
    }
  }

  private static void widen(Field<Long> bounds, IntToLongFunction codes, int from, int to) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      least = Math.min(least, codes.applyAsLong(i));
      most = Math.max(most, codes.applyAsLong(i));
    }
    bounds.at(0).min(least);
    bounds.at(1).max(most);
  }

  private interface Coder<K> extends Serializable {
    long code(K key);
  }

  /** Gathers a field's cells in the order of a run, and gives what copies them back. */
  private <T> Runnable gather(Field<T> field, Run order) {
    Field<T> sorted = temporaries.field(field.type(), length);
    sorted.forEach(i -> sorted.copyCell(Index.of(i), field, Index.of(order.position(i))));
    return () -> sorted.forEachIndex(at -> field.copyCell(at, sorted, at));
  }

  private Run newRun() {
    return new Run(
        bits <= Integer.SIZE ? temporaries.field(Integer.class, length) : null,
        bits > Integer.SIZE ? temporaries.field(Long.class, length) : null,
        tracksPositions ? temporaries.field(Integer.class, length) : null);
  }

  static void move(Run from, int at, @Nullable Run to, int place) {
    if (to != null) {
      to.set(place, from.code(at), from.position(at));
    }
  }

  private Run byRanks(Run from) {
    Run to = newRun();
    device.forEach(
        length,
        i -> {
          int before = 0;
          for (int j = 0; j < length; j++) {
            int order = Long.compareUnsigned(from.code(j), from.code(i));
            before += order < 0 || (order == 0 && j < i) ? 1 : 0;
          }
          move(from, i, to, before);
        });
    return to;
  }

  private Run byDigits(Run codes) {
    boolean isLong = length >= LONG_INPUT && device.name().equals("cpu");
    boolean inGroups = TileScan.suits(device);
    int widest = isLong ? WIDE_DIGIT : NARROW_DIGIT;
    int passes = Math.ceilDiv(bits, widest);
    int width = Math.ceilDiv(bits, passes);
    int count = Math.max(LONG_BLOCKS, 4 * Runtime.getRuntime().availableProcessors());
    Blocks blocks =
        isLong
            ? new Blocks(length, Math.max(Math.ceilDiv(length, count), 8 << widest))
            : inGroups ? new Blocks(length, TileScan.SIZE) : new Blocks(length);
    Field<Integer> starts = temporaries.field(Integer.class, blocks.count() << width);
    List<Run> runs = List.of(codes, newRun());
    for (int number = 0; number < passes; number++) {
      var pass = new Pass(blocks, number * width, 1 << width, 1 << widest);
      Run from = runs.get(number % 2);
      Run to = runs.get(1 - number % 2);
      if (inGroups) {
        GroupSort.count(device, pass, from, starts);
      } else {
        count(pass, from, starts);
      }
      var _ = PrefixSum.of(starts, starts, starts.size(0), false);
      if (inGroups) {
        GroupSort.scatter(device, pass, from, starts, to);
      } else {
        scatter(pass, from, starts, to);
      }
    }
    return runs.get(passes % 2);
  }

  /** The counts go by digit and then by block, which is the order that their codes must take. */
  private void count(Pass pass, Run from, Field<Integer> counts) {
    int blocks = pass.blocks().count();
    device.forEach(
        blocks,
        block -> {
          int[] seen = new int[device.constant(pass.room())];
          pass.place(from, block, seen, null);
          for (int digit = 0; digit < pass.values(); digit++) {
            counts.set(digit * blocks + block, seen[digit]);
          }
        });
  }

  private void scatter(Pass pass, Run from, Field<Integer> starts, Run to) {
    int blocks = pass.blocks().count();
    device.forEach(
        blocks,
        block -> {
          int[] next = new int[device.constant(pass.room())];
          for (int digit = 0; digit < pass.values(); digit++) {
            next[digit] = starts.get(digit * blocks + block);
          }
          pass.place(from, block, next, to);
        });
  }
}
