package dev.weft.internal.runtime.mpi;

import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * The few operations of MPI that Weft uses, on bytes and among all processes. None blocks: each
 * gives a request to {@link #await}. One thread uses it at a time.
 */
final class Communicator {
  /** A wait spins, then yields and then sleeps, since processes may have to share a core. */
  private static final long SPIN_NANOS = 20_000;

  private static final long YIELD_NANOS = 5_000_000;
  private static final long SLEEP_NANOS = 50_000;

  /**
   * A yield that takes so long has given another task a turn. A sleeper is woken sooner than that.
   */
  private static final long TURN_NANOS = 500_000;

  /** Such a turn counts for so many waits. One now and then is only the JVM's compiler. */
  private static final int TURN_WAITS = 10;

  private static final int CROWDED = 3 * TURN_WAITS;

  final int size;
  final int rank;

  private final MpiLibrary library;
  private final boolean startedHere;
  private final long handle;
  private final long bytes;

  /** Two words for what functions give back. */
  private final long out = Libc.calloc(2, 8);

  private final MpiLibrary.Routine send;
  private final MpiLibrary.Routine receive;
  private final MpiLibrary.Routine gather;
  private final MpiLibrary.Routine gatherUneven;
  private final MpiLibrary.Routine transpose;
  private final MpiLibrary.Routine test;

  /** How often other tasks have lately wanted this core. If often, a wait sleeps at once. */
  private int crowded;

  Communicator(MpiLibrary library) {
    this.library = library;
    MpiLibrary.Constants constants = library.constants;
    bytes = constants.bytes();
    send = library.routine("MPI_Isend");
    receive = library.routine("MPI_Irecv");
    gather = library.routine("MPI_Iallgather");
    gatherUneven = library.routine("MPI_Iallgatherv");
    transpose = library.routine("MPI_Ialltoall");
    test = library.routine("MPI_Test");
    startedHere = result(library.routine("MPI_Initialized")) == 0;
    if (startedHere) {
      var _ = result(library.routine("MPI_Init_thread"), 0, 0, constants.serialized());
    }
    handle = result(library.routine("MPI_Comm_dup"), constants.world());
    library.routine("MPI_Comm_set_errhandler").call(handle, constants.errorsReturn());
    size = (int) result(library.routine("MPI_Comm_size"), handle);
    rank = (int) result(library.routine("MPI_Comm_rank"), handle);
    requireLaunchersSize();
  }

  /** Under another MPI's launcher, each process would silently be a job of its own. */
  private void requireLaunchersSize() {
    for (String variable : List.of("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")) {
      String launched = System.getenv(variable);
      if (size == 1 && launched != null && !launched.equals("1")) {
        throw new IllegalArgumentException(
            "The launcher started %s processes, but %s sees only one: set WEFT_MPI to the library that belongs to the launcher"
                .formatted(launched, library.file));
      } else if (launched != null) {
        return;
      }
    }
  }

  /** Calls a function whose last argument takes an int or a handle. */
  private long result(MpiLibrary.Routine routine, long... arguments) {
    long[] all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = out;
    Raw.set(out, 0);
    routine.call(all);
    return Raw.get(out);
  }

  /** The name of this process's machine. */
  String machine() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(4096);
      var _ = result(library.routine("MPI_Get_processor_name"), name.address());
      return name.getString(0);
    }
  }

  long send(long address, int count, int peer) {
    return result(send, address, count, bytes, peer, 0, handle);
  }

  long receive(long address, int most, int peer) {
    return result(receive, address, most, bytes, peer, 0, handle);
  }

  /** Gives every process each one's bytes. */
  long gather(long own, int count, long all) {
    return result(gather, own, count, bytes, all, count, bytes, handle);
  }

  /** The same, with the addresses of the ints that give each one's count and place. */
  long gather(long own, int count, long all, long counts, long places) {
    return result(gatherUneven, own, count, bytes, all, counts, places, bytes, handle);
  }

  /** Gives each process one word from every process. */
  long transpose(long from, long to) {
    return result(transpose, from, Long.BYTES, bytes, to, Long.BYTES, bytes, handle);
  }

  /** Waits for a request. An interrupt does not end the wait, since the others would not know. */
  @SuppressWarnings("ThreadPriorityCheck")
  void await(long request) {
    Raw.set(out, request);
    Raw.set(out + 8, 0);
    crowded = Math.max(crowded - 1, 0);
    long start = System.nanoTime();
    while (true) {
      test.call(out, out + 8, library.constants.noStatus());
      if (Raw.get(out + 8) != 0) {
        return;
      }
      long now = System.nanoTime();
      if (now - start > (crowded > CROWDED ? SPIN_NANOS : YIELD_NANOS)) {
        LockSupport.parkNanos(SLEEP_NANOS);
      } else if (now - start > SPIN_NANOS) {
        Thread.yield();
        crowded += System.nanoTime() - now > TURN_NANOS ? TURN_WAITS : 0;
      }
    }
  }

  /** Ends MPI, unless the program had started it. */
  void finish() {
    if (startedHere) {
      library.routine("MPI_Finalize").call();
    }
  }
}
