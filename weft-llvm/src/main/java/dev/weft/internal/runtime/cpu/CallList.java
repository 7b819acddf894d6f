package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.transform.tiling.SlidingBuffer;
import dev.weft.internal.transform.tiling.Tiler;
import dev.weft.internal.transform.tiling.Tiles;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * Some groups of tiles as lists of calls in native memory, one for each task; see {@link CallLoop}.
 * Only a table of each launch's function and arguments changes from run to run. A task copies the
 * arguments that it needs, and adds its own.
 */
final class CallList {
  private static final long MOVE = address("memmove");
  private static final long CLEAR = address("memset");

  // The first words of the table. The third stays zero, since nothing stops these launches.
  private static final int MOVE_WORD = 0;
  private static final int CLEAR_WORD = 1;
  private static final int STOP_WORD = 2;
  private static final int FIRST_LAUNCH = 8;

  /** The launches that it runs. */
  final int from;

  final int to;

  /** For each phase, where each task's calls start, and then where the last one's end. */
  final List<long[]> phases = new ArrayList<>();

  private final List<Buffer> buffers = new ArrayList<>();
  private final long[] table;
  private final long tableAddress;

  /** By launch: where in the table its function is. Its arguments follow. */
  private final int[] rows;

  private final long[] entries;
  private final long partials;
  private long[] items = new long[64];
  private int length;

  /**
   * Encodes consecutive groups.
   *
   * @param jobs those of the whole sequence, which give only sizes
   * @param slid where each field that has sliding buffers lies, by its number
   */
  CallList(
      List<Tiler.Plan> plans, List<Job> jobs, IntFunction<SlidingField> slid, WindowMemory shared) {
    from = plans.getFirst().from();
    to = plans.getLast().to();
    rows = new int[to];
    entries = new long[to];
    int words = FIRST_LAUNCH;
    for (int launch = from; launch < to; launch++) {
      rows[launch] = words;
      words += 1 + jobs.get(launch).words.length;
    }
    table = new long[words];
    table[MOVE_WORD] = MOVE;
    table[CLEAR_WORD] = CLEAR;
    try {
      tableAddress = allocate(8L * words);
      partials = allocate(8L * jobs.get(to - 1).partials.length);
      placeEntries(jobs);
      encode(plans, jobs, slid, shared);
    } catch (RuntimeException e) {
      free();
      throw e;
    }
  }

  private static long address(String function) {
    return Linker.nativeLinker().defaultLookup().findOrThrow(function).address();
  }

  private long allocate(long bytes) {
    buffers.add(new Buffer());
    return buffers.getLast().reserve(bytes);
  }

  private long place(MemorySegment contents, long slack) {
    long address = allocate(contents.byteSize() + slack);
    MemorySegment.copy(contents, 0, Raw.ALL, address, contents.byteSize());
    return address;
  }

  private void placeEntries(List<Job> jobs) {
    Map<ActiveCells, Long> placed = new HashMap<>();
    for (int launch = from; launch < to; launch++) {
      if (jobs.get(launch).entries instanceof ActiveCells cells) {
        entries[launch] =
            placed.computeIfAbsent(cells, _ -> place(cells.contents(), EntryLists.PAST_ENTRIES));
      }
    }
  }

  private void encode(
      List<Tiler.Plan> plans, List<Job> jobs, IntFunction<SlidingField> slid, WindowMemory shared) {
    // Groups run one after another, so each can have the same room for its tasks.
    long room =
        plans.stream()
            .mapToLong(plan -> taskBytes(plan, jobs) * mostTasks(plan))
            .max()
            .orElseThrow();
    long rooms = allocate(room);
    long windows =
        shared.reserve(
            plans.stream()
                .mapToLong(plan -> SlidingField.bytes(plan.buffers(), slid))
                .max()
                .orElseThrow());
    for (Tiler.Plan plan : plans) {
      List<SlidingField.Placed> placed = SlidingField.place(plan.buffers(), slid, windows);
      for (List<List<Tiles.Piece>> tasks : Objects.requireNonNull(plan.tiles()).phases()) {
        long[] starts = new long[tasks.size() + 1];
        starts[0] = length;
        for (int task = 0; task < tasks.size(); task++) {
          var writer = new TaskWriter(plan, jobs, placed, rooms + task * taskBytes(plan, jobs));
          tasks.get(task).forEach(writer::write);
          starts[task + 1] = length;
        }
        if (tasks.size() == 1 && !phases.isEmpty() && phases.getLast().length == 2) {
          phases.getLast()[1] = length;
        } else {
          phases.add(starts);
        }
      }
    }
    long first = place(MemorySegment.ofArray(items).asSlice(0, 8L * length), 0);
    phases.forEach(starts -> Arrays.setAll(starts, task -> first + 8 * starts[task]));
    items = new long[0];
  }

  private static int mostTasks(Tiler.Plan plan) {
    return Objects.requireNonNull(plan.tiles()).phases().stream()
        .mapToInt(List::size)
        .max()
        .orElse(0);
  }

  /** A task's room has a message, local arrays, and each launch's arguments. */
  private static long taskBytes(Tiler.Plan plan, List<Job> jobs) {
    List<Job> own = jobs.subList(plan.from(), plan.to());
    return Struct.align(
        messageBytes(own)
            + scratchBytes(own)
            + own.stream().mapToLong(job -> 8L * job.words.length).sum(),
        128);
  }

  private static long messageBytes(List<Job> jobs) {
    return Struct.align(
        8L * jobs.stream().mapToInt(job -> job.code.details + 1).max().orElseThrow(), 64);
  }

  private static long scratchBytes(List<Job> jobs) {
    return Struct.align(
        jobs.stream().mapToLong(job -> job.code.scratchBytes).max().orElseThrow(), 64);
  }

  /** Writes the calls of one task. */
  private final class TaskWriter {
    private final List<Job> jobs;
    private final List<SlidingField.Placed> fields;
    private final long message;
    private final long scratch;
    private final Map<Integer, Long> arguments = new HashMap<>();
    private final Map<Long, Long> bases = new HashMap<>();
    private long free;

    TaskWriter(Tiler.Plan plan, List<Job> jobs, List<SlidingField.Placed> fields, long room) {
      this.jobs = jobs;
      this.fields = fields;
      message = room;
      scratch = room + messageBytes(jobs.subList(plan.from(), plan.to()));
      free = scratch + scratchBytes(jobs.subList(plan.from(), plan.to()));
    }

    void write(Tiles.Piece piece) {
      Job job = jobs.get(piece.launch());
      long own = arguments.computeIfAbsent(piece.launch(), this::copyArguments);
      fields.forEach(
          field -> field.buffer().before(piece).forEach(event -> write(event, field, piece, own)));
      long function = tableAddress + 8L * rows[piece.launch()];
      for (Tiles.Calls calls : piece.calls()) {
        if (job.reduction == null) {
          add(function, own, calls.begin(), calls.end(), calls.count(), calls.stride());
          continue;
        }
        for (long begin = calls.begin(); begin < calls.end(); begin += job.chunkSize) {
          set(own + 8 * Abi.PARTIAL, partials + 8 * (begin / job.chunkSize));
          add(function, own, begin, Math.min(begin + job.chunkSize, calls.end()), 1, 0);
        }
      }
      fields.forEach(
          field -> field.buffer().after(piece).forEach(event -> write(event, field, piece, own)));
    }

    private long copyArguments(int launch) {
      long own = free;
      long bytes = 8L * jobs.get(launch).words.length;
      free += bytes;
      call(MOVE_WORD, own, tableAddress + 8L * (rows[launch] + 1), bytes);
      set(own + 8 * Abi.MESSAGE, message);
      if (jobs.get(launch).code.scratchBytes > 0) {
        set(own + 8 * Abi.SCRATCH, scratch);
      }
      return own;
    }

    private void write(
        SlidingBuffer.Event event, SlidingField.Placed field, Tiles.Piece piece, long own) {
      switch (event) {
        case SlidingBuffer.Shift(long first) -> {
          long word = own + 8L * field.field().baseArgument(piece.launch());
          Long base = field.base(first);
          if (!base.equals(bases.put(word, base))) {
            set(word, base);
          }
        }
        case SlidingBuffer.Move(long target, long source, long cells) ->
            field.forEachPlane(
                (start, width) ->
                    call(MOVE_WORD, start + target * width, start + source * width, cells * width));
        case SlidingBuffer.Clear(long at, long cells) ->
            field.forEachPlane(
                (start, width) -> call(CLEAR_WORD, start + at * width, 0, cells * width));
      }
    }
  }

  private void call(int word, long a, long b, long c) {
    add(tableAddress + 8L * word, a, b, c, 0, 0);
  }

  private void set(long address, long value) {
    add(0, address, value, 0, 0, 0);
  }

  private void add(long... item) {
    if (length + CallLoop.WORDS > items.length) {
      items = Arrays.copyOf(items, 2 * items.length);
    }
    System.arraycopy(item, 0, items, length, CallLoop.WORDS);
    length += CallLoop.WORDS;
  }

  /** Fills in the table for a run. */
  void load(List<Job> jobs) {
    for (int launch = from; launch < to; launch++) {
      Job job = jobs.get(launch);
      int row = rows[launch];
      table[row] = job.tuning.variant.entry().address();
      System.arraycopy(job.words, 0, table, row + 1, job.words.length);
      table[row + 1 + Abi.STOP] = tableAddress + 8 * STOP_WORD;
      table[row + 1 + Abi.ENTRIES] = entries[launch];
    }
    MemorySegment.copy(
        table, 0, Raw.ALL, ValueLayout.JAVA_LONG_UNALIGNED, tableAddress, table.length);
  }

  /** Gives its last job the reduction of each chunk, after a run. */
  void collect(List<Job> jobs) {
    double[] results = jobs.get(to - 1).partials;
    MemorySegment.copy(
        Raw.ALL, ValueLayout.JAVA_DOUBLE_UNALIGNED, partials, results, 0, results.length);
  }

  void free() {
    buffers.forEach(Buffer::free);
  }
}
