package dev.weft.tests.cudasim;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * A block's shared memory. Between two barriers, a byte may be used by one thread in any way, or by
 * several if they all read it or all update it atomically.
 */
final class SharedMemory {
  private static final short NOBODY = -1;
  private static final short SEVERAL = -2;

  private final MemorySegment memory;

  // For each byte, since the last barrier: who has used it, and a bit for each kind of use.
  private final short[] users;
  private final byte[] uses;

  SharedMemory(int bytes) {
    memory = MemorySegment.ofArray(new long[Math.ceilDiv(bytes, 8)]).asSlice(0, bytes);
    users = new short[bytes];
    uses = new byte[bytes];
  }

  void startBlock() {
    memory.fill((byte) Lane.GARBAGE);
    passBarrier();
  }

  void passBarrier() {
    Arrays.fill(users, NOBODY);
    Arrays.fill(uses, (byte) 0);
  }

  MemorySegment access(long address, int bytes, Address.Use use, int thread) {
    MemorySegment range = Address.slice(memory, address, bytes, "A shared address out of bounds");
    for (int at = (int) address; at < address + bytes; at++) {
      users[at] = users[at] == NOBODY || users[at] == thread ? (short) thread : SEVERAL;
      uses[at] |= (byte) bit(use);
      boolean harmless = uses[at] == bit(Address.Use.READ) || uses[at] == bit(Address.Use.UPDATE);
      Violation.unless(users[at] != SEVERAL || harmless, "A race in shared memory");
    }
    return range;
  }

  private static int bit(Address.Use use) {
    return switch (use) {
      case READ, READ_CONSTANT -> 1;
      case WRITE -> 2;
      case UPDATE -> 4;
    };
  }
}
