package dev.weft.internal.runtime.model;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.Profile;
import dev.weft.RandomState;
import dev.weft.Stats;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Planes;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.math.Index;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of a device that the host runs. Unless a subclass says otherwise, trees lie in host
 * memory and launches finish before they return.
 */
public abstract class HostDevice implements Device {
  /** The device whose kernel this thread is interpreting, if any. */
  private static final ScopedValue<HostDevice> INTERPRETING = ScopedValue.newInstance();

  /** Whether any thread ever has. To find that a scoped value is unbound takes a dozen calls. */
  private static volatile boolean hasInterpreted;

  private final DeviceLock lock = new DeviceLock();
  private final Lifetime lifetime = new Lifetime(null);
  private final Trees trees;

  // The root only keeps the reference.
  @SuppressWarnings("this-escape")
  private final Root root = new Root(this);

  private long seed;
  private long launchesSinceSeed;
  private long launches;
  private @Nullable Recorder recorder;
  private int asides;
  private final Modes modes;
  private boolean suspendsChecks;
  private Backlog backlog = Backlog.NONE;

  /** How many batches are open, on any thread. */
  private volatile int batches;

  /** Takes the limit on the device's memory, or zero for most of the host's. */
  protected HostDevice(long memory, Modes modes) {
    this(new Ledger(memory), modes);
  }

  @SuppressWarnings("this-escape")
  protected HostDevice(Ledger ledger, Modes modes) {
    this.modes = modes;
    trees = new Trees(ledger, lock, lifetime, this);
  }

  /** How the host reaches cells that other processes hold. */
  protected Coherence coherence() {
    return Coherence.NONE;
  }

  /**
   * Whether other processes must make the same choices, so that none may depend on time or on the
   * memory in use.
   */
  public final boolean isInStep() {
    return processes().count() > 1;
  }

  /** Has batches hold launches back. */
  protected final void useBacklog(Backlog own) {
    backlog = own;
  }

  /** Runs the backlog. It needs the lock. */
  protected final void finishHeld() {
    backlog.finish();
  }

  final Backlog backlog() {
    return backlog;
  }

  /** A zeroed tree, or null if memory is exhausted. It is called with the lock held. */
  protected @Nullable Storage allocate(TreeLayout layout, int[] topSizes) {
    return NativeStorage.allocate(layout, topSizes, ledger());
  }

  /** Waits for the launches that are queued, with the lock held. */
  protected void await() {}

  /** The same, and then throws a fault of this thread's launches, or of a thread that has ended. */
  protected void settle() {}

  /** The same before closing, when a fault of any thread is thrown rather than lost. */
  protected void settleAll() {}

  /**
   * Runs a kernel, with the lock held.
   *
   * @param randomKey the key that each iteration's random numbers derive from
   * @return a {@code Double} for a reduction, the result of a query, or null
   */
  protected abstract @Nullable Object execute(Launch launch, long randomKey);

  protected abstract long compilations();

  /** An entry for each compiled kernel. It is called with the lock held. */
  protected abstract List<Profile.Entry> kernels();

  /** What has become of the launches in batches. It is called with the lock held. */
  protected List<Profile.Batched> batched() {
    return List.of();
  }

  /** Frees what the back end holds. It is called once, with the lock held. */
  protected abstract void release();

  /** Runs a kernel after those before it. See {@link #execute} for the result. */
  public final @Nullable Object launch(Launch launch) {
    enterAhead();
    lock.beginLaunch();
    try {
      HostDomain domain = launch.domain();
      if (domain != null) {
        domain.requireOpen();
        int rank = launch.form().rank;
        if (rank >= 0 && rank != domain.shape.length) {
          domain.requireRank(domain.rank(), rank);
        }
      }
      long key = RandomStream.absorb(seed, launchesSinceSeed);
      if (launch.counted() && asides == 0 && !isInterpreting()) {
        launches++;
        launchesSinceSeed++;
      }
      return execute(launch, key);
    } finally {
      lock.endLaunch();
    }
  }

  /**
   * Takes the lock and runs the backlog, or throws without the lock, as it does if the device is
   * closed.
   */
  final void enter() {
    enterAhead();
    try {
      backlog.finish();
    } catch (Throwable e) {
      leave();
      throw e;
    }
  }

  /** The same, for what need not wait for the backlog. */
  final void enterAhead() {
    lock.lockInterruptibly();
    if (!lifetime.isOpen()) {
      lock.unlock();
      throw new IllegalStateException(Faults.here("The device is closed"));
    }
  }

  final void leave() {
    lock.unlock();
  }

  /** The lock, for the steps of a launch that run the user's code. */
  public final DeviceLock lock() {
    return lock;
  }

  /** Computes something with the lock held, or throws if the device is closed. */
  public final <T extends @Nullable Object> T locked(Supplier<T> work) {
    enter();
    try {
      return work.get();
    } finally {
      leave();
    }
  }

  /** What sees all that is done to values, if anything does. It needs the lock. */
  public final @Nullable Recorder recorder() {
    return recorder;
  }

  @Override
  public final boolean isDifferentiating() {
    enterAhead();
    try {
      return recorder != null && recorder.isDifferentiating();
    } finally {
      leave();
    }
  }

  public final Modes modes() {
    return modes;
  }

  /**
   * What keeps the floats that the running launch adds from drifting, if the host runs it. It needs
   * the lock.
   */
  protected @Nullable HostSums sums() {
    return null;
  }

  /** What sees each access to a cell, if anything does. It needs the lock. */
  protected @Nullable AccessObserver observer() {
    return null;
  }

  /**
   * Whether launches look for races and NaNs, as the option {@code check} asks. It needs the lock.
   */
  public final boolean checks() {
    return modes.checks() && !suspendsChecks;
  }

  /** Whether the device was opened with that option. */
  public final boolean hasChecks() {
    return modes.checks();
  }

  /** Computes something, with the lock held, by launches that are not checked. */
  public final <T> T unchecked(Supplier<T> work) {
    boolean before = suspendsChecks;
    suspendsChecks = true;
    try {
      return work.get();
    } finally {
      suspendsChecks = before;
    }
  }

  /** Sets the {@link #recorder}. */
  public final void record(@Nullable Recorder next) {
    recorder = next;
  }

  /** How many trees have been allocated, which tells later ones by their {@link Tree#number}. */
  public final long treesAllocated() {
    return trees.allocated();
  }

  /** Runs an action with the lock held, even on a closed device. */
  public final void exclusively(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  /** Whether this thread is inside a kernel of another device. */
  final boolean isForeign() {
    return isInterpreting() && !equals(INTERPRETING.get());
  }

  /** Whether this thread is inside a kernel that some device runs as plain Java. */
  protected static boolean isInterpreting() {
    return hasInterpreted && INTERPRETING.isBound();
  }

  /** What runs one of this device's kernels as plain Java. */
  protected final ScopedValue.Carrier interpreting() {
    hasInterpreted = true;
    return ScopedValue.where(INTERPRETING, this);
  }

  final Trees trees() {
    return trees;
  }

  /** The count of this device's memory. */
  protected final Ledger ledger() {
    return trees.ledger();
  }

  @Override
  public final <T> Field<T> field(Class<T> type, int... shape) {
    ElementType element = ElementType.of(type);
    return dense(element, shape, shape.length > 0 && Planes.of(element.schema()).size() > 1, null);
  }

  @Override
  public final <T> Field<T> wrap(MemorySegment memory, Class<T> type, int... shape) {
    ElementType element = ElementType.of(type);
    int alignment = Struct.of(element.schema()).alignment();
    if (!memory.isNative() || memory.address() % alignment != 0) {
      throw new IllegalArgumentException(
          "wrap needs native memory that is aligned to " + alignment + " bytes, not " + memory);
    }
    return dense(element, shape, false, memory);
  }

  private <T> Field<T> dense(
      ElementType type, int[] shape, boolean planar, @Nullable MemorySegment memory) {
    enterAhead();
    try {
      var spec = new NodeSpec(null, NodeKind.DENSE, Axes.first(shape.length), shape);
      var tree = new Tree(this, spec, planar, memory);
      Field<T> field = HostNode.top(tree).place(type);
      var _ = tree.storage();
      return field;
    } finally {
      leave();
    }
  }

  @Override
  public final Node root() {
    return root;
  }

  @Override
  public final Domain range(int... shape) {
    return HostRange.of(this, shape);
  }

  @Override
  public final Domain range(Index from, Index to) {
    return HostRange.between(this, from, to);
  }

  @Override
  public final void serial(Kernel.Action action) {
    var _ = launch(new Launch(null, action, Launch.Form.ACTION, null, true));
  }

  // A query may return null, but only where T itself allows it.
  @SuppressWarnings({"unchecked", "NullAway"})
  @Override
  public final <T> T serial(Kernel.Query<T> query) {
    return (T) launch(new Launch(null, query, Launch.Form.QUERY, null, true));
  }

  @Override
  public final void batch(Runnable work) {
    Objects.requireNonNull(work);
    enterAhead();
    countBatches(1);
    backlog.begin();
    leave();
    boolean mayHaveFaulted;
    try {
      work.run();
    } finally {
      lock.lock();
      try {
        countBatches(-1);
        mayHaveFaulted = backlog.end() && lifetime.isOpen();
      } finally {
        lock.unlock();
      }
    }
    if (mayHaveFaulted) {
      sync();
    }
  }

  // The lock is held.
  @SuppressWarnings("NonAtomicVolatileUpdate")
  private void countBatches(int more) {
    batches += more;
  }

  /** Whether this thread's change to one cell of a tree should be made by a launch. */
  final boolean batchesChanges(Tree tree) {
    if (batches == 0) {
      return false;
    }
    lock.lock();
    try {
      return lock.canRelease() && backlog.takesChanges(tree);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public final void sync() {
    enter();
    try {
      settle();
    } finally {
      leave();
    }
  }

  @Override
  public final void seed(long newSeed) {
    seed(new RandomState(newSeed, 0));
  }

  @Override
  public final void seed(RandomState state) {
    aside(
        () -> {
          seed = state.seed();
          launchesSinceSeed = state.launches();
        });
  }

  @Override
  public final RandomState randomState() {
    enterAhead();
    var state = new RandomState(seed, launchesSinceSeed);
    leave();
    return state;
  }

  @Override
  public final <E extends Exception> void aside(Task<E> task) throws E {
    enter();
    asides++;
    try {
      task.run();
    } finally {
      asides--;
      leave();
    }
  }

  @Override
  public Tape tape() {
    throw noGradients();
  }

  @Override
  public Tangents tangents() {
    throw noGradients();
  }

  private UnsupportedOperationException noGradients() {
    return new UnsupportedOperationException(
        "The " + name() + " device takes no gradients, since it compiles nothing: use cpu");
  }

  @Override
  public final Stats stats() {
    lock.lock();
    try {
      backlog.finish();
      await();
      return new Stats(compilations(), launches, lifetime.isOpen() ? trees.bytesInUse() : 0);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public final Profile profile() {
    enter();
    try {
      return new Profile(
          kernels().stream().sorted(Comparator.comparing(Profile.Entry::time).reversed()).toList(),
          batched());
    } finally {
      leave();
    }
  }

  @Override
  public final String describe(Node node) {
    if (!(node instanceof HostDomain domain) || !equals(domain.device())) {
      throw new IllegalArgumentException(Faults.otherDevice(node.toString()));
    }
    enter();
    try {
      if (node instanceof HostNode top) {
        return Description.of(top);
      } else if (isInStep()) {
        // Every process must find the same trees.
        trees.collect();
      }
      return Description.ofAll(trees.reachable());
    } finally {
      leave();
    }
  }

  @Override
  public final void close() {
    exclusively(
        () -> {
          if (lock.isLaunching()) {
            lock.postpone(this::close);
          } else if (lifetime.isOpen()) {
            try {
              backlog.finish();
              settleAll();
            } finally {
              free();
            }
          }
        });
  }

  private void free() {
    // The code that built a fault's message may have closed the device already.
    if (lifetime.isOpen()) {
      lifetime.close();
      trees.closeAll();
      release();
      trees.ledger().close();
    }
  }

  @Override
  public final String toString() {
    return "Device " + name();
  }
}
