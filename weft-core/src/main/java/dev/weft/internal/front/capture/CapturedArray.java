package dev.weft.internal.front.capture;

/**
 * An array that a kernel reads or writes through a copy.
 *
 * @param argument the word that takes the copy's address
 */
public record CapturedArray(int slot, int argument, boolean written) {}
