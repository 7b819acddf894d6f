package dev.weft.internal.lower.simt;

/** What a kernel does about the blocks that its writes need. */
public enum Role {
  /** It only makes them, and can be run again until the pools have grown enough. */
  PROBE,
  /** It finds them there. */
  PROVIDED,
  /** It makes them as it goes, and has to be undone if a pool runs short. */
  ALLOCATING
}
