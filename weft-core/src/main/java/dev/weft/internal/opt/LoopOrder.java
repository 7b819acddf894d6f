package dev.weft.internal.opt;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.NodeLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Chooses how the axes of a loop without entries nest, so that neighbouring iterations touch
 * neighbouring memory. Each access proposes the order in which its field lies, and the proposal
 * that leaves the fewest gathers wins:
 *
 * <pre>forEach((x, y) -> image.set(y, x, ..))  =>  for y { for x { .. } }</pre>
 */
public final class LoopOrder {
  /** An access, with its coordinates in memory order. */
  private record Access(List<Value> coordinates, long weight) {}

  private final List<Value> index;
  private final List<Uniformity> along = new ArrayList<>();
  private final List<Access> accesses = new ArrayList<>();

  private LoopOrder(Region body) {
    index = body.parameters();
    index.forEach(axis -> along.add(new Uniformity(body, List.of(axis), 1)));
    collect(body, 1);
  }

  /** The positions of the loop's index, outermost first. */
  public static List<Integer> of(Program program) {
    Region body = program.iteration().body();
    List<Integer> rowMajor = IntStream.range(0, body.parameters().size()).boxed().toList();
    return rowMajor.size() < 2 || program.entries() != null
        ? rowMajor
        : new LoopOrder(body).best(rowMajor);
  }

  private void collect(Region region, long turns) {
    for (Instruction instruction : region.instructions()) {
      if (instruction.op() instanceof FieldOp.CellOp op && op.place().node().rank() > 0) {
        List<Value> coordinates =
            memoryOrder(op.place().node()).stream().map(instruction::operand).toList();
        accesses.add(new Access(coordinates, op.isQuery() ? turns : 2 * turns));
      }
      long inside = instruction.op() == Op.Control.LOOP ? Math.min(8 * turns, 512) : turns;
      instruction.regions().forEach(nested -> collect(nested, inside));
    }
  }

  private static Set<Integer> memoryOrder(NodeLayout node) {
    var positions = new LinkedHashSet<Integer>();
    node.path().forEach(level -> level.digits().forEach(d -> positions.addLast(d.position())));
    return positions;
  }

  private List<Integer> best(List<Integer> rowMajor) {
    Set<List<Integer>> orders = new LinkedHashSet<>(List.of(rowMajor));
    for (Access access : accesses) {
      List<Integer> order = new ArrayList<>();
      for (Value coordinate : access.coordinates()) {
        rowMajor.stream().filter(axis -> follows(coordinate, axis)).forEach(order::add);
      }
      if (order.size() == index.size() && order.containsAll(rowMajor)) {
        orders.add(order);
      }
    }
    return orders.stream()
        .min(Comparator.comparingLong(order -> gathers(order.getLast())))
        .orElseThrow();
  }

  private long gathers(int axis) {
    Uniformity uniformity = along.get(axis);
    long total = 0;
    for (Access access : accesses) {
      List<Value> at = access.coordinates();
      boolean inRow =
          uniformity.areUniform(at.subList(0, at.size() - 1))
              && (uniformity.isUniform(at.getLast()) || follows(at.getLast(), axis));
      total += inRow ? 0 : access.weight();
    }
    return total;
  }

  /** Whether a coordinate steps with an axis, at least away from clamps and wraps. */
  private boolean follows(Value coordinate, int axis) {
    Uniformity uniformity = along.get(axis);
    if (uniformity.of(coordinate) != Uniformity.VARYING) {
      return uniformity.of(coordinate) == 1;
    } else if (coordinate.isA(Op.Ternary.SELECT)) {
      Value first = coordinate.operand(1);
      return follows(uniformity.isUniform(first) ? coordinate.operand(2) : first, axis);
    }
    return coordinate.op() instanceof Op.Binary op
        && switch (op) {
          case ADD, MIN, MAX, AND ->
              uniformity.isUniform(coordinate.operand(1))
                  ? follows(coordinate.operand(0), axis)
                  : uniformity.isUniform(coordinate.operand(0))
                      && follows(coordinate.operand(1), axis);
          case SUB, REM ->
              uniformity.isUniform(coordinate.operand(1)) && follows(coordinate.operand(0), axis);
          default -> false;
        };
  }

  /** Puts an index whose coordinates are in an order, outermost first, back in its own order. */
  public static List<Value> restore(List<Integer> order, List<Value> nested) {
    return IntStream.range(0, order.size())
        .mapToObj(position -> nested.get(order.indexOf(position)))
        .toList();
  }
}
