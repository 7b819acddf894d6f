package dev.weft.internal.runtime.mpi;

import dev.weft.internal.front.capture.CopyBuffer;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.TreeRows;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The trees of one device, and the moving of their rows. */
final class Forest {
  final World world;
  final CompiledDevice.Engine engine;
  final Thresholds thresholds;

  private final Map<Storage, SplitTree> trees = new LinkedHashMap<>();
  final CopyBuffer copyBuffer = new CopyBuffer();
  private long planted;

  Forest(World world, CompiledDevice.Engine engine, Thresholds thresholds) {
    this.thresholds = thresholds;
    this.world = world;
    this.engine = engine;
  }

  /** A zeroed tree; or null on every process, if any lacks the memory for its share. */
  @Nullable Storage allocate(TreeLayout layout, int[] topSizes) {
    long hash = RandomStream.absorb(layout.signature().hashCode(), Arrays.hashCode(topSizes));
    return world.<@Nullable Storage>step(
        "a new field",
        hash,
        () -> {
          SplitTree tree = share(layout, topSizes);
          if (!isTrueEverywhere(tree != null)) {
            free(tree);
            forgetCopies();
            tree = share(layout, topSizes);
            if (!isTrueEverywhere(tree != null)) {
              free(tree);
              return null;
            }
          }
          planted++;
          trees.put(Objects.requireNonNull(tree).storage, tree);
          return tree.storage;
        });
  }

  private @Nullable SplitTree share(TreeLayout layout, int[] topSizes) {
    boolean maps =
        engine.isHost()
            && world.size > 1
            && TreeRows.position(layout.top()) >= 0
            && Storage.topBytes(layout, topSizes) >= thresholds.small();
    Storage storage =
        maps
            ? NativeStorage.map(layout, topSizes, engine.ledger())
            : engine.allocate(layout, topSizes);
    if (storage == null) {
      return null;
    }
    var tree = new SplitTree(storage, planted, world.size, world.rank, thresholds.small());
    if (!tree.charge(RowSet.NONE)) {
      storage.free();
      return null;
    }
    return tree;
  }

  private static void free(@Nullable SplitTree tree) {
    if (tree != null) {
      tree.storage.free();
    }
  }

  private boolean isTrueEverywhere(boolean own) {
    return Arrays.stream(world.meet(own ? 1 : 0, 0).flags()).allMatch(flag -> flag != 0);
  }

  /** A tree in the user's memory is first met in a launch, which every process makes. */
  SplitTree of(Storage storage) {
    return trees.computeIfAbsent(
        storage,
        _ -> new SplitTree(storage, planted++, world.size, world.rank, thresholds.small()));
  }

  /** Null for a tree in the user's memory that no launch has met. */
  @Nullable SplitTree find(Storage storage) {
    return trees.get(storage);
  }

  /** Forgets a tree that is being freed, and says whether it was the last. */
  boolean fell(Storage storage) {
    if (trees.remove(storage) instanceof SplitTree tree) {
      tree.sums.values().forEach(Storage::free);
    }
    return trees.isEmpty();
  }

  private void forgetCopies() {
    trees.values().forEach(tree -> tree.forget(tree.all()));
  }

  /** Starts to get each process some rows; null if all have theirs. It is part of a step. */
  @Nullable Fetch begin(Map<SplitTree, RowSet[]> needs) {
    Map<SplitTree, RowSet[]> missing = Fetch.missing(needs);
    if (missing.isEmpty()) {
      return null;
    }
    boolean grows =
        missing.entrySet().stream().anyMatch(each -> each.getKey().wouldGrow(each.getValue()));
    if (grows && !isTrueEverywhere(charge(missing))) {
      forgetCopies();
      Map<SplitTree, RowSet[]> all = Fetch.missing(needs);
      world.attempt(() -> requireRoom(all));
      missing = all;
    }
    return new Fetch(world, missing);
  }

  private boolean charge(Map<SplitTree, RowSet[]> more) {
    return more.entrySet().stream()
        .allMatch(each -> each.getKey().charge(each.getValue()[world.rank]));
  }

  private void requireRoom(Map<SplitTree, RowSet[]> more) {
    if (!charge(more)) {
      throw engine
          .ledger()
          .exhausted("the rows that process " + world.rank + " needs from the others");
    }
  }

  void fetch(Map<SplitTree, RowSet[]> needs) {
    if (begin(needs) instanceof Fetch fetch) {
      finish(fetch, needs);
    }
  }

  /**
   * If it fails, as it does when pools are short, it is tried once more without any other copies.
   */
  void finish(Fetch fetch, Map<SplitTree, RowSet[]> needs) {
    try {
      fetch.finish();
    } catch (IllegalStateException agreed) {
      if (world.hasEnded() || !fetch.mayFail()) {
        throw agreed;
      }
      forgetCopies();
      Objects.requireNonNull(begin(needs)).finish();
    }
  }

  /** Gets every process the same rows. */
  void fetch(SplitTree tree, RowSet rows) {
    fetch(Map.of(tree, rows.times(world.size)));
  }

  /** About how large a tree is in all. It is part of a step. */
  double bytes(SplitTree tree) {
    long own = tree.linkedBytes();
    double share =
        (double) tree.owned(world.rank).size()
            / (double) Math.max(tree.valid(world.rank).size(), 1);
    long linked =
        tree.hasPools()
            ? Arrays.stream(world.meet(0, (long) (share * (double) own)).values()).sum()
            : 0;
    return (double) (tree.storage.topBytes() + linked);
  }

  /** Cuts a sparse tree anew if that pays, and moves its slabs to their homes. */
  void balance(SplitTree tree) {
    int[] cuts = tree.balance.cuts(tree, world);
    if (cuts != null) {
      RowSet before = tree.owned(world.rank);
      tree.recut(cuts);
      fetch(Map.of(tree, tree.homes()));
      tree.written(tree.homes());
      tree.trim(true);
      world.attempt(tree.home(world.rank).containsAll(before) ? () -> {} : tree::compact);
    }
  }

  /** Balances the sparse trees that every process has. The collector may have freed one on some. */
  void balanceAll() {
    List<SplitTree> own = trees.values().stream().filter(SplitTree::isSparse).toList();
    var numbers = ByteBuffer.allocate(own.size() * Long.BYTES);
    own.forEach(tree -> numbers.putLong(tree.number));
    Map<Long, Integer> holders = new HashMap<>();
    for (byte[] bytes : world.share(numbers.array())) {
      for (var in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
        holders.merge(in.getLong(), 1, Integer::sum);
      }
    }
    own.stream()
        .filter(tree -> holders.getOrDefault(tree.number, 0) == world.size)
        .forEach(this::balance);
  }
}
