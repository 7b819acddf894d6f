/**
 * The passes that run while field operations are still whole, on every device, and the {@link
 * dev.weft.internal.transform.CostModel} that chooses how a launch's loops are arranged. What they
 * know of indices and effects comes from {@link dev.weft.internal.analysis}.
 */
package dev.weft.internal.transform;
