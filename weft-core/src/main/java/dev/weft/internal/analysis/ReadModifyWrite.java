package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.Set;

/**
 * One value of a store that is computed from what the iteration read at the same place, as in
 * {@code h[k]++} or {@code if (v < low.get()) low.set(v)}. Nothing in between changes that place.
 *
 * @param position among the store's values
 * @param olds the values that were read there
 * @param dependent those, and all that is computed from them
 * @param slice what computes from them before the store, in order. It lies in the regions that hold
 *     the store, and gives the same if it is run again at the store.
 * @param guards the branches round the store whose conditions depend on them, outermost first.
 *     Nothing else in these has an effect, unless it is a fault or raises a flag.
 * @param escapes whether they also serve something after the store
 * @param provisos what must hold for the old values to be those of its place
 */
public record ReadModifyWrite(
    Access store,
    int position,
    Set<Value> olds,
    Set<Value> dependent,
    List<Instruction> slice,
    List<Instruction> guards,
    boolean escapes,
    List<Proviso> provisos) {
  public Value value() {
    return store.values().get(position);
  }

  public Access.Member member() {
    return store.members().get(position);
  }

  /** Whether it stores just what it read, as when another member of a record is changed. */
  public boolean changesNothing() {
    return olds.contains(value());
  }

  /** Whether the store always runs, and its value comes from the old one by arithmetic alone. */
  public boolean isArithmetic() {
    return guards.isEmpty() && slice.stream().allMatch(each -> each.op() instanceof Op.Pure);
  }
}
