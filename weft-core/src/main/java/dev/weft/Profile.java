package dev.weft;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Where a device's time has gone, and what the compiler made of each kernel. Its {@code toString}
 * is a table.
 *
 * @param kernels those that took the most time first
 * @param batches what became of the launches in {@linkplain Device#batch batches}
 */
public record Profile(List<Profile.Entry> kernels, List<Profile.Batched> batches) {
  /** How a kernel's {@code add}s run, cheapest first. */
  public enum AddStrategy {
    /** No other iteration changes the cell, so it is a read and a write. */
    PLAIN,
    /** The cell is the same in every iteration, so each thread sums in a register. */
    REGISTER,
    /**
     * Each thread, or each group on a GPU, has added to a copy of some of the field, and the copies
     * were merged.
     */
    COPIES,
    /** Each thread has summed its floats in a hash table, since copies would not pay. */
    TABLE,
    /**
     * Each is atomic unless one thread runs alone: the launch could see it, or it is an integer for
     * which copies would not pay.
     */
    ATOMIC
  }

  /** How a kernel on a GPU makes sure of the blocks that its writes need, cheapest first. */
  public enum Growth {
    /** It needs none, or the device is no GPU. */
    NONE,
    /** A smaller kernel runs first, and makes them. */
    PROBED,
    /**
     * The launch is waited for, and starts again from a copy of its fields if a pool runs short.
     */
    UNDONE
  }

  /**
   * A box of cells that each group of a GPU's threads keeps in its own memory.
   *
   * @param extent its size on each axis
   * @param added whether the kernel adds to it, rather than reads it
   */
  public record Staged(List<Integer> extent, boolean added) {
    @Override
    public String toString() {
      return (added ? "adds to " : "reads ")
          + String.join("x", extent.stream().map(String::valueOf).toList());
    }
  }

  /**
   * One compiled kernel. The counts are of places in the code that most iterations run.
   *
   * @param name the source line at which it starts
   * @param time from the start of its launches to their end, compilation apart; on a GPU, only to
   *     their being queued, unless option {@code timing} is on
   * @param lanes how many iterations run side by side, or on a GPU in one group
   * @param checks for faults, such as a bad index, that were neither proved nor hoisted
   * @param gathers accesses whose lanes do not lie in a row in memory
   * @param perLane atomics and calls that run one lane at a time
   * @param copiedBytes of captured arrays, and on a GPU of wrapped memory and of the trees that it
   *     backed up in order to be undone, that its last launch had to copy
   */
  public record Entry(
      String name,
      long launches,
      Duration time,
      Duration compileTime,
      int lanes,
      int checks,
      int gathers,
      int perLane,
      List<AddStrategy> adds,
      List<Staged> staged,
      Growth growth,
      long copiedBytes) {}

  /** What a batch did with some launches. */
  public enum Treatment {
    /** Several became one kernel. */
    FUSED,
    /** They ran a tile at a time, or side by side in slabs. */
    TILED,
    /** They ran one after another: from a list of calls in native code, or from a GPU's queue. */
    CHAINED,
    /** They did not run, since nothing read what they wrote. */
    DROPPED,
    /** They ran as they would have without a batch. */
    APART
  }

  /**
   * Launches that batches have treated alike. A fused kernel's own launches have a row too.
   *
   * @param kernels the source lines of their kernels, each once
   * @param note why no more was done, and which fields were never stored
   */
  public record Batched(Treatment treatment, List<String> kernels, long launches, String note) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%-7s %9d  %s%s",
          treatment.name().toLowerCase(Locale.ROOT),
          launches,
          String.join(", ", kernels),
          note.isEmpty() ? "" : ": " + note);
    }
  }

  @Override
  public String toString() {
    int width = kernels.stream().mapToInt(entry -> entry.name().length()).max().orElse(0);
    String name = "%-" + Math.max(width, "kernel".length()) + "s";
    var table =
        new StringBuilder(
            (name + "  launches   total ms  compile ms  lanes  checks  gathers  per lane  adds\n")
                .formatted("kernel"));
    for (Entry entry : kernels) {
      List<String> notes = new ArrayList<>();
      entry.adds().forEach(add -> notes.add(add.name().toLowerCase(Locale.ROOT)));
      entry.staged().forEach(box -> notes.add("shared: " + box));
      if (entry.growth() != Growth.NONE) {
        notes.add("growth: " + entry.growth().name().toLowerCase(Locale.ROOT));
      }
      if (entry.copiedBytes() > 0) {
        notes.add(String.format(Locale.ROOT, "copied: %,d bytes", entry.copiedBytes()));
      }
      String row =
          String.format(
              Locale.ROOT,
              name + " %9d %10.2f %11.1f %6d %7d %8d %9d  %s",
              entry.name(),
              entry.launches(),
              (double) entry.time().toNanos() / 1e6,
              (double) entry.compileTime().toNanos() / 1e6,
              entry.lanes(),
              entry.checks(),
              entry.gathers(),
              entry.perLane(),
              String.join(", ", notes));
      table.append(row.stripTrailing()).append('\n');
    }
    if (!batches.isEmpty()) {
      table.append("\nbatches  launches  kernels\n");
      batches.forEach(row -> table.append(row).append('\n'));
    }
    return table.toString();
  }
}
