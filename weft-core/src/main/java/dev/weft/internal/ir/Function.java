package dev.weft.internal.ir;

/** A kernel, or a routine that kernels call. */
public record Function(String name, Region body) {}
