package dev.weft.internal.lower.simt;

import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;

/** The hash function of blocks and keys, which the host calls and kernels lift. */
public final class Scrambling {
  private Scrambling() {}

  /** The hash of a sequence, given that of all but its last word. */
  public static int absorb(int hash, int word) {
    int mixed = (hash ^ word) * 0x9E3779B1;
    mixed = (mixed ^ mixed >>> 15) * 0x85EBCA6B;
    mixed = (mixed ^ mixed >>> 13) * 0xC2B2AE35;
    return mixed ^ mixed >>> 16;
  }

  /** The block of a pool that an owner's hash asks for at one of its tries. */
  public static int block(int hash, int attempt, int capacity) {
    return (int) (((absorb(hash, attempt) & 0xFFFFFFFFL) * (capacity & 0xFFFFFFFFL)) >>> 32);
  }

  /** The entry of a table that a key's hash asks for at one of its tries. */
  public static int entry(int hash, int attempt, int mask) {
    return (hash + ((attempt * (attempt + 1)) >>> 1)) & mask;
  }

  static Value inline(Builder b, String name, Value... arguments) {
    return Routines.inline(b, Scrambling.class, name, arguments);
  }
}
