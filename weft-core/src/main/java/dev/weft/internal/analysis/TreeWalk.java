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
import org.jspecify.annotations.Nullable;

/**
 * A loop that iterations leave at different times, and that reads memory at the node which each
 * round visits.
 *
 * @param node a parameter of the loop, or a load of the stack's top that no store of the round
 *     comes before
 * @param stack null if it only follows links, as in a tree whose nodes say where to skip to
 */
public record TreeWalk(Instruction loop, Value node, @Nullable Stack stack) {
  /** The most operations between a node and an index. */
  private static final int NEAR = 6;

  /**
   * A local array of nodes to visit.
   *
   * @param depth a parameter of the loop. The top is at {@code depth + offset}.
   */
  public record Stack(FieldOp.Local array, Value depth, int offset) {}

  public static List<TreeWalk> find(LoopNest nest) {
    return nest.loops().stream()
        .filter(nest::diverges)
        .flatMap(
            loop -> candidates(nest.indices(), loop).filter(walk -> walk.readsNode(nest)).limit(1))
        .toList();
  }

  public boolean hasStack() {
    return stack != null;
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
                            new TreeWalk(
                                loop, node, new Stack(array, depth, (int) offset.constant() - 1))));
          }
        } else if (access.op() instanceof FieldOp.LocalLoad(var array)
            && offset.isConstant()
            && array.scalar() == Scalar.I32
            && !stored.contains(array)
            && accesses.stream().anyMatch(each -> each.op().equals(new FieldOp.LocalStore(array)))
            && runsOnceInRound(indices, access, loop)) {
          walks.add(
              new TreeWalk(
                  loop, access.result(), new Stack(array, depth, (int) offset.constant())));
        }
      }
    }
    if (indices.counted(loop) == null) {
      carried.stream()
          .filter(
              node ->
                  CountedLoop.step(loop, loop.body().parameters().indexOf(node), indices) == null)
          .forEach(node -> walks.add(new TreeWalk(loop, node, null)));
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
