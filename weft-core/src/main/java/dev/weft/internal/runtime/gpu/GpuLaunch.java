package dev.weft.internal.runtime.gpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.simt.Control;
import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.GridPipeline;
import dev.weft.internal.lower.simt.MessageFormat;
import dev.weft.internal.lower.simt.Preparations;
import dev.weft.internal.lower.simt.Role;
import dev.weft.internal.lower.simt.Totals;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.List;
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
  private Entries.@Nullable Listed listed;
  private @Nullable Staging staging;
  private @Nullable Backup backup;
  private List<long[]> reports = List.of();
  private boolean waits;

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
  }

  private GpuStorage storage(TreeRef tree) {
    return (GpuStorage) invocation.trees().get(tree.id());
  }

  private boolean isUndoable() {
    return kernel.role == Role.ALLOCATING || preparations.reports();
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
            || isUndoable()
            || copiesOut
            || device.isTiming();
    double total;
    Supplier<@Nullable Object> verdict;
    // Until the main step is queued, nothing else will free what the launch holds.
    boolean handedOver = false;
    try {
      prepare(copiesOut);
      handedOver = !waits;
      queue();
      if (!waits) {
        return null;
      }
      context.queue().drain();
      if (preparations.reports()
          && reports.isEmpty()
          && context.mailbox().word(Control.REPORTS) != 0) {
        var _ = takeMessages(kernel.main);
        context.mailbox().reset();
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
    MessageFormat format = kernel.main.compiled().kernel().format();
    boolean cramped = context.mailbox().room(format) < 0;
    if (isUndoable() || copiesOut || cramped) {
      context.queue().settleOwn();
    }
    if (cramped) {
      context.mailbox().grow(format, 0);
    }
    if (kernel.probe != null) {
      context.queue().add(new Probe(kernel.probe));
    }
    if (invocation.reduction() != null) {
      context.mailbox().startReduction();
    }
    context.queue().hold(staging == null ? 0 : staging.size());
  }

  private void queue() {
    for (TreeRef tree : kernel.resident) {
      if (preparations.changesActivity(tree)) {
        storage(tree).noteChange();
      }
    }
    context.queue().add(new Main());
    // What the launch has to say is read first, if it is waited for.
    if (!waits) {
      sweep();
    }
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

  private void dispatch(GpuKernel.Part part, int serial, boolean probing) {
    GridPipeline.Compiled compiled = part.compiled();
    Call call = context.call(part.loaded(), serial).captured(invocation.words());
    for (TreeRef tree : kernel.resident) {
      storage(tree)
          .bind(
              call,
              tree.firstArgument() + TreeRef.BASE,
              probing ? preparations.allocates(tree) : preparations.writes(tree));
    }
    if (staging != null) {
      staging.bind(call);
    }
    if (preparations.reports()) {
      call.give(Given.LOG_ROOM, context.mailbox().room(compiled.kernel().format()));
    }
    int group = compiled.kernel().group();
    int groups = 0;
    if (compiled.scratchBytes() > 0) {
      long each = (long) group * compiled.scratchBytes();
      groups =
          Math.clamp(
              listed == null
                  ? Math.ceilDiv(invocation.cells(), group)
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
      call.over(sizes, trips, groups == 0 ? Integer.MAX_VALUE : groups);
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
    reports = messages.subList(1, messages.size());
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
    final GpuKernel.Part part;

    Dispatches(GpuKernel.Part part) {
      this.part = part;
    }

    @Override
    public Supplier<@Nullable Object> verdict() {
      long[] message = takeMessages(part);
      return () -> invocation.messages().conclude(message);
    }

    @Override
    public String subject() {
      return "the kernel at " + kernel.name;
    }

    @Override
    public void tidy() {
      if (kernel.probe != null) {
        forgetPromises();
      }
      if (!waits) {
        sweep();
      }
    }
  }

  private final class Probe extends Dispatches {
    Probe(GpuKernel.Part part) {
      super(part);
    }

    @Override
    public void submit(int serial) {
      dispatch(part, serial, true);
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
    private long reported;

    Main() {
      super(kernel.main);
    }

    @Override
    public void submit(int serial) {
      if (isUndoable()) {
        dropBackup();
        backup =
            Backup.of(
                context.gpu(),
                kernel.resident.stream()
                    .filter(preparations::writes)
                    .map(GpuLaunch.this::storage)
                    .toList());
      }
      dispatch(part, serial, false);
    }

    @Override
    public Supplier<@Nullable Object> verdict() {
      reported = Integer.toUnsignedLong(context.mailbox().word(Control.REPORTS));
      return super.verdict();
    }

    @Override
    public boolean makeRoom() {
      List<Shortages> shortages = kernel.role == Role.ALLOCATING ? takeShortages() : List.of();
      MessageFormat format = part.compiled().kernel().format();
      boolean logIsShort = reported > context.mailbox().room(format);
      if (shortages.isEmpty() && !logIsShort) {
        return false;
      } else if (backup == null) {
        throw new IllegalStateException(
            "Out of device memory: "
                + subject()
                + " ran short of room, and there is none"
                + " for the copy from which it could start again. Call reserve on its nodes first, or print less.");
      }
      backup.restore();
      dropBackup();
      reports = List.of();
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
