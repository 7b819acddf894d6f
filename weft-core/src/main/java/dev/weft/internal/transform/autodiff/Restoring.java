package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how a reversed loop gets what it loaded from a local array. It can keep each value, or
 * load it again from an array that is <em>restored</em>: each store that follows a load keeps what
 * it overwrites, and its adjoint puts that back. A layer of a network then keeps n values, and not
 * n².
 */
final class Restoring {
  private final Frames frames;

  /** The stores that may run after a load from their array. */
  private final Set<Instruction> late = new HashSet<>();

  /** The loads from arrays that their innermost loops do not store to. */
  private final Set<Instruction> repeatable = new HashSet<>();

  /** For each array, about how many fewer values are kept if it is restored. */
  private final Map<FieldOp.Local, Double> gains = new HashMap<>();

  private final Set<FieldOp.Local> restored = new HashSet<>();

  Restoring(Region body, Frames frames) {
    this.frames = frames;
    survey(body, null, new HashSet<>());
  }

  private void survey(
      Region region, @Nullable Set<FieldOp.Local> stored, Set<FieldOp.Local> loaded) {
    for (Instruction instruction : region.instructions()) {
      switch (instruction.op()) {
        case Op.Control.LOOP -> {
          Set<FieldOp.Local> inside = new HashSet<>();
          instruction
              .body()
              .forEachNested(
                  nested -> {
                    if (nested.op() instanceof FieldOp.LocalStore(var array)) {
                      inside.add(array);
                    } else if (nested.op() instanceof FieldOp.LocalLoad(var array)) {
                      loaded.add(array);
                    }
                  });
          survey(instruction.body(), inside, loaded);
        }
        case FieldOp.LocalLoad(var array) -> {
          loaded.add(array);
          if (stored != null && !stored.contains(array)) {
            repeatable.add(instruction);
            gains.merge(array, frames.frequency(instruction), Double::sum);
          }
        }
        case FieldOp.LocalStore(var array) when loaded.contains(array) -> {
          late.add(instruction);
          gains.merge(array, -frames.frequency(instruction), Double::sum);
        }
        default -> instruction.regions().forEach(arm -> survey(arm, stored, loaded));
      }
    }
  }

  /** Whether a load in a loop is better made again than kept. */
  boolean pays(Instruction load) {
    return repeatable.contains(load) && gains.getOrDefault(array(load), 0.0) > 0;
  }

  void restore(Instruction load) {
    restored.add(array(load));
  }

  /** Whether the array of a load or a store is restored. */
  boolean restores(Instruction access) {
    return restored.contains(array(access));
  }

  /** Whether an instruction is a store whose adjoint puts back what it overwrote. */
  boolean undoes(Instruction instruction) {
    return late.contains(instruction) && restores(instruction);
  }

  private static FieldOp.Local array(Instruction access) {
    return (FieldOp.Local) Objects.requireNonNull(Rerun.memory(access.op()));
  }
}
