package dev.weft.internal.runtime.compiled;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.transform.KernelFusion.FieldRef;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which launches of a sequence need not run, and which can become one. It holds for every sequence
 * with the same key.
 */
final class Shortening {
  private static final int MOST_FUSED = 16;
  private static final int LARGEST_FUSED = 2000;

  /** More streams than this outrun a prefetcher, and the bindings that every driver has. */
  private static final int MOST_TREES = 6;

  /**
   * Launches that can be fused, by their numbers in the sequence.
   *
   * @param unread the fields that they write, and whose values nothing reads afterwards
   */
  record Chain(List<Integer> launches, Set<FieldRef> unread) {}

  /** In order. A launch that fuses with none is a chain by itself. */
  final List<Chain> chains = new ArrayList<>();

  final List<Integer> dropped = new ArrayList<>();

  /** It needs the sequence only until it returns. */
  Shortening(LaunchSequence sequence) {
    List<HeldLaunch> all = sequence.launches();
    SequencedMap<Integer, Set<FieldRef>> kept = findLive(sequence);
    List<Integer> chain = new ArrayList<>();
    for (int number : kept.reversed().keySet()) {
      boolean closes = sequence.closes() && number == all.size() - 1;
      if (!chain.isEmpty()
          && (closes || !joins(sequence, chain.stream().map(all::get).toList(), all.get(number)))) {
        end(sequence, chain, kept);
      }
      chain.add(number);
    }
    if (!chain.isEmpty()) {
      end(sequence, chain, kept);
    }
  }

  /** Whether the launches stay as they are. */
  boolean isIdle() {
    return dropped.isEmpty() && chains.stream().allMatch(chain -> chain.launches.size() == 1);
  }

  /** The launches that have to run, last first, with the fields that are unread after each. */
  private SequencedMap<Integer, Set<FieldRef>> findLive(LaunchSequence sequence) {
    List<HeldLaunch> all = sequence.launches();
    Set<FieldRef> unread = new HashSet<>();
    for (HeldLaunch launch : all) {
      uses(launch)
          .filter(use -> sequence.isClosed(launch.storage(use)))
          .forEach(use -> unread.add(sequence.field(launch, use)));
    }
    SequencedMap<Integer, Set<FieldRef>> kept = new LinkedHashMap<>();
    for (int number = all.size() - 1; number >= 0; number--) {
      HeldLaunch launch = all.get(number);
      boolean closes = sequence.closes() && number == all.size() - 1;
      boolean isEmpty = launch.footprint().shape().contains(0);
      if (!closes
          && uses(launch)
              .allMatch(
                  use ->
                      isEmpty || !use.writes() || unread.contains(sequence.field(launch, use)))) {
        dropped.addFirst(number);
        continue;
      }
      kept.put(number, Set.copyOf(unread));
      for (Footprint.Use use : launch.footprint().uses()) {
        if (use.reads()) {
          unread.remove(sequence.field(launch, use));
        } else if (use.overwrites() && !closes) {
          unread.add(sequence.field(launch, use));
        }
      }
    }
    return kept;
  }

  private static Stream<Footprint.Use> uses(HeldLaunch launch) {
    return launch.footprint().uses().stream();
  }

  private void end(LaunchSequence sequence, List<Integer> chain, Map<Integer, Set<FieldRef>> kept) {
    Set<FieldRef> unread = new HashSet<>();
    for (int number : chain) {
      HeldLaunch launch = sequence.launches().get(number);
      uses(launch)
          .filter(Footprint.Use::writes)
          .forEach(use -> unread.add(sequence.field(launch, use)));
    }
    unread.retainAll(Objects.requireNonNull(kept.get(chain.getLast())));
    chains.add(new Chain(List.copyOf(chain), unread));
    chain.clear();
  }

  private static boolean joins(LaunchSequence sequence, List<HeldLaunch> chain, HeldLaunch next) {
    List<HeldLaunch> all = Stream.concat(chain.stream(), Stream.of(next)).toList();
    return all.size() <= MOST_FUSED
        && all.stream().allMatch(launch -> launch.code().batchability().isFusable)
        && space(sequence, chain.getFirst()).equals(space(sequence, next))
        && all.stream().mapToInt(launch -> launch.code().batchability().size).sum() <= LARGEST_FUSED
        && all.stream().flatMap(launch -> launch.invocation().trees().stream()).distinct().count()
            <= MOST_TREES
        && chain.stream().allMatch(earlier -> meetOnlyInPlace(sequence, earlier, next));
  }

  /** It is equal for launches that have the same iterations. */
  private static List<Object> space(LaunchSequence sequence, HeldLaunch launch) {
    return (launch.code().program().space() instanceof Program.Cells(TreeRef tree, NodeLayout node)
            && !node.isAlwaysActive())
        ? List.of(sequence.number(launch.invocation().trees().get(tree.id())), node.id())
        : List.of(launch.footprint().shape());
  }

  private static boolean meetOnlyInPlace(
      LaunchSequence sequence, HeldLaunch one, HeldLaunch other) {
    for (Footprint.Use mine : one.footprint().uses()) {
      for (Footprint.Use theirs : other.footprint().uses()) {
        if ((mine.writes() || theirs.writes())
            && sequence.field(one, mine).equals(sequence.field(other, theirs))
            && (mine.shift() == null || !mine.shift().equals(theirs.shift()))) {
          return false;
        }
      }
    }
    return true;
  }
}
