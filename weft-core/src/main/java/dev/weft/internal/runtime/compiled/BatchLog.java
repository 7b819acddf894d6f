package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Counts what batches have done with launches, for the profile. */
public final class BatchLog {
  private static final int MOST_ROWS = 1024;

  /** The launches of one row. Whoever has planned them keeps it, so counting costs nothing. */
  public static final class Tally {
    private long launches;

    public void add(int more) {
      launches += more;
    }
  }

  private record Row(Profile.Treatment treatment, List<String> kernels, String note) {}

  private final SequencedMap<Row, Tally> rows = new LinkedHashMap<>();

  public Tally tally(Profile.Treatment treatment, List<String> kernels, String note) {
    Tally tally = rows.computeIfAbsent(new Row(treatment, kernels, note), _ -> new Tally());
    if (rows.size() > MOST_ROWS) {
      rows.pollFirstEntry();
    }
    return tally;
  }

  /** The note for fields that never reach memory. */
  public static String unstored(int fields) {
    return fields == 1 ? "1 field is not stored" : fields + " fields are not stored";
  }

  List<Profile.Batched> rows() {
    return rows.entrySet().stream()
        .filter(row -> row.getValue().launches > 0)
        .map(
            row ->
                new Profile.Batched(
                    row.getKey().treatment,
                    row.getKey().kernels,
                    row.getValue().launches,
                    row.getKey().note))
        .toList();
  }
}
