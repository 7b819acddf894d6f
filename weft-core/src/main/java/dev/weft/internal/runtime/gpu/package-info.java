/**
 * The runtime that every GPU device shares, above a thin {@link dev.weft.internal.runtime.gpu.Gpu}.
 *
 * <p>Launches are queued and nothing is read back. A kernel that faults, or that runs short of
 * room, halts the device, and all that is queued behind it then does nothing. When the host next
 * has to wait, it finds out which step that was. If it can make room, it queues that step and the
 * rest again. A fault is kept for the thread that launched the kernel.
 *
 * <p>All of it runs under the device's lock.
 */
package dev.weft.internal.runtime.gpu;
