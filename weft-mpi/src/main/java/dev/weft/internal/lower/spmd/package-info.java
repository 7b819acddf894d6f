/**
 * Rewrites a program for one of several processes that run it together: its share of the loop, the
 * changes that it must send to others, and the probe that finds which rows it will read.
 *
 * <p>The results are ordinary programs over whole field accesses, so any compiled device runs them.
 * Each process's trees have the full shape, and indices mean what they did.
 */
@NullMarked
package dev.weft.internal.lower.spmd;

import org.jspecify.annotations.NullMarked;
