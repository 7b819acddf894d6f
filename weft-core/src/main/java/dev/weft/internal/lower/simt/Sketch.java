package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.function.IntUnaryOperator;

/**
 * Estimates how many different things a launch had no room for, however often each was asked for.
 * It is a HyperLogLog counter, good to about a fifth.
 */
public final class Sketch {
  static final int REGISTERS = 32;

  private Sketch() {}

  /** Records a shortage in a pool's header, for the thing with this hash. */
  static void note(Words tree, Value header, int what, Value hash) {
    Builder b = tree.b();
    Value register = b.add(header, b.mul(b.index(b.and(hash, Value.i32(REGISTERS - 1))), 4));
    Value rarity =
        b.binary(
            Op.Binary.SHIFT_LEFT,
            Value.i32(1),
            b.unary(Op.Unary.LEADING_ZEROS, b.or(hash, Value.i32(REGISTERS - 1))));
    tree.raise(b.add(register, PoolHeader.SKETCH), rarity);
    tree.raise(b.add(header, PoolHeader.SHORT), Value.i32(what));
  }

  /** The estimate from the registers, which are read in order. */
  public static long estimate(IntUnaryOperator registers) {
    double sum = 0;
    int empty = 0;
    for (int r = 0; r < REGISTERS; r++) {
      int register = registers.applyAsInt(r);
      sum += register == 0 ? 1 : 0.5 / Integer.highestOneBit(register);
      empty += register == 0 ? 1 : 0;
    }
    double raw = 0.697 * REGISTERS * REGISTERS / sum;
    boolean few = raw <= 2.5 * REGISTERS && empty > 0;
    return Math.max(Math.round(few ? REGISTERS * Math.log((double) REGISTERS / empty) : raw), 1);
  }
}
