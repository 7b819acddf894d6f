package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.lower.Scatter;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives the right sign to a cell of -0 whose terms add up to zero. It must become +0 unless all of
 * them are -0. But a sum in an ordinary tree starts at +0, and so looks the same with no terms as
 * with terms that cancel. So each float has a <em>count</em> of its terms that are not -0.
 *
 * <pre>x.add(k, v)  =>  (x, count).add(k, v, v is -0 ? 0 : 1)</pre>
 *
 * <p>A count is a slot that the target does not have. {@link Redirection} moves its adds to the
 * sums, and {@link #resolve} takes it out of the merge, so no device sees it in the target.
 */
final class ZeroSigns {
  /** The count of each float, by tree. */
  private final Map<TreeRef, Map<Slot, Slot>> counts = new HashMap<>();

  /** The same scatter, with a count beside each of its floats. */
  Scatter withCounts(Scatter scatter) {
    Map<Slot, Slot> own = counts.computeIfAbsent(scatter.tree(), _ -> new HashMap<>());
    Map<NodeLayout, Set<Slot>> slots = new LinkedHashMap<>();
    scatter
        .slots()
        .forEach(
            (node, summed) -> {
              List<Slot> floats = summed.stream().filter(slot -> slot.scalar().isFloat()).toList();
              List<Slot> fresh = floats.isEmpty() ? List.of() : ints(floats.size());
              for (int s = 0; s < floats.size(); s++) {
                own.put(floats.get(s), fresh.get(s));
              }
              Set<Slot> all = new LinkedHashSet<>(summed);
              all.addAll(fresh);
              slots.put(node, all);
            });
    return new Scatter(
        scatter.tree(), slots, scatter.floats(), scatter.integers(), scatter.inPlace());
  }

  private static List<Slot> ints(int count) {
    return Scratch.slots(Scratch.layout(NodeKind.DENSE, Integer.class, count));
  }

  private Map<Slot, Slot> countsOf(TreeRef tree) {
    return counts.getOrDefault(tree, Map.of());
  }

  /** Has each add of a float add to its count too. {@link Redirection} must come next. */
  Function count(Program program) {
    return new Rewriter(new Builder()) {
      @Override
      protected List<Value> rewrite(Instruction instruction) {
        if (!(instruction.op() instanceof FieldOp.Add add)) {
          return super.rewrite(instruction);
        }
        List<Slot> slots = new ArrayList<>(add.slots());
        List<Value> operands = new ArrayList<>(get(instruction.operands()));
        for (int s = 0; s < add.slots().size(); s++) {
          if (countsOf(add.place().tree()).get(slots.get(s)) instanceof Slot count) {
            Value term = operands.get(add.place().node().rank() + s);
            Value isNeutral = b.equal(b.bits(term), b.bits(Value.floating(term.type(), -0.0)));
            slots.add(count);
            operands.add(b.select(isNeutral, Value.i32(0), Value.i32(1)));
          }
        }
        return b.emit(new FieldOp.Add(add.place(), slots, add.how()), operands);
      }
    }.copy(program.iteration());
  }

  /** Has a merge into a target add +0 to each float that has a count, and store no counts. */
  Merging resolve(Merging merging, TreeRef target) {
    Function resolved =
        new Resolution(merging.to(), countsOf(target)).copy(merging.program().iteration());
    return new Merging(merging.program().with(resolved), merging.from(), merging.to());
  }

  private static final class Resolution extends Rewriter {
    private final TreeRef target;
    private final Map<Slot, Slot> counts;

    Resolution(TreeRef target, Map<Slot, Slot> counts) {
      super(new Builder());
      this.target = target;
      this.counts = counts;
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      if (!(instruction.op() instanceof FieldOp.CellOp op && op.place().tree().equals(target))) {
        return super.rewrite(instruction);
      }
      List<Value> operands = get(instruction.operands());
      List<Value> index = operands.subList(0, op.place().node().rank());
      List<Slot> stored = op.slots().stream().filter(s -> !counts.containsValue(s)).toList();
      if (op instanceof FieldOp.Read) {
        List<Value> olds = b.emit(new FieldOp.Read(op.place(), stored, false), index);
        return op.slots().stream()
            .map(slot -> stored.contains(slot) ? olds.get(stored.indexOf(slot)) : Value.i32(0))
            .toList();
      }
      List<Value> values = operands.subList(index.size(), operands.size());
      List<Value> written = new ArrayList<>(index);
      for (Slot slot : stored) {
        Value value = values.get(op.slots().indexOf(slot));
        if (counts.get(slot) instanceof Slot count) {
          Value hasTerms = b.nonZero(values.get(op.slots().indexOf(count)));
          value = b.select(hasTerms, b.add(value, value.like(0)), value);
        }
        written.add(value);
      }
      return b.emit(new FieldOp.Write(op.place(), stored, false), written);
    }
  }
}
