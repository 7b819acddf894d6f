package dev.weft.internal.front.capture;

import dev.weft.internal.front.bytecode.Redefinitions;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.storage.layout.Combiner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The kernels that a device has used most recently, and the search for the one that fits a launch.
 *
 * <p>Two plans for one lambda make the same reads up to the first whose result differs. So a plan
 * that does not fit a launch still gives a {@linkplain LaunchPlan#trail trail} that the right plan
 * starts with. Kernels are indexed by each prefix of their trails, and a search tries at most one
 * for each part of the key, however many variants the lambda has.
 *
 * <p>It is used with the device's lock held.
 */
public final class KernelCache<K> {
  /** A launch's kernel, and what it captured. */
  public record Found<K>(K kernel, Binding binding) {}

  private final HostDevice device;
  private final int capacity;
  private final Function<Launch, K> compile;
  private final Function<K, LaunchPlan> plans;
  private final Consumer<K> free;
  private final Map<Class<?>, List<Family>> families = new HashMap<>();
  private final SequencedSet<Entry> entries = new LinkedHashSet<>();
  private long clock;
  private int generation;

  /** Takes how to make a kernel, how to get its plan, and what to do with one that is evicted. */
  public KernelCache(
      HostDevice device,
      int capacity,
      Function<Launch, K> compile,
      Function<K, LaunchPlan> plans,
      Consumer<K> free) {
    this.device = device;
    this.capacity = capacity;
    this.compile = compile;
    this.plans = plans;
    this.free = free;
  }

  /** The kernel that fits a launch. One is compiled if none does, and may evict another. */
  public Found<K> find(Launch launch) {
    int now = Redefinitions.generation();
    if (now != generation) {
      // Redefinitions are too rare to be worth recording which kernel has read which class.
      List.copyOf(entries).forEach(this::evict);
      generation = now;
    }
    Family family = familyOf(launch);
    Found<K> found = family == null ? null : family.search(launch);
    return found != null ? found : add(launch);
  }

  public Stream<K> kernels() {
    return entries.stream().map(entry -> entry.kernel);
  }

  /** Forgets every kernel without freeing it, for a device that is closing. */
  public void forget() {
    families.clear();
    entries.clear();
  }

  private @Nullable Family familyOf(Launch launch) {
    List<Family> kin = families.get(launch.kernel().getClass());
    for (int f = 0; kin != null && f < kin.size(); f++) {
      Family family = kin.get(f);
      if (family.form == launch.form() && family.reduction == launch.reduction()) {
        return family;
      }
    }
    return null;
  }

  private Found<K> add(Launch launch) {
    K kernel = compile.apply(launch);
    LaunchPlan plan = plans.apply(kernel);
    var entry = new Entry(kernel, plan, plan.ownTrail(), launch);
    entries.add(entry);
    entry.family.index(entry);
    if (entries.size() > capacity) {
      evict(Collections.min(entries, Comparator.comparingLong(each -> each.used)));
    }
    Found<K> found = entry.bind(launch);
    if (found == null) {
      throw new ConcurrentModificationException(
          "What a kernel captured changed while it was compiled");
    }
    return found;
  }

  private void evict(Entry entry) {
    entry.evicted = true;
    entries.remove(entry);
    entry.family.remove(entry);
    free.accept(entry.kernel);
  }

  private Family newFamily(Launch launch) {
    var family = new Family(launch);
    families.computeIfAbsent(family.type, _ -> new ArrayList<>()).add(family);
    return family;
  }

  private final class Entry {
    final K kernel;
    final LaunchPlan plan;
    final long[] trail;
    final Family family;
    long used = ++clock;
    boolean evicted;

    Entry(K kernel, LaunchPlan plan, long[] trail, Launch launch) {
      this.kernel = kernel;
      this.plan = plan;
      this.trail = trail;
      family = Objects.requireNonNullElseGet(familyOf(launch), () -> newFamily(launch));
    }

    @Nullable Found<K> bind(Launch launch) {
      Binding binding = plan.bind(device, launch);
      // Reading a captured list runs the user's code, whose own launches may evict this kernel.
      if (binding == null || evicted) {
        return null;
      }
      used = ++clock;
      if (!equals(family.latest)) {
        family.previous = family.latest;
        family.latest = this;
      }
      return new Found<>(kernel, binding);
    }
  }

  /** The kernels of one lambda's class, launched in one way. */
  private final class Family {
    final Class<?> type;
    final Launch.Form form;
    final @Nullable Combiner reduction;
    final SequencedSet<Entry> members = new LinkedHashSet<>();
    final Map<Long, SequencedSet<Entry>> byTrail = new HashMap<>();
    @Nullable Entry latest;
    @Nullable Entry previous;

    Family(Launch launch) {
      type = launch.kernel().getClass();
      form = launch.form();
      reduction = launch.reduction();
    }

    @Nullable Found<K> search(Launch launch) {
      Found<K> found = latest == null ? null : latest.bind(launch);
      if (found == null && previous != null) {
        found = previous.bind(launch);
      }
      if (found == null && !members.isEmpty()) {
        found = followTrail(launch);
      }
      return found != null ? found : tryAll(launch);
    }

    private @Nullable Found<K> followTrail(Launch launch) {
      Entry guide = members.getLast();
      for (int depth = 0; ; ) {
        long[] trail = guide.plan.trail(device, launch);
        SequencedSet<Entry> alike =
            trail.length > depth ? byTrail.get(trail[trail.length - 1]) : null;
        if (alike == null) {
          return null;
        }
        depth = trail.length;
        guide = alike.getLast();
        Found<K> found = guide.bind(launch);
        if (found != null) {
          return found;
        }
      }
    }

    /** Trails leave out the rarer parts of a key. Beside a compilation, this costs nothing. */
    private @Nullable Found<K> tryAll(Launch launch) {
      for (Entry member : List.copyOf(members)) {
        Found<K> found = member.bind(launch);
        if (found != null) {
          return found;
        }
      }
      return null;
    }

    void index(Entry entry) {
      members.add(entry);
      for (long prefix : entry.trail) {
        byTrail.computeIfAbsent(prefix, _ -> new LinkedHashSet<>()).add(entry);
      }
    }

    void remove(Entry entry) {
      members.remove(entry);
      for (long prefix : entry.trail) {
        byTrail.computeIfPresent(
            prefix, (_, alike) -> alike.remove(entry) && alike.isEmpty() ? null : alike);
      }
      latest = entry.equals(latest) ? null : latest;
      previous = entry.equals(previous) ? null : previous;
      if (members.isEmpty()) {
        families.computeIfPresent(type, (_, kin) -> kin.remove(this) && kin.isEmpty() ? null : kin);
      }
    }
  }
}
