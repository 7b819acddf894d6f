package dev.weft.internal.runtime.gpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.simt.Addressing;
import dev.weft.internal.lower.simt.Control;
import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.GridPipeline;
import dev.weft.internal.lower.simt.MessageFormat;
import dev.weft.internal.lower.simt.Premises;
import dev.weft.internal.lower.simt.Preparations;
import dev.weft.internal.lower.simt.Role;
import dev.weft.internal.lower.simt.Totals;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One launch of a program on a GPU. It is queued and forgotten, unless it has a result, prints,
 * writes to the host's memory, or might have to be undone.
 */
final class GpuLaunch {

  /** Enough to fill the largest GPU a few times over. */
  private static final int PATCHING_THREADS = 1 << 20;

  /** The most memory for local arrays. */
  private static final long SCRATCH_BYTES = 128 << 20;

  private final GpuKernel kernel;
  private final DeviceParts context;
  private final Preparations preparations;
  private final Invocation invocation;
  private final int[] sizes;
  private final long iterations;
  private Premises premises = Premises.NONE;
  private LogPlan log = LogPlan.SILENT;
  private Entries.@Nullable Listed listed;
  private @Nullable Staging staging;
  private @Nullable Backup backup;
  private final List<long[]> reports = new ArrayList<>();
  private boolean waits;
  private boolean halted;

  GpuLaunch(GpuKernel kernel, Invocation invocation) {
    this.kernel = kernel;
    this.invocation = invocation;
    context = kernel.context;
    preparations = kernel.preparations;
    int[] shape =
        switch (kernel.space) {
          case Program.Once _ -> new int[0];
          case Program.Box(var arguments) ->
              arguments.stream().mapToInt(size -> (int) invocation.words()[size]).toArray();
          case Program.Cells(TreeRef tree, NodeLayout node) ->
              invocation.trees().get(tree.id()).shape(node);
        };
    sizes = kernel.order.stream().mapToInt(position -> shape[position]).toArray();
    iterations = kernel.program.iterations(invocation.cells(), this::bytes);
  }

  private GpuStorage storage(TreeRef tree) {
    return (GpuStorage) invocation.trees().get(tree.id());
  }

  private long bytes(TreeRef tree) {
    return storage(tree).bytes();
  }

  private List<GpuStorage> written() {
    return kernel.resident.stream().filter(preparations::writes).map(this::storage).toList();
  }

  private boolean isUndoable() {
    return kernel.role == Role.ALLOCATING || log.restarts();
  }

  /** The variant for the trees as they are now, with the trees that it has wide sums for. */
  private record Choice(GpuKernel.Part part, List<GpuStorage> summed) {}

  private Choice choose() {
    long bound = context.gpu().surelyBound();
    for (TreeRef tree : kernel.resident) {
      bound -= bytes(tree);
    }
    Addressing addressing =
        kernel.program.addressing(iterations, this::bytes, Math.min(context.sums().room(), bound));
    List<GpuStorage> summed = new ArrayList<>();
    addressing.wideSums().forEach(tree -> summed.add(storage(tree)));
    return context.sums().reserve(summed)
        ? new Choice(kernel.variants.get(premises, addressing, invocation.words()), summed)
        : choose();
  }

  @Nullable Object run(GpuDevice device) {
    if (!invocation.arrays().isEmpty() || !kernel.wrapped.isEmpty()) {
      staging = Staging.of(context, invocation, kernel.wrapped, preparations);
      kernel.copiedBytes = staging.copiedBytes();
    }
    Combiner reduction = invocation.reduction();
    boolean copiesOut = staging != null && staging.isWritten();
    waits =
        reduction != null
            || invocation.messages().query()
            || kernel.role == Role.ALLOCATING
            || preparations.reports()
            || copiesOut
            || device.isTiming();
    double total;
    Supplier<@Nullable Object> verdict;
    // Until the main step is queued, nothing else will free what the launch holds.
    boolean handedOver = false;
    try {
      prepare(copiesOut);
      handedOver = !waits;
      Main main = queue(0);
      if (!waits) {
        return null;
      }
      main.await();
      for (long done = log.slice(); !halted && done < iterations; done += log.slice()) {
        queue(done).await();
      }
      total = reduction == null ? 0 : Totals.result(reduction, context.mailbox().totals());
      verdict = finish(device, copiesOut);
    } finally {
      if (!handedOver) {
        release();
      }
    }
    Object result = verdict.get();
    if (reduction != null || invocation.messages().query()) {
      context.queue().throwOrphan();
    }
    return reduction == null ? result : (Object) total;
  }

  private void prepare(boolean copiesOut) {
    if (kernel.traversal != null) {
      listed = storage(((Program.Cells) kernel.space).tree()).entries(kernel.traversal).current();
    }
    kernel.backedUpBytes = 0;
    premises = kernel.variants.choose(invocation.words(), iterations);
    MessageFormat format = choose().part().compiled().kernel().format();
    if (preparations.reports()) {
      long writtenBytes = written().stream().mapToLong(GpuStorage::bytes).sum();
      log = LogPlan.of(kernel, format, iterations, writtenBytes);
    }
    boolean cramped = context.mailbox().room(format) < log.room();
    if (kernel.role == Role.ALLOCATING || preparations.reports() || copiesOut || cramped) {
      context.queue().settleOwn();
    }
    if (cramped) {
      context.mailbox().grow(format, log.room());
    }
    if (kernel.probe != null) {
      context.queue().add(new Probe(kernel.probe));
    }
    if (invocation.reduction() != null) {
      context.mailbox().startReduction();
    }
    context.queue().hold(staging == null ? 0 : staging.size());
  }

  /** Queues the slice that starts at an iteration. */
  private Main queue(long from) {
    for (TreeRef tree : kernel.resident) {
      if (preparations.changesActivity(tree)) {
        storage(tree).noteChange();
      }
    }
    var main = new Main(from);
    context.queue().add(main);
    // What the launch has to say is read first, if it is waited for.
    if (!waits) {
      sweep();
    }
    return main;
  }

  private Supplier<@Nullable Object> finish(GpuDevice device, boolean copiesOut) {
    Supplier<@Nullable Object> verdict = context.queue().takeVerdict();
    sweep();
    if (copiesOut) {
      Objects.requireNonNull(staging).copyOut();
    }
    if (!reports.isEmpty()) {
      device.lock().postpone(() -> reports.forEach(invocation.messages()::print));
    }
    return verdict;
  }

  private void sweep() {
    for (TreeRef tree : kernel.resident) {
      if (!preparations.droppedPools(tree).isEmpty()) {
        Chores.sweep(storage(tree), preparations.droppedPools(tree));
      }
    }
  }

  private void release() {
    if (staging != null) {
      staging.free();
      staging = null;
    }
    dropBackup();
  }

  private void dropBackup() {
    if (backup != null) {
      backup.free();
      backup = null;
    }
  }

  /** Takes whether the host's memory has yet to be copied in. */
  private Call bind(GpuKernel.Part part, int serial, boolean probing, boolean first) {
    Call call = context.call(part.loaded(), serial).captured(invocation.words());
    for (TreeRef tree : kernel.resident) {
      storage(tree)
          .bind(
              call,
              tree.firstArgument() + TreeRef.BASE,
              probing ? preparations.allocates(tree) : preparations.writes(tree));
    }
    if (staging != null && first) {
      staging.bind(call);
    } else if (staging != null) {
      call.bind(Given.STAGING.number(), context.staging().buffer(), 0);
    }
    if (preparations.reports()) {
      call.give(Given.LOG_ROOM, context.mailbox().room(part.compiled().kernel().format()));
    }
    return call;
  }

  private void dispatch(GridPipeline.Compiled compiled, Call call, long from) {
    int group = compiled.kernel().group();
    int groups = 0;
    if (compiled.scratchBytes() > 0) {
      long each = (long) group * compiled.scratchBytes();
      groups =
          Math.clamp(
              listed == null
                  ? Math.ceilDiv(invocation.cells(), compiled.iterations())
                  : context.gpu().abilities().pace().fill(),
              1,
              (int) Math.max(SCRATCH_BYTES / each, 1));
      if (context.scratch().bytes() < groups * each + 16) {
        context.scratch().resize(groups * each + 16);
      }
      call.bind(Given.SCRATCH.number(), context.scratch().buffer(), 0);
    }
    if (listed != null) {
      // The list's own count of groups is for tiles, which a kernel with shared tiles does not go
      // by.
      int own =
          !compiled.staged().isEmpty()
              ? PATCHING_THREADS / group
              : compiled.trips() > 1
                  ? listed.groups(compiled.trips(), context.gpu().abilities().pace().fill())
                  : 0;
      listed.dispatch(call, groups == 0 ? own : groups);
    } else {
      int trips =
          Math.clamp(
              invocation.cells() / group / context.gpu().abilities().pace().fill(),
              1,
              compiled.trips());
      call.give(Given.TRIPS, trips)
          .over(
              compiled.box(sizes),
              from,
              from + log.slice(),
              compiled.iterations() * trips,
              groups == 0 ? Integer.MAX_VALUE : groups);
    }
  }

  /** Keeps the reports, and returns the message that the kernel stopped with. */
  private long[] takeMessages(GpuKernel.Part part) {
    MessageFormat format = part.compiled().kernel().format();
    long count =
        Math.min(
            Integer.toUnsignedLong(context.mailbox().word(Control.REPORTS)),
            context.mailbox().room(format));
    List<long[]> messages = context.mailbox().messages(format, 1 + (int) count, invocation.words());
    reports.addAll(messages.subList(1, messages.size()));
    return messages.getFirst();
  }

  private List<Shortages> takeShortages() {
    return kernel.resident.stream()
        .filter(preparations::allocates)
        .map(tree -> Shortages.take(storage(tree)))
        .filter(each -> !each.all().isEmpty())
        .toList();
  }

  private void forgetPromises() {
    for (TreeRef tree : kernel.resident) {
      GpuStorage storage = storage(tree);
      preparations
          .appendedNodes(tree)
          .forEach(node -> Chores.forgetPromises(storage, storage.layout().nodes().get(node.id())));
    }
  }

  /** The dispatches of one of the program's kernels. */
  private abstract class Dispatches implements Command {
    /** The code that it was last submitted with. */
    abstract GpuKernel.Part part();

    @Override
    public Supplier<@Nullable Object> verdict() {
      long[] message = takeMessages(part());
      return () -> invocation.messages().conclude(message);
    }

    @Override
    public String subject() {
      return "the kernel at " + kernel.name;
    }

    @Override
    public void tidy() {
      halted = true;
      if (kernel.probe != null) {
        forgetPromises();
      }
      if (!waits) {
        sweep();
      }
    }
  }

  private final class Probe extends Dispatches {
    private final GpuKernel.Part part;

    Probe(GpuKernel.Part part) {
      this.part = part;
    }

    @Override
    GpuKernel.Part part() {
      return part;
    }

    @Override
    public void submit(int serial) {
      dispatch(part.compiled(), bind(part, serial, true, true), 0);
    }

    @Override
    public boolean makeRoom() {
      List<Shortages> shortages = takeShortages();
      boolean relieved = !shortages.isEmpty() && shortages.stream().allMatch(Shortages::relieve);
      forgetPromises();
      return relieved;
    }
  }

  private final class Main extends Dispatches {
    private final long from;
    private GpuKernel.@Nullable Part part;
    private long reported;
    private boolean faulted;

    Main(long from) {
      this.from = from;
    }

    @Override
    GpuKernel.Part part() {
      return Objects.requireNonNull(part);
    }

    @Override
    public void submit(int serial) {
      if (isUndoable()) {
        dropBackup();
        backup = Backup.of(context.gpu(), written());
        kernel.backedUpBytes = backup == null ? 0 : backup.bytes();
      }
      Choice choice = choose();
      part = choice.part();
      Call call = bind(part, serial, false, from == 0);
      context
          .sums()
          .during(call, choice.summed(), serial, () -> dispatch(part().compiled(), call, from));
    }

    /** Waits for it, and takes its reports. */
    void await() {
      context.queue().drain();
      if (preparations.reports() && !halted && context.mailbox().word(Control.REPORTS) != 0) {
        var _ = takeMessages(part());
        context.mailbox().reset();
      }
    }

    @Override
    public Supplier<@Nullable Object> verdict() {
      faulted = context.mailbox().word(Control.MESSAGE) != 0;
      reported = Integer.toUnsignedLong(context.mailbox().word(Control.REPORTS));
      return super.verdict();
    }

    @Override
    public boolean makeRoom() {
      List<Shortages> shortages = kernel.role == Role.ALLOCATING ? takeShortages() : List.of();
      MessageFormat format = part().compiled().kernel().format();
      boolean logIsShort = reported > context.mailbox().room(format);
      if ((shortages.isEmpty() && !logIsShort) || (faulted && !isUndoable())) {
        return false;
      } else if (!isUndoable()) {
        long kept = context.mailbox().room(format);
        context.mailbox().grow(format, reported);
        throw new IllegalStateException(
            String.format(
                Locale.ROOT,
                "Only %,d of the %,d lines from %s were printed, since the GPU's log had no more room."
                    + " The launch itself ran as usual, and the log now has room for so many.",
                kept,
                reported,
                subject()));
      } else if (backup == null) {
        throw new IllegalStateException(
            "Out of device memory: "
                + subject()
                + " ran short of room, and there is none"
                + " for the copy from which it could start again. Call reserve on its nodes first, or print less.");
      }
      backup.restore();
      dropBackup();
      reports.clear();
      if (logIsShort) {
        context.mailbox().grow(format, reported);
      }
      if (invocation.reduction() != null) {
        context.mailbox().startReduction();
      }
      return shortages.stream().allMatch(Shortages::relieve);
    }

    @Override
    public void retire() {
      if (!waits) {
        release();
      }
    }
  }
}
