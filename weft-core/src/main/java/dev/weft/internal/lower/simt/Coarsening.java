package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Size;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Thread coarsening: gives each thread {@link #CELLS} neighbouring iterations of a short kernel
 * over dense fields. They share their index arithmetic and their loads. Along a row, their accesses
 * lie side by side, for the back end to join into vectors. Where those would not be aligned, the
 * iterations lie in a column, so that a warp's accesses stay side by side.
 *
 * <p>The iterations are interleaved instruction by instruction, for threads in whose cells every
 * boundary test goes the usual way and no clamp or wrap changes an index. Other threads run their
 * iterations one after another.
 *
 * <pre>
 * j -> if (j > 0) y[j] = x[j - 1]
 *   =>  q -> if (4q > 0 and ..) y[4q .. 4q + 3] = x[4q - 1 .. 4q + 2]; else each j as it was
 * </pre>
 */
final class Coarsening {
  /** Four floats are the widest access. */
  static final int CELLS = 4;

  /** A longer iteration is not held up by its accesses, and would only take more registers. */
  private static final int LARGEST_BODY = 200;

  private final Builder b = new Builder();
  private final Region body;
  private final int axis;
  private final UsualWays usual;

  private Coarsening(Program program, int axis, UsualWays usual) {
    body = program.iteration().body();
    this.axis = axis;
    this.usual = usual;
  }

  /**
   * The lengths of the rows that have to be multiples of {@link #CELLS} for vectors to be aligned,
   * or null if a program cannot be coarsened. A reduction is not, since that would change its bits.
   */
  static @Nullable List<Size> rows(Program program, List<Integer> order) {
    Region body = program.iteration().body();
    if (order.isEmpty()
        || program.entries() != null
        || body.size() > LARGEST_BODY
        || body.contains(each -> !allows(each.op()))) {
      return null;
    }
    Set<Size> rows = new LinkedHashSet<>();
    body.forEachNested(
        each -> {
          if (each.op() instanceof FieldOp.CellOp op && op.place().node().rank() > 1) {
            rows.add(op.place().tree().size(op.place().node(), op.place().node().rank() - 1));
          }
        });
    return List.copyOf(rows);
  }

  private static boolean allows(Op op) {
    return switch (op) {
      case Op.Pure _, Op.Check _ -> op != Op.Binary.SUM;
      case Op.Control control -> control == Op.Control.IF;
      case Op.Load load -> load.order() != Op.Order.ATOMIC;
      case FieldOp.Read read -> !read.atomic() && isDense(read);
      case FieldOp.Write write -> !write.atomic() && isDense(write);
      default -> false;
    };
  }

  private static boolean isDense(FieldOp.CellOp op) {
    NodeLayout node = op.place().node();
    return node.isTop()
        && node.kind() == NodeKind.DENSE
        && !op.place().tree().isWrapped()
        && op.slots().stream().noneMatch(Slot::isPacked);
  }

  /** Whether a launch's {@link #rows} are all multiples of {@link #CELLS}. */
  static boolean areAligned(List<Size> rows, long[] words) {
    for (Size row : rows) {
      if (row.in(words) % CELLS != 0) {
        return false;
      }
    }
    return true;
  }

  /**
   * A coarsened iteration.
   *
   * @param level the place, in the order of the loops, of the axis whose index counts runs of cells
   */
  record Coarse(Function iteration, int level) {}

  /**
   * Coarsens a program along its rows if that makes vectors, and otherwise across them, or returns
   * null if it has only one. The result is right for any launch, and quickest for those like the
   * given one.
   */
  static @Nullable Coarse run(
      Program program, List<Integer> order, boolean alignedRows, long[] words) {
    int innermost = order.size() - 1;
    boolean vectors = alignedRows && new UsualWays(program, order.getLast(), words).hasVectors();
    int level = vectors ? innermost : innermost - 1;
    if (level < 0) {
      return null;
    }
    int axis = order.get(level);
    var pass = new Coarsening(program, axis, new UsualWays(program, axis, words));
    return new Coarse(pass.build(program.size(axis), program.iteration().name()), level);
  }

  private Function build(Size size, String name) {
    List<Value> index = body.parameters().stream().map(each -> b.parameter(each.type())).toList();
    Value first = b.mul(index.get(axis), CELLS);
    Value left = b.sub(size.build(b), first);
    Value interior = b.less(Value.i32(CELLS - 1), left);
    for (int cell = 0; cell < CELLS; cell++) {
      interior = b.and(interior, usual.hold(b, at(index, b.add(first, cell))));
    }
    b.either(
        interior,
        () ->
            interleave(
                body,
                IntStream.range(0, CELLS)
                    .mapToObj(cell -> copier(at(index, b.add(first, cell))))
                    .toList()),
        () -> {
          for (int cell = 0; cell < CELLS; cell++) {
            Rewriter copier = copier(at(index, b.add(first, cell)));
            b.when(
                cell == 0 ? Value.TRUE : b.less(Value.i32(cell), left), () -> copier.inline(body));
          }
        });
    return b.finish(name, List.of());
  }

  private List<Value> at(List<Value> index, Value coordinate) {
    List<Value> moved = new ArrayList<>(index);
    moved.set(axis, coordinate);
    return moved;
  }

  private Rewriter copier(List<Value> index) {
    var copier = new Rewriter(b);
    copier.bind(body.parameters(), index);
    return copier;
  }

  /** Returns what the region yields in each copy, one after another. */
  private List<Value> interleave(Region region, List<Rewriter> copies) {
    for (Instruction instruction : region.instructions()) {
      Long offset = instruction.op() instanceof Op.Pure ? usual.offset(instruction.result()) : null;
      if (offset != null) {
        Value own = body.parameters().get(axis);
        copies.forEach(copy -> copy.bind(instruction.result(), b.add(copy.get(own), offset)));
      } else if (instruction.op() == Op.Control.IF && usual.isSharedBy(instruction)) {
        List<Value> results = branch(instruction, copies);
        int count = instruction.results().size();
        for (int cell = 0; cell < CELLS; cell++) {
          copies
              .get(cell)
              .bind(instruction.results(), results.subList(cell * count, results.size()));
        }
      } else {
        copies.forEach(copy -> copy.copy(instruction));
      }
    }
    return copies.stream().flatMap(copy -> copy.get(region.yields()).stream()).toList();
  }

  private List<Value> branch(Instruction branch, List<Rewriter> copies) {
    Boolean way = usual.way(branch.operand(0));
    return b.choose(
        way != null ? Value.of(way) : copies.getFirst().get(branch.operand(0)),
        () -> interleave(branch.body(), copies),
        () -> interleave(branch.regions().get(1), copies));
  }
}
