package dev.weft.internal.opt;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Finds the plain race: every iteration stores, in one and the same place, something computed from
 * what it read there, as {@code total.set(total.get() + x)} does. A store that only some iterations
 * reach may be meant for one of them, and is let through.
 */
public final class Races {
  private final Shapes shapes;
  private final Map<Region, Instruction> loops = new HashMap<>();

  private Races(Region body) {
    shapes = new Shapes(body, Shapes.VARYING);
    body.forEachNested(
        instruction -> instruction.regions().forEach(region -> loops.put(region, instruction)));
  }

  /** The site of the first such store. */
  public static OptionalInt find(Program program) {
    Region body = program.iteration().body();
    return body.parameters().isEmpty() ? OptionalInt.empty() : new Races(body).search(body);
  }

  private OptionalInt search(Region region) {
    for (Instruction instruction : region.instructions()) {
      if (instruction.op() instanceof FieldOp.Write write
          && feedsOnItself(instruction, write.place().node().rank())) {
        return OptionalInt.of(write.place().site());
      } else if (instruction.op() instanceof Op.Store store && feedsOnItself(instruction, 2)) {
        return OptionalInt.of(store.site());
      }
      boolean allEnter =
          instruction.op() != Op.Control.IF || shapes.isUniform(instruction.operand(0));
      for (Region nested : allEnter ? instruction.regions() : List.<Region>of()) {
        OptionalInt site = search(nested);
        if (site.isPresent()) {
          return site;
        }
      }
    }
    return OptionalInt.empty();
  }

  private boolean feedsOnItself(Instruction store, int addressOperands) {
    List<Value> address = store.operands().subList(0, addressOperands);
    if (!shapes.areUniform(address)) {
      return false;
    }
    Set<Value> seen = new HashSet<>();
    Deque<Value> pending =
        new ArrayDeque<>(store.operands().subList(addressOperands, store.operands().size()));
    while (!pending.isEmpty()) {
      Value value = pending.pop();
      Instruction source =
          value.definition() != null ? value.definition() : loops.get(value.region());
      if (source == null || !seen.add(value)) {
        continue;
      }
      if (source.operands().equals(address) && overlaps(source.op(), store.op())) {
        return true;
      }
      if (source.op() instanceof Op.Pure || source.op() == Op.Control.LOOP) {
        pending.addAll(source.operands());
      }
      source.regions().forEach(region -> pending.addAll(region.yields()));
    }
    return false;
  }

  private static boolean overlaps(Op load, Op store) {
    if (load instanceof FieldOp.Read read && store instanceof FieldOp.Write write) {
      return !Collections.disjoint(read.slots(), write.slots());
    }
    return load instanceof Op.Load read
        && store instanceof Op.Store write
        && read.displacement() == write.displacement();
  }
}
