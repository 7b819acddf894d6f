package dev.weft.internal.lower;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.LoopNest;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The adds to one tree that nothing in their launch can see, and that may therefore be summed
 * apart.
 *
 * @param slots what they add to, by node
 * @param floats roughly how many floats and doubles an iteration adds to cells that depend on it
 * @param integers the same for integers
 * @param inPlace whether the launch can see which cells are active, so that no copy can take the
 *     adds
 */
public record Scatter(
    TreeRef tree, Map<NodeLayout, Set<Slot>> slots, int floats, int integers, boolean inPlace) {
  /** Finds those of a program, to slots of some kind. */
  public static List<Scatter> of(Program program, Predicate<Slot> wanted) {
    Map<TreeRef, Scatter> found = new LinkedHashMap<>();
    find(program.iteration().body(), 1, new Effects(program), wanted, found);
    return List.copyOf(found.values());
  }

  private static void find(
      Region region,
      int times,
      Effects effects,
      Predicate<Slot> wanted,
      Map<TreeRef, Scatter> found) {
    for (Instruction instruction : region.instructions()) {
      int inside = instruction.op() == Op.Control.LOOP ? LoopNest.timesInLoop(times) : times;
      instruction.regions().forEach(nested -> find(nested, inside, effects, wanted, found));
      if (instruction.op() instanceof FieldOp.Add add
          && add.how() == Op.Binary.ADD
          && effects.canDeferValues(add)) {
        int count = effects.canAccumulate(instruction) ? 0 : times;
        TreeRef tree = add.place().tree();
        for (Slot slot : add.slots().stream().filter(wanted).toList()) {
          Scatter old =
              found.getOrDefault(tree, new Scatter(tree, new LinkedHashMap<>(), 0, 0, false));
          old.slots.computeIfAbsent(add.place().node(), _ -> new LinkedHashSet<>()).add(slot);
          int floats = slot.scalar().isFloat() ? count : 0;
          found.put(
              tree,
              new Scatter(
                  tree,
                  old.slots,
                  Math.min(old.floats + floats, 1 << 24),
                  Math.min(old.integers + count - floats, 1 << 24),
                  old.inPlace || !effects.canDefer(add)));
        }
      }
    }
  }

  public boolean hasFloats() {
    return slots.values().stream().flatMap(Set::stream).anyMatch(slot -> slot.scalar().isFloat());
  }

  /** Whether it can have a {@link SumTree#tiled} tree: it adds to one dense array. */
  public boolean canBeTiled() {
    NodeLayout node = slots.keySet().iterator().next();
    return slots.size() == 1
        && node.isAlwaysActive()
        && node.rank() >= 1
        && node.rank() <= SumTree.TILES.size();
  }
}
