package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Traversal;
import java.util.function.Consumer;

/**
 * Spreads a list of entries, each a box of {@code cells}, over groups. A <em>tile</em> is what a
 * group does at once: several small boxes, or a part of a large one.
 *
 * <p>A list is two counters and then its entries. A counter is the three numbers of an indirect
 * dispatch and then the count of entries. A listing adds to one, and resets the other for the next.
 */
public record Tiling(int cells) {
  public static final int COUNTER_BYTES = 32;

  /** The offset of the count in a counter. */
  public static final int COUNT = 12;

  /** The offset of the first entry in a list. */
  public static final int ENTRIES = 2 * COUNTER_BYTES;

  /** Builds a thread's part in a tile, whose entry and cell exist only if {@code inside}. */
  interface Tile {
    void build(Value entry, Value cell, Value inside);
  }

  /** The threads in a group. */
  public int group() {
    return cells % 256 == 0 ? 256 : 128;
  }

  int entriesPerTile() {
    return Math.max(group() / cells, 1);
  }

  private int tilesPerEntry() {
    return Math.ceilDiv(cells, group());
  }

  public long tiles(long entries) {
    return Math.ceilDiv(entries, entriesPerTile()) * tilesPerEntry();
  }

  Value tiles(Builder b, Value entries) {
    return b.mul(
        b.binary(
            Op.Binary.UNSIGNED_DIV,
            b.add(entries, entriesPerTile() - 1L),
            Value.i32(entriesPerTile())),
        tilesPerEntry());
  }

  /** Builds this group's tiles of the input. All of the group's threads go through each. */
  void forEach(Builder b, Tile body) {
    Value thread = b.value(GridOp.Where.THREAD);
    Value count = count(b);
    stride(
        b,
        tiles(b, count),
        tile -> {
          if (entriesPerTile() == 1) {
            Value parts = Value.i32(tilesPerEntry());
            Value cell =
                b.add(b.mul(b.binary(Op.Binary.UNSIGNED_REM, tile, parts), group()), thread);
            Value inside = cells % group() == 0 ? Value.TRUE : b.within(cell, Value.i32(cells));
            body.build(b.binary(Op.Binary.UNSIGNED_DIV, tile, parts), cell, inside);
          } else {
            Value entry =
                b.add(
                    b.mul(tile, entriesPerTile()),
                    b.binary(Op.Binary.UNSIGNED_DIV, thread, Value.i32(cells)));
            Value inside =
                b.and(b.less(entry, count), b.less(thread, Value.i32(entriesPerTile() * cells)));
            body.build(entry, b.binary(Op.Binary.UNSIGNED_REM, thread, Value.i32(cells)), inside);
          }
        });
  }

  /** How many entries the input has. */
  static Value count(Builder b) {
    return new Words(b, Given.INPUT.i64(b)).constant(b.add(Given.INPUT_COUNTER.i64(b), COUNT));
  }

  /** Builds this group's share of the numbers below a count. */
  static void stride(Builder b, Value count, Consumer<Value> body) {
    Value groups = b.value(GridOp.Where.GROUPS);
    Value first = b.value(GridOp.Where.GROUP);
    b.when(
        b.less(first, count),
        () -> {
          Loop loop = b.loop();
          Value number = loop.carry(first);
          body.accept(number);
          loop.next(number, b.add(number, groups));
          loop.end(b.less(groups, b.sub(count, number)));
        });
  }

  /** The offset of an entry in its list. */
  static Value offset(Builder b, Traversal traversal, Value entry) {
    return b.add(b.mul(b.index(entry), 8L * traversal.entryWords()), ENTRIES);
  }
}
