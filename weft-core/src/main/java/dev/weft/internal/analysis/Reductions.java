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

  private Reductions() {}

  /**
   * How a loop folds terms into the value that it carries at a position; null if that is no
   * reduction.
   */
  public static @Nullable Binary of(Instruction loop, int position) {
    var chain = new Reductions();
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
    for (Instruction instruction : region.instructions()) {
      boolean fits =
          instruction.op() == Op.Control.IF
              ? branch(instruction)
              : instruction.regions().isEmpty()
                  && (instruction.operands().stream().noneMatch(this::isTaken)
                      || step(instruction));
      if (!fits) {
        return false;
      }
    }
    return true;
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
