package dev.weft.internal.runtime.cpu;

import dev.weft.internal.front.capture.CopyBuffer;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Op.AddMode;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.SumTables;
import dev.weft.internal.transform.Schedule;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs, one at a time. It cuts the iterations into chunks, and each thread takes those of its
 * own share first, so that it meets the same data in each launch, and then helps the others.
 */
final class Runner implements ActiveCells.Helpers {
  /** Less work than this is over before a helper could make up for waking it. */
  private static final double WORTH_A_THREAD_NANOS = 8_000;

  /** About how long a chunk should take, so that threads finish close together. */
  private static final double CHUNK_NANOS = 20_000;

  /** Chunks are whole vectors, and whole words of a mask. */
  private static final int GRAIN = 64;

  private static final int LARGEST_CHUNK = 1 << 22;

  /**
   * A reduction has about this many chunks whatever the threads, which fixes the order of its sum.
   */
  private static final int REDUCTION_CHUNKS = 512;

  /** The bytes that a kernel may read after the last entry of a list. */
  static final int PAST_ENTRIES = 256;

  final Compiler compiler;
  final HeapPinner pinner;
  final CopyBuffer copyBuffer = new CopyBuffer();
  final ChunkTotals totals = new ChunkTotals();
  private final Team team;
  private final WorkerState[] workers;
  private final Buffer stopWord = new Buffer();
  private final long stop = stopWord.reserve(8);
  private final Buffer entries = new Buffer();
  private final List<Buffer> tables = new ArrayList<>();
  private final Watchdog watchdog = new Watchdog(this::interrupt);
  private WeakReference<@Nullable ActiveCells> listed = new WeakReference<>(null);
  private long listAddress;
  private @Nullable Callback reporter;

  /**
   * Java's copy of the word at {@code stop}, which is slow to reach until the JIT has warmed up.
   */
  private volatile boolean stopped;

  private volatile @Nullable Job current;

  Runner(int threads, Compiler compiler, HeapPinner pinner) {
    this.compiler = compiler;
    this.pinner = pinner;
    team = new Team(threads);
    workers = new WorkerState[threads];
    Arrays.setAll(workers, _ -> new WorkerState());
  }

  /**
   * Runs a job, which has been {@link #list listed}, to its end, its first message or its failure.
   */
  void run(Job job) {
    begin(job);
    MachineCode code = job.code;
    double expected = code.nanosPerIteration * (double) job.iterations;
    boolean brief =
        !code.needsLargeStack
            && !compiler.forcing.everyThread()
            && !code.tuning.isOnTrial()
            && expected >= 0
            && expected < WORTH_A_THREAD_NANOS
            && job.iterations <= (job.chunkSize > 0 ? job.chunkSize : LARGEST_CHUNK);
    if (brief && !code.loops && job.reduction == null && job.mailbox == null) {
      runBriefly(job);
    } else if (job.iterations > 0) {

      watched(job, () -> runWatched(job));
    }
  }

  private void begin(Job job) {
    if (job.mailbox != null) {
      reporter = reporter == null ? new Callback(this::report) : reporter;
      job.words[Abi.REPORTER] = reporter.address;
    }
    job.words[Abi.STOP] = stop;
    if (stopped) {
      stopped = false;
      Raw.set(stop, 0);
    }
    if (job.entries != null) {
      place(job.entries);
      job.words[Abi.ENTRIES] = listAddress;
    }
  }

  private void watched(Job job, Runnable work) {
    current = job;
    watchdog.watch(job.launcher);
    try {
      work.run();
    } finally {
      watchdog.release();
      current = null;
    }
  }

  /** Finds the iterations of a job whose program loops over the entries of a traversal. */
  void list(Job job, Program program, Traversal traversal) {
    var storage = job.trees.get(((Program.Cells) program.space()).tree().id());
    // The kernel's own layout is that of the tree that it was first launched on.
    NodeLayout node = storage.layout().nodes().get(traversal.node().id());
    ActiveCells cells =
        storage.active(
            new Traversal(node, traversal.mode(), traversal.anchor(), traversal.boxCells()), this);
    job.entries = cells;
    job.iterations = (long) cells.entries() * traversal.boxCells();
  }

  private void place(ActiveCells cells) {
    if (!listed.refersTo(cells)) {
      MemorySegment contents = cells.contents();
      listed.clear();
      listAddress = entries.reserve(contents.byteSize() + PAST_ENTRIES);
      MemorySegment.copy(contents, 0, Raw.ALL, listAddress, contents.byteSize());
      listed = new WeakReference<>(cells);
    }
  }

  /** Runs what is known to be short in one call, on this thread. */
  private void runBriefly(Job job) {
    if (job.iterations > 0) {
      prepare(job, 1);
      var _ = workers[0].run(job, job.code.tuning.variant, 0, job.iterations);
    }
  }

  private void prepare(Job job, int threads) {
    job.words[Abi.ADD_MODE] =
        (threads == 1 && !compiler.forcing.atomics() ? AddMode.OWNED : AddMode.SHARED).ordinal();
    for (int s = 0; s < threads; s++) {
      workers[s].prepare(job);
    }
  }

  private void runWatched(Job job) {
    MachineCode code = job.code;
    long size = job.chunkSize > 0 ? job.chunkSize : chunkSize(job);
    long chunks = Math.ceilDiv(job.iterations, size);
    job.expectPartials(chunks);
    long done = 0;
    boolean known = code.nanosPerIteration >= 0;
    if (known && !compiler.forcing.everyThread() && threadsFor(job, job.iterations, chunks) == 1) {
      // What its loops do depends on its arguments, so a first chunk shows whether it is still
      // short.
      done = 1;
      share(job, 1, size, 0, done);
    }
    if (done < chunks) {
      share(job, threadsFor(job, job.iterations - done * size, chunks - done), size, done, chunks);
    }
  }

  private int threadsFor(Job job, long iterations, long chunks) {
    double each = job.code.nanosPerIteration;
    double worthwhile =
        compiler.forcing.everyThread()
            ? workers.length
            : each >= 0
                ? each * (double) iterations / WORTH_A_THREAD_NANOS
                : job.code.loops ? workers.length : iterations / 1024.0;
    return Math.clamp(Math.min((long) worthwhile, chunks), 1, workers.length);
  }

  private long chunkSize(Job job) {
    long iterations = job.iterations;
    if (job.reduction != null) {
      long size = Math.max(iterations / REDUCTION_CHUNKS, job.code.loops ? GRAIN : 16 * GRAIN);
      return Math.ceilDiv(Math.min(size, Abi.MAX_ITERATIONS), GRAIN) * GRAIN;
    }
    long even = Math.ceilDiv(iterations, 8L * workers.length);
    double each = job.code.nanosPerIteration;
    long size =
        each > 0 ? Math.min(even, Math.max((long) (CHUNK_NANOS / each), even / 64)) : even / 8;
    long grain = grain(job);
    return Math.ceilDiv(Math.clamp(size, 1, LARGEST_CHUNK), grain) * grain;
  }

  /** What a chunk is a multiple of: whole blocks of the schedule, if each thread can have some. */
  private long grain(Job job) {
    if (job.code.hasPhases) {
      return 1;
    }
    Schedule schedule = job.code.tuning.variant.schedule();
    long share = job.iterations / workers.length;
    long band = schedule.rows() > 1 ? schedule.rows() * job.code.nest.rowLength(job.words) : 0;
    int block = schedule.vectors() * schedule.lanes();
    if (band > 0 && band <= Math.min(share, LARGEST_CHUNK)) {
      // A tile is as high as leaves each thread a few.
      long bands = Math.min(share / (4 * band), Schedule.TILE_HEIGHT / schedule.rows());
      return band * Math.clamp(bands, 1, LARGEST_CHUNK / band);
    } else if (schedule.vectors() > 1 && block <= share) {
      return block;
    }
    // A few long iterations are better spread over threads than packed into vectors.
    return job.entries != null || share >= GRAIN * 8L
        ? GRAIN
        : Math.clamp(share, 1, schedule.lanes());
  }

  /** Runs a range of chunks on this many threads. */
  private void share(Job job, int threads, long size, long first, long last) {
    prepare(job, threads);
    AtomicLong[] next = new AtomicLong[threads];
    long[] bounds = new long[threads + 1];
    Arrays.setAll(bounds, t -> first + (last - first) * t / threads);
    Arrays.setAll(next, t -> new Counter(bounds[t]));
    var nanos = new AtomicLong();
    team.run(
        threads,
        !job.code.needsLargeStack,
        thread -> {
          long start = System.nanoTime();
          try {
            for (int step = 0; step < threads; step++) {
              int owner = (thread + step) % threads;
              drain(job, thread, size, next[owner], bounds[owner + 1]);
            }
          } catch (RuntimeException | Error e) {
            fail(job, e);
          }
          nanos.addAndGet(System.nanoTime() - start);
        });
    if (!stopped) {
      job.code.ran(nanos.get(), Math.min(last * size, job.iterations) - first * size);
    }
  }

  /** A counter with a cache line to itself. */
  @SuppressWarnings("unused")
  private static final class Counter extends AtomicLong {
    private long a, b, c, d, e, f, g;

    Counter(long initial) {
      super(initial);
    }
  }

  private void drain(Job job, int thread, long size, AtomicLong next, long end) {
    long chunk = next.getAndIncrement();
    while (chunk < end && runChunk(job, workers[thread], size, chunk)) {
      chunk = next.getAndIncrement();
    }
  }

  /** Runs one chunk unless the job has been stopped, and says whether it ran to its end. */
  boolean runChunk(Job job, WorkerState worker, long size, long chunk) {
    if (stopped) {
      return false;
    } else if (!job.code.tuning.run(
        job, worker, chunk * size, Math.min((chunk + 1) * size, job.iterations))) {
      stop();
      return false;
    } else if (job.reduction != null) {
      job.partials[(int) chunk] = worker.partial();
    }
    return true;
  }

  /** A size of chunks near a wanted one, which does not depend on any timing. */
  long fixedChunk(Job job, long wanted) {
    long grain = grain(job);
    return job.reduction != null
        ? chunkSize(job)
        : Math.ceilDiv(Math.clamp(wanted, 1, LARGEST_CHUNK), grain) * grain;
  }

  /** Runs some chunks of a job, and gives the number of their iterations. */
  interface Partition {
    long run(WorkerState worker, int number);
  }

  /** Runs each of a job's partitions on some thread, and says whether the job was not stopped. */
  boolean runPartitions(Job job, int count, Partition partition) {
    begin(job);
    int threads = threadsFor(job, job.iterations, count);
    prepare(job, threads);
    var nanos = new AtomicLong();
    var iterations = new AtomicLong();
    Runnable all =
        () ->
            claimEach(
                count,
                threads,
                !job.code.needsLargeStack,
                (thread, number) -> {
                  long start = System.nanoTime();
                  try {
                    iterations.addAndGet(partition.run(workers[thread], number));
                  } catch (RuntimeException | Error e) {
                    fail(job, e);
                  }
                  nanos.addAndGet(System.nanoTime() - start);
                });
    watched(job, all);
    if (!stopped && iterations.get() > 0) {
      job.code.ran(nanos.get(), iterations.get());
    }
    return !stopped;
  }

  @Override
  public void forEach(int count, IntConsumer work) {
    var failure = new AtomicReference<@Nullable Throwable>();
    claimEach(
        count,
        Math.min(count, workers.length),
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
  private void claimEach(int count, int threads, boolean here, BiConsumer<Integer, Integer> work) {
    var claimed = new AtomicIntegerArray(count);
    team.run(
        threads,
        here,
        thread -> {
          for (int step = 0; step < count; step++) {
            int number = (thread * count / threads + step) % count;
            if (claimed.get(number) == 0 && claimed.compareAndSet(number, 0, 1)) {
              work.accept(thread, number);
            }
          }
        });
  }

  /** Runs the tasks of a {@link CallList}, and gives the number of threads that were asked. */
  int runPhases(MemorySegment loop, List<long[]> phases) {
    var run = new PhaseRun(loop, phases, workers.length);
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

  /** Some empty {@link SumTables}. */
  long[] tables(int count, boolean binned) {
    long[] addresses = new long[count];
    for (int t = 0; t < count; t++) {
      if (t == tables.size()) {
        tables.add(new Buffer());
      }
      addresses[t] = tables.get(t).reserve(SumTables.HEADER_BYTES);
      SumTables.prepare(addresses[t], binned);
    }
    return addresses;
  }

  @Override
  public int threads() {
    return workers.length;
  }

  private void stop() {
    stopped = true;
    Raw.set(stop, 1);
  }

  private void fail(Job job, Throwable cause) {
    job.failed(cause);
    stop();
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
      Objects.requireNonNull(job.mailbox).post(WorkerState.read(message, job.code));
    } catch (Throwable e) {
      fail(job, e);
    }
  }

  void close() {
    team.close();
    Arrays.stream(workers).forEach(WorkerState::free);
    stopWord.free();
    entries.free();
    for (Buffer table : tables) {
      SumTables.free(table.reserve(SumTables.HEADER_BYTES));
      table.free();
    }
    copyBuffer.close();
    totals.free();
    if (reporter != null) {
      reporter.close();
    }
  }
}
