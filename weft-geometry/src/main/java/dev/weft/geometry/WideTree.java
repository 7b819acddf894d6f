package dev.weft.geometry;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import java.util.ArrayList;
import java.util.List;

/**
 * The shape of a {@link Bvh}: each node has up to eight children, which are numbered in a row, and
 * holds a run of the sorted things. Node 0 is the root. It is built a level at a time, and a node's
 * children are what is left when its largest part has been split again and again.
 */
final class WideTree {
  static final int FAN = 8;

  /** From this level on, runs are halved whatever their codes, which bounds the depth. */
  private static final int EVEN_LEVEL = 14;

  /** Ten levels of eighths reach a leaf from any number of things. */
  static final int MOST_LEVELS = EVEN_LEVEL + 10;

  /** The slots from {@code first} up to but excluding {@code end}. */
  record Span(int first, int end) {
    int size() {
      return end - first;
    }
  }

  /** A leaf's children are its things, which are numbered by their slots. */
  record Fork(Span slots, int firstChild, int children) {
    static Fork leaf(Span slots) {
      return new Fork(slots, slots.first, slots.size());
    }

    boolean isLeaf() {
      return slots.size() <= FAN;
    }
  }

  private final Holdings holdings;
  private Field<Fork> forks;
  private int thingCount;

  /** The first node of each level, and then the number of nodes. */
  private int[] starts = {0};

  WideTree(Holdings holdings) {
    this.holdings = holdings;
    forks = holdings.field(Fork.class, 0);
  }

  void build(MortonOrder sorted, int count) {
    // No leaf is empty unless all is, and any other node has two children or more.
    forks = holdings.fit(forks, 2 * count);
    forks.device().serial(() -> forks.set(0, Fork.leaf(new Span(0, count))));
    thingCount = count;
    List<Integer> levels = new ArrayList<>(List.of(0, 1));
    for (int level = 0, added;
        (added = branch(sorted, levels.get(level), levels.getLast(), level >= EVEN_LEVEL)) > 0;
        level++) {
      levels.add(levels.getLast() + added);
    }
    starts = levels.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Gives the nodes of the last level their children, and counts those. */
  private int branch(MortonOrder sorted, int start, int end, boolean evenly) {
    Device device = forks.device();
    try (Field<Span> parts = device.field(Span.class, end - start, FAN);
        Field<Integer> counts = device.field(Integer.class, end - start);
        Field<Integer> before = device.field(Integer.class, end - start)) {
      counts.forEach(
          n -> {
            Fork fork = forks.get(start + n);
            if (!fork.isLeaf()) {
              counts.set(n, divide(fork.slots, sorted, evenly, parts.slice(0, n)));
            }
          });
      int total = Algorithms.exclusivePrefixSum(counts, before);
      counts.forEach(
          n -> {
            int children = counts.get(n);
            int first = end + before.get(n);
            if (children > 0) {
              forks.set(start + n, new Fork(forks.get(start + n).slots, first, children));
            }
            for (int c = 0; c < children; c++) {
              forks.set(first + c, Fork.leaf(parts.get(n, c)));
            }
          });
      return total;
    }
  }

  /** Writes the parts of a span, and counts them. */
  private static int divide(Span whole, MortonOrder sorted, boolean evenly, Field<Span> parts) {
    parts.set(0, whole);
    int count = 1;
    for (int largest = 0; count < FAN && parts.get(largest).size() > FAN; ) {
      Span span = parts.get(largest);
      int split = evenly ? span.first + span.size() / 2 : sorted.split(span.first, span.end);
      parts.set(largest, new Span(span.first, split));
      parts.set(count++, new Span(split, span.end));
      for (int c = 0; c < count; c++) {
        largest = parts.get(c).size() > parts.get(largest).size() ? c : largest;
      }
    }
    return count;
  }

  int nodeCount() {
    return starts[starts.length - 1];
  }

  int thingCount() {
    return thingCount;
  }

  Fork fork(int node) {
    return forks.get(node);
  }

  /** Launches a kernel for the nodes of each level in turn, from the deepest up. */
  void forEachUpwards(Kernel.Body1 body) {
    for (int level = starts.length - 2; level >= 0; level--) {
      int start = starts[level];
      forks.device().forEach(starts[level + 1] - start, n -> body.run(start + n));
    }
  }
}
