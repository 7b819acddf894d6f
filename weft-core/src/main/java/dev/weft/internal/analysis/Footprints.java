package dev.weft.internal.analysis;

import dev.weft.internal.ir.Program;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Footprint}s of one program's launches. Finding one takes far longer than a short
 * launch, so they are kept, and an argument that keeps changing, such as the number of the step, is
 * taken to be anything if the launch is safe even so.
 */
public final class Footprints {
  private static final int MOST_KEPT = 64;

  /** An argument keeps changing once launches of the same sizes have had this many footprints. */
  private static final int MOST_ALIKE = 8;

  /** A launch with so many iterations is worth an analysis of its own. */
  private static final long WORTH_ANALYSIS = 1 << 22;

  /** Otherwise it takes this many launches whose footprint was known to earn one. */
  private static final int REUSES_FOR_ANALYSIS = 16;

  private final Survey survey;
  private final SequencedMap<List<Long>, Footprint> kept = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<List<Long>, Integer> alike = new HashMap<>();
  private BitSet ignored = new BitSet();
  private int[] compared;
  private long[] latestWords = {};
  private @Nullable Footprint latest;
  private long credit = (long) MOST_KEPT * REUSES_FOR_ANALYSIS;

  /** It needs a program that has been forwarded, and a large stack. */
  public Footprints(Program program) {
    survey = new Survey(program);
    compared = survey.relevant.stream().toArray();
  }

  /** What keeps every launch from waiting, if anything does. */
  public @Nullable Obstacle obstacle() {
    return survey.obstacle;
  }

  /** Whether an argument is an array whose ints decide indices or checks. */
  public boolean isTable(int argument) {
    return survey.tables.get(argument);
  }

  /** The word that stands for a table, whose ints lie between two. */
  public static long table(int least, int most) {
    return (long) least << 32 | Integer.toUnsignedLong(most);
  }

  /**
   * A launch's footprint, or null if finding it would not pay. The program's own {@link #obstacle}
   * must allow closing, and the word of each table must be a {@link #table}.
   */
  public @Nullable Footprint of(long[] words, long iterations) {
    credit = Math.min(credit + 1, (long) MOST_KEPT * REUSES_FOR_ANALYSIS);
    if (latest != null && isAsLatest(words)) {
      return latest;
    }
    Footprint found = kept.get(values(words, compared));
    if (found == null && (credit >= REUSES_FOR_ANALYSIS || iterations >= WORTH_ANALYSIS)) {
      credit = Math.max(credit - REUSES_FOR_ANALYSIS, 0);
      found = analyse(words);
      kept.put(values(words, compared), found);
      if (kept.size() > MOST_KEPT) {
        kept.pollFirstEntry();
      }
    } else if (found == null) {
      // Launches that find nothing must not earn an analysis as often as those that do.
      credit--;
    }
    latest = found;
    latestWords = words.clone();
    return found;
  }

  private boolean isAsLatest(long[] words) {
    for (int argument : compared) {
      if (words[argument] != latestWords[argument]) {
        return false;
      }
    }
    return true;
  }

  private static List<Long> values(long[] words, int[] arguments) {
    return Arrays.stream(arguments).mapToObj(argument -> words[argument]).toList();
  }

  private Footprint analyse(long[] words) {
    if (alike.size() > MOST_KEPT) {
      alike.clear();
    }
    if (alike.merge(values(words, survey.structural.stream().toArray()), 1, Integer::sum)
        > MOST_ALIKE) {
      var wider = (BitSet) ignored.clone();
      Arrays.stream(compared)
          .filter(
              argument ->
                  !survey.structural.get(argument) && words[argument] != latestWords[argument])
          .forEach(wider::set);
      var general = new Footprint(survey, words, wider);
      if (general.obstacle() == survey.obstacle && !wider.equals(ignored)) {
        ignored = wider;
        compared = survey.relevant.stream().filter(argument -> !wider.get(argument)).toArray();
        kept.clear();
        alike.clear();
        return general;
      }
    }
    return new Footprint(survey, words, ignored);
  }
}
