package dev.weft.internal.runtime.mpi;

import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.RowTransfer;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.TreeRows;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Which process has which {@link TreeRows} of a tree. Every process keeps the same record, and
 * changes it at the same steps, so none has to ask where anything is.
 *
 * <p>Each slab has one <em>owner</em>, whose copy is the true one: the process that last wrote it.
 * Others may hold <em>valid</em> copies of its rows. It also has a <em>home</em>: the process that
 * loops over it, and that takes the changes which several processes make to it in one launch. Homes
 * are consecutive, and usually the owners.
 */
final class SplitTree {
  /** Stale rows are freed once they have been of no use for so many writes. */
  private static final int PATIENCE = 4;

  /** Pools of which more than this is in use are not worth compacting. */
  private static final double MOST_USED = 0.45;

  final Storage storage;
  final TreeRows rows;

  /** It is the same on every process. */
  final long number;

  /** The trees in which this process sums what it adds to this one, by their layouts. */
  final Map<String, Storage> sums = new HashMap<>();

  final Balance balance = new Balance();

  /** Whether nothing has used it since all its cells were deactivated. */
  boolean isCleared;

  private final int rank;
  private final boolean isSmall;
  private final RowSet[] owned;
  private final RowSet[] valid;

  /** The slabs that take memory, as rows. */
  private final RowSet[] resident;

  /** The first slab of each home, and then the number of slabs. */
  private int[] cuts = {};

  private long shape;
  private RowSet everywhere;
  private int idleWrites;

  /** A tree of zeros; or one that the user can reach, and every process therefore has whole. */
  SplitTree(Storage storage, long number, int size, int rank, long small) {
    isSmall = storage.layout().pools() == 0 && storage.topBytes() < small;
    this.storage = storage;
    this.number = number;
    this.rank = rank;
    rows = new TreeRows(storage);
    recut(evenCuts(rows.slabs(), size));
    owned = homes();
    boolean whole = isReplicated() || isSmall();
    valid = whole ? all().times(size) : owned.clone();
    resident = valid.clone();
    everywhere = (whole || size == 1) ? all() : RowSet.NONE;
  }

  static int[] evenCuts(int count, int parts) {
    int[] cuts = new int[parts + 1];
    Arrays.setAll(cuts, p -> (int) Math.ceilDiv((long) count * p, parts));
    return cuts;
  }

  RowSet all() {
    return RowSet.of(0, rows.count());
  }

  /** Whether every process must have all of it between steps. */
  boolean isReplicated() {
    return storage.wrapped() != null;
  }

  boolean isSmall() {
    return isSmall;
  }

  /** Whether it may run out of memory when cells are activated. */
  boolean hasPools() {
    return storage.layout().pools() > 0;
  }

  boolean isSparse() {
    return storage.layout().nodes().stream().anyMatch(node -> !node.isAlwaysActive());
  }

  /** The caller must not change them. */
  int[] cuts() {
    return cuts;
  }

  void recut(int[] moved) {
    cuts = moved;
    shape = Arrays.stream(moved).asLongStream().reduce(storage.topBytes(), RandomStream::absorb);
  }

  /** Shares out evenly the slabs from the first of some to the last. */
  void recutAcross(RowSet slabs) {
    int first = slabs.start() / rows.perSlab();
    int[] moved = evenCuts(slabs.end() / rows.perSlab() - first, valid.length);
    Arrays.setAll(moved, p -> p == 0 ? 0 : p == valid.length ? rows.slabs() : first + moved[p]);
    recut(moved);
  }

  /** A hash of its size and its cuts. */
  long shape() {
    return shape;
  }

  RowSet home(int process) {
    return RowSet.of(cuts[process] * rows.perSlab(), cuts[process + 1] * rows.perSlab());
  }

  RowSet[] homes() {
    var homes = new RowSet[cuts.length - 1];
    Arrays.setAll(homes, this::home);
    return homes;
  }

  int homeOf(int slab) {
    int process = 0;
    for (int past = cuts.length - 1; past - process > 1; ) {
      int middle = (process + past) >>> 1;
      process = cuts[middle] <= slab ? middle : process;
      past = cuts[middle] <= slab ? past : middle;
    }
    return process;
  }

  RowSet owned(int process) {
    return owned[process];
  }

  RowSet valid(int process) {
    return valid[process];
  }

  /** The rows that are valid on every process. */
  RowSet everywhere() {
    return everywhere;
  }

  /** The rows of a node's cells from one coordinate up to another. */
  RowSet rowsOf(NodeLayout node, long from, long to) {
    return RowSet.of(rows.firstRow(node, from), rows.endRow(node, to));
  }

  RowSet slabsOf(RowSet some) {
    return some.roundedOut(rows.perSlab());
  }

  /** Whether some process needs more memory to hold some rows. */
  boolean wouldGrow(RowSet[] more) {
    for (int p = 0; rows.isMapped() && p < more.length; p++) {
      if (!resident[p].containsAll(more[p])) {
        return true;
      }
    }
    return false;
  }

  /** Counts this process's slabs and some more rows as in use, if they fit. */
  boolean charge(RowSet more) {
    RowSet wanted = resident[rank].plus(slabsOf(more));
    boolean fits =
        !rows.isMapped()
            || ((NativeStorage) storage).hold(rows.topBytes(wanted.size() / rows.perSlab()));
    if (fits) {
      wanted.forEach((from, to) -> rows.expect(from / rows.perSlab(), to / rows.perSlab()));
    }
    return fits;
  }

  /** Each process is about to receive some rows. */
  void expect(RowSet[] more) {
    for (int p = 0; p < more.length; p++) {
      RowSet slabs = slabsOf(more[p]);
      resident[p] = resident[p].plus(slabs);
      idleWrites = isMuch(slabs) ? 0 : idleWrites;
    }
  }

  /** Each process now has a copy of some rows. */
  void received(RowSet[] more) {
    Arrays.setAll(valid, p -> valid[p].plus(more[p]));
    findEverywhere();
  }

  /** Each process has written some whole slabs, of which it had valid copies. No two share one. */
  void written(RowSet[] slabs) {
    written(slabs, RowSet.NONE.times(slabs.length));
  }

  /** The same, where each has also computed some of the others' rows for itself. */
  void written(RowSet[] slabs, RowSet[] copies) {
    RowSet all = RowSet.union(slabs);
    if (all.isEmpty()) {
      return;
    }
    for (int p = 0; p < slabs.length; p++) {
      owned[p] = owned[p].minus(all).plus(slabs[p]);
      valid[p] = valid[p].minus(all).plus(slabs[p]).plus(copies[p]);
    }
    findEverywhere();
    balance.changed();
    if (++idleWrites == PATIENCE) {
      idleWrites = 0;
      trim(false);
    }
  }

  void writtenByOwners() {
    written(owned.clone());
  }

  private void findEverywhere() {
    everywhere = all();
    for (int p = 0; p < valid.length && !everywhere.isEmpty(); p++) {
      everywhere = everywhere.within(valid[p]);
    }
  }

  /** Gives up the copies of some rows, and their memory. */
  void forget(RowSet some) {
    if (!isReplicated() && !isSmall()) {
      Arrays.setAll(valid, p -> valid[p].minus(some).plus(owned[p]));
      findEverywhere();
      trim(true);
    }
  }

  /**
   * Gives up the copies that a process does not need now, where they may be large. So a series of
   * launches that each read another part does not gather the whole.
   */
  void keepOnly(RowSet[] needed) {
    for (int p = 0; p < valid.length; p++) {
      RowSet idle = valid[p].minus(owned[p]).minus(needed[p]);
      valid[p] = (hasPools() || isMuch(idle)) ? valid[p].minus(idle) : valid[p];
    }
    findEverywhere();
    trim(true);
  }

  private boolean isMuch(RowSet some) {
    return some.size() * 8 * valid.length > rows.count();
  }

  /** The bytes in this process's pools and tables. */
  long linkedBytes() {
    return storage.layout().nodes().stream().mapToLong(storage::linkedBytes).sum();
  }

  /** Pools keep the blocks that have gone. If those are most of them, the tree is built again. */
  void compact() {
    if (!(storage instanceof NativeStorage own) || !hasPools()) {
      return;
    }
    var parcel = new Parcel();
    try {
      valid[rank].forEach((from, to) -> RowTransfer.copy(rows, from, to, parcel, false));
      if ((double) parcel.seal() < MOST_USED * (double) linkedBytes()) {
        own.releasePools();
        parcel.rewind();
        valid[rank].forEach((from, to) -> RowTransfer.copy(rows, from, to, parcel, true));
      }
    } finally {
      parcel.free();
    }
  }

  /** Frees the slabs that are not valid, if there are many, or whatever their number. */
  void trim(boolean always) {
    for (int p = 0; p < valid.length && !isReplicated() && !isSmall(); p++) {
      RowSet stale = resident[p].minus(slabsOf(valid[p]));
      if (!stale.isEmpty() && (always || isMuch(stale))) {
        resident[p] = resident[p].minus(stale);
        if (p == rank) {
          stale.forEach((from, to) -> rows.discard(from / rows.perSlab(), to / rows.perSlab()));
          var _ = charge(RowSet.NONE);
        }
      }
    }
  }
}
