/**
 * Runs a sequence of launches tile by tile, so that each finds what the ones before wrote still in
 * the cache. A kernel can run any range of its iterations, so tiles need no new code: they are only
 * an order of calls.
 *
 * <p>Nothing here knows a stencil from any other launch. A {@link
 * dev.weft.internal.analysis.Footprint} says what each slice of a launch touches, and {@code
 * TileGrowth} keeps every slice behind those that it depends on. Any {@code TileShape} is therefore
 * right, and {@code TileSizer} only looks for a quick one.
 */
@NullMarked
package dev.weft.internal.transform.tiling;

import org.jspecify.annotations.NullMarked;
