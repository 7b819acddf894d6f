package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.analysis.Obstacle;
import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.model.Backlog;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the launches in batches until something needs their results.
 *
 * <p>Only a launch that is sure to end, and without a fault, is held. Any other runs when it is
 * called, after those before it. So a fault or an interrupt meets the program just where it would
 * have without a batch, and held launches can run in any order that their footprints allow.
 */
final class LaunchQueue implements Backlog {
  /** It has many divisors, so that the steps of a long loop make the same sequence each time. */
  private static final int MOST_HELD = 120;

  /** Held launches cannot be interrupted, so they take about a second at most. */
  private static final double MOST_NANOS = 0x1p30;

  /** A launch with more operations takes half of that at best. */
  private static final double MOST_WORK = 0x1p36;

  /** Closed fields may wait to be freed with this many bytes, or with twice those of open ones. */
  private static final long CLOSED_BYTES = 256 << 20;

  /** A change to one cell is worth a kernel if it lets this much work stay in one sequence. */
  private static final double WORTH_A_KERNEL = 0x1p24;

  /** A longer array is not copied for a launch, which then cannot wait. */
  static final int LONGEST_COPIED = 4096;

  /** What held launches do to a tree. */
  private static final class Claim {
    boolean writes;

    /** Not null once the tree has been closed. */
    @Nullable Runnable free;
  }

  /** The batches that a thread is in. */
  private static final class Nesting {
    int depth;
    boolean mayHaveFaulted;
  }

  private final CompiledDevice device;
  private final BatchLog log;
  private final Fuser fuser;
  private final Map<Thread, Nesting> batches = new HashMap<>();
  private List<HeldLaunch> held = new ArrayList<>();
  private IdentityHashMap<Storage, Claim> claims = new IdentityHashMap<>();
  private @Nullable Thread owner;
  private double work;
  private double nanos;
  private double closedBytes;

  LaunchQueue(CompiledDevice device, BatchLog log) {
    this.device = device;
    this.log = log;
    fuser = new Fuser(device, log);
  }

  @Override
  public void begin() {
    batches.computeIfAbsent(Thread.currentThread(), _ -> new Nesting()).depth++;
  }

  @Override
  public boolean end() {
    Nesting own = Objects.requireNonNull(batches.get(Thread.currentThread()));
    boolean mayHaveFaulted = own.mayHaveFaulted;
    own.mayHaveFaulted = false;
    if (--own.depth == 0) {
      batches.remove(Thread.currentThread());
      finish();
    }
    return mayHaveFaulted;
  }

  /** Whether this thread is in a batch. */
  boolean isBatching() {
    return !batches.isEmpty() && batches.containsKey(Thread.currentThread());
  }

  /** Whether no thread is in a batch, and nothing is held. */
  boolean isIdle() {
    return batches.isEmpty() && held.isEmpty();
  }

  /** Runs a launch after the held ones, or holds it as well. */
  @Nullable Object submit(LoadedProgram code, Invocation invocation) {
    if (!isBatching()) {
      finish();
      return code.run(invocation);
    }
    if (!Thread.currentThread().equals(owner)) {
      finish();
      owner = Thread.currentThread();
    }
    // Whoever else has the lock on this thread may go on to use memory without asking again.
    if (!device.lock().canRelease()
        || device.hasChecks()
        || Thread.currentThread().isInterrupted()) {
      return runNow(code, invocation);
    }
    boolean isBrief =
        held.isEmpty()
            && !device.queuesLaunches()
            && !device.modes().eager()
            && code.isBrief(invocation);
    HeldLaunch launch = isBrief ? null : code.admit(invocation);
    Obstacle obstacle =
        isBrief ? Obstacle.BRIEF : launch == null ? code.refusal() : obstacle(launch);
    if (launch != null && obstacle == null) {
      hold(launch);
      return null;
    } else if (launch != null
        && Objects.requireNonNull(obstacle).allowsClosing()
        && !held.isEmpty()
        && !device.queuesLaunches()) {
      held.add(launch);
      return run(true);
    }
    code.refused(Objects.requireNonNull(obstacle), log);
    return runNow(code, invocation);
  }

  private @Nullable Object runNow(LoadedProgram code, Invocation invocation) {
    if (device.queuesLaunches()) {
      Objects.requireNonNull(batches.get(owner)).mayHaveFaulted = true;
    }
    finish();
    return code.run(invocation);
  }

  private static @Nullable Obstacle obstacle(HeldLaunch launch) {
    if (launch.work() > MOST_WORK) {
      return Obstacle.LONG;
    }
    for (ArrayCopies.Argument array : launch.invocation().arrays()) {
      Class<?> element = array.array().getClass().getComponentType();
      if (element == null
          || !element.isPrimitive()
          || Array.getLength(array.array()) > LONGEST_COPIED) {
        return Objects.requireNonNullElse(launch.footprint().obstacle(), Obstacle.HOST_MEMORY);
      }
    }
    return launch.footprint().obstacle();
  }

  private void hold(HeldLaunch launch) {
    double own = launch.code().nanos(launch.work(), device.queuesLaunches());
    double fullness =
        Math.max(
            (double) held.size() / MOST_HELD,
            closedBytes < CLOSED_BYTES ? 0 : closedBytes / Math.max(CLOSED_BYTES, 2 * openBytes()));
    if (fullness >= 2 || (fullness >= 1 && !awaitsClosing()) || nanos + own > MOST_NANOS) {
      finish();
    }
    nanos += own;

    work += launch.work();
    held.add(launch.invocation().arrays().isEmpty() ? launch : withOwnArrays(launch));
    for (Storage tree : launch.invocation().trees()) {
      var _ = claims.computeIfAbsent(tree, _ -> new Claim());
    }
    for (Footprint.Use use : launch.footprint().uses()) {
      Objects.requireNonNull(claims.get(launch.storage(use))).writes |= use.writes();
    }
  }

  private double openBytes() {
    return claims.entrySet().stream()
        .filter(claim -> claim.getValue().free == null)
        .mapToDouble(claim -> claim.getKey().topBytes())
        .sum();
  }

  /** Whether a field has no memory yet, and would need none if it were closed first. */
  private boolean awaitsClosing() {
    return claims.entrySet().stream()
        .anyMatch(
            claim ->
                claim.getValue().free == null
                    && claim.getKey() instanceof NativeStorage tree
                    && !tree.isStored());
  }

  private static HeldLaunch withOwnArrays(HeldLaunch launch) {
    Invocation call = launch.invocation();
    List<ArrayCopies.Argument> copies = new ArrayList<>();
    for (ArrayCopies.Argument array : call.arrays()) {
      int length = Array.getLength(array.array());
      Object copy = Array.newInstance(array.array().getClass().getComponentType(), length);
      System.arraycopy(array.array(), 0, copy, 0, length);
      copies.add(new ArrayCopies.Argument(copy, array.word(), false));
    }
    return new HeldLaunch(
        launch.code(),
        new Invocation(call.words(), call.trees(), copies, call.cells(), null, call.messages()),
        launch.footprint());
  }

  @Override
  public void finish() {
    if (!held.isEmpty()) {
      var _ = run(false);
    }
  }

  private @Nullable Object run(boolean closes) {
    var claimed = claims;
    var sequence =
        new LaunchSequence(
            held, tree -> claimed.get(tree) instanceof Claim claim && claim.free != null, closes);
    held = new ArrayList<>();
    claims = new IdentityHashMap<>();
    work = 0;
    nanos = 0;
    closedBytes = 0;

    try {
      return device.runTogether(fuser.shorten(sequence), Objects.requireNonNull(owner));
    } finally {
      for (Claim claim : claimed.values()) {
        if (claim.free != null) {
          claim.free.run();
        }
      }
      fuser.freeEvicted();
    }
  }

  @Override
  public void finishFor(Tree tree, boolean onlyReads) {
    if (held.isEmpty()) {
      return;
    }
    // A GPU's host may meet an earlier fault, after which no held launch may start; and a sparse
    // tree may need the memory of trees that have been closed.
    Storage storage = tree.storageIfAny();
    Claim claim = claims.get(storage);
    if (device.queuesLaunches()
        || (claim != null && (claim.writes || !onlyReads))
        || (!onlyReads && storage != null && storage.layout().pools() > 0)) {
      finish();
    }
  }

  @Override
  public boolean keeps(Storage storage, Runnable free) {
    Claim claim = claims.get(storage);
    if (claim != null) {
      claim.free = free;
      closedBytes += (double) storage.topBytes();
    }
    return claim != null;
  }

  @Override
  public boolean takesChanges(Tree tree) {
    return Thread.currentThread().equals(owner)
        && claims.containsKey(tree.storageIfAny())
        && (work >= WORTH_A_KERNEL || device.modes().eager())
        && !device.queuesLaunches()
        && !Thread.currentThread().isInterrupted();
  }

  Stream<Profile.Entry> profile() {
    return fuser.profile();
  }
}
