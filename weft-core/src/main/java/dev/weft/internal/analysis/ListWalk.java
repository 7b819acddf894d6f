package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A loop that reads a list, which the launch does not change, from its first element on.
 *
 * <pre>for (int n = 0; n &lt; list.length(i); n++) { .. list.get(i, n) .. }</pre>
 *
 * @param guard the branch that is taken while the counter is below the length
 * @param read an access to the counter's element in that branch
 */
public record ListWalk(Value counter, Instruction guard, Instruction read) {
  /** Null if a loop is not one. */
  public static @Nullable ListWalk of(Instruction loop, Effects effects) {
    for (Instruction guard : loop.body().instructions()) {
      if (guard.op() == Op.Control.IF
          && guard.operand(0).op() == Op.Compare.LESS
          && guard.operand(0).operand(1).definition() instanceof Instruction length
          && length.op() instanceof FieldOp.Length(FieldOp.Place place)
          && effects.keepsActivity(place.tree())
          && countsFromZero(loop, guard.operand(0).operand(0), effects.indices())) {
        return find(loop, guard, length, effects);
      }
    }
    return null;
  }

  private static boolean countsFromZero(Instruction loop, Value value, IndexAnalysis indices) {
    int position = loop.body().parameters().indexOf(value);
    return position >= 0
        && loop.operand(position).is(0)
        && CountedLoop.step(loop, position, indices) instanceof Polynomial step
        && step.isConstant()
        && step.constant() == 1;
  }

  private static @Nullable ListWalk find(
      Instruction loop, Instruction guard, Instruction length, Effects effects) {
    FieldOp.Place place = ((FieldOp.Length) length.op()).place();
    Value counter = guard.operand(0).operand(0);
    List<Value> list = length.operands().subList(0, place.node().rank() - 1);
    if (list.stream().anyMatch(at -> effects.indices().isWithin(at.region(), loop.body()))) {
      return null;
    }
    for (Instruction each : guard.body().instructions()) {
      if (each.op() instanceof FieldOp.Read read
          && !read.atomic()
          && read.place().tree() == place.tree()
          && read.place().node() == place.node()
          && read.slots().stream().allMatch(slot -> effects.isConstant(place.tree(), slot))
          && each.operands().subList(0, list.size()).equals(list)
          && each.operands().getLast().equals(counter)) {
        return new ListWalk(counter, guard, each);
      }
    }
    return null;
  }

  public FieldOp.Read op() {
    return (FieldOp.Read) read.op();
  }
}
