package dev.weft.internal.analysis;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.function.UnaryOperator;

/** Something that only a running kernel can tell, and without which a store is no update. */
public sealed interface Proviso {
  /** Builds whether it holds, given what stands for each value of the program. */
  Value build(Builder b, UnaryOperator<Value> copies);

  /** Two addresses are the same. */
  record Same(List<Value> one, List<Value> other) implements Proviso {
    @Override
    public Value build(Builder b, UnaryOperator<Value> copies) {
      Value same = Value.TRUE;
      for (int c = 0; c < one.size(); c++) {
        same = b.and(same, b.equal(copies.apply(one.get(c)), copies.apply(other.get(c))));
      }
      return same;
    }
  }

  /** Two addresses differ. */
  record Different(List<Value> one, List<Value> other) implements Proviso {
    @Override
    public Value build(Builder b, UnaryOperator<Value> copies) {
      return b.not(new Same(one, other).build(b, copies));
    }
  }

  /** No captured array that is written can be reached in two ways. */
  record DistinctArrays() implements Proviso {
    @Override
    public Value build(Builder b, UnaryOperator<Value> copies) {
      return b.not(b.nonZero(b.argument(Abi.ALIASED, Scalar.I32)));
    }
  }
}
