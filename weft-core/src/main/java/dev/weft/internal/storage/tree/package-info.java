/**
 * Trees in native memory.
 *
 * <p>{@link dev.weft.internal.storage.tree.Heap}, {@link dev.weft.internal.storage.tree.Pools},
 * {@link dev.weft.internal.storage.tree.Hashes}, {@link dev.weft.internal.storage.tree.Lists} and
 * {@link dev.weft.internal.storage.tree.Bits} are <em>routines</em>: static methods over primitives
 * and {@link dev.weft.internal.storage.tree.Raw}. The host calls them as Java, and compiled kernels
 * lift the same bytecode, so allocation and hashing are written once. They are safe for concurrent
 * use, never throw, and report exhausted memory through their result.
 *
 * <p>The rest runs on the host alone, under the device's lock, while no kernel runs.
 */
package dev.weft.internal.storage.tree;
