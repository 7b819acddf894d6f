package dev.weft.internal.front.capture;

/** Holds arrays of primitives still in the Java heap, so that a kernel can use them in place. */
public interface Pinner {
  /** The address of an array's elements until it is unpinned, or zero if it must be copied. */
  long pin(Object array);

  void unpin(Object array, long address);
}
