package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The kernels that look after the pools and tables of any tree on a GPU. Each works on {@link
 * Given#TREE}, and runs over a range.
 */
public sealed interface Upkeep {
  /** Builds it, for groups of {@link Ranges#GROUP} threads. */
  void build(Words tree, Value header);

  /**
   * Frees and zeroes the blocks that their owners no longer lead to. Its range is the blocks of
   * {@link Given#POOL} by the threads that share one, which divide a group.
   */
  record Sweep() implements Upkeep {
    /** How many threads should share a block of this size. */
    public static int threads(long bytes) {
      return Math.clamp(Long.highestOneBit(bytes / 64), 1, Ranges.GROUP);
    }

    @Override
    public void build(Words tree, Value header) {
      Builder b = tree.b();
      Variables.Variable last = new Variables(b, 0).create(Value.i64(0));
      Ranges.forEach(
          b,
          2,
          Ranges.GROUP,
          false,
          index -> {
            Value block = new Claims(tree, header).block(index.get(0));
            Value owner = tree.load(b.add(block, PoolHeader.OWNER), Op.Order.PLAIN);
            Value linked =
                b.equal(tree.load(tree.follow(owner), Op.Order.PLAIN), tree.linkTo(block));
            Value dead = b.and(b.nonZero(owner), b.not(linked));
            Value leads = b.not(b.nonZero(index.get(1)));
            Value dropped = b.add(block, PoolHeader.DROPPED);
            b.when(
                b.and(leads, b.nonZero(tree.load(dropped, Op.Order.PLAIN))),
                () -> tree.store(dropped, Value.i32(0)));
            last.set(b.select(b.and(dead, leads), block, Value.i64(0)));
            b.when(
                dead,
                () ->
                    zero(
                        tree,
                        block,
                        index.get(1),
                        b.add(tree.constant(b.add(header, PoolHeader.STRIDE)), -1)));
          });
      // Until now, the block's other threads may still have had to look at its owner.
      b.effect(GridOp.Sync.BARRIER);
      Value block = last.get();
      b.when(b.nonZero(block), () -> tree.store(b.add(block, PoolHeader.OWNER), Value.i32(0)));
    }

    private static void zero(Words tree, Value block, Value thread, Value longs) {
      Builder b = tree.b();
      Value threads = Given.Axis.SIZE.of(b, 1);
      b.when(
          b.within(thread, longs),
          () -> {
            Loop loop = b.loop();
            Value number = loop.carry(thread);
            tree.store(b.add(block, tree.follow(number)), Value.i64(0));
            loop.next(number, b.add(number, threads));
            loop.end(b.within(b.add(number, threads), longs));
          });
    }
  }

  /**
   * Zeroes words that lie at {@link Given#FIRST} plus each coordinate times its stride. The first
   * axis is instead the blocks of {@link Given#POOL}, if {@code pooled}.
   */
  record Clear(int rank, boolean pooled, Scalar word) implements Upkeep {
    @Override
    public void build(Words tree, Value header) {
      Builder b = tree.b();
      Ranges.forEach(
          b,
          rank,
          Ranges.GROUP,
          false,
          index -> {
            Value position =
                b.add(
                    pooled ? new Claims(tree, header).block(index.getFirst()) : Value.i64(0),
                    Given.FIRST.i64(b));
            for (int axis = pooled ? 1 : 0; axis < rank; axis++) {
              position =
                  b.add(position, b.mul(b.index(index.get(axis)), Given.Axis.STRIDE.of(b, axis)));
            }
            tree.store(position, Value.constant(Type.of(word), 0));
          });
    }
  }

  /**
   * Adds to the tree's floats their {@link WideSums}, which are the first, and empties those. Its
   * range is the tree's words.
   */
  record Fold() implements Upkeep {
    @Override
    public void build(Words tree, Value header) {
      Builder b = tree.b();
      var sums = new Words(b, Given.SUMS.i64(b));
      Value start = b.argument(Given.sumsStart(0), Scalar.I64);
      Ranges.forEach(
          b,
          1,
          Ranges.GROUP,
          false,
          index -> {
            Value position = b.mul(b.index(index.getFirst()), 4);
            Value from = b.mul(b.add(start, position), 2);
            Value sum =
                b.value(
                    new Op.Load(Scalar.F64, 1, 0, Op.Order.PLAIN, Op.ANY_SPACE), sums.base(), from);
            b.when(
                b.not(b.equal(b.bits(sum), Value.i64(WideSums.EMPTY))),
                () -> {
                  Value old =
                      b.convert(
                          Op.Conversion.BITS, Scalar.F32, tree.load(position, Op.Order.PLAIN));
                  tree.store(position, b.cast(Scalar.F32, b.add(b.cast(Scalar.F64, old), sum)));
                  sums.store(from, Value.i64(WideSums.EMPTY));
                });
          });
    }
  }

  /** Unlinks the keys of containers that have been emptied. Its range is the table's entries. */
  record Expire(int rank) implements Upkeep {
    @Override
    public void build(Words tree, Value header) {
      Builder b = tree.b();
      Ranges.forEach(
          b,
          1,
          Ranges.GROUP,
          false,
          index -> {
            Value entry = new Keys(tree, header, rank).entry(index.getFirst());
            Value current = tree.constant(tree.follow(tree.constant(b.add(entry, Keys.CONTAINER))));
            b.when(
                b.not(b.equal(current, tree.constant(b.add(entry, Keys.KEY)))),
                () -> tree.store(b.add(entry, Keys.LINK), Value.i32(0)));
          });
    }
  }

  /**
   * Puts the active keys of a table at {@link Given#INPUT}, its range, into the pool's empty one.
   */
  record Rehash(int rank) implements Upkeep {
    @Override
    public void build(Words tree, Value header) {
      Builder b = tree.b();
      var old = new Words(b, Given.INPUT.i64(b));
      Ranges.forEach(
          b,
          1,
          Ranges.GROUP,
          false,
          index -> {
            Value from = b.mul(b.index(index.getFirst()), Keys.entryBytes(rank));
            Value link = old.constant(b.add(from, Keys.LINK));
            b.when(
                b.nonZero(link),
                () -> {
                  List<Value> key =
                      IntStream.rangeClosed(0, rank)
                          .mapToObj(w -> old.constant(b.add(from, Keys.KEY + 4L * w)))
                          .toList();
                  Value entry =
                      new Keys(tree, header, rank)
                          .insert(key, old.constant(b.add(from, Keys.CONTAINER)));
                  b.when(b.not(b.nonZero(entry)), () -> Halting.halt(b));
                  b.when(
                      b.nonZero(entry),
                      () -> {
                        tree.store(b.add(entry, Keys.LINK), link);
                        tree.store(b.add(tree.follow(link), PoolHeader.OWNER), tree.linkTo(entry));
                      });
                });
          });
    }
  }
}
