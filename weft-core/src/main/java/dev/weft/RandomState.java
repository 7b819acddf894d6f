package dev.weft;

/**
 * All that a device's random numbers depend on. It means the same on every device.
 *
 * @param launches since the seed was set
 */
public record RandomState(long seed, long launches) {}
