package dev.weft.benchmarks;

import java.util.function.DoubleSupplier;

/** A workload that is set up: {@code checksum} is read once, after {@code steps} steps. */
public record Run(int steps, Runnable step, DoubleSupplier checksum) {}
