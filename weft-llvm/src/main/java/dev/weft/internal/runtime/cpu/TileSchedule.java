package dev.weft.internal.runtime.cpu;

import dev.weft.Profile;
import dev.weft.internal.runtime.compiled.BatchLog;
import dev.weft.internal.runtime.compiled.HeldLaunch;
import dev.weft.internal.runtime.compiled.LaunchSequence;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.KernelFusion.FieldRef;
import dev.weft.internal.transform.tiling.TiledLaunch;
import dev.weft.internal.transform.tiling.Tiler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How the sequences with one key run: as lists of calls, and launches apart between those. */
final class TileSchedule {
  /** A list of calls, or else the launch with a number. */
  record Part(@Nullable CallList calls, int launch) {}

  final List<Part> parts = new ArrayList<>();

  /** The trees that need no memory, by their numbers. */
  final BitSet unstored = new BitSet();

  /** Each launch's part in the time of its list, as far as can be guessed. */
  final double[] shares;

  private final Map<BatchLog.Tally, Integer> counts = new HashMap<>();

  TileSchedule(
      LaunchSequence sequence, List<Job> jobs, Tiler tiler, WindowMemory windows, BatchLog log) {
    List<FieldRef> fields = new ArrayList<>();
    List<TiledLaunch> launches = new ArrayList<>();
    Map<List<Object>, TiledLaunch.Chunks> chunks = new HashMap<>();
    for (HeldLaunch launch : sequence.launches()) {
      Job job = jobs.get(launches.size());
      List<FieldRef> used =
          launch.footprint().uses().stream().map(use -> sequence.field(launch, use)).toList();
      used.stream().filter(field -> !fields.contains(field)).forEach(fields::add);
      launches.add(
          new TiledLaunch(
              launch.footprint(),
              used.stream().map(fields::indexOf).toList(),
              job.tuning.variant.schedule().order(),
              job.tuning.variant.lanes(),
              job.iterations,
              job.code.leastNanos,
              (job.entries == null && job.reduction == null)
                  ? null
                  : chunks.computeIfAbsent(
                      Arrays.asList(job.entries, job.chunkSize),
                      _ -> FixedChunks.of(job, launch.footprint().shape()))));
    }
    Set<Integer> temporary =
        IntStream.range(0, fields.size())
            .filter(
                field -> needsNoMemory(sequence, sequence.trees().get(fields.get(field).tree())))
            .boxed()
            .collect(Collectors.toSet());
    List<Tiler.Plan> plans = tiler.plan(launches, temporary);
    shares = launches.stream().mapToDouble(launch -> launch.nanos() + 1).toArray();
    try {
      encode(
          plans,
          jobs,
          windows,
          field -> sliding(sequence, sequence.trees().get(fields.get(field).tree())));
    } catch (RuntimeException e) {
      free();
      throw e;
    }
    for (Tiler.Plan plan : plans) {
      plan.buffers().forEach(buffer -> unstored.set(fields.get(buffer.field()).tree()));
      counts.merge(tally(plan, sequence, log), plan.to() - plan.from(), Integer::sum);
    }
  }

  /** Whether a tree has been closed before it ever needed its memory. */
  static boolean needsNoMemory(LaunchSequence sequence, Storage tree) {
    return sequence.isClosed(tree) && !((NativeStorage) tree).isStored();
  }

  private static SlidingField sliding(LaunchSequence sequence, Storage tree) {
    return new SlidingField(
        tree,
        number -> {
          HeldLaunch launch = sequence.launches().get(number);
          return CpuKernel.of(launch).baseArgument(launch.invocation().trees().indexOf(tree));
        });
  }

  private void encode(
      List<Tiler.Plan> plans,
      List<Job> jobs,
      WindowMemory windows,
      IntFunction<SlidingField> slid) {
    for (int first = 0, end = 1; first < plans.size(); end++) {
      if (plans.get(first).tiles() == null) {
        parts.add(new Part(null, plans.get(first).from()));
        first = end;
      } else if (end == plans.size() || plans.get(end).tiles() == null) {
        var calls = new CallList(plans.subList(first, end), jobs, slid, windows);
        parts.add(new Part(calls, calls.from));
        double total = Arrays.stream(shares, calls.from, calls.to).sum();
        IntStream.range(calls.from, calls.to).forEach(launch -> shares[launch] /= total);
        first = end;
      }
    }
  }

  private static BatchLog.Tally tally(Tiler.Plan plan, LaunchSequence sequence, BatchLog log) {
    int count = plan.to() - plan.from();
    List<String> notes = new ArrayList<>();
    if (count > 1 && !plan.isWhole()) {
      notes.add(count + " at a time");
    }
    if (!plan.buffers().isEmpty()) {
      notes.add(BatchLog.unstored(plan.buffers().size()));
    }
    if (plan.cut() != Tiler.Cut.END || plan.tiles() == null) {
      notes.add(plan.cut().reason());
    }
    return log.tally(
        plan.tiles() == null
            ? Profile.Treatment.APART
            : (plan.isWhole() || count == 1) ? Profile.Treatment.CHAINED : Profile.Treatment.TILED,
        LaunchSequence.names(sequence.launches().subList(plan.from(), plan.to())),
        String.join("; ", notes));
  }

  /** Counts a run in the profile. */
  void count() {
    counts.forEach(BatchLog.Tally::add);
  }

  void free() {
    parts.stream().map(Part::calls).filter(Objects::nonNull).forEach(CallList::free);
  }
}
