package dev.weft.tests.cudasim;

import java.lang.foreign.MemorySegment;

/** One thread of a block. */
final class Lane {
  /** What registers and memory hold before they are written. */
  static final long GARBAGE = 0xA5A5_A5A5_A5A5_A5A5L;

  enum State {
    RUNNING,
    /** It lets other threads run first. */
    YIELDED,
    AT_BARRIER,
    AT_SHUFFLE,
    EXITED
  }

  final Block block;
  final int number;
  final long[] registers;
  final MemorySegment local;
  State state = State.EXITED;

  /** The number of its next instruction. */
  int next;

  // The shuffle that it waits at: what it gives, to which register it takes, and from which lane.
  long offered;
  int destination;
  int source;

  Lane(Block block, int number, Decoded code) {
    this.block = block;
    this.number = number;
    registers = new long[code.registers().length];
    local = MemorySegment.ofArray(new long[Math.ceilDiv(code.entry().localBytes, 8)]);
  }
}
