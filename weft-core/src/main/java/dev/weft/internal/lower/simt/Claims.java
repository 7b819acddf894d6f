package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;

/**
 * Builds the taking and dropping of blocks.
 *
 * <p>Every thread that needs a block for one link tries the same blocks in the same order, and
 * stops at the first that is free or already that link's. So they agree without waiting for each
 * other, and waste nothing. A free block is all zeros. A dropped one stays taken until a sweep
 * after the launch finds that its owner no longer leads to it.
 */
record Claims(Words tree, Value header) {
  private Value field(int offset) {
    return tree.constant(tree.b().add(header, offset));
  }

  /** Makes the link at a position lead to a block, and returns it; zero if the pool is short. */
  Value claim(Value position) {
    Builder b = tree.b();
    Value owner = tree.linkTo(position);
    Value hash = Scrambling.inline(b, "absorb", Value.i32(0), owner);
    Value capacity = field(PoolHeader.CAPACITY);
    Value block =
        b.pick(b.nonZero(capacity), () -> search(owner, hash, capacity), () -> Value.i64(0));
    return b.pick(
        b.nonZero(block),
        () -> tree.follow(tree.settle(position, () -> tree.linkTo(block))),
        () -> {
          Sketch.note(tree, header, PoolHeader.NO_BLOCK, hash);
          return Value.i64(0);
        });
  }

  private Value search(Value owner, Value hash, Value capacity) {
    Builder b = tree.b();
    // A link that is dropped over and over uses its blocks up, so the later tries move on with each
    // drop.
    Value moved = b.add(hash, tree.acquire(b.add(header, PoolHeader.DROPS)));
    Loop loop = b.loop();
    Value attempt = loop.carry(Value.i32(0));
    Value seed = b.select(b.less(attempt, Value.i32(PoolHeader.TRIES / 2)), hash, moved);
    Value block = block(Scrambling.inline(b, "block", seed, attempt, capacity));
    Value ours =
        b.and(
            b.equal(tree.settle(b.add(block, PoolHeader.OWNER), () -> owner), owner),
            b.not(b.nonZero(tree.acquire(b.add(block, PoolHeader.DROPPED)))));
    Value found = b.select(ours, block, Value.i64(0));
    loop.next(attempt, b.add(attempt, 1));
    loop.end(b.and(b.not(ours), b.less(attempt, Value.i32(PoolHeader.TRIES - 1))));
    return loop.export(found);
  }

  /** The position of the block with a number below the pool's capacity. */
  Value block(Value number) {
    Builder b = tree.b();
    Value stride = tree.follow(field(PoolHeader.STRIDE));
    Value newest = field(PoolHeader.NEWEST);
    Loop loop = b.loop();
    Value link = loop.carry(newest);
    Value chunk = tree.follow(link);
    Value inChunk = b.sub(number, tree.constant(b.add(chunk, PoolHeader.CHUNK_FIRST)));
    loop.next(link, tree.constant(b.add(chunk, PoolHeader.CHUNK_BEFORE)));
    loop.end(b.less(inChunk, Value.i32(0)));
    return b.add(
        b.add(loop.export(chunk), b.mul(b.index(loop.export(inChunk)), stride)),
        PoolHeader.CHUNK_BYTES);
  }

  /** Clears a link. The mark comes first, so that a thread that finds no link takes a new block. */
  void drop(Value position) {
    Builder b = tree.b();
    Value link = tree.acquire(position);
    b.when(
        b.nonZero(link),
        () -> {
          tree.store(b.add(tree.follow(link), PoolHeader.DROPPED), Value.i32(1));
          var _ =
              tree.atomic(
                  Op.Binary.ADD, b.add(header, PoolHeader.DROPS), Value.i32(PoolHeader.TRIES));
          b.effect(GridOp.Sync.FENCE);
          tree.store(position, Value.i32(0));
        });
  }
}
