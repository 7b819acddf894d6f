package dev.weft.internal.runtime.compiled;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.KernelFusion;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Launches that are about to run together. Their trees are numbered in the order that they occur,
 * so that the same launches on other fields make an equal {@link #key}.
 */
public final class LaunchSequence {
  private final List<HeldLaunch> launches;
  private final Predicate<Storage> isClosed;
  private final boolean closes;
  private final IdentityHashMap<Storage, Integer> numbers = new IdentityHashMap<>();
  private final List<Storage> trees = new ArrayList<>();
  private final BitSet shared = new BitSet();
  private final List<Object> key;

  LaunchSequence(List<HeldLaunch> launches, Predicate<Storage> isClosed, boolean closes) {
    this.launches = launches;
    this.isClosed = isClosed;
    this.closes = closes;
    key = new ArrayList<>(4 * launches.size());
    key.add(closes);
    for (HeldLaunch launch : launches) {
      key.add(launch.footprint());
      for (Storage tree : launch.invocation().trees()) {
        Integer number = numbers.get(tree);
        if (number == null) {
          number = trees.size();
          numbers.put(tree, number);
          trees.add(tree);
          key.add(isClosed.test(tree));
        } else {
          shared.set(number);
        }
        key.add(number);
      }
    }
  }

  /** Other launches in place of these, of which the last is the same if it {@link #closes}. */
  LaunchSequence with(List<HeldLaunch> others) {
    return new LaunchSequence(others, isClosed, closes);
  }

  /** The same without the launch that {@link #closes} it. */
  public LaunchSequence held() {
    return closes
        ? new LaunchSequence(launches.subList(0, launches.size() - 1), isClosed, false)
        : this;
  }

  public List<HeldLaunch> launches() {
    return launches;
  }

  /**
   * Whether the last launch is being called now. It may then be a reduction, or use the host's
   * memory.
   */
  public boolean closes() {
    return closes;
  }

  public List<Storage> trees() {
    return trees;
  }

  public int number(Storage tree) {
    return Objects.requireNonNull(numbers.get(tree));
  }

  /** The field that a launch uses in some way. */
  public KernelFusion.FieldRef field(HeldLaunch launch, Footprint.Use use) {
    return new KernelFusion.FieldRef(number(launch.storage(use)), use.node().id(), use.position());
  }

  /** Whether another of the launches uses a tree that one writes. */
  public boolean sharesWrites(HeldLaunch launch) {
    for (Footprint.Use use : launch.footprint().uses()) {
      if (use.writes() && shared.get(number(launch.storage(use)))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the user has closed a tree, so that nothing after these launches can read it. */
  public boolean isClosed(Storage tree) {
    return isClosed.test(tree);
  }

  /** It is equal for sequences that differ only in addresses and in what no index depends on. */
  public List<Object> key() {
    return key;
  }

  /** The source lines of some launches' kernels, each once. */
  public static List<String> names(List<HeldLaunch> some) {
    return some.stream().map(launch -> launch.code().name()).distinct().toList();
  }
}
