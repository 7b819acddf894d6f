package dev.weft.internal.runtime.cpu;

import dev.weft.internal.lower.simd.Census;
import dev.weft.internal.transform.Schedule;
import java.lang.foreign.MemorySegment;

/**
 * A kernel's machine code at one width, and perhaps for some sizes only. All of a kernel's variants
 * take the same arguments.
 *
 * @param scratchBytes the room for its local arrays
 * @param pressure see {@link Pressure}
 */
record Variant(
    MemorySegment entry, Schedule schedule, Census census, long scratchBytes, long pressure) {
  int lanes() {
    return schedule.lanes();
  }
}
