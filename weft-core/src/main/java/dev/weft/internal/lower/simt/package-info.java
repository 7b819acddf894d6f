/**
 * Compiles programs for GPUs: to kernels that run as a grid of threads, and in which no thread
 * waits for memory or for a block that another is making.
 *
 * <p>A tree is one buffer, so it can be moved in order to grow. Its cells lie as on the host, but a
 * link is 32 bits that count in eights of bytes, and blocks and keys are found as {@link
 * dev.weft.internal.lower.simt.Claims} and {@link dev.weft.internal.lower.simt.Keys} describe.
 */
package dev.weft.internal.lower.simt;
