package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Scalar;

/** A size in a launch: a factor, times an argument unless that is -1. */
public record Size(int argument, int factor) {
  public Value build(Builder b) {
    return argument < 0 ? Value.i32(factor) : b.mul(b.argument(argument, Scalar.I32), factor);
  }

  /** What it is with these arguments. */
  public long in(long[] words) {
    return argument < 0 ? factor : words[argument] * factor;
  }
}
