package dev.weft.tests.cudasim;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** One run of a kernel over a grid of blocks. */
record Launch(
    Decoded code,
    int blocks,
    int threads,
    MemorySegment parameters,
    GlobalMemory memory,
    SplittableRandom random) {
  /** So many blocks run at once. A kernel that waits for a later one hangs, as on a card. */
  private static final int RESIDENT = 3;

  void run() {
    memory.startKernel();
    List<Block> places =
        Stream.generate(() -> new Block(this)).limit(Math.min(RESIDENT, blocks)).toList();
    for (int started = 0; started < blocks || !places.stream().allMatch(Block::isIdle); ) {
      for (Block place : places) {
        if (place.isIdle() && started < blocks) {
          place.start(started++);
        }
        if (!place.isIdle()) {
          place.advance();
        }
      }
    }
  }
}
