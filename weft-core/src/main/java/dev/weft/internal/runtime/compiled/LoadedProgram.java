package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.analysis.Obstacle;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.launch.Invocation;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A program that a device has compiled, and the figures of its launches. */
public final class LoadedProgram {
  /** These take a microsecond or two. */
  private static final long BRIEF_OPERATIONS = 200_000;

  /** What an operation takes at best, and what is feared until a held launch has run. */
  private static final double LEAST_NANOS = 0x1p-7;

  private static final double UNTRIED_NANOS = 0x1p-3;

  private final String name;

  private final Duration compileTime;
  private final Program program;
  private final Executable executable;
  private final long briefCells;
  private final Map<Obstacle, BatchLog.Tally> refusals = new EnumMap<>(Obstacle.class);
  private @Nullable Batchability batchability;
  private @Nullable Obstacle refusal;
  private @Nullable Footprint admitted;
  private double nanosPerOperation = UNTRIED_NANOS;
  private @Nullable Consumer<Invocation> atFirstLaunch;
  private long launches;

  private long nanos;

  LoadedProgram(
      Program program,
      String name,
      Executable executable,
      Duration compileTime,
      Consumer<Invocation> atFirstLaunch) {
    this.atFirstLaunch = atFirstLaunch;
    this.program = program;
    this.name = name;
    this.executable = executable;
    this.compileTime = compileTime;
    briefCells = BRIEF_OPERATIONS / (program.iteration().body().size() + 1);
  }

  public String name() {
    return name;
  }

  public Executable executable() {
    return executable;
  }

  /** The program before any pass. */
  public Program program() {
    return program;
  }

  /** It is found when the program is first launched in a batch. */
  Batchability batchability() {
    if (batchability == null) {
      batchability = LargeStack.apart(() -> new Batchability(program));
    }
    return batchability;
  }

  /** A launch with its footprint, if it can at least run together with earlier ones. */
  @Nullable HeldLaunch admit(Invocation invocation) {
    announce(invocation);
    Batchability known = batchability();
    refusal = known.footprints.obstacle();
    if (refusal != null && !refusal.allowsClosing()) {
      return null;
    }
    Footprint footprint = known.footprints.of(known.withTables(invocation), invocation.cells());
    refusal = footprint == null ? Obstacle.UNSTEADY : footprint.obstacle();
    if (footprint == null || (refusal != null && !refusal.allowsClosing())) {
      return null;
    }
    // A device may compile for a new footprint, and takes that time off the launches'.
    boolean isNew = !footprint.equals(admitted);
    long start = isNew ? System.nanoTime() : 0;
    Obstacle other =
        known.forwarded.assumption().holds(invocation.words())
            ? executable.obstacle(invocation)
            : Obstacle.SHARED_UPDATES;
    nanos += isNew ? System.nanoTime() - start : 0;
    admitted = footprint;
    refusal = other != null ? other : refusal;
    return other == null ? new HeldLaunch(this, invocation, footprint) : null;
  }

  /** Whether a launch takes about as long as holding it would. One over blocks has no count yet. */
  boolean isBrief(Invocation invocation) {
    return invocation.cells() > 0 && invocation.cells() < briefCells;
  }

  /** Counts a launch in a batch that runs at once. */
  void refused(Obstacle obstacle, BatchLog log) {
    refusals
        .computeIfAbsent(
            obstacle, _ -> log.tally(Profile.Treatment.APART, List.of(name), obstacle.reason()))
        .add(1);
  }

  /** Why the launch that was last offered to {@link #admit} cannot wait, if it cannot. */
  @Nullable Obstacle refusal() {
    return refusal;
  }

  private void announce(Invocation invocation) {
    if (atFirstLaunch != null) {
      atFirstLaunch.accept(invocation);
      atFirstLaunch = null;
    }
  }

  public @Nullable Object run(Invocation invocation) {
    announce(invocation);
    long start = System.nanoTime();
    try {
      return executable.run(invocation);
    } finally {
      ran(System.nanoTime() - start);
    }
  }

  /** Counts a launch that ran in some other way. */
  public void ran(long time) {
    launches++;
    nanos += time;
  }

  /** About how long some operations take. The host does not learn that of a GPU's. */
  double nanos(double operations, boolean isQueued) {
    return operations * (isQueued ? LEAST_NANOS : nanosPerOperation);
  }

  void ran(long time, double operations) {
    ran(time);

    nanosPerOperation = Math.max((double) time / Math.max(operations, 1), LEAST_NANOS);
  }

  Profile.Entry profile() {
    return executable.profile(name, launches, Duration.ofNanos(nanos), compileTime);
  }
}
