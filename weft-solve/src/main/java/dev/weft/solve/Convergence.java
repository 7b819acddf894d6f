package dev.weft.solve;

/**
 * How a solve or a minimisation ended.
 *
 * @param residual for a solve, the length of {@code b - A x} over that of {@code b}, computed
 *     afresh; for a minimisation, the largest scalar of the gradient
 */
public record Convergence(int iterations, double residual) {}
