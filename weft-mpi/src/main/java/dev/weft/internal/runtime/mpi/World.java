package dev.weft.internal.runtime.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.Device;
import dev.weft.Processes;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.tree.Raw;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The job, as this process sees it. MPI can be started only once, so all devices share one.
 *
 * <p>Each operation that all processes must make is a <em>step</em>. Every wait begins with a
 * <em>meeting</em>, which is the same call of MPI whatever the step, and compares the steps taken
 * so far. So processes that have diverged meet all the same, and throw instead of hanging.
 */
final class World {
  /** The hash, a flag and a value. */
  private static final int MEETING_BYTES = 3 * Long.BYTES;

  private static @Nullable World instance;

  /** What each process brought to a meeting. */
  @SuppressWarnings("ArrayRecordComponent")
  record Answers(long[] flags, long[] values) {}

  final int size;
  final int rank;
  final Exchange exchange;

  /**
   * How many processes run on this machine, and how many of those on the same cores as this one.
   */
  final int neighbours;

  final int sharers;

  private final Communicator all;
  private final ReentrantLock lock = new ReentrantLock();
  private final Steps steps = new Steps();
  private final Parcel own = new Parcel();
  private final Parcel gathered = new Parcel();
  private long meetings;
  private long sharedBytes;

  /** Whether code that may differ between processes is running. */
  private boolean isApart;

  /** Why no step can be taken any more. */
  private @Nullable String ended;

  private World(Communicator all) {
    this.all = all;
    size = all.size;
    rank = all.rank;
    exchange = new Exchange(all);
    long machine = all.machine().hashCode();
    long cores = RandomStream.absorb(machine, allowedCores().hashCode());
    Answers places = meet(machine, cores);
    neighbours = (int) Arrays.stream(places.flags).filter(other -> other == machine).count();
    sharers = (int) Arrays.stream(places.values).filter(other -> other == cores).count();
  }

  /** The cores that the launcher has bound this process to, where the system tells. */
  private static String allowedCores() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
      return lines.filter(line -> line.startsWith("Cpus_allowed_list")).findFirst().orElse("");
    } catch (IOException notLinux) {
      return "";
    }
  }

  /** Joins the job. From then on only the first process prints. */
  static synchronized World join() {
    if (instance == null) {
      var world = new World(new Communicator(MpiLibrary.find()));
      Runtime.getRuntime().addShutdownHook(new Thread(world::leave, "weft-mpi-exit"));
      if (world.rank > 0) {
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
      }
      instance = world;
    }
    return instance;
  }

  static synchronized boolean isJoined() {
    return instance != null;
  }

  /** If a step is under way, the process ends without a word, and the launcher ends the job. */
  private void leave() {
    if (!lock.tryLock()) {
      return;
    }
    try {
      if (ended == null) {
        step("the end of the program", 0, () -> meet(0, 0));
      }
      all.finish();
    } catch (IllegalStateException diverged) {
      System.err.println(diverged.getMessage());
      all.finish();
      Runtime.getRuntime().halt(1);
    } finally {
      ended = "The program is ending";
      lock.unlock();
    }
  }

  boolean hasEnded() {
    return ended != null;
  }

  /** Takes a step, which may meet the others any number of times. */
  <T extends @Nullable Object> T step(Object label, long hash, Supplier<T> work) {
    lock.lock();
    try {
      if (ended != null) {
        throw new IllegalStateException(ended);
      } else if (isApart) {
        throw new IllegalStateException(
            Faults.located(
                "The code in onFirst or onEach reached "
                    + label
                    + ", which takes every process: do that outside it",
                new Throwable().getStackTrace()));
      }
      steps.add(label, RandomStream.absorb(hash, label instanceof String ? label.hashCode() : 0));
      if (steps.isFull()) {
        var _ = meet(0, 0);
      }
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  void step(Object label, long hash, Runnable work) {
    var _ =
        step(
            label,
            hash,
            () -> {
              work.run();
              return true;
            });
  }

  /** Starts a meeting, and gives what waits for it. */
  Supplier<Answers> convene(long flag, long value) {
    meetings++;
    long mine = own.reserve(MEETING_BYTES);
    long theirs = gathered.reserve((long) size * MEETING_BYTES);
    Raw.set(mine, steps.hash());
    Raw.set(mine + 8, flag);
    Raw.set(mine + 16, value);
    long request = all.gather(mine, MEETING_BYTES, theirs);
    return () -> {
      all.await(request);
      var answers = new Answers(new long[size], new long[size]);
      for (int p = 0; p < size; p++) {
        long at = theirs + (long) p * MEETING_BYTES;
        if (Raw.get(at) != Raw.get(theirs)) {
          throw divergence();
        }
        answers.flags[p] = Raw.get(at + 8);
        answers.values[p] = Raw.get(at + 16);
      }
      steps.clear();
      return answers;
    };
  }

  Answers meet(long flag, long value) {
    return convene(flag, value).get();
  }

  private IllegalStateException divergence() {
    byte[] text = steps.describe().getBytes(StandardCharsets.UTF_8);
    long mine = own.reserve(Long.BYTES);
    long theirs = gathered.reserve((long) size * Long.BYTES);
    Raw.set(mine, text.length);
    all.await(all.gather(mine, Long.BYTES, theirs));
    long[] lengths = Raw.ALL.asSlice(theirs, (long) size * Long.BYTES).toArray(JAVA_LONG);
    List<String> texts =
        share(text, lengths).stream()
            .map(each -> new String(each, StandardCharsets.UTF_8))
            .toList();
    ended =
        "The processes have diverged: %s. Every process must run the same host code on the same values"
            .formatted(Steps.difference(texts));
    return new IllegalStateException(
        ended + ". This was noticed at " + Faults.line(List.of(new Throwable().getStackTrace())));
  }

  /** Each process's bytes. */
  List<byte[]> share(byte[] bytes) {
    return share(bytes, meet(bytes.length, 0).flags());
  }

  /** The same, after a meeting that has told their lengths. */
  List<byte[]> share(byte[] bytes, long[] lengths) {
    long total = Arrays.stream(lengths).sum();
    if (total == 0) {
      return Collections.nCopies(size, bytes);
    } else if (total > Integer.MAX_VALUE) {
      throw new IllegalStateException(
          String.format(
              Locale.ROOT,
              "Every process would need %,d bytes of the others' at once, which is more than 2 GiB: read less at a time",
              total));
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment counts = arena.allocate(JAVA_INT, size);
      MemorySegment places = arena.allocate(JAVA_INT, size);
      for (int p = 0, place = 0; p < size; place += (int) lengths[p++]) {
        counts.setAtIndex(JAVA_INT, p, (int) lengths[p]);
        places.setAtIndex(JAVA_INT, p, place);
      }
      MemorySegment whole = arena.allocate(total);
      long mine = arena.allocateFrom(JAVA_BYTE, bytes).address();
      all.await(
          all.gather(mine, bytes.length, whole.address(), counts.address(), places.address()));
      meetings++;
      sharedBytes += (long) bytes.length * (size - 1);
      return IntStream.range(0, size)
          .mapToObj(
              p -> whole.asSlice(places.getAtIndex(JAVA_INT, p), lengths[p]).toArray(JAVA_BYTE))
          .toList();
    }
  }

  /** Tells each process one number, and gives those that were told to this one. */
  long[] transpose(long[] numbers) {
    var _ = meet(0, 0);
    long bytes = (long) size * Long.BYTES;
    MemorySegment.copy(numbers, 0, Raw.ALL, JAVA_LONG, own.reserve(bytes), size);
    all.await(all.transpose(own.reserve(bytes), gathered.reserve(bytes)));
    meetings++;
    return Raw.ALL.asSlice(gathered.reserve(bytes), bytes).toArray(JAVA_LONG);
  }

  /** Throws, on every process, the failure of the first that has one. */
  void agree(@Nullable Throwable failure) {
    List<byte[]> failures = share(failure == null ? new byte[0] : Failures.encode(failure));
    for (int p = 0; p < size; p++) {
      if (failures.get(p).length > 0) {
        throw Messages.<RuntimeException>asThrown(
            (p == rank && failure != null) ? failure : Failures.decode(failures.get(p)));
      }
    }
  }

  /**
   * Throws a failure that the others will not hear of, and which they then meet as a divergence.
   */
  RuntimeException failAlone(Throwable failure) {
    step("a failure (" + String.valueOf(failure).lines().findFirst().orElse("") + ")", 0, () -> {});
    return Messages.<RuntimeException>asThrown(failure);
  }

  /** Runs something that may fail on this process alone, and then {@link #agree}s. */
  void attempt(Device.Task<?> task) {
    Throwable failure = null;
    isApart = true;
    try {
      task.run();
    } catch (Throwable e) {
      failure = e;
    } finally {
      isApart = false;
    }
    agree(failure);
  }

  Processes.Traffic traffic() {
    return new Processes.Traffic(exchange.bytes + sharedBytes, exchange.messages, meetings);
  }
}
