package dev.weft.internal.runtime.cpu;

import dev.weft.Profile;
import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.lower.simd.Census;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.compiled.Invocation;
import dev.weft.internal.runtime.model.DeviceLock;
import dev.weft.internal.storage.tree.NativeStorage;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves Java's data to a program's machine code, and its messages back. */
final class CpuKernel implements Executable {
  /** Compiles the program, for the usual launch or for any. */
  interface Source {
    MachineCode compile(boolean speculates);
  }

  private record Version(MachineCode code, PrivateCopies privateCopies) {}

  private final Source source;
  private final Runner runner;
  private final Printing printing;
  private final Version usual;
  private @Nullable Version general;
  private Version latest;
  private long copiedBytes;

  CpuKernel(Source source, Runner runner, DeviceLock lock) {
    printing = new Printing(lock);
    this.source = source;
    this.runner = runner;
    usual = compile(true);
    latest = usual;
  }

  private Version compile(boolean speculates) {
    MachineCode code = source.compile(speculates);
    return new Version(code, new PrivateCopies(code, runner.compiler.forcing.copies()));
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
    if (invocation.arrays().isEmpty() && !usual.code().reports) {
      Job job = job(invocation);
      run(job);
      return job;
    }
    try (var copies = new ArrayCopies(runner.copyBuffer, runner.pinner)) {
      copies.copyIn(invocation.arrays(), invocation.words(), (copy, _) -> copy.address());
      copiedBytes = copies.copiedBytes();
      Job job = job(invocation);
      if (job.code.reports) {
        printing.run(job, invocation.messages(), () -> run(job), copies::copyOut);
      } else {
        run(job);
        copies.copyOut();
      }
      return job;
    }
  }

  /** Chooses the code for a launch whose arguments are complete. */
  private Job job(Invocation invocation) {
    if (usual.code().assumption.holds(invocation.words())) {
      latest = usual;
    } else {
      general = general != null ? general : compile(false);
      latest = general;
    }
    var job =
        new Job(
            latest.code(),
            invocation.words(),
            trees(invocation),
            invocation.cells(),
            invocation.reduction());
    job.privateCopies = latest.privateCopies();
    return job;
  }

  private void run(Job job) {
    try {
      runner.run(job);
    } finally {
      job.trees.forEach(NativeStorage::sweep);
    }
  }

  @Override
  public void free() {
    Stream.of(usual, general)
        .filter(Objects::nonNull)
        .forEach(version -> version.code().loaded.forEach(runner.compiler::free));
  }

  @Override
  public Profile.Entry profile(String name, long launches, Duration time, Duration compileTime) {
    MachineCode code = latest.code();
    Set<Profile.AddStrategy> adds = new TreeSet<>(code.adds);
    adds.addAll(latest.privateCopies().strategies());
    Census census = code.tuning.variant.census();
    return new Profile.Entry(
        name,
        launches,
        time,
        compileTime,
        code.tuning.variant.lanes(),
        census.checks(),
        census.gathers(),
        census.perLane(),
        List.copyOf(adds),
        List.of(),
        Profile.Growth.NONE,
        copiedBytes);
  }
}
