package dev.weft.internal.cpu;

import dev.weft.Profile;
import dev.weft.internal.capture.ArrayCopies;
import dev.weft.internal.memory.NativeStorage;
import dev.weft.internal.model.DeviceLock;
import dev.weft.internal.run.Executable;
import dev.weft.internal.run.Invocation;
import dev.weft.internal.vector.Census;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Moves Java's data to a program's machine code, and its messages back. */
final class CpuKernel implements Executable {
  private final MachineCode code;
  private final Runner runner;
  private final Shadows shadows;
  private final Printing printing;

  private long copiedBytes;

  CpuKernel(MachineCode code, Runner runner, DeviceLock lock) {
    printing = new Printing(lock);
    this.code = code;
    this.runner = runner;
    shadows = new Shadows(code, runner.compiler.forcing.copies());
  }

  // This device makes no other kind of tree.
  @SuppressWarnings("unchecked")
  @Override
  public @Nullable Object run(Invocation invocation) {
    var trees = (List<NativeStorage>) (List<?>) invocation.trees();
    var job = new Job(code, invocation.words(), trees, invocation.cells(), invocation.reduction());
    job.shadows = shadows;
    runPinned(job, invocation, 0);
    job.rethrow();
    long[] message = job.message();
    if (message != null) {
      return invocation.messages().conclude(message);
    }
    return invocation.reduction() == null ? null : job.total();
  }

  private void runPinned(Job job, Invocation invocation, int firstTree) {
    for (int t = firstTree; t < job.trees.size(); t++) {
      MemorySegment wrapped = job.trees.get(t).wrapped();
      if (wrapped != null) {
        int next = t + 1;
        Pin.during(wrapped, () -> runPinned(job, invocation, next));
        return;
      }
    }
    if (invocation.arrays().isEmpty() && !code.reports) {
      run(job);
      return;
    }
    try (var copies = new ArrayCopies(runner.copyBuffer, runner.pinner)) {
      copies.copyIn(invocation.arrays(), invocation.words(), (copy, _) -> copy.address());
      copiedBytes = copies.copiedBytes();
      if (code.reports) {
        printing.run(job, invocation.messages(), () -> run(job), copies::copyOut);
      } else {
        run(job);
        copies.copyOut();
      }
    }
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
    code.loaded.forEach(runner.compiler::free);
  }

  @Override
  public Profile.Entry profile(String name, long launches, Duration time, Duration compileTime) {
    Set<Profile.AddStrategy> adds = new TreeSet<>(code.adds);
    adds.addAll(shadows.strategies());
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
