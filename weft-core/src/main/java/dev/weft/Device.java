package dev.weft;

import dev.weft.internal.intrinsic.PhaseLoop;
import dev.weft.math.Index;
import java.lang.foreign.MemorySegment;

/**
 * Where fields live and kernels run. Several devices may be open at once, each is safe to use from
 * any thread, and its launches run in order.
 */
public interface Device extends AutoCloseable {
  /** Host code for {@link #aside}. */
  @FunctionalInterface
  interface Task<E extends Exception> {
    void run() throws E;
  }

  /**
   * Opens the device named by the environment variable {@code WEFT_DEVICE}, or else {@code cpu}.
   */
  static Device open() {
    String name = System.getenv("WEFT_DEVICE");
    return open(name == null || name.isBlank() ? "cpu" : name.strip());
  }

  /**
   * Opens {@code jvm}, which runs lambdas as they are, or {@code cpu}, which compiles them. Options
   * follow a colon, as in {@code cpu:threads=4,lanes=1}.
   *
   * @throws IllegalArgumentException if there is no such device here
   */
  static Device open(String name) {
    return DeviceProvider.find(name);
  }

  /** The name of this kind of device, without options. */
  String name();

  /** A zeroed dense field, whose layout Weft picks. With no shape it holds one value. */
  <T> Field<T> field(Class<T> type, int... shape);

  /** As {@link #field(Class, int...)}, with the sizes in an index. */
  default <T> Field<T> field(Class<T> type, Index shape) {
    return field(type, shape.toArray());
  }

  /**
   * A field over the caller's native memory, row-major, with records laid out as C structs. If the
   * segment is read-only, writing to the field throws {@link UnsupportedOperationException}.
   */
  <T> Field<T> wrap(MemorySegment memory, Class<T> type, int... shape);

  /** The node that every tree hangs from. */
  Node root();

  /** The indices from zero up to {@code shape}, without storage. */
  Domain range(int... shape);

  /** As {@link #range(int...)}, with the sizes in an index. */
  default Domain range(Index shape) {
    return range(shape.toArray());
  }

  /** The indices from {@code from} up to but excluding {@code to}, without storage. */
  Domain range(Index from, Index to);

  default void forEach(int n, Kernel.Body1 body) {
    range(n).forEach(body);
  }

  default void forEach(int n, int m, Kernel.Body2 body) {
    range(n, m).forEach(body);
  }

  default void forEach(int n, int m, int l, Kernel.Body3 body) {
    range(n, m, l).forEach(body);
  }

  /**
   * Runs the body once for each of {@code count} groups, in parallel. On a GPU a group is a block
   * of threads, and the arrays that its body makes lie in shared memory; on {@code cpu} its phases
   * are vector loops.
   */
  default void forEachGroup(int count, Kernel.GroupBody body) {
    forEach(
        count,
        index -> {
          PhaseLoop.beginGroup();
          body.run(new Group(index));
        });
  }

  /** Runs a kernel on one thread. */
  void serial(Kernel.Action action);

  /** Runs a kernel on one thread and returns its result. */
  <T> T serial(Kernel.Query<T> query);

  /**
   * Returns {@code value}. In a kernel, it also has the kernel compiled for this captured value, so
   * that it can size an array or unroll a loop.
   */
  default int constant(int value) {
    return value;
  }

  /**
   * Runs host code whose launches may be held back, fused and run tile by tile. That changes the
   * time that they take, and nothing else: captured values are read when a launch is called, the
   * host waits for what it reads, and a fault is thrown by the end of the batch, with earlier
   * launches whole and later ones not begun. A field that is made and closed inside may never be
   * stored. Batches nest, and other threads may use the device meanwhile.
   */
  void batch(Runnable work);

  /** Waits for earlier launches. */
  void sync();

  /** Restarts the random numbers that kernels draw. */
  void seed(long seed);

  /** Makes the random numbers go on from a {@link #randomState}, of this device or another. */
  void seed(RandomState state);

  /** Where the random numbers stand now. */
  RandomState randomState();

  /**
   * Runs host code that is no part of the simulation, such as saving it. Other threads wait to use
   * the device until it ends, and its launches do not count in {@link #stats} or move the random
   * numbers.
   */
  <E extends Exception> void aside(Task<E> task) throws E;

  /**
   * Starts recording, to take gradients. A device has one tape or {@link Tangents} open at a time.
   *
   * @throws UnsupportedOperationException on {@code jvm}, which compiles nothing
   */
  Tape tape();

  /** As {@link #tape}, for derivatives in forward mode. */
  Tangents tangents();

  /**
   * Whether a {@link #tape} or {@link #tangents} are open. A library may ask, to leave out a
   * shortcut that derivatives cannot follow.
   */
  boolean isDifferentiating();

  /** The processes that it spans. */
  default Processes processes() {
    return Processes.ONE;
  }

  Stats stats();

  /** The time that each compiled kernel has taken, and what the compiler made of it. */
  Profile profile();

  /** The tree at and below a node, a line for each node, with its sizes, active cells and bytes. */
  String describe(Node node);

  /** Frees everything that this device holds. Idempotent. */
  @Override
  void close();
}
