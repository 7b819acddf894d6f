package dev.weft.internal.runtime.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.runtime.model.Coherence;
import dev.weft.internal.runtime.model.RowBand;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.TreeRows;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The host's reads and writes of split trees, which every process makes alike. */
final class HostAccess implements Coherence {
  /** A read of one cell fetches all of a small tree, and of another this part of that size. */
  private static final long NEARBY = 4;

  /** A read of a whole field holds at most about so many more bytes at a time. */
  private static final long BAND = 4 << 20;

  private final Forest forest;
  private final World world;
  private final PostOffice post;

  HostAccess(Forest forest, PostOffice post) {
    this.forest = forest;
    this.post = post;
    world = forest.world;
  }

  /** Null if every process has all of the tree. */
  private @Nullable SplitTree partial(Storage storage) {
    return forest.find(storage) instanceof SplitTree tree
            && !tree.everywhere().containsAll(tree.all())
        ? tree
        : null;
  }

  private static RowSet rowsOf(SplitTree tree, NodeLayout node, int[] at) {
    int position = TreeRows.position(node);
    int coordinate = position < 0 ? 0 : at[position];
    return tree.rowsOf(node, coordinate, coordinate + 1L);
  }

  private static long hash(SplitTree tree, NodeLayout node, int[] at) {
    return RandomStream.absorb(RandomStream.absorb(tree.number, node.id()), Arrays.hashCode(at));
  }

  /** How many slabs of a tree take about some bytes. */
  private static int slabsIn(SplitTree tree, long bytes) {
    return Math.clamp(
        bytes / Math.max(tree.rows.topBytes(1), 1), 1, Math.max(tree.rows.slabs(), 1));
  }

  @Override
  public void cleared(Storage storage) {
    forest.of(storage).isCleared = true;
  }

  private void mayChange(Storage storage) {
    if (forest.find(storage) instanceof SplitTree tree) {
      tree.isCleared = false;
    }
  }

  @Override
  public void share(Storage storage, NodeLayout node, int[] at) {
    mayChange(storage);
    if (forest.find(storage) instanceof SplitTree tree
        && !tree.everywhere().containsAll(rowsOf(tree, node, at))) {
      int slabs =
          tree.hasPools()
              ? 1
              : slabsIn(tree, forest.thresholds.small() / (tree.isSmall() ? 1 : NEARBY));
      long rows = (long) slabs * tree.rows.perSlab();
      long first = rowsOf(tree, node, at).start() / rows * rows;
      RowSet nearby = RowSet.of((int) first, (int) Math.min(first + rows, tree.rows.count()));
      world.step(
          "the host's use of a cell", hash(tree, node, at), () -> forest.fetch(tree, nearby));
    }
  }

  /** A process that has a part of the cell's slab keeps that part valid. */
  @Override
  public boolean holds(Storage storage, NodeLayout node, int[] at, long[] leaves) {
    mayChange(storage);
    if (!(forest.find(storage) instanceof SplitTree tree)) {
      return true;
    }
    tree.balance.changed();
    return world.step(
        "the host's change to a cell",
        RandomStream.absorb(hash(tree, node, at), Arrays.hashCode(leaves)),
        () -> !tree.valid(world.rank).within(tree.slabsOf(rowsOf(tree, node, at))).isEmpty());
  }

  private static RowBand band(SplitTree tree, NodeLayout node, int from, int to) {
    int position = TreeRows.position(node);
    return position < 0
        ? RowBand.ALL
        : new RowBand(position, tree.rows.firstCell(node, from), tree.rows.endCell(node, to));
  }

  @Override
  public void read(Storage storage, NodeLayout node, Consumer<RowBand> reader) {
    if (!(partial(storage) instanceof SplitTree tree)) {
      reader.accept(RowBand.ALL);
      return;
    }
    world.step(
        "the host's read of a field",
        tree.number,
        () -> {
          for (RowSet rows : bands(tree)) {
            forest.fetch(tree, rows);
            reader.accept(band(tree, node, rows.start(), rows.end()));
            tree.forget(rows);
          }
        });
  }

  /** Whole slabs, of which no process has to hold much more than its share. */
  private List<RowSet> bands(SplitTree tree) {
    if (tree.isSmall()) {
      return List.of(tree.all());
    }
    List<RowSet> bands = new ArrayList<>();
    for (RowSet home : tree.homes()) {
      long quarter = Math.ceilDiv(home.size() / tree.rows.perSlab(), 4);
      long step =
          (tree.hasPools() ? quarter : Math.min(quarter, slabsIn(tree, BAND)))
              * tree.rows.perSlab();
      home.forEach(
          (from, to) -> {
            for (long row = from; row < to; row += step) {
              bands.add(RowSet.of((int) row, (int) Math.min(row + step, to)));
            }
          });
    }
    return bands;
  }

  @Override
  public void write(Storage storage, NodeLayout node, Consumer<RowBand> writer) {
    mayChange(storage);
    if (!(forest.find(storage) instanceof SplitTree tree) || tree.isReplicated()) {
      writer.accept(RowBand.ALL);
      return;
    }
    changeParts(
        storage,
        "the host's write of a field",
        () -> {
          tree.writtenByOwners();
          tree.owned(world.rank).forEach((from, to) -> writer.accept(band(tree, node, from, to)));
        });
  }

  @Override
  public void replicate(Storage storage) {
    if (partial(storage) instanceof SplitTree tree) {
      world.step("lend", tree.number, () -> forest.fetch(tree, tree.all()));
    }
  }

  @Override
  public void forEachActive(Storage storage, Traversal cells, Consumer<int[]> action) {
    if (!(partial(storage) instanceof SplitTree tree)) {
      storage.active(cells).forEach(action);
      return;
    }
    NodeLayout node = cells.node();
    RowSet owned = tree.owned(world.rank);
    IntStream.Builder own = IntStream.builder();
    storage
        .active(cells)
        .forEach(
            at -> {
              if (owned.contains(rowsOf(tree, node, at).start())) {
                Arrays.stream(at).forEach(own::add);
              }
            });
    byte[] bytes = MemorySegment.ofArray(own.build().toArray()).toArray(JAVA_BYTE);
    List<byte[]> all = world.step("a list of active cells", tree.number, () -> world.share(bytes));
    // Each process's cells are in the order of their slabs, and so must be all together.
    List<IntBuffer> lists =
        all.stream()
            .map(each -> ByteBuffer.wrap(each).order(ByteOrder.nativeOrder()).asIntBuffer())
            .toList();
    var owners = new TreeMap<Integer, Integer>();
    for (int p = 0; p < world.size; p++) {
      int owner = p;
      tree.owned(p).forEach((_, to) -> owners.put(to, owner));
    }
    int[] at = new int[node.rank()];
    owners.forEach(
        (end, owner) -> {
          for (IntBuffer list = lists.get(owner); list.hasRemaining(); ) {
            list.mark().get(at);
            if (rowsOf(tree, node, at).start() >= end) {
              list.reset();
              return;
            }
            action.accept(at);
          }
        });
  }

  @Override
  public long countActive(Storage storage, Traversal cells) {
    if (!(partial(storage) instanceof SplitTree tree)) {
      return storage.active(cells).count();
    }
    long[] own = {0};
    Balance.countOwned(tree, cells, world.rank, (_, count) -> own[0] += count);
    return world.step(
        "a count of active cells",
        tree.number,
        () -> Arrays.stream(world.meet(0, own[0]).values()).sum());
  }

  @Override
  public void changeParts(Storage storage, String what, Runnable change) {
    mayChange(storage);
    SplitTree tree = forest.of(storage);
    world.step(what, tree.number, tree.hasPools() ? () -> world.attempt(change::run) : change);
  }

  @Override
  public void freeing(Storage storage) {
    if (forest.fell(storage)) {
      post.free();
    }
  }
}
