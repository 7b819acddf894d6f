package dev.weft.internal.runtime.tape;

import java.util.BitSet;

/**
 * An operation's use of one tree.
 *
 * @param total whether the operation neither sees nor leaves anything of what the tree held
 */
record Touch(Track track, BitSet writes, boolean total) {
  static Touch reading(Track track) {
    return new Touch(track, new BitSet(), false);
  }

  static Touch replacing(Track track) {
    return new Touch(track, track.all, true);
  }
}
