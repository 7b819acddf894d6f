/**
 * A differential fuzzer: random kernels must do on every device what they do on {@code jvm}.
 *
 * <p>{@code Generator} turns a seed into a {@code Program}, {@code Javac} compiles it, {@code
 * Oracle} compares devices, and {@code Shrinker} reduces a program on which they disagree. {@code
 * Fuzzer} drives these, and has the entry point for long runs.
 *
 * <p>{@code SmoothPrograms} makes sequences of launches instead, whose gradients {@code
 * GradientFuzzTest} compares with central differences.
 *
 * <p>Programs end, are free of races and stay within what Weft compiles, all by construction.
 * Whatever that rests on, such as the mask on a loop's bound, is in the fixed text of a {@code
 * Code.Text} and never in one of its parts, so the shrinker may replace or drop any part.
 */
package dev.weft.tests.fuzz;
