package dev.weft.internal.runtime.gpu;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.Listing;
import dev.weft.internal.lower.simt.Ranges;
import dev.weft.internal.lower.simt.Tiling;
import dev.weft.internal.storage.layout.Traversal;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a traversal, listed on the device, and kept until the tree's activity may have
 * changed.
 */
final class Entries {
  private static final int FIRST_ROOM = 256;

  /** Without indirect dispatch, up to so many groups go through whatever tiles there are. */
  private static final int STRIDING_GROUPS = 1 << 14;

  private final GpuStorage tree;
  private final DeviceParts context;
  private final TreeRef reference;
  private final List<Stage> stages = new ArrayList<>();
  private long activity = -1;
  private int abandonments;

  /** A list as one listing has left it. */
  record Listed(Stage stage, int counter) {
    /** How many groups leave each at most so many tiles, unless that would be fewer than some. */
    int groups(int trips, int least) {
      return Math.clamp(stage.tiling.tiles(stage.room) / trips, least, STRIDING_GROUPS);
    }

    /** Dispatches a kernel over it, in at most so many groups if that is not zero. */
    void dispatch(Call call, int groups) {
      Gpu.Buffer buffer = stage.list.buffer();
      call.bind(Given.INPUT.number(), buffer, 0).give(Given.INPUT_COUNTER, counter);
      call.dispatch(
          groups == 0 && stage.indirect
              ? new Gpu.Indirect(buffer, counter)
              : new Gpu.Direct(
                  (int)
                      Math.min(
                          stage.tiling.tiles(stage.room), groups == 0 ? STRIDING_GROUPS : groups)));
    }
  }

  /** One stage of the listing, with the list that it makes. */
  final class Stage {
    final Listing listing;
    final Tiling tiling;
    final Workspace list = new Workspace(context.gpu(), "a list of active blocks");
    final boolean indirect = context.gpu().abilities().indirect();
    long room = FIRST_ROOM;
    int counter;

    Stage(Listing listing, Tiling tiling) {
      this.listing = listing;
      this.tiling = tiling;
    }

    void resize(long entries) {
      if (tiling.tiles(entries) > Ranges.MOST || entries > Ranges.MOST) {
        throw new IllegalStateException(
            String.format(
                Locale.ROOT, "A loop cannot list %,d blocks: make blocks larger", entries));
      }
      list.resize(Tiling.ENTRIES + entries * 8 * listing.traversal().entryWords());
      room = entries;
      int[] counters = new int[Tiling.ENTRIES / 4];
      Arrays.setAll(counters, word -> 4 * word % Tiling.COUNTER_BYTES < Tiling.COUNT ? 1 : 0);
      context.gpu().write(list.buffer(), 0, MemorySegment.ofArray(counters));
    }
  }

  Entries(GpuStorage tree, Traversal traversal) {
    this.tree = tree;
    context = tree.context();
    reference = new TreeRef(0, tree.layout(), 0, false);
    List<Listing> all = Listing.stages(traversal);
    for (int s = 0; s < all.size(); s++) {
      stages.add(
          new Stage(
              all.get(s),
              s + 1 < all.size() ? all.get(s + 1).tiling() : new Tiling(traversal.boxCells())));
    }
  }

  /** The list for a launch that is about to be queued. */
  Listed current() {
    if (activity < 0 || abandonments != context.queue().abandonments()) {
      // A listing that never ran has left the wrong counter in use.
      activity = -1;
      stages.forEach(stage -> stage.resize(stage.room));
      abandonments = context.queue().abandonments();
    }
    if (activity != tree.activity()) {
      activity = -1;
      Listed input = null;
      for (Stage stage : stages) {
        stage.counter ^= Tiling.COUNTER_BYTES;
        var output = new Listed(stage, stage.counter);
        context.queue().add(new Pass(input, output));
        input = output;
      }
      activity = tree.activity();
    }
    return new Listed(stages.getLast(), stages.getLast().counter);
  }

  private final class Pass implements Command {
    final @Nullable Listed input;
    final Stage stage;
    final int counter;

    Pass(@Nullable Listed input, Listed output) {
      this.input = input;
      stage = output.stage();
      counter = output.counter();
    }

    @Override
    public void submit(int serial) {
      long[] words = new long[TreeRef.argumentCount(tree.layout())];
      reference.fill(words, 0, tree.topSizes());
      Call call =
          context
              .call(context.kernels().of(stage.listing, reference, stage.tiling), serial)
              .captured(words);
      tree.bind(call, TreeRef.BASE, false);
      call.bind(Given.OUTPUT.number(), stage.list.buffer(), 0)
          .give(Given.OUTPUT_COUNTER, counter)
          .give(Given.OUTPUT_ROOM, stage.room);
      Table table = tree.tableOf(stage.listing.node());
      if (input != null) {
        input.dispatch(call, 0);
      } else {
        call.over(
            table != null ? new int[] {Math.max(table.room(), 1)} : stage.listing.range(tree));
      }
    }

    @Override
    public boolean makeRoom() {
      int[] count = new int[1];
      context.gpu().read(stage.list.buffer(), counter + Tiling.COUNT, MemorySegment.ofArray(count));
      long entries = Integer.toUnsignedLong(count[0]);
      stage.resize(entries + entries / 2);
      return true;
    }

    @Override
    public boolean isRemembered() {
      return true;
    }
  }

  void free() {
    stages.forEach(stage -> stage.list.free());
  }
}
