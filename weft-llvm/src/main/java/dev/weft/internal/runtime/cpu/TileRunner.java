package dev.weft.internal.runtime.cpu;

import dev.weft.Profile;
import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.runtime.compiled.BatchLog;
import dev.weft.internal.runtime.compiled.HeldLaunch;
import dev.weft.internal.runtime.compiled.LaunchSequence;
import dev.weft.internal.runtime.compiled.Recent;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.tiling.Tiler;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the launches that batches have held back, by a schedule once one has earned its making. */
final class TileRunner {
  private static final int MOST_SCHEDULES = 32;

  /** What threads may share of the last level of cache, and the least and most for each. */
  private static final int CACHE_BYTES = 32 << 20;

  private static final int LEAST_SHARE = 1 << 20;
  private static final int MOST_SHARE = 4 << 20;

  /** Scheduling a launch takes about this long for each row, if it is square. */
  private static final double SCHEDULING_NANOS = 100;

  /** What any launch takes, and a guess at what each of its iterations does. */
  private static final double LAUNCH_NANOS = 500;

  private static final double ITERATION_NANOS = 0.1;

  /** A launch with this many iterations outgrows the caches, so its tiles need no trial. */
  private static final long SURE_TO_GAIN = 1 << 22;

  /** What is known of the sequences with one key. */
  private static final class Known {
    /** About how long they have taken, until they have a schedule. */
    double credit;

    @Nullable TileSchedule schedule;

    /** Between the schedule, as true, and the launches apart. */
    @Nullable Trial<Boolean> trial;

    boolean pays = true;

    /** Whether the next run is to follow the schedule. */
    boolean next() {
      if (trial != null && trial.isOver()) {
        pays = trial.winner();
        trial = null;
      }
      return trial == null ? pays : trial.next();
    }

    void free() {
      if (schedule != null) {
        schedule.free();
      }
    }
  }

  private final Runner runner;
  private final BatchLog log;
  private final boolean eager;
  private final Tiler tiler;
  private final WindowMemory windows = new WindowMemory();

  private final Recent<List<Object>, Known> known = new Recent<>(MOST_SCHEDULES, Known::free);
  private @Nullable MemorySegment loop;

  TileRunner(Runner runner, BatchLog log, boolean eager) {
    this.runner = runner;
    this.log = log;
    this.eager = eager;
    int share = Math.clamp(CACHE_BYTES / runner.threads(), LEAST_SHARE, MOST_SHARE);
    tiler = new Tiler(new Tiler.Machine(runner.threads(), share, eager));
  }

  /** Returns the result of the launch that closes the sequence, if one does. */
  @Nullable Object run(LaunchSequence sequence) {
    if (!sequence.closes()) {
      run(sequence, null);
      return null;
    }
    HeldLaunch last = sequence.launches().getLast();
    CpuKernel kernel = CpuKernel.of(last);
    boolean[] begun = {false};
    try {
      return kernel.run(
          last.invocation(),
          job -> {
            begun[0] = true;
            if (kernel.isUsual(job)) {
              run(sequence, job);
            } else {
              run(sequence.held(), null);
              runApart(last, job, true);
            }
          });
    } finally {
      // Its memory could not be pinned or copied, which is nothing to the launches before it.
      if (!begun[0]) {
        run(sequence.held(), null);
      }
    }
  }

  private void run(LaunchSequence sequence, @Nullable Job closing) {
    List<HeldLaunch> launches = sequence.launches();
    List<Job> jobs = new ArrayList<>(launches.size());
    try (var copies = new ArrayCopies(runner.copyBuffer, null)) {
      for (HeldLaunch launch :
          closing == null ? launches : launches.subList(0, launches.size() - 1)) {
        Invocation invocation = launch.invocation();
        copies.copyIn(invocation.arrays(), invocation.words(), (copy, _) -> copy.address());
        jobs.add(CpuKernel.job(invocation));
      }
      if (closing != null) {
        jobs.add(closing);
      }
      String obstacle = prepare(sequence, jobs);
      Known same = obstacle == null ? known(sequence, jobs) : null;
      TileSchedule schedule = (same != null && same.next()) ? same.schedule : null;
      long start = System.nanoTime();
      if (schedule != null) {
        run(schedule, sequence, jobs);
      } else {
        for (int launch = 0; launch < jobs.size(); launch++) {
          runApart(launches.get(launch), jobs.get(launch), jobs.get(launch).equals(closing));
        }
      }
      if (same != null && same.trial != null) {
        same.trial.record(schedule != null, (double) (System.nanoTime() - start));
      }
      if (schedule == null) {
        String why =
            same == null
                ? obstacle
                : same.schedule == null
                    ? "these launches had not yet come often enough to pay for a schedule"
                    : "they were being timed against their tiles, or were quicker";
        log.tally(
                Profile.Treatment.APART,
                LaunchSequence.names(launches),
                Objects.requireNonNull(why))
            .add(jobs.size());
      }
    }
  }

  /** Chooses each job's code, and says why they must run as they are this time, if they must. */
  private static @Nullable String prepare(LaunchSequence sequence, List<Job> jobs) {
    String obstacle = jobs.size() < 2 ? Tiler.Cut.END.reason() : null;
    for (int number = 0; number < jobs.size(); number++) {
      HeldLaunch launch = sequence.launches().get(number);
      Job job = jobs.get(number);
      job.staysCached = sequence.sharesWrites(launch);
      CpuKernel.of(launch).prepare(job);
      if (job.tuning.isOnTrial()) {
        obstacle = "the variants of one were being compared";
      } else if (job.iterations == 0) {
        obstacle = launch.code().name() + " has no cells to visit";
      } else if (job.code.needsLargeStack) {
        obstacle = launch.code().name() + " needs a large stack";
      }
    }
    return obstacle;
  }

  /** Counts a meeting with a sequence, and makes its schedule if that has been earned. */
  private Known known(LaunchSequence sequence, List<Job> jobs) {
    List<Object> key = new ArrayList<>();
    key.add(sequence.key());
    sequence.trees().forEach(tree -> key.add(TileSchedule.needsNoMemory(sequence, tree)));
    for (Job job : jobs) {
      if (job.entries != null || job.code.scratchBytes > 0) {
        key.add(Arrays.asList(job.entries, job.code.scratchBytes));
      }
    }
    Known same = known.get(key, Known::new);
    if (same.schedule == null) {
      same.credit +=
          jobs.stream()
              .mapToDouble(job -> LAUNCH_NANOS + ITERATION_NANOS * (double) job.iterations)
              .sum();
      if (eager
          || same.credit
              >= jobs.stream()
                  .mapToDouble(job -> SCHEDULING_NANOS * Math.sqrt((double) job.iterations))
                  .sum()) {
        same.schedule = new TileSchedule(sequence, jobs, tiler, windows, log);
        boolean isCertain = eager || jobs.stream().anyMatch(job -> job.iterations >= SURE_TO_GAIN);
        same.trial = isCertain ? null : Trial.between(true, false);
      }
    }
    return same;
  }

  private void run(TileSchedule schedule, LaunchSequence sequence, List<Job> jobs) {
    List<HeldLaunch> launches = sequence.launches();
    Predicate<Storage> needsMemory = tree -> !schedule.unstored.get(sequence.number(tree));
    for (int launch = 0; launch < jobs.size(); launch++) {
      CpuKernel.of(launches.get(launch)).store(jobs.get(launch), needsMemory);
    }
    for (TileSchedule.Part part : schedule.parts) {
      CallList calls = part.calls();
      if (calls == null) {
        runApart(
            launches.get(part.launch()),
            jobs.get(part.launch()),
            sequence.closes() && part.launch() == jobs.size() - 1);
        continue;
      }
      loop = loop != null ? loop : runner.compiler.routine(NativeRoutines.CALLS);
      long start = System.nanoTime();
      calls.load(jobs);
      int threads = runner.runPhases(loop, calls.phases);
      calls.collect(jobs);
      long nanos = System.nanoTime() - start;
      for (int launch = calls.from; launch < calls.to; launch++) {
        long own = (long) (schedule.shares[launch] * (double) nanos);
        launches.get(launch).ran(own);
        jobs.get(launch).tuning.ranInTiles(own * threads);
      }
    }
    schedule.count();
  }

  private void runApart(HeldLaunch launch, Job job, boolean interruptible) {
    long start = System.nanoTime();
    job.interruptible = interruptible;
    job.staysCached &= job.tuning.isOnTrial();
    CpuKernel.of(launch).run(job);
    launch.ran(System.nanoTime() - start);
    if (!interruptible) {
      job.rethrow();
      Runner.requireNoFault(job.message == null);
    }
  }

  void close() {
    known.values().forEach(Known::free);
    known.forget();
    windows.free();
  }
}
