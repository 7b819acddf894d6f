package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that a loop carries only to fold terms into them, in a way whose order does not
 * matter or is the compiler's to choose.
 *
 * <pre>s += a[k]   if (a[k] &gt; m) m = a[k]   if (a[k] == 0) n++   x ^= a[k]</pre>
 */
public final class Reductions {
  private static final Set<Binary> OF_INTEGERS =
      EnumSet.of(Binary.ADD, Binary.MIN, Binary.MAX, Binary.AND, Binary.OR, Binary.XOR);
  private static final Set<Binary> OF_FLOATS = EnumSet.of(Binary.SUM, Binary.MIN, Binary.MAX);

  /** The running total, at each step from the loop's parameter to its next value. */
  private final Set<Value> totals = new HashSet<>();

  /** The comparisons of a total with a term. */
  private final Set<Value> contests = new HashSet<>();

  private final Set<Binary> folds = EnumSet.noneOf(Binary.class);

  /** The instructions that are looked at. */
  private final Predicate<Instruction> matters;

  private Reductions(Predicate<Instruction> matters) {
    this.matters = matters;
  }

  /**
   * Whether a loop carries a running sum of integers that do not depend on it, whatever else it is
   * used for.
   */
  public static boolean isScan(Instruction loop, int position) {
    Value carried = loop.body().parameters().get(position);
    Value next = Loop.nextValues(loop).get(position);
    Set<Value> sources = sources(next, loop);
    var chain =
        new Reductions(instruction -> instruction.results().stream().anyMatch(sources::contains));
    chain.totals.add(carried);
    return !carried.scalar().isFloat()
        && chain.follow(loop.body())
        && chain.totals.contains(next)
        && chain.folds.equals(Set.of(Binary.ADD));
  }

  /** The values of a loop's body that one is computed from. */
  private static Set<Value> sources(Value value, Instruction loop) {
    Set<Instruction> inside = new HashSet<>();
    loop.body().forEachNested(inside::add);
    Set<Value> sources = new HashSet<>();
    for (List<Value> pending = new ArrayList<>(List.of(value)); !pending.isEmpty(); ) {
      Value next = pending.removeLast();
      Instruction definition = next.definition();
      if (definition != null && inside.contains(definition) && sources.add(next)) {
        pending.addAll(definition.operands());
        definition
            .regions()
            .forEach(arm -> pending.add(arm.yields().get(definition.results().indexOf(next))));
      }
    }
    return sources;
  }

  /**
   * The position of the one value, among those that a loop carries, that is no induction or
   * reduction: -1 if there is none, and null unless it is a scan.
   */
  public static @Nullable Integer soleScan(Instruction loop, IndexAnalysis indices) {
    List<Integer> others =
        IntStream.range(0, loop.operands().size())
            .filter(p -> CountedLoop.step(loop, p, indices) == null && of(loop, p) == null)
            .boxed()
            .toList();
    return others.isEmpty()
        ? Integer.valueOf(-1)
        : others.size() == 1 && isScan(loop, others.getFirst()) ? others.getFirst() : null;
  }

  /**
   * How a loop folds terms into the value that it carries at a position; null if that is no
   * reduction.
   */
  public static @Nullable Binary of(Instruction loop, int position) {
    var chain = new Reductions(_ -> true);
    Value carried = loop.body().parameters().get(position);
    chain.totals.add(carried);
    List<Value> next = new ArrayList<>(Loop.nextValues(loop));
    boolean closed = chain.follow(loop.body()) && chain.totals.contains(next.remove(position));
    next.add(Loop.condition(loop));
    if (!closed || chain.folds.size() != 1 || next.stream().anyMatch(chain::isTaken)) {
      return null;
    }
    Binary how = chain.folds.iterator().next();
    return (carried.scalar().isFloat() ? OF_FLOATS : OF_INTEGERS).contains(how) ? how : null;
  }

  private boolean isTaken(Value value) {
    return totals.contains(value) || contests.contains(value);
  }

  /** Whether a region uses totals only to make further ones. */
  private boolean follow(Region region) {
    return region.instructions().stream()
        .filter(matters)
        .allMatch(
            instruction ->
                instruction.op() == Op.Control.IF
                    ? branch(instruction)
                    : instruction.regions().isEmpty()
                        && (instruction.operands().stream().noneMatch(this::isTaken)
                            || step(instruction)));
  }

  private boolean branch(Instruction branch) {
    if (isTaken(branch.operand(0)) || !branch.regions().stream().allMatch(this::follow)) {
      return false;
    }
    for (int r = 0; r < branch.results().size(); r++) {
      Value first = branch.body().yields().get(r);
      Value second = branch.regions().get(1).yields().get(r);
      if ((isTaken(first) || isTaken(second)) && !merge(branch.results().get(r), first, second)) {
        return false;
      }
    }
    return true;
  }

  private boolean merge(Value result, Value first, Value second) {
    totals.add(result);
    return (totals.contains(first) || first.isUndefined())
        && (totals.contains(second) || second.isUndefined());
  }

  private boolean step(Instruction instruction) {
    List<Value> in = instruction.operands();
    if (instruction.op() == Op.Ternary.SELECT) {
      return contests.contains(in.getFirst())
          ? keepsWinner(instruction)
          : !isTaken(in.getFirst()) && merge(instruction.result(), in.get(1), in.get(2));
    } else if (in.stream().filter(this::isTaken).count() > 1
        || in.stream().anyMatch(contests::contains)) {
      return false;
    } else if (instruction.op() == Op.Compare.LESS || instruction.op() == Op.Compare.LESS_EQUAL) {
      return !in.getFirst().scalar().isFloat() && contests.add(instruction.result());
    } else if (instruction.op() instanceof Binary op) {
      folds.add(op == Binary.SUB && totals.contains(in.getFirst()) ? Binary.ADD : op);
      return totals.add(instruction.result());
    }
    return false;
  }

  /** Whether a choice is between the two integers that its condition compares. */
  private boolean keepsWinner(Instruction choice) {
    List<Value> compared = List.of(choice.operand(0).operand(0), choice.operand(0).operand(1));
    List<Value> chosen = choice.operands().subList(1, 3);
    folds.add(chosen.equals(compared) ? Binary.MIN : Binary.MAX);
    totals.add(choice.result());
    return chosen.equals(compared) || chosen.equals(compared.reversed());
  }
}
