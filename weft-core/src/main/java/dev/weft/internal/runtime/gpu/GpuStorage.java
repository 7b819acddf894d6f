package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.PoolHeader;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.Storage;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tree in one buffer of a GPU: its pools' headers, its base, and then its chunks and tables. */
final class GpuStorage extends Storage {
  /** A few bytes past any cell can be read. */
  private static final int SLACK = 64;

  private final DeviceParts context;
  private final Mirror mirror;
  private final long base;
  private final List<Pool> pools = new ArrayList<>();
  private final Map<NodeLayout, Table> tables = new HashMap<>();
  private final Map<NodeLayout, Entries> entries = new HashMap<>();
  private long activity;
  private long activitySeen;

  private GpuStorage(
      DeviceParts context, TreeLayout layout, int[] topSizes, Ledger ledger, Mirror mirror) {
    super(layout, topSizes, ledger);
    this.context = context;
    this.mirror = mirror;
    base = base(layout);
    for (int pool = 0; pool < layout.pools(); pool++) {
      pools.add(new Pool(this, pool, blockBytes(pool), mostBlocks(pool)));
      if (layout.ownerOfPool(pool).kind() == NodeKind.HASH) {
        tables.put(layout.ownerOfPool(pool), new Table(this, layout.ownerOfPool(pool)));
      }
    }
  }

  /** A zeroed tree, or null if memory is exhausted. */
  static @Nullable GpuStorage allocate(
      DeviceParts context, TreeLayout layout, int[] topSizes, Ledger ledger) {
    long bytes =
        base(layout) + layout.topOffset() + Struct.align(topBytes(layout, topSizes), 64) + SLACK;
    if (layout.pools() > 0 && bytes > PoolHeader.REACH) {
      throw tooLarge();
    } else if (!ledger.charge(bytes)) {
      return null;
    }
    Gpu.Buffer buffer = null;
    try {
      buffer = context.gpu().allocate(bytes);
    } finally {
      var _ = ledger.charge(buffer == null ? -bytes : 0);
    }
    return buffer == null
        ? null
        : new GpuStorage(
            context, layout, topSizes, ledger, new Mirror(context.gpu(), buffer, bytes));
  }

  private static IllegalStateException tooLarge() {
    return new IllegalStateException(
        String.format(
            Locale.ROOT,
            "Out of device memory: on a GPU, a tree with pointer, hash or dynamic nodes can have %,d bytes; split it",
            PoolHeader.REACH));
  }

  /** The top container starts on a cache line. */
  private static long base(TreeLayout layout) {
    return Struct.align(layout.topOffset() + (long) PoolHeader.BYTES * layout.pools(), 128)
        - layout.topOffset();
  }

  DeviceParts context() {
    return context;
  }

  /** Gives a kernel this tree as one of its bases. */
  void bind(Call call, int number, boolean written) {
    call.bind(number, written ? buffer() : mirror.forReading(), base);
  }

  /** The buffer, for a use that may change it. */
  Gpu.Buffer buffer() {
    if (!tables.isEmpty()) {
      tables.values().forEach(Table::forget);
    }
    return mirror.forWriting();
  }

  long bytes() {
    return mirror.bytes();
  }

  /** The position of more zeroed bytes, which start on a cache line; zero if there is no room. */
  long extend(long more) {
    long added = Struct.align(more, 64);
    long position = bytes() - base - SLACK;
    if (added > PoolHeader.REACH - bytes() || !ledger().charge(added)) {
      return 0;
    }
    boolean grown = mirror.grow(bytes() + added);
    var _ = ledger().charge(grown ? 0 : -added);
    return grown ? position : 0;
  }

  List<Pool> pools() {
    return pools;
  }

  @Nullable Table tableOf(NodeLayout node) {
    return tables.get(node);
  }

  private Table table(NodeLayout node) {
    return Objects.requireNonNull(tables.get(node));
  }

  /** The listing of a traversal's entries, for a node of any tree with this layout. */
  Entries entries(Traversal traversal) {
    NodeLayout node = layout().nodes().get(traversal.node().id());
    return entries.computeIfAbsent(node, _ -> new Entries(this, node.traversal()));
  }

  /** Changes whenever some cell's activity may have. */
  long activity() {
    return activity;
  }

  int word(long position) {
    return (int) read(position, Scalar.I32);
  }

  void setWord(long position, long word) {
    write(position, Scalar.I32, word);
  }

  private long address(long position, long bytes, boolean writing) {
    context.queue().settle();
    return mirror.address(base + position, bytes, writing);
  }

  @Override
  public long base() {
    return base;
  }

  @Override
  public @Nullable MemorySegment wrapped() {
    return null;
  }

  @Override
  public long read(long position, Scalar scalar) {
    return Raw.load(Raw.ALL, address(position, scalar.bytes(), false), scalar);
  }

  @Override
  public void write(long position, Scalar scalar, long bits) {
    Raw.store(Raw.ALL, address(position, scalar.bytes(), true), scalar, bits);
  }

  @Override
  public MemorySegment view(long position, long bytes, boolean writing) {
    return Raw.ALL.asSlice(address(position, bytes, writing), bytes);
  }

  /** Whole words go straight between the segment and the device. */
  @Override
  public void copy(long position, MemorySegment outside, boolean inward) {
    context.queue().settle();
    long direct = position % 4 == 0 ? outside.byteSize() & -4 : 0;
    if (direct > 0 && inward) {
      context.gpu().write(buffer(), base + position, outside.asSlice(0, direct));
    } else if (direct > 0) {
      context.gpu().read(mirror.forReading(), base + position, outside.asSlice(0, direct));
    }
    if (direct < outside.byteSize()) {
      super.copy(position + direct, outside.asSlice(direct), inward);
    }
  }

  @Override
  protected long decode(long word) {
    return 8 * (word & 0xFFFFFFFFL);
  }

  /** The position that the link at a position leads to. */
  long follow(long position) {
    return decode(word(position));
  }

  @Override
  protected long activate(int pool, long position) {
    noteChange();
    return pools.get(pool).claim(position);
  }

  @Override
  protected long activate(Level level, long container, int[] index) {
    long entry = table(level.node()).insert(level, container, index);
    return entry == 0 ? 0 : activate(level.node().firstPool(), entry);
  }

  @Override
  protected long find(Level level, long container, int[] index) {
    return follow(table(level.node()).find(level, container, index));
  }

  @Override
  protected void vacate(Level level, long container, int[] index) {
    setWord(table(level.node()).find(level, container, index), 0);
  }

  @Override
  protected void forEachKey(NodeLayout node, long container, KeyVisitor visitor) {
    for (long entry : table(node).entriesOf(container)) {
      visitor.visit(table(node).ownKey(entry), follow(entry));
    }
  }

  @Override
  protected void releaseTable(NodeLayout node, long container) {
    table(node).entriesOf(container).forEach(entry -> setWord(entry, 0));
  }

  @Override
  protected void recycle(int pool, long link) {
    zero(link + PoolHeader.OWNER, blockBytes(pool) - PoolHeader.OWNER);
  }

  @Override
  protected boolean reserve(int pool, long blocks) {
    context.queue().settle();
    long possible = Math.min(blocks, mostBlocks(pool));
    Table table = tableOf(layout().ownerOfPool(pool));
    return pools.get(pool).reserve(possible) && (table == null || table.reserve(possible));
  }

  @Override
  protected void noteChange() {
    activity++;
  }

  @Override
  protected boolean takeChange() {
    context.queue().settle();
    boolean changed = activitySeen != activity;
    activitySeen = activity;
    return changed;
  }

  @Override
  public void deactivateAll(NodeLayout node) {
    context.queue().admit();
    Chores.deactivateAll(this, node);
    noteChange();
  }

  @Override
  public long linkedBytes(NodeLayout node) {
    context.queue().settle();
    Table table = tableOf(node);
    return (table == null ? 0 : table.bytes())
        + pools.subList(node.firstPool(), node.firstPool() + node.poolCount()).stream()
            .mapToLong(Pool::bytes)
            .sum();
  }

  @Override
  public void trim() {
    context.queue().drain();
    entries.values().forEach(Entries::free);
    entries.clear();
    super.trim();
  }

  /** A step that is queued may have to be submitted again, and would need the tree for that. */
  @Override
  public void free() {
    trim();
    var _ = ledger().charge(-bytes());
    mirror.free();
  }
}
