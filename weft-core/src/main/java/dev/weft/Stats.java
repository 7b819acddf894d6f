package dev.weft;

/**
 * What a device has done so far.
 *
 * @param compilations how many user kernels were compiled
 * @param launches how many user kernels were launched
 * @param bytesInUse the memory committed to trees now
 */
public record Stats(long compilations, long launches, long bytesInUse) {}
