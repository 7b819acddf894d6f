package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.List;

/**
 * Builds lookups and insertions in the one table that all containers of a hash node share.
 *
 * <p>A container holds a number, or zero while it is empty, and is emptied by forgetting it. A key
 * is that number and the node's index plus one, so no word of it is zero. Threads fill an entry in
 * word by word, and one that loses a word to another key goes on to the next entry. A deactivated
 * key stays, without a link, until the table is rebuilt.
 *
 * @param rank the node's
 */
public record Keys(Words tree, Value header, int rank) {
  /** The offsets of an entry's link, of a link to its container, and of its key. */
  public static final int LINK = 0;

  public static final int CONTAINER = 4;
  public static final int KEY = 8;

  public static int entryBytes(int rank) {
    return (KEY + 4 * (rank + 1) + 7) & -8;
  }

  private Value field(int offset) {
    return tree.constant(tree.b().add(header, offset));
  }

  /** How many entries there are. */
  Value room() {
    return tree.b().add(field(PoolHeader.TABLE_MASK), 1);
  }

  /** The position of an entry. With no table, the one entry lies in the block of zeros. */
  Value entry(Value number) {
    Builder b = tree.b();
    return b.add(tree.follow(field(PoolHeader.TABLE)), b.mul(b.index(number), entryBytes(rank)));
  }

  /** The number of the container at a position, which is given one if it has none. */
  Value number(Value container) {
    Builder b = tree.b();
    return tree.settle(
        container,
        () -> b.add(tree.atomic(Op.Binary.ADD, b.add(header, PoolHeader.IDS), Value.i32(2)), 3));
  }

  /** The position of a key's entry, or zero. */
  Value find(List<Value> key, Op.Order order) {
    Builder b = tree.b();
    Value hash = hash(key);
    Loop loop = b.loop();
    Value attempt = loop.carry(Value.i32(0));
    Value entry = entry(hash, attempt);
    Value number = tree.load(b.add(entry, KEY), order);
    Value matches = b.and(b.nonZero(number), b.equal(number, key.getFirst()));
    for (int w = 1; w < key.size(); w++) {
      matches = b.and(matches, b.equal(tree.load(b.add(entry, KEY + 4L * w), order), key.get(w)));
    }
    return finish(loop, attempt, entry, matches, b.nonZero(number));
  }

  /** The position of a key's entry, which is made if need be; zero if the table is short. */
  Value insert(List<Value> key, Value container) {
    Builder b = tree.b();
    Value hash = hash(key);
    Value entry =
        b.pick(b.nonZero(field(PoolHeader.TABLE)), () -> search(key, hash), () -> Value.i64(0));
    b.when(b.nonZero(entry), () -> tree.store(b.add(entry, CONTAINER), container));
    b.when(b.not(b.nonZero(entry)), () -> Sketch.note(tree, header, PoolHeader.NO_KEY, hash));
    return entry;
  }

  private Value search(List<Value> key, Value hash) {
    Builder b = tree.b();
    Loop loop = b.loop();
    Value attempt = loop.carry(Value.i32(0));
    Value entry = entry(hash, attempt);
    Value matches = Value.TRUE;
    for (int w = 0; w < key.size(); w++) {
      Value position = b.add(entry, KEY + 4L * w);
      Value word = key.get(w);
      matches =
          b.pick(
              matches, () -> b.equal(tree.settle(position, () -> word), word), () -> Value.FALSE);
    }
    return finish(loop, attempt, entry, matches, Value.TRUE);
  }

  private Value entry(Value hash, Value attempt) {
    return entry(Scrambling.inline(tree.b(), "entry", hash, attempt, field(PoolHeader.TABLE_MASK)));
  }

  private Value finish(Loop loop, Value attempt, Value entry, Value matches, Value used) {
    Builder b = tree.b();
    Value found = b.select(matches, entry, Value.i64(0));
    loop.next(attempt, b.add(attempt, 1));
    loop.end(b.and(b.and(b.not(matches), used), b.less(attempt, Value.i32(PoolHeader.TRIES - 1))));
    return loop.export(found);
  }

  private Value hash(List<Value> key) {
    Value hash = Value.i32(0);
    for (Value word : key) {
      hash = Scrambling.inline(tree.b(), "absorb", hash, word);
    }
    return hash;
  }
}
