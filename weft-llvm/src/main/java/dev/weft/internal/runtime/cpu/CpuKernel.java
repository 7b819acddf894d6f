package dev.weft.internal.runtime.cpu;

import dev.weft.Profile;
import dev.weft.Profile.AddStrategy;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.Obstacle;
import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.simd.Census;
import dev.weft.internal.pipeline.Assumption;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.compiled.HeldLaunch;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.model.DeviceLock;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Spares;
import dev.weft.internal.storage.tree.Storage;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves Java's data to a program's machine code, and its messages back. */
final class CpuKernel implements Executable {
  private final Program program;
  private final @Nullable Traversal entries;
  private final String name;
  private final Runner runner;
  private final Printing printing;
  private final boolean reports;

  /** What code may take for granted, from the most to the least. */
  private enum Tier {
    /** That every origin is zero, and what the next does. */
    FROM_ZERO,
    /** What {@link Stages#speculate} does. */
    USUAL,
    GENERAL
  }

  /** Each is compiled when a launch first needs it. */
  private final @Nullable Versions[] tiers = new Versions[Tier.values().length];

  private final int[] origins;

  /** The argument that is the base of each tree, by its number; -1 for one that is not used. */
  private final int[] bases;

  private final Consumer<Job> direct = this::run;

  /** Whether a tree that it uses is wrapped, and whether one has pools. */
  private final boolean wraps;

  private final boolean hasPools;

  /** Null if Java has more to do for each launch than to start it. */
  private final @Nullable Replays replays;

  private long compileNanos;

  private @Nullable MachineCode latest;
  private long copiedBytes;

  CpuKernel(Program program, String name, Runner runner, DeviceLock lock) {
    printing = new Printing(lock);
    this.program = program;
    entries = program.entries();
    this.name = name;
    this.runner = runner;
    origins = program.origins().stream().mapToInt(Integer::intValue).toArray();
    Set<TreeRef> trees = new Effects(program).trees();
    bases = new int[trees.stream().mapToInt(tree -> tree.id() + 1).max().orElse(0)];
    Arrays.fill(bases, -1);
    trees.forEach(tree -> bases[tree.id()] = tree.firstArgument() + TreeRef.BASE);
    wraps = trees.stream().anyMatch(TreeRef::isWrapped);
    hasPools = trees.stream().anyMatch(tree -> tree.layout().pools() > 0);
    reports = program.iteration().body().contains(each -> each.op() instanceof Op.Report);
    boolean needsJava = wraps || hasPools || reports || entries != null;
    replays = needsJava ? null : new Replays(runner, program, trees);
  }

  static CpuKernel of(HeldLaunch launch) {
    return (CpuKernel) launch.code().executable();
  }

  int baseArgument(int tree) {
    return bases[tree];
  }

  private Versions versions(Tier tier, int arguments) {
    Versions known = tiers[tier.ordinal()];
    if (known == null) {
      long start = System.nanoTime();
      known = LargeStack.apart(() -> compile(tier, arguments));
      runner.load();
      tiers[tier.ordinal()] = known;
      compileNanos += System.nanoTime() - start;
    }
    return known;
  }

  private Versions compile(Tier tier, int arguments) {
    Program wanted = tier == Tier.FROM_ZERO ? program.fromZero() : program;
    Compiler.Unit unit = runner.compiler.begin(wanted, tier != Tier.GENERAL, name);
    return new Versions(runner.compiler, unit, runner.threads(), bases.length, arguments);
  }

  private Stream<Versions> compiled() {
    return Arrays.stream(tiers).filter(Objects::nonNull);
  }

  private boolean startsFromZero(long[] words) {
    for (int argument : origins) {
      if (words[argument] != 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public @Nullable Obstacle obstacle(Invocation invocation) {
    Versions versions = usual(invocation.words());
    MachineCode only = versions.only();
    if (only == null
        || only.adds.size() > (only.adds.contains(AddStrategy.PLAIN) ? 1 : 0)
        || !versions.assumption.holds(invocation.words())) {
      return Obstacle.SHARED_UPDATES;
    }
    latest = only;
    return only.needsLargeStack ? Obstacle.LARGE : null;
  }

  @Override
  public @Nullable Object repeat(long[] words, long cells) {
    Job job = replays == null ? null : replays.run(words, cells);
    if (job == null) {
      return UNPLANNED;
    }
    latest = job.code;
    job.rethrow();
    return job.message != null ? job.message : job.reduction == null ? null : job.total();
  }

  @Override
  public @Nullable Object run(Invocation invocation) {
    boolean records = replays != null && replays.wantsNext();
    return run(invocation, records ? this::record : direct);
  }

  private void record(Job job) {
    store(job, _ -> true);
    Assumption assumption = usual(job.words).assumption;
    boolean isUsual = isUsual(job);
    int arguments = job.words.length;
    Replay.Run[] runs = runner.record(() -> run(job));
    if (runs != null) {
      Spares spares = runs.length == 1 ? null : job.trees.getFirst().ledger().spares();
      Objects.requireNonNull(replays).keep(runs, arguments, assumption, isUsual, spares);
    }
  }

  /** The same, with what runs the job once its arguments are complete. */
  @Nullable Object run(Invocation invocation, Consumer<Job> how) {
    Job job = runPinned(invocation, 0, how);
    job.rethrow();
    long[] message = job.message;
    if (message != null) {
      return invocation.messages().conclude(message);
    }
    return invocation.reduction() == null ? null : job.total();
  }

  // This device makes no other kind of tree.
  @SuppressWarnings("unchecked")
  private static List<NativeStorage> trees(Invocation invocation) {
    return (List<NativeStorage>) (List<?>) invocation.trees();
  }

  private Job runPinned(Invocation invocation, int firstTree, Consumer<Job> how) {
    List<NativeStorage> trees = trees(invocation);
    for (int t = firstTree; wraps && t < trees.size(); t++) {
      MemorySegment wrapped = trees.get(t).wrapped();
      if (wrapped != null) {
        int next = t + 1;
        Job[] job = new Job[1];
        Pin.during(wrapped, () -> job[0] = runPinned(invocation, next, how));
        return job[0];
      }
    }
    if (invocation.arrays().isEmpty() && !reports) {
      Job job = job(invocation);
      how.accept(job);
      return job;
    }
    try (var copies = new ArrayCopies(runner.copyBuffer, runner.pinner)) {
      copies.copyIn(invocation.arrays(), invocation.words(), (copy, _) -> copy.address());
      copiedBytes = copies.copiedBytes();
      Job job = job(invocation);
      job.arrays = new HashMap<>();
      invocation
          .arrays()
          .forEach(each -> job.arrays.put(each.word(), copies.contents(each.array())));
      if (reports) {
        printing.run(job, invocation.messages(), () -> how.accept(job), copies::copyOut);
      } else {
        how.accept(job);
        copies.copyOut();
      }
      return job;
    }
  }

  static Job job(Invocation invocation) {
    return new Job(
        invocation.words(), trees(invocation), invocation.cells(), invocation.reduction());
  }

  private Versions usual(long[] words) {
    return versions(startsFromZero(words) ? Tier.FROM_ZERO : Tier.USUAL, words.length);
  }

  /** Whether a job whose arguments are complete meets what the usual code takes for granted. */
  boolean isUsual(Job job) {
    return suits(usual(job.words), job);
  }

  private boolean suits(Versions usual, Job job) {
    return usual.assumption.holds(job.words) && !(wraps && wrapsOverlap(job.trees));
  }

  /** Gives memory to those of a job's trees that have none yet and pass a test. */
  void store(Job job, Predicate<Storage> which) {
    for (int tree = 0; tree < bases.length; tree++) {
      if (bases[tree] >= 0 && job.words[bases[tree]] == 0 && which.test(job.trees.get(tree))) {
        job.words[bases[tree]] = job.trees.get(tree).store();
      }
    }
  }

  /**
   * Gives a job that has no {@link #obstacle} its iterations, code and chunks, for running in
   * tiles.
   */
  void prepare(Job job) {
    if (entries != null) {
      runner.entries.list(job, program, entries);
    }

    job.use(Objects.requireNonNull(usual(job.words).only()));
    if (job.reduction != null) {
      job.cut(runner.chunking.fixed(job, 0));
      job.partials = new double[Math.toIntExact(job.chunks)];
    }
  }

  /** Chooses the code for a job whose arguments are complete, and runs it. */
  void run(Job job) {
    store(job, _ -> true);
    Versions usual = usual(job.words);
    Versions versions = suits(usual, job) ? usual : versions(Tier.GENERAL, job.words.length);
    try {
      if (entries != null) {
        runner.entries.list(job, program, entries);
      }
      MachineCode only = versions.only();
      if (only != null) {
        job.use(only);
        runner.run(job);
      } else {
        versions.scatter(runner, job);
      }
    } finally {
      latest = job.code != null ? job.code : latest;
      if (hasPools) {
        job.trees.forEach(NativeStorage::sweep);
      }
    }
  }

  @Override
  public void free() {
    compiled().forEach(Versions::free);
    if (replays != null) {
      replays.free();
    }
  }

  @Override
  public Profile.Entry profile(String name, long launches, Duration time, Duration compileTime) {
    MachineCode code = latest;
    if (code == null) {
      return Executable.notCompiled(name, launches, time, compileTime);
    }
    long compiling = compileNanos + compiled().mapToLong(each -> each.compileNanos).sum();
    Census census = code.tuning.variant.census();
    return new Profile.Entry(
        name,
        launches + (replays == null ? 0 : replays.launches),
        time.plusNanos((replays == null ? 0 : replays.nanos) - compiling),
        compileTime.plusNanos(compiling),
        code.tuning.variant.lanes(),
        census.checks(),
        census.gathers(),
        census.perLane(),
        List.copyOf(code.adds),
        List.of(),
        Profile.Growth.NONE,
        copiedBytes);
  }

  private static boolean wrapsOverlap(List<NativeStorage> trees) {
    for (int t = 1; t < trees.size(); t++) {
      MemorySegment one = trees.get(t).wrapped();
      for (int earlier = 0; one != null && earlier < t; earlier++) {
        MemorySegment other = trees.get(earlier).wrapped();
        if (other != null && one.asOverlappingSlice(other).isPresent()) {
          return true;
        }
      }
    }
    return false;
  }
}
