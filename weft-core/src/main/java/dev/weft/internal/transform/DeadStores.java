package dev.weft.internal.transform;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Removes the writes of values that nothing can read: the iteration writes the cell again first, or
 * the slot is not read after the launch. It needs code without loops, whose only changes to fields
 * are plain writes.
 *
 * <pre>v[p] = a;  x[p] = b;  v[p] = c   =>   x[p] = b;  v[p] = c</pre>
 */
final class DeadStores extends Rewriter {
  private final Region body;

  /** While the code is read backwards, the slots that nothing later reads. */
  private final Set<Slot> unread;

  /** The same for single cells. */
  private final Map<Slot, Set<List<Value>>> replaced = new HashMap<>();

  private final Map<Instruction, List<Slot>> needed = new HashMap<>();

  private DeadStores(Region body, Set<Slot> unread) {
    super(new Builder());
    this.body = body;
    this.unread = new HashSet<>(unread);
  }

  static Function run(Function iteration, Set<Slot> unreadAfterwards) {
    var pass = new DeadStores(iteration.body(), unreadAfterwards);
    List<Instruction> all = new ArrayList<>();
    iteration.body().forEachNested(all::add);
    all.reversed().forEach(pass::note);
    return pass.copy(iteration);
  }

  private void note(Instruction instruction) {
    if (instruction.op() instanceof FieldOp.Read read) {
      read.slots().forEach(unread::remove);
      read.slots().forEach(replaced::remove);
    } else if (instruction.op() instanceof FieldOp.Write write) {
      List<Value> index = write.index(instruction);
      needed.put(
          instruction,
          write.slots().stream()
              .filter(
                  slot ->
                      !unread.contains(slot)
                          && !replaced.getOrDefault(slot, Set.of()).contains(index))
              .toList());
      if (instruction.region() == body) {
        write
            .slots()
            .forEach(slot -> replaced.computeIfAbsent(slot, _ -> new HashSet<>()).add(index));
      }
    }
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof FieldOp.Write write)) {
      return super.rewrite(instruction);
    }
    List<Slot> slots = Objects.requireNonNull(needed.get(instruction));
    List<Value> operands = new ArrayList<>(write.index(instruction));
    int rank = operands.size();
    slots.forEach(slot -> operands.add(instruction.operand(rank + write.slots().indexOf(slot))));
    return slots.isEmpty()
        ? List.of()
        : b.emit(new FieldOp.Write(write.place(), slots, false), get(operands));
  }
}
