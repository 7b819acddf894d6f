package dev.weft.tests.cudasim;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * The operand of an access to so many elements of a type.
 *
 * @param base the register that the offset is added to
 */
record Address(StateSpace space, int base, long offset, PtxType type, int count, Use use) {
  /** What is done there. */
  enum Use {
    READ,
    /** A load through the cache that is not coherent, {@code ld.global.nc}. */
    READ_CONSTANT,
    WRITE,
    /** An atomic operation. */
    UPDATE
  }

  /** Checks an access by a thread, and gives its bytes. */
  MemorySegment resolve(Lane lane) {
    long at = lane.registers[base] + offset;
    StateSpace actual = space == StateSpace.GENERIC ? StateSpace.at(at) : space;
    at -= space == StateSpace.GENERIC ? actual.window : 0;
    int bytes = type.bytes() * count;
    Violation.unless(at % bytes == 0, "A misaligned address");
    return switch (actual) {
      case GLOBAL, GENERIC -> lane.block.launch.memory().access(at, bytes, use);
      case SHARED -> lane.block.shared.access(at, bytes, use, lane.number);
      case LOCAL -> slice(lane.local, at, bytes, "A local address out of bounds");
      case PARAM -> slice(lane.block.launch.parameters(), at, bytes, "A parameter out of bounds");
    };
  }

  static MemorySegment slice(MemorySegment memory, long at, long bytes, String otherwise) {
    Violation.unless(at >= 0 && at <= memory.byteSize() - bytes, otherwise);
    return memory.asSlice(at, bytes);
  }

  long get(MemorySegment bytes, long element) {
    return type.extend(
        switch (type.bits) {
          case 8 -> bytes.getAtIndex(ValueLayout.JAVA_BYTE, element);
          case 16 -> bytes.getAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, element);
          case 32 -> bytes.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, element);
          default -> bytes.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, element);
        });
  }

  void set(MemorySegment bytes, long element, long value) {
    switch (type.bits) {
      case 8 -> bytes.setAtIndex(ValueLayout.JAVA_BYTE, element, (byte) value);
      case 16 -> bytes.setAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, element, (short) value);
      case 32 -> bytes.setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, element, (int) value);
      default -> bytes.setAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, element, value);
    }
  }
}
