package dev.weft.internal.cpu;

import dev.weft.internal.vector.Census;
import java.lang.foreign.MemorySegment;

/** A kernel's machine code at one width. All of a kernel's variants take the same arguments. */
record Variant(MemorySegment entry, int lanes, Census census) {}
