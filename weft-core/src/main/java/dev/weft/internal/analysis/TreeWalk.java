package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A loop that iterations leave at different times, that keeps a stack in a local array, and that
 * reads memory at the node which each round visits.
 *
 * @param depth the loop's parameter that indexes the stack
 * @param node another parameter, or a load of the stack's top that no store of the round comes
 *     before
 * @param offset the top is at {@code depth + offset}
 */
public record TreeWalk(Instruction loop, FieldOp.Local stack, Value depth, Value node, int offset) {
  /** The most operations between a node and an index. */
  private static final int NEAR = 6;

  public static List<TreeWalk> find(LoopNest nest) {
    return nest.loops().stream()
        .filter(nest::diverges)
        .flatMap(
            loop -> candidates(nest.indices(), loop).filter(walk -> walk.readsNode(nest)).limit(1))
        .toList();
  }

  private static Stream<TreeWalk> candidates(IndexAnalysis indices, Instruction loop) {
    List<Value> carried =
        loop.body().parameters().stream()
            .filter(each -> each.scalar() == Scalar.I32 && indices.countedBy(each) == null)
            .toList();
    List<Instruction> accesses = new ArrayList<>();
    loop.body()
        .forEachNested(
            each -> {
              if (each.op() instanceof FieldOp.LocalLoad
                  || each.op() instanceof FieldOp.LocalStore) {
                accesses.add(each);
              }
            });
    List<TreeWalk> walks = new ArrayList<>();
    for (Value depth : carried) {
      Set<FieldOp.Local> stored = new HashSet<>();
      for (Instruction access : accesses) {
        Polynomial offset = indices.difference(access.operand(0), depth);
        if (access.op() instanceof FieldOp.LocalStore(var array)) {
          if (stored.add(array) && offset.isConstant() && array.scalar() == Scalar.I32) {
            carried.stream()
                .filter(node -> !node.equals(depth))
                .forEach(
                    node ->
                        walks.add(
                            new TreeWalk(loop, array, depth, node, (int) offset.constant() - 1)));
          }
        } else if (access.op() instanceof FieldOp.LocalLoad(var array)
            && offset.isConstant()
            && array.scalar() == Scalar.I32
            && !stored.contains(array)
            && accesses.stream().anyMatch(each -> each.op().equals(new FieldOp.LocalStore(array)))
            && runsOnceInRound(indices, access, loop)) {
          walks.add(new TreeWalk(loop, array, depth, access.result(), (int) offset.constant()));
        }
      }
    }
    return walks.stream();
  }

  private static boolean runsOnceInRound(
      IndexAnalysis indices, Instruction inner, Instruction loop) {
    Instruction outer = Objects.requireNonNull(indices.parent(inner));
    return outer.op() == Op.Control.LOOP
        ? outer.equals(loop)
        : runsOnceInRound(indices, outer, loop);
  }

  private boolean readsNode(LoopNest nest) {
    IndexAnalysis indices = nest.indices();
    return nest.uses().stream()
        .filter(use -> use.reads() && loop.equals(use.loop()))
        .map(LoopNest.Use::coordinates)
        .anyMatch(
            at ->
                !indices.areInvariant(at)
                    && at.stream().allMatch(each -> followsNode(indices, each, NEAR)));
  }

  /** Whether a value is a few steps of arithmetic from the node and invariants. */
  private boolean followsNode(IndexAnalysis indices, Value value, int steps) {
    return value.equals(node)
        || indices.isInvariant(value)
        || (steps > 0
            && value.op() instanceof Op.Pure
            && Objects.requireNonNull(value.definition()).operands().stream()
                .allMatch(operand -> followsNode(indices, operand, steps - 1)));
  }
}
