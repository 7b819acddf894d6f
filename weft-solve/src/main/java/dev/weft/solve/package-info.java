/**
 * Sparse matrices, linear solvers and optimisers. Start at {@link dev.weft.solve.Solver}.
 *
 * <p>This package is kernels on Weft's public API, so it works on every device. They take a field
 * of any record type as its floats and doubles, and compute in doubles.
 */
package dev.weft.solve;
