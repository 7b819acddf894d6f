/**
 * Programs made with Weft, which {@code ./weft example} runs.
 *
 * <p>Each is one class, and {@code Example.ALL} lists them in a good order for reading. Start with
 * {@code Fractal}, which is one kernel. Only the dam break has several: {@code Fluid} simulates it
 * on a sparse grid, and {@code WaterRenderer} draws it.
 */
package dev.weft.examples;
