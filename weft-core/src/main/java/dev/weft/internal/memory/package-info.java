/**
 * Trees in native memory.
 *
 * <p>{@link dev.weft.internal.memory.Heap}, {@link dev.weft.internal.memory.Pools}, {@link
 * dev.weft.internal.memory.Hashes}, {@link dev.weft.internal.memory.Lists} and {@link
 * dev.weft.internal.memory.Bits} are <em>routines</em>: static methods over primitives and {@link
 * dev.weft.internal.memory.Raw}. The host calls them as Java, and compiled kernels lift the same
 * bytecode, so allocation and hashing are written once. They are safe for concurrent use, never
 * throw, and report exhausted memory through their result.
 *
 * <p>The rest runs on the host alone, under the device's lock, while no kernel runs.
 */
package dev.weft.internal.memory;
