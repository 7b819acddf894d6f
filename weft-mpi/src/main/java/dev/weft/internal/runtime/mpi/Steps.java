package dev.weft.internal.runtime.mpi;

import dev.weft.internal.intrinsic.RandomStream;
import java.util.Arrays;
import java.util.List;

/** What this process has done since it last met the others, for finding where they parted. */
final class Steps {
  /** After so many the processes meet, whether or not they have anything to say. */
  private static final int MOST = 1024;

  private final Object[] labels = new Object[MOST];
  private final long[] hashes = new long[MOST];
  private int count;
  private long hash;

  /** The label is made into text only for a message. */
  void add(Object label, long own) {
    hash = RandomStream.absorb(hash, own);
    labels[count] = label;
    hashes[count++] = hash;
  }

  /** There is always room for one more, which stands for the meeting itself. */
  boolean isFull() {
    return count >= MOST - 1;
  }

  /** It is equal on processes that have taken the same steps. */
  long hash() {
    return hash;
  }

  void clear() {
    Arrays.fill(labels, 0, count, "");
    count = 0;
  }

  /** A line for each step. */
  String describe() {
    var text = new StringBuilder();
    for (int step = 0; step < count; step++) {
      text.append(step == 0 ? "" : "\n").append(hashes[step]).append(' ').append(labels[step]);
    }
    return text.toString();
  }

  /** The message for processes whose {@linkplain #describe descriptions} differ. */
  static String difference(List<String> all) {
    List<List<String>> lines = all.stream().map(text -> text.lines().toList()).toList();
    int longest = lines.stream().mapToInt(List::size).max().orElseThrow();
    for (int step = 0; step < longest; step++) {
      for (int other = 1; other < lines.size(); other++) {
        String[] first = step(lines.getFirst(), step);
        String[] second = step(lines.get(other), step);
        if (!first[0].equals(second[0])) {
          return first[1].equals(second[1])
              ? "processes 0 and %d both reached %s, but with different values or fields"
                  .formatted(other, first[1])
              : "process 0 reached %s, but process %d reached %s"
                  .formatted(first[1], other, second[1]);
        }
      }
    }
    return "they took different steps";
  }

  private static String[] step(List<String> lines, int step) {
    return step < lines.size()
        ? lines.get(step).split(" ", 2)
        : new String[] {"", "the end of the step before"};
  }
}
