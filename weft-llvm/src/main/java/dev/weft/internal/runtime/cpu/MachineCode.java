package dev.weft.internal.runtime.cpu;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.Nest;
import dev.weft.internal.pipeline.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A kernel's machine code, what running it takes, and what has been learnt from running it. */
final class MachineCode {
  /**
   * The JVM leaves native code some 80 KiB of stack, and running past the end kills the process. A
   * frame can be a few times the {@link Pressure}.
   */
  private static final long SAFE_PRESSURE = 16 << 10;

  final Nest nest;
  final Set<AddStrategy> adds;

  /** How many {@link ChunkTotals} each chunk leaves. */
  final int totals;

  final boolean exact;

  long scratchBytes;

  /** The most rows in a patch of any variant. A fair trial needs chunks that suit both. */
  int patchRows;

  /** Whether its frame may be too large for the stack that a launching thread has left. */
  boolean needsLargeStack;

  /** The most details that one site reports. */
  int details;

  /** Whether an iteration has loops, so that its time can be anything. */
  boolean loops;

  /** Whether its iterations are groups, whose vectors lie along their phases. */
  final boolean hasPhases;

  /** The time that one iteration last took on one thread; negative until it has run. */
  double nanosPerIteration = -1;

  /** The least that it has ever been, or zero. */
  double leastNanos;

  /** That of the latest launch. */
  Tuning tuning;

  /** Every variant that has been compiled. */
  final List<Variant> loaded = new ArrayList<>();

  /** Null unless one thread might be quicker than many. */
  final @Nullable Contention contention;

  private final Variants variants;

  MachineCode(
      Program program, Pipeline.Output output, Variants.First first, Variants.Source source) {
    hasPhases = program.hasPhases();
    nest = output.nest();
    adds = output.adds();
    totals = output.totals();
    exact = program.exact();
    makeRoomFor(first.variant());
    variants =
        new Variants(
            program,
            first,
            wanted -> {
              Variant other = source.compile(wanted);
              makeRoomFor(other);
              return other;
            });
    tuning = variants.usual;
    output
        .kernel()
        .body()
        .forEachNested(
            instruction -> {
              Op op = instruction.op();
              details =
                  Math.max(
                      details,
                      op instanceof Op.Check || op instanceof Op.Report
                          ? instruction.operands().size()
                          : 0);

              loops |= op == Op.Signal.POLL;
            });
    contention =
        !loops && output.kernel().body().contains(MachineCode::isAtomic) ? new Contention() : null;
  }

  private static boolean isAtomic(Instruction instruction) {
    Op op = instruction.op();
    return op instanceof Op.Atomic
        || op instanceof Op.CompareAndSet
        || (op instanceof Op.AddTo && !instruction.operand(2).isConstant());
  }

  private void makeRoomFor(Variant next) {
    loaded.add(next);
    patchRows = Math.max(patchRows, next.schedule().patchRows());
    scratchBytes = Math.max(scratchBytes, next.scratchBytes());
    needsLargeStack |= next.pressure() > SAFE_PRESSURE;
  }

  /** Chooses the code for a job, before it runs. */
  void tune(Job job) {
    tuning = variants.choose(job.words, job.iterations, job.staysCached);
    job.tuning = tuning;
  }

  /** Whether Java must see to each chunk, to choose its code or its thread. */
  boolean needsChunksInJava() {
    return needsLargeStack || tuning.trial != null;
  }

  /** Takes note of a run, between runs. */
  void ran(Tuning used, long nanos, long iterations) {
    nanosPerIteration = (double) nanos / (double) iterations;
    leastNanos = leastNanos == 0 ? nanosPerIteration : Math.min(leastNanos, nanosPerIteration);
    used.ran(nanos);
  }
}
