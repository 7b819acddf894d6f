package dev.weft.internal.runtime.cpu;

import dev.weft.Profile;
import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.simd.Census;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.compiled.Invocation;
import dev.weft.internal.runtime.model.DeviceLock;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.NativeStorage;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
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

  /** The code for the usual launch, and for any. */
  private final Versions usual;

  private @Nullable Versions general;
  private @Nullable MachineCode latest;
  private long copiedBytes;

  CpuKernel(Program program, String name, Runner runner, DeviceLock lock) {
    printing = new Printing(lock);
    this.program = program;
    entries = program.entries();
    this.name = name;
    this.runner = runner;
    usual = compile(true);
    latest = usual.only();
    reports =
        usual
            .forwarded()
            .program()
            .iteration()
            .body()
            .contains(each -> each.op() instanceof Op.Report);
  }

  private Versions compile(boolean speculates) {
    Compiler.Unit unit = runner.compiler.begin(program, speculates, name);
    return LargeStack.apart(() -> new Versions(runner.compiler, unit, runner.threads()));
  }

  @Override
  public @Nullable Object run(Invocation invocation) {
    Job job = runPinned(invocation, 0);
    job.rethrow();
    long[] message = job.message();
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

  private Job runPinned(Invocation invocation, int firstTree) {
    List<NativeStorage> trees = trees(invocation);
    for (int t = firstTree; t < trees.size(); t++) {
      MemorySegment wrapped = trees.get(t).wrapped();
      if (wrapped != null) {
        int next = t + 1;
        Job[] job = new Job[1];
        Pin.during(wrapped, () -> job[0] = runPinned(invocation, next));
        return job[0];
      }
    }
    if (invocation.arrays().isEmpty() && !reports) {
      Job job = job(invocation);
      run(job);
      return job;
    }
    try (var copies = new ArrayCopies(runner.copyBuffer, runner.pinner)) {
      copies.copyIn(invocation.arrays(), invocation.words(), (copy, _) -> copy.address());
      copiedBytes = copies.copiedBytes();
      Job job = job(invocation);
      if (reports) {
        printing.run(job, invocation.messages(), () -> run(job), copies::copyOut);
      } else {
        run(job);
        copies.copyOut();
      }
      return job;
    }
  }

  private static Job job(Invocation invocation) {
    return new Job(
        invocation.words(), trees(invocation), invocation.cells(), invocation.reduction());
  }

  /** Chooses the code for a job whose arguments are complete, and runs it. */
  private void run(Job job) {
    Versions versions = usual;
    if (!usual.forwarded().assumption().holds(job.words) || wrapsOverlap(job.trees)) {
      general = general != null ? general : compile(false);
      versions = general;
    }
    try {
      if (entries != null) {
        runner.list(job, program, entries);
      }
      MachineCode only = versions.only();
      if (only != null) {
        job.use(only);
        runner.run(job);
      } else {
        new ScatterLaunch(runner, versions, job).run();
      }
    } finally {
      latest = job.code != null ? job.code : latest;
      job.trees.forEach(NativeStorage::sweep);
    }
  }

  @Override
  public void free() {
    Stream.of(usual, general).filter(Objects::nonNull).forEach(Versions::free);
  }

  @Override
  public Profile.Entry profile(String name, long launches, Duration time, Duration compileTime) {
    MachineCode code = latest;
    if (code == null) {
      return Executable.notCompiled(name, launches, time, compileTime);
    }
    long compiling = usual.compileNanos + (general == null ? 0 : general.compileNanos);
    Census census = code.tuning.variant.census();
    return new Profile.Entry(
        name,
        launches,
        time.minusNanos(compiling),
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
