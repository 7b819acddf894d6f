package dev.weft.internal.runtime.cpu;

import dev.weft.Profile;
import dev.weft.internal.back.llvm.CallLoop;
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

  /** What is known of the sequences with one key. */
  private static final class Known {
    /** The time that they have taken, less what a schedule would cost. */
    double credit;

    @Nullable TileSchedule schedule;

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
      TileSchedule schedule = schedule(sequence, jobs);
      if (schedule != null) {
        run(schedule, sequence, jobs);
        return;
      }
      for (int launch = 0; launch < jobs.size(); launch++) {
        runApart(launches.get(launch), jobs.get(launch), jobs.get(launch).equals(closing));
      }
    }
  }

  /** Null if the launches are to run as they are, this time. */
  private @Nullable TileSchedule schedule(LaunchSequence sequence, List<Job> jobs) {
    List<Object> key = new ArrayList<>();
    key.add(sequence.key());
    sequence.trees().forEach(tree -> key.add(TileSchedule.needsNoMemory(sequence, tree)));
    double nanos = 0;
    double cost = 0;
    String obstacle = jobs.size() < 2 ? Tiler.Cut.END.reason() : null;
    for (int launch = 0; launch < jobs.size(); launch++) {
      Job job = jobs.get(launch);
      job.staysCached = sequence.sharesWrites(sequence.launches().get(launch));
      CpuKernel.of(sequence.launches().get(launch)).prepare(job);
      if (job.entries != null || job.code.scratchBytes > 0) {
        key.add(Arrays.asList(job.entries, job.code.scratchBytes));
      }
      nanos += LAUNCH_NANOS + ITERATION_NANOS * (double) job.iterations;
      cost += SCHEDULING_NANOS * Math.sqrt((double) job.iterations);
      if (job.tuning.isOnTrial()) {
        obstacle = "the variants of one were being compared";
      } else if (job.iterations == 0 || job.code.needsLargeStack) {
        obstacle = "one has no active cells, or needs a large stack";
      }
    }
    if (obstacle == null) {
      Known same = known.get(key, Known::new);
      same.credit += nanos;
      if (same.schedule == null && (eager || same.credit >= cost)) {
        same.schedule = new TileSchedule(sequence, jobs, tiler, log);
      }
      if (same.schedule != null) {
        return same.schedule;
      }
      obstacle = "these launches had not yet come often enough to pay for a schedule";
    }
    log.tally(Profile.Treatment.APART, LaunchSequence.names(sequence.launches()), obstacle)
        .add(jobs.size());
    return null;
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
      loop = loop != null ? loop : runner.compiler.load(CallLoop.TEXT);
      long start = System.nanoTime();
      calls.load(jobs);
      int threads = runner.runPhases(loop, calls.phases);
      calls.collect(jobs);
      long nanos = System.nanoTime() - start;
      for (int launch = calls.from; launch < calls.to; launch++) {
        long own = (long) (schedule.shares[launch] * (double) nanos);
        launches.get(launch).code().ran(own);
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
    launch.code().ran(System.nanoTime() - start);
    if (!interruptible) {
      job.rethrow();
      Runner.requireNoFault(job.message() == null);
    }
  }

  void close() {
    known.values().forEach(Known::free);
    known.forget();
  }
}
