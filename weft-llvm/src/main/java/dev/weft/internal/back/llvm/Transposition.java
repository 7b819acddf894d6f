package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import java.util.ArrayList;
import java.util.List;

/** Writes the shuffles that transpose squares of scalars in vector registers. */
final class Transposition {
  /** A machine's cheapest shuffles stay within pieces of this many bytes. */
  private static final int PIECE = 16;

  private Transposition() {}

  /**
   * Takes a power of two of vectors, which hold squares side by side, and transposes each square.
   * Rounds of interleaving transpose the squares that are one piece wide, and further rounds then
   * exchange whole pieces.
   */
  static List<Term> ofSquares(Code code, List<Term> vectors, int lanes, int scalarBytes) {
    int side = vectors.size();
    int piece = PIECE / scalarBytes;
    List<Term> rows = vectors;
    for (int round = 1; round < piece; round *= 2) {
      List<Term> next = new ArrayList<>();
      for (int row = 0; row < side; row++) {
        int first = row / piece * piece + row % piece / 2;
        int half = row % 2 * piece / 2;
        next.add(
            code.shuffle(
                rows.get(first),
                rows.get(first + piece / 2),
                lanes,
                e -> e / piece * piece + half + e % piece / 2 + e % 2 * lanes));
      }
      rows = next;
    }
    for (int round = piece; round < side; round *= 2) {
      int distance = round;
      List<Term> next = new ArrayList<>();
      for (int row = 0; row < side; row++) {
        int taken = row & distance;
        next.add(
            code.shuffle(
                rows.get(row & ~distance),
                rows.get(row | distance),
                lanes,
                e -> (e & ~distance) + taken + ((e & distance) == 0 ? 0 : lanes)));
      }
      rows = next;
    }
    return rows;
  }
}
