package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.Keys;
import dev.weft.internal.lower.simt.PoolHeader;
import dev.weft.internal.lower.simt.Scrambling;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The host's side of a hash node's table on a GPU, which {@link Keys} describes. */
final class Table {
  private static final int SMALLEST = 16;
  private static final int LARGEST = 1 << 30;

  private final GpuStorage tree;
  private final NodeLayout node;
  private final long header;
  private final int entryBytes;
  private long position;
  private int room;

  /** The active entries by their container's position, from when they were last all looked at. */
  private @Nullable Map<Long, List<Long>> byContainer;

  Table(GpuStorage tree, NodeLayout node) {
    this.tree = tree;
    this.node = node;
    header = PoolHeader.of(node.firstPool());
    entryBytes = Keys.entryBytes(node.rank());
  }

  long position() {
    return position;
  }

  /** How many entries there are. */
  int room() {
    return room;
  }

  long bytes() {
    return (long) room * entryBytes;
  }

  /** Keys may have been added. */
  void forget() {
    byContainer = null;
  }

  private int[] key(Level level, long container, int[] index) {
    int[] key = new int[1 + node.rank()];
    Arrays.setAll(key, w -> w == 0 ? tree.word(container) : level.whole().get(w - 1).of(index) + 1);
    return key;
  }

  /** The position of a key's entry, or the complement of that of an unused one, or else zero. */
  private long search(int[] key) {
    int hash = Arrays.stream(key).reduce(0, Scrambling::absorb);
    for (int attempt = 0; attempt < PoolHeader.TRIES && room > 0; attempt++) {
      long entry = position + (long) Scrambling.entry(hash, attempt, room - 1) * entryBytes;
      if (tree.word(entry + Keys.KEY) == 0) {
        return ~entry;
      }
      int same = 0;
      while (same < key.length && tree.word(entry + Keys.KEY + 4L * same) == key[same]) {
        same++;
      }
      if (same == key.length) {
        return entry;
      }
    }
    return 0;
  }

  /** The position of the entry of an index's key, or zero. */
  long find(Level level, long container, int[] index) {
    return Math.max(search(key(level, container, index)), 0);
  }

  /** The same, for an entry that is made if need be; zero if memory is exhausted. */
  long insert(Level level, long container, int[] index) {
    forget();
    if (tree.word(container) == 0) {
      int last = tree.word(header + PoolHeader.IDS);
      tree.setWord(header + PoolHeader.IDS, last + 2L);
      tree.setWord(container, last + 3L);
    }
    int[] key = key(level, container, index);
    long entry = search(key);
    for (int least = 0; entry == 0; least = 2 * room) {
      if (!rebuild(1, least)) {
        return 0;
      }
      entry = search(key);
    }
    entry = entry < 0 ? ~entry : entry;
    tree.setWord(entry + Keys.CONTAINER, container / 8);
    for (int w = 0; w < key.length; w++) {
      tree.setWord(entry + Keys.KEY + 4L * w, key[w]);
    }
    return entry;
  }

  private LongStream activeEntries() {
    return LongStream.range(0, room)
        .map(number -> position + number * entryBytes)
        .filter(entry -> tree.word(entry + Keys.LINK) != 0);
  }

  /** The positions of a container's active entries. */
  List<Long> entriesOf(long container) {
    if (tree.word(container) == 0) {
      return List.of();
    }
    Map<Long, List<Long>> known = byContainer;
    if (known == null) {
      known =
          activeEntries()
              .boxed()
              .collect(Collectors.groupingBy(entry -> tree.follow(entry + Keys.CONTAINER)));
      byContainer = known;
    }
    return known.getOrDefault(container, List.of()).stream()
        .filter(entry -> tree.word(entry + Keys.LINK) != 0)
        .toList();
  }

  /** An entry's coordinates on the node's own axes. */
  int[] ownKey(long entry) {
    int[] index = new int[node.rank()];
    Arrays.setAll(index, axis -> tree.word(entry + Keys.KEY + 4L * (axis + 1)) - 1);
    return node.path().getLast().digits().stream().mapToInt(digit -> digit.of(index)).toArray();
  }

  boolean reserve(long keys) {
    return 2 * keys <= room || rebuild(0, 2 * keys);
  }

  /** Makes room for about so many more keys, or says that memory is exhausted. */
  boolean grow(long missing) {
    boolean crowded =
        LongStream.range(0, room).noneMatch(number -> isVacated(position + number * entryBytes));
    return rebuild(missing, crowded ? 2L * room : 0);
  }

  private boolean isVacated(long entry) {
    return tree.word(entry + Keys.KEY) != 0 && tree.word(entry + Keys.LINK) == 0;
  }

  /**
   * Leaves out the deactivated keys, in a table that with the missing ones is at most half full.
   */
  private boolean rebuild(long missing, long least) {
    long wanted =
        Math.max(
            Math.max(2 * (activeEntries().count() + missing), least), Math.max(room, SMALLEST));
    if (wanted > LARGEST) {
      return false;
    }
    int larger = Integer.highestOneBit((int) (2 * wanted - 1));
    Gpu gpu = tree.context().gpu();
    Gpu.Buffer old = gpu.allocate(bytes() + 8);
    if (old == null) {
      return false;
    }
    try {
      long moved = larger == room ? position : tree.extend((long) larger * entryBytes);
      if (moved == 0) {
        return false;
      }
      int oldRoom = room;
      if (oldRoom > 0) {
        gpu.copy(tree.buffer(), tree.base() + position, old, 0, bytes());
      }
      position = moved;
      room = larger;
      tree.setWord(header + PoolHeader.TABLE, position / 8);
      tree.setWord(header + PoolHeader.TABLE_MASK, room - 1L);
      if (oldRoom > 0) {
        Chores.rehash(tree, node, old, oldRoom);
      }
      return true;
    } finally {
      gpu.free(old);
    }
  }
}
