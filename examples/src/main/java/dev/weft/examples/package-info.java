/**
 * Animations made with Weft, which {@code ./weft example} runs.
 *
 * <p>Start with {@code Fractal}, which is one kernel. {@code Fluid} simulates the dam break on a
 * sparse grid, and {@code WaterRenderer} draws it.
 */
package dev.weft.examples;
