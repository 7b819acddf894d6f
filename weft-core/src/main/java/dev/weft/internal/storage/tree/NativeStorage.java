package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.TreeLayout;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A tree in the host's own memory, whose pools grow by chunks that lie anywhere. */
public final class NativeStorage extends Storage {
  /**
   * Zero while a tree that has only been {@link #reserve(TreeLayout, int[], Ledger) reserved} is
   * not in use.
   */
  private long base;

  private @Nullable MemorySegment wrapped;
  private @Nullable Loans loans;

  /** Where the header and the top container lie, if it was {@link #map}ped. */
  private @Nullable Pages pages;

  /** The bytes of those that count as in use. */
  private long held;

  private final long[] key = new long[4];

  private NativeStorage(
      TreeLayout layout,
      int[] topSizes,
      Ledger ledger,
      long base,
      @Nullable MemorySegment wrapped) {
    super(layout, topSizes, ledger);
    this.base = base;
    this.wrapped = wrapped;
  }

  /** A zeroed tree, or null if memory is exhausted. */
  public static @Nullable NativeStorage allocate(TreeLayout layout, int[] topSizes, Ledger ledger) {
    var storage = new NativeStorage(layout, topSizes, ledger, 0, null);
    return storage.claim() ? storage : null;
  }

  /**
   * The same for a dense tree, which counts as in use at once, but gets its memory only when the
   * host or a kernel first needs that.
   */
  public static @Nullable NativeStorage reserve(TreeLayout layout, int[] topSizes, Ledger ledger) {
    var storage = new NativeStorage(layout, topSizes, ledger, 0, null);
    return ledger.charge(storage.charge()) ? storage : null;
  }

  /**
   * The same for a tree of which only some rows will be used. Its top container counts as in use
   * only as far as {@link #hold} says.
   */
  public static @Nullable NativeStorage map(TreeLayout layout, int[] topSizes, Ledger ledger) {
    var storage = new NativeStorage(layout, topSizes, ledger, 0, null);
    // The second stagger is for reads past the end.
    Pages pages = Pages.reserve(storage.charge() + layout.topOffset() + 2 * Heap.STAGGER);
    if (pages == null) {
      return null;
    }
    ledger.expect(Long.MAX_VALUE);
    storage.pages = pages;
    storage.begin(pages.address + (Heap.stagger(pages.address) & -64));
    return storage;
  }

  /** Counts so many bytes of a mapped tree's top container as in use, if they fit. */
  public boolean hold(long bytes) {
    boolean fits = ledger().charge(bytes - held);
    held = fits ? bytes : held;
    return fits;
  }

  @Nullable Pages pages() {
    return pages;
  }

  private long end() {
    return layout().topOffset() + topBytes();
  }

  private long charge() {
    return Header.bytes(layout().pools()) + topBytes() + Touched.bytes(layout(), end());
  }

  private boolean claim() {
    ledger().expect(layout().pools() == 0 ? charge() : Long.MAX_VALUE);
    long start = Heap.claim(ledger().address(), charge() + layout().topOffset(), charge());
    if (start == 0) {
      return false;
    }
    begin(start);
    return true;
  }

  private void begin(long start) {
    base = start + Header.bytes(layout().pools());
    Raw.set(base + Header.LEDGER, ledger().address());
    Raw.set(base + Header.MARKS, Touched.bytes(layout(), end()) == 0 ? 0 : end());
    createPools();
  }

  private void createPools() {
    for (int pool = 0; pool < layout().pools(); pool++) {
      Pools.create(pool(pool), blockBytes(pool), mostBlocks(pool));
    }
  }

  /** Whether it has its memory. */
  public boolean isStored() {
    return base != 0 || wrapped != null;
  }

  /** Its {@link #base}, once it has its memory. */
  public long store() {
    if (!isStored()) {
      var _ = ledger().charge(-charge());
      if (!claim()) {
        var _ = ledger().charge(charge());
        throw ledger().exhausted(String.format(Locale.ROOT, "a tree of %,d bytes", topBytes()));
      }
    }
    return base;
  }

  /** A dense tree over the caller's memory. It has no header. */
  public static NativeStorage wrap(
      TreeLayout layout, int[] sizes, Ledger ledger, MemorySegment memory) {
    return new NativeStorage(layout, sizes, ledger, memory.address(), memory);
  }

  /**
   * Lends some bytes of a dense tree. From then on the tree counts as {@link #wrapped}, since the
   * borrower may change it unseen, or wrap a second field around it.
   */
  public MemorySegment lend(long position, long bytes, Arena arena) {
    if (wrapped == null) {
      wrapped = Raw.ALL.asSlice(store(), end());
      loans = new Loans(freeing());
    }
    MemorySegment memory = wrapped.asSlice(position, bytes);
    return loans == null ? memory : loans.lend(memory, arena);
  }

  /** What frees the header and the top container. It does not refer to this tree. */
  private Runnable freeing() {
    if (pages != null) {
      return pages::free;
    }
    long allocation = Heap.original(start());
    return () -> Libc.free(allocation);
  }

  private void discharge() {
    if (pages != null) {
      var _ = hold(0);
    } else {
      Heap.discharge(ledger().address(), start());
    }
  }

  /** The address of the allocation that holds the header and the top container. */
  private long start() {
    return base - Header.bytes(layout().pools());
  }

  @Override
  public long base() {
    return base;
  }

  @Override
  public @Nullable MemorySegment wrapped() {
    return wrapped;
  }

  @Override
  public long read(long position, Scalar scalar) {
    return wrapped == null
        ? Raw.load(Raw.ALL, store() + position, scalar)
        : Raw.load(wrapped, position, scalar);
  }

  @Override
  public void write(long position, Scalar scalar, long bits) {
    if (wrapped == null) {
      Raw.store(Raw.ALL, store() + position, scalar, bits);
    } else {
      Raw.store(wrapped, position, scalar, bits);
    }
  }

  @Override
  public MemorySegment view(long position, long bytes, boolean writing) {
    return wrapped == null
        ? Raw.ALL.asSlice(store() + position, bytes)
        : wrapped.asSlice(position, bytes);
  }

  @Override
  protected long decode(long word) {
    return word;
  }

  @Override
  void forEachLinked(NodeLayout node, long container, Touched.Visitor visitor) {
    long marks = marks(node);
    if (marks == 0) {
      super.forEachLinked(node, container, visitor);
    } else {
      Touched.forEach(this, marks, visitor);
    }
  }

  /** The position of a node's {@link Touched} marks, or zero if it has none. */
  private long marks(NodeLayout node) {
    return node.isTop() ? Raw.get(store() + Header.MARKS) : 0;
  }

  private long pool(int number) {
    return base + Header.pool(number);
  }

  @Override
  protected long activate(int pool, long position) {
    return Pools.activate(base, Header.pool(pool), position);
  }

  @Override
  protected long activate(Level level, long container, int[] index) {
    long pool = Header.pool(level.node().firstPool());
    long link =
        Hashes.activate(
            base, pool, container, packKey(level, index), key[0], key[1], key[2], key[3]);
    // No kernel is reading a table that this outgrew, so it can go at once.
    sweep();
    return link;
  }

  @Override
  protected long find(Level level, long container, int[] index) {
    return Hashes.find(base, container, packKey(level, index), key[0], key[1], key[2], key[3]);
  }

  @Override
  protected void vacate(Level level, long container, int[] index) {
    Hashes.vacate(base, container, packKey(level, index), key[0], key[1], key[2], key[3]);
  }

  /** Fills in {@link #key}, and returns how many of its words count. */
  private int packKey(Level level, int[] index) {
    Arrays.fill(key, 0);
    for (int d = 0; d < level.digits().size(); d++) {
      key[d / 2] |= (long) level.digits().get(d).of(index) << (d % 2 * 32);
    }
    return level.node().keyWords();
  }

  @Override
  protected void forEachKey(NodeLayout node, long container, KeyVisitor visitor) {
    forEachEntry(node, base + link(container), visitor);
  }

  private static void forEachEntry(NodeLayout node, long table, KeyVisitor visitor) {
    for (long number = 0; number < Hashes.capacity(table); number++) {
      long entry = Hashes.entry(table, node.keyWords(), number);
      if (Hashes.link(entry) != 0) {
        int[] own = new int[node.path().getLast().digits().size()];
        Arrays.setAll(own, digit -> Hashes.coordinate(entry, digit));
        visitor.visit(own, Hashes.link(entry));
      }
    }
  }

  @Override
  protected void releaseTable(NodeLayout node, long container) {
    if (link(container) != 0) {
      Heap.free(base, base + link(container));
    }
  }

  @Override
  protected void recycle(int pool, long link) {
    Pools.recycle(base, pool(pool), link);
  }

  @Override
  protected boolean reserve(int pool, long blocks) {
    return Pools.reserve(base, pool(pool), blocks);
  }

  @Override
  protected void noteChange() {
    Header.noteChange(store());
  }

  @Override
  protected boolean takeChange() {
    boolean changed = wrapped == null && Raw.get(store() + Header.CHANGED) != 0;
    if (changed) {
      Raw.set(base + Header.CHANGED, 0);
    }
    return changed;
  }

  /** Recycles what the last launch dropped or outgrew. */
  public void sweep() {
    if (layout().pools() == 0) {
      return;
    }
    long log = Raw.get(base + Header.LOG);
    for (long entry = 0; entry < Raw.get(base + Header.LOG_LENGTH); entry++) {
      long link = Raw.get(log + 16 * entry);
      int tag = (int) Raw.get(log + 16 * entry + 8);
      if (tag < 0) {
        NodeLayout node = layout().nodes().get(~tag);
        forEachEntry(
            node,
            base + link,
            (_, block) -> Recycling.releaseBlock(this, node, node.firstPool(), block));
        Heap.free(base, base + link);
      } else {
        Recycling.releaseBlock(this, layout().ownerOfPool(tag), tag, link);
      }
    }
    Raw.set(base + Header.LOG_LENGTH, 0);
    for (long next = Raw.get(base + Header.OUTGROWN); next != 0; ) {
      long table = next;
      next = Raw.get(table + Heap.CHAIN);
      Heap.free(base, table);
    }
    Raw.set(base + Header.OUTGROWN, 0);
  }

  @Override
  public void deactivateAll(NodeLayout node) {
    if (node.kind() == NodeKind.DENSE) {
      node.children().forEach(this::deactivateAll);
      return;
    }
    // Every block of these pools goes, so only tables have to be found one by one.
    boolean tables = hasTables(node);
    Containers.of(
        this,
        node,
        (container, _) -> {
          if (tables) {
            NodeStorage.of(node).release(this, node, container);
          }
          // Zeroing the rows that a mapped tree does not use would give them memory.
          if (pages == null || node.isTop() || !isZero(node, container)) {
            NodeStorage.of(node).zero(this, node, container);
          }
        });
    long marks = marks(node);
    if (marks != 0) {
      zero(marks, Touched.bytes(layout(), marks));
    }
    emptyPools(node);
    noteChange();
  }

  private boolean isZero(NodeLayout node, long container) {
    boolean[] isZero = {true};
    WordScan.forEachNonZero(
        this, container, node.containerBytes(cells(node)) / 8, (_, _) -> isZero[0] = false);
    return isZero[0];
  }

  /** Deactivates every sparse cell, and frees the memory of the pools. */
  public void releasePools() {
    deactivateAll(layout().top());
    while (Raw.get(base + Header.ALLOCATIONS) != 0) {
      Heap.free(base, Raw.get(base + Header.ALLOCATIONS));
    }
    Raw.zero(start(), base + Header.pool(-1) - start());
    createPools();
  }

  private static boolean hasTables(NodeLayout node) {
    return node.kind() == NodeKind.HASH
        || node.children().stream().anyMatch(NativeStorage::hasTables);
  }

  private void emptyPools(NodeLayout node) {
    for (int p = 0; p < node.poolCount(); p++) {
      Pools.empty(pool(node.firstPool() + p));
    }
    node.children().forEach(this::emptyPools);
  }

  @Override
  public long linkedBytes(NodeLayout node) {
    long[] bytes = {0};
    for (int p = 0; p < node.poolCount(); p++) {
      bytes[0] += Pools.bytes(pool(node.firstPool() + p));
    }
    if (node.kind() == NodeKind.HASH) {
      Containers.of(
          this,
          node,
          (container, _) ->
              bytes[0] +=
                  link(container) == 0 ? 0 : Hashes.bytes(base + link(container), node.keyWords()));
    }
    return bytes[0];
  }

  /**
   * The bytes of the blocks that it has taken since it was last empty. It does not depend on what
   * it held before.
   */
  public long takenBytes() {
    long bytes = 0;
    for (int p = 0; p < layout().pools(); p++) {
      bytes += Pools.takenBytes(pool(p));
    }
    return bytes;
  }

  @Override
  public void free() {
    trim();
    if (loans != null) {
      discharge();
      loans.finish();
      return;
    } else if (wrapped != null) {
      return;
    } else if (!isStored()) {
      var _ = ledger().charge(-charge());
      return;
    }
    long ledger = ledger().address();
    for (long next = Raw.get(base + Header.ALLOCATIONS); next != 0; ) {
      long allocation = next;
      next = Raw.get(allocation + Heap.NEXT);
      Heap.refund(ledger, allocation);
    }
    if (Raw.get(base + Header.LOG) != 0) {
      Heap.refund(ledger, Raw.get(base + Header.LOG));
    }
    discharge();
    freeing().run();
  }
}
