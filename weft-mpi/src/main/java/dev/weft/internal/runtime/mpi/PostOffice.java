package dev.weft.internal.runtime.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.spmd.Letters;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Segments;
import dev.weft.internal.storage.tree.Cursor;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.TreeRows;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Carries {@link Letters} to the homes of their cells. It keeps a device's scratch trees. */
final class PostOffice {
  /** A larger scratch tree is freed after use. */
  private static final long KEPT = 16 << 20;

  private final World world;
  private final CompiledDevice.Engine engine;

  /** By their purpose and layout. */
  private final Map<String, Storage> scratch = new HashMap<>();

  PostOffice(World world, CompiledDevice.Engine engine) {
    this.world = world;
    this.engine = engine;
  }

  /** A tree with at least some cells, which hold what they last did. */
  Storage scratch(String purpose, TreeRef ref, int cells) {
    String key = purpose.concat(ref.layout().signature());
    Storage tree = scratch.get(key);
    if (tree == null || tree.topSize(0) < cells) {
      if (tree != null) {
        scratch.remove(key);
        tree.free();
      }
      tree = engine.allocate(ref.layout().twin(), new int[] {cells});
      if (tree == null) {
        throw engine.ledger().exhausted("what process " + world.rank + " sends and receives");
      }
      scratch.put(key, tree);
    }
    return tree;
  }

  /** Gives a call an empty outbox, and an inbox. */
  void open(String purpose, Letters letters, LocalCall call) {
    call.bind(letters.outbox, scratch(purpose, letters.outbox, Integer.MAX_VALUE));
    call.bind(letters.inbox, scratch(purpose, letters.inbox, 1));
  }

  /**
   * Sends the letters in a call's outbox, and carries out those that arrive, one sender's at a
   * time.
   *
   * @param call null if this process has failed before it had one, and so drops what arrives
   * @param addressee the tree and the node whose cell a kind of letter is for
   */
  void deliver(
      String purpose,
      Letters letters,
      @Nullable LocalCall call,
      Supplier<Executable> delivery,
      IntFunction<Address> addressee,
      Outcome outcome) {
    long[] counts = new long[world.size];
    if (call != null) {
      sort(letters, call.tree(letters.outbox), addressee, counts);
    }
    long[] arriving = world.transpose(counts);
    IntStream.range(0, world.size)
        .filter(peer -> arriving[peer] > 0)
        .forEach(world.exchange::expect);
    world.exchange.start();
    world.exchange.finish(
        (parcel, peer) -> {
          int count = (int) arriving[peer];
          if (call != null) {
            outcome.attempt(
                () -> {
                  Storage inbox = scratch(purpose, letters.inbox, count);
                  inbox.copy(0, parcel.next((long) count * letters.width * Integer.BYTES), true);
                  call.bind(letters.inbox, inbox);
                  call.words[letters.count] = count;
                  call.run(delivery.get(), letters.cells(count));
                });
          }
        });
  }

  record Address(SplitTree tree, NodeLayout node) {}

  /** Moves each record to the parcel for its home, and counts them. */
  private void sort(
      Letters letters, Storage outbox, IntFunction<Address> addressee, long[] counts) {
    int width = letters.width;
    int[] records = records(outbox, width);
    int[] homes = new int[records.length / width];
    Address[] addresses =
        IntStream.range(0, letters.kinds.size()).mapToObj(addressee).toArray(Address[]::new);
    int[] positions = Arrays.stream(addresses).mapToInt(to -> TreeRows.position(to.node)).toArray();
    int[] below = Arrays.stream(addresses).mapToInt(to -> TreeRows.below(to.node)).toArray();
    for (int r = 0; r < homes.length; r++) {
      int kind = records[r * width];
      int slab = positions[kind] < 0 ? 0 : records[r * width + 1 + positions[kind]] / below[kind];
      homes[r] = addresses[kind].tree.homeOf(slab);
      counts[homes[r]]++;
    }
    for (int r = 0, end; r < homes.length; r = end) {
      end = r + 1;
      while (end < homes.length && homes[end] == homes[r]) {
        end++;
      }
      int ints = (end - r) * width;
      MemorySegment room = world.exchange.to(homes[r]).next((long) ints * Integer.BYTES);
      MemorySegment.copy(records, r * width, room, JAVA_INT_UNALIGNED, 0, ints);
    }
  }

  /** Empties an outbox. */
  private static int[] records(Storage outbox, int width) {
    NodeLayout list = outbox.layout().top();
    var cursor = new Cursor(outbox, list);
    int length = cursor.length(new int[1]);
    int[] records = new int[Math.multiplyExact(length, width)];
    long each = (long) width * Integer.BYTES;
    for (int segment = 0; length > 0 && segment <= Segments.of(length - 1); segment++) {
      int start = Segments.start(segment);
      var _ = cursor.seek(new int[] {start});
      outbox.copy(
          cursor.position(list.fields().getFirst().slots().getFirst()),
          MemorySegment.ofArray(records)
              .asSlice(start * each, Segments.length(segment, length) * each),
          false);
    }
    if (length > 0) {
      outbox.deactivateAll(list);
    }
    return records;
  }

  /** Frees the scratch trees that have grown large. */
  void tidy() {
    scratch
        .values()
        .removeIf(
            tree -> {
              boolean isLarge = tree.topBytes() + tree.linkedBytes(tree.layout().top()) > KEPT;
              if (isLarge) {
                tree.free();
              }
              return isLarge;
            });
  }

  void free() {
    scratch.values().forEach(Storage::free);
    scratch.clear();
  }
}
