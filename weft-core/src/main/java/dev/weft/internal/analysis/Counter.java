package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.Objects;

/**
 * An integer that an iteration uses, and then moves on by a step that it knew before, as in {@code
 * out[n[0]] = x; n[0]++}. Taking the step at the first read makes that atomic.
 *
 * @param olds what is read at its place in the store's region, in order
 * @param step what is added, over values that the first read can use
 * @param provisos those that the first read can test
 */
public record Counter(Access store, List<Value> olds, Polynomial step, List<Proviso> provisos) {
  public Instruction firstRead() {
    return Objects.requireNonNull(olds.getFirst().definition());
  }
}
