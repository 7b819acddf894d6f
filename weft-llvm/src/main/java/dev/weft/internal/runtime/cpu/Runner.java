package dev.weft.internal.runtime.cpu;

import dev.weft.internal.front.capture.CopyBuffer;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Op.AddMode;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Runs jobs, one at a time, on as many threads as pay. */
final class Runner implements ActiveCells.Helpers {
  /** Less work than this is over before a helper could make up for waking it. */
  private static final double WORTH_A_THREAD_NANOS = 8_000;

  private static final long OWNED = AddMode.OWNED.ordinal();
  private static final long SHARED = AddMode.SHARED.ordinal();

  final Compiler compiler;
  final HeapPinner pinner;
  final CopyBuffer copyBuffer = new CopyBuffer();
  final ArrayTrees arrayTrees;
  final ChunkTotals totals;
  final PartitionTables tables;
  final Chunking chunking;
  final EntryLists entries = new EntryLists(this);
  private final Team team;
  private final int threads;
  private final boolean everyThread;
  private final long aloneMode;
  private final Buffer areas = new Buffer();
  private final Buffer partials = new Buffer();
  private final FrameMemory frame = new FrameMemory(areas, partials);
  private final Buffer stopWord = new Buffer();
  private final long stop = stopWord.reserve(8);
  private final Watchdog watchdog = new Watchdog(this::interrupt);
  private @Nullable Callback reporter;

  /**
   * Java's copy of the word at {@code stop}, which is slow to reach until the JIT has warmed up.
   */
  volatile boolean stopped;

  private volatile @Nullable Job current;

  /** The frames of the launch that is being recorded; null if it is not, or cannot be. */
  private @Nullable List<Replay.Run> recorded;

  Runner(int threads, Compiler compiler, HeapPinner pinner, Ledger ledger) {
    arrayTrees = new ArrayTrees(ledger);
    this.threads = threads;
    this.compiler = compiler;
    this.pinner = pinner;
    totals = new ChunkTotals(compiler);
    tables = new PartitionTables(compiler, this);
    chunking = new Chunking(threads, compiler.forcing);
    team = new Team(threads, compiler::scheduler);
    everyThread = compiler.forcing.everyThread();
    aloneMode = compiler.forcing.atomics() ? SHARED : OWNED;
  }

  /** Does what a kernel's first launch would otherwise take for its own time. */
  void load() {
    team.load();
  }

  /**
   * Runs a job, which has been {@link EntryLists#list listed}, to its end, its first message or its
   * failure.
   */
  void run(Job job) {
    if (job.iterations == 0) {
      return;
    }
    begin(job);
    MachineCode code = job.code;
    job.plannedNanos = code.nanosPerIteration * (double) job.iterations;
    job.isBrief =
        job.plannedNanos >= 0
            && job.plannedNanos < WORTH_A_THREAD_NANOS
            && !(code.loops || code.needsChunksInJava() || everyThread)
            && job.iterations <= Chunking.LARGEST
            && job.mailbox == null;
    if (job.chunkSize == 0) {
      job.cut(job.isBrief && job.reduction == null ? job.iterations : chunking.timed(job));
    }
    if (job.isBrief) {
      write(job, 1, 0, job.tasks());
      var _ = runFrame(job, frame, 1, job.words[Abi.RANDOM_KEY]);
    } else {
      watch(job);
      try {
        runWatched(job, job.tasks());
      } finally {
        unwatch();
      }
    }
    if (job.reduction != null && !stopped) {
      frame.takePartials(job);
    }
  }

  private void begin(Job job) {
    if (job.mailbox != null) {
      reporter = reporter == null ? new Callback(this::report) : reporter;
      job.words[Abi.REPORTER] = reporter.address;
    }
    job.words[Abi.STOP] = stop;
    resume();
    if (job.entries != null) {
      job.words[Abi.ENTRIES] = entries.place(job.entries);
    }
  }

  private void resume() {
    if (stopped) {
      stopped = false;
      Raw.set(stop, 0);
    }
  }

  /** Runs a launch, and gives its frames if that was all that it did. The caller frees them. */
  Replay.Run @Nullable [] record(Runnable launch) {
    List<Replay.Run> runs = new ArrayList<>();
    recorded = runs;
    int moves = moves();
    boolean whole = false;
    try {
      launch.run();
      whole = recorded != null && !runs.isEmpty() && !stopped && moves == moves();
      return whole ? runs.toArray(new Replay.Run[0]) : null;
    } finally {
      recorded = null;
      if (!whole) {
        runs.forEach(run -> run.frame().free());
      }
    }
  }

  /** Says that the running launch does something that its frames do not show. */
  void spoilRecording() {
    recorded = null;
  }

  /** Changes whenever memory that frames point to has moved. */
  int moves() {
    return areas.moves + partials.moves + totals.buffer.moves;
  }

  /** Runs a recorded frame, and gives the number of tasks that this thread ran. */
  long runAgain(Job job, FrameMemory kept, int count, long randomKey) {
    resume();
    if (job.isBrief) {
      return runFrame(job, kept, count, randomKey);
    }
    watch(job);
    try {
      return runFrame(job, kept, count, randomKey);
    } finally {
      unwatch();
    }
  }

  private void watch(Job job) {
    current = job;
    watchdog.watch(job.launcher != null ? job.launcher : Thread.currentThread());
  }

  private void unwatch() {
    watchdog.release();
    current = null;
  }

  private void runWatched(Job job, long tasks) {
    int wanted = threadsFor(job, job.iterations, tasks);
    long done = 0;
    if (wanted == 1 && job.code.loops && job.code.nanosPerIteration >= 0 && job.partitions == 0) {
      // What its loops do depends on its arguments, so a first chunk shows whether it is still
      // short.
      done = 1;
      spoilRecording();
      share(job, 1, 0, done);
      wanted = threadsFor(job, job.iterations - job.chunkSize, tasks - done);
    }
    if (job.code.contention instanceof Contention contention) {
      boolean mayChoose = wanted > 1 && job.partitions == 0 && !everyThread;
      if (contention.isDue(job.iterations)) {
        done = mayChoose ? tryBothWays(job, wanted, tasks) : 0;
        contention.postpone();
      }
      wanted = mayChoose && contention.favoursOneThread() ? 1 : wanted;
    }
    if (done < tasks && !stopped) {
      share(job, wanted, done, tasks);
    }
  }

  /** Runs some of a job's first tasks on many threads and some on one, and gives their number. */
  private long tryBothWays(Job job, int count, long tasks) {
    long each = tasks / (4L * count);
    if (each == 0) {
      return 0;
    }
    spoilRecording();
    share(job, count, 0, each * count);
    if (!stopped) {
      share(job, 1, each * count, each * (count + 1));
    }
    return each * (count + 1);
  }

  private int threadsFor(Job job, long iterations, long tasks) {
    double each = job.code.nanosPerIteration;
    double worthwhile =
        everyThread
            ? threads
            : each >= 0
                ? each * (double) iterations / WORTH_A_THREAD_NANOS
                : job.code.loops ? threads : iterations / 1024.0;
    return Math.clamp(Math.min((long) worthwhile, tasks), 1, threads);
  }

  /** Runs a range of tasks on so many threads, and notes how long they take. */
  private void share(Job job, int count, long first, long end) {
    MachineCode code = job.code;
    if (code.needsChunksInJava()) {
      runInJava(
          job,
          count,
          first,
          end,
          (thread, task) -> runChunk(job, thread, 0, first + task) ? job.length(first + task) : 0);
      return;
    }
    write(job, count, first, end);
    long start = System.nanoTime();
    long own = runFrame(job, frame, count, job.words[Abi.RANDOM_KEY]);
    long nanos = System.nanoTime() - start;
    if (!stopped) {
      long iterations =
          job.partitions > 0
              ? job.iterations
              : Math.min(end * job.chunkSize, job.iterations) - first * job.chunkSize;
      code.ran(job.tuning, work(nanos, count, own, end - first), iterations * job.passes);
      if (code.contention != null) {
        code.contention.ran(count, nanos, iterations);
      }
    }
  }

  /** The time that all threads took. The tasks that fell to this one show how many took part. */
  static long work(long nanos, int threads, long own, long tasks) {
    return own * threads <= tasks
        ? nanos * threads
        : (long) ((double) nanos * (double) tasks / (double) own);
  }

  private void write(Job job, int count, long first, long end) {
    job.words[Abi.ADD_MODE] = count == 1 ? aloneMode : SHARED;
    frame.write(job, count, first, end);
    if (recorded != null) {
      recorded.add(new Replay.Run(frame.copy(), job.outline(), count));
    }
  }

  /** Gives the number of tasks that this thread ran. */
  private long runFrame(Job job, FrameMemory written, int count, long randomKey) {
    long result = team.run(written.address, count, randomKey);
    if ((result & (Scheduler.STOPPED | Scheduler.UNFINISHED)) != 0) {
      takeMessage(job, written);
    }
    return result >>> Scheduler.FLAG_BITS;
  }

  private void takeMessage(Job job, FrameMemory written) {
    written.takeMessage(job);
    if (job.message != null) {
      stopped = true;
    }
  }

  /** Runs some chunks of a job by {@link #runChunk}, and gives the number of their iterations. */
  interface Task {
    long run(int thread, int number);
  }

  /** Runs one chunk of a {@link Task} with a row of arguments, and says whether the job goes on. */
  boolean runChunk(Job job, int thread, int row, long chunk) {
    return !stopped
        && job.code.tuning.run(
            job.length(chunk),
            function -> team.runChunk(frame.address, thread, function, row, chunk));
  }

  /** Runs each of a job's partitions on some thread, and says whether the job was not stopped. */
  boolean runPartitions(Job job, Task partition) {
    begin(job);
    watch(job);
    try {
      runInJava(job, threadsFor(job, job.iterations, job.partitions), 0, job.partitions, partition);
    } finally {
      unwatch();
    }
    if (job.reduction != null && !stopped) {
      frame.takePartials(job);
    }
    return !stopped;
  }

  private void runInJava(Job job, int count, long first, long end, Task task) {
    spoilRecording();
    write(job, count, first, end);
    var nanos = new AtomicLong();
    var iterations = new AtomicLong();
    claimEach(
        Math.toIntExact(end - first),
        count,
        !job.code.needsLargeStack,
        (thread, number) -> {
          long start = System.nanoTime();
          try {
            iterations.addAndGet(task.run(thread, number));
          } catch (RuntimeException | Error e) {
            fail(job, e);
          }
          nanos.addAndGet(System.nanoTime() - start);
        });
    takeMessage(job, frame);
    if (!stopped && iterations.get() > 0) {
      job.code.ran(job.tuning, nanos.get(), iterations.get() * job.passes);
    }
  }

  @Override
  public void forEach(int count, IntConsumer work) {
    var failure = new AtomicReference<@Nullable Throwable>();
    claimEach(
        count,
        Math.min(count, threads),
        true,
        (_, number) -> {
          try {
            work.accept(number);
          } catch (RuntimeException | Error e) {
            failure.set(e);
          }
        });
    if (failure.get() instanceof Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  /** Each thread starts at a number of its own, so that it meets the same data in each launch. */
  private void claimEach(int count, int sharing, boolean here, BiConsumer<Integer, Integer> work) {
    var claimed = new AtomicIntegerArray(count);
    team.run(
        sharing,
        here,
        thread -> {
          for (int step = 0; step < count; step++) {
            int number = ((int) ((long) thread * count / sharing) + step) % count;
            if (claimed.get(number) == 0 && claimed.compareAndSet(number, 0, 1)) {
              work.accept(thread, number);
            }
          }
        });
  }

  /** Runs the tasks of a {@link CallList}, and gives the number of threads that were asked. */
  int runPhases(MemorySegment loop, List<long[]> phases) {
    var run = new PhaseRun(loop, phases, threads);
    team.run(run.threads, true, run);
    requireNoFault(!run.hasFaulted());
    return run.threads;
  }

  static void requireNoFault(boolean ended) {
    if (!ended) {
      throw new IllegalStateException(
          "A launch in a batch faulted, although Weft had proved that it could not");
    }
  }

  @Override
  public int threads() {
    return threads;
  }

  private void fail(Job job, Throwable cause) {
    job.failed(cause);
    stopped = true;
    Raw.set(stop, 1);
  }

  private void interrupt() {
    Job job = Objects.requireNonNull(current);
    if (job.interruptible) {
      fail(job, CompiledDevice.interruption());
    }
  }

  private void report(long message) {
    Job job = Objects.requireNonNull(current);
    try {
      Objects.requireNonNull(job.mailbox).post(FrameMemory.read(message, job.code));
    } catch (Throwable e) {
      fail(job, e);
    }
  }

  void close() {
    team.close();
    arrayTrees.free();
    frame.free();
    areas.free();
    partials.free();
    stopWord.free();
    entries.free();
    tables.free();
    copyBuffer.close();
    totals.free();
    if (reporter != null) {
      reporter.close();
    }
  }
}
