/**
 * Vectorisation across iterations. Each lane runs one iteration, and branches and loops that differ
 * between lanes run under masks, so no float is ever reassociated.
 */
package dev.weft.internal.lower.simd;
