/**
 * Carries out a {@link dev.weft.internal.transform.Schedule} on a lowered kernel.
 *
 * <p>{@link dev.weft.internal.lower.simd.Splitting} finds the interior of each row, and covers it
 * with blocks. {@link dev.weft.internal.lower.simd.LoopVersioning} takes checks out of inner loops.
 * {@link dev.weft.internal.lower.simd.Coalescing} joins neighbouring accesses. {@link
 * dev.weft.internal.lower.simd.Vectoriser} then gives each lane one iteration. Branches and loops
 * that differ between lanes run under masks, so floats keep their order. Last, {@link
 * dev.weft.internal.lower.simd.AddQueueing} and {@link dev.weft.internal.lower.simd.OffsetStaging}
 * put some distance between computing the lanes' addresses and using them.
 */
package dev.weft.internal.lower.simd;
