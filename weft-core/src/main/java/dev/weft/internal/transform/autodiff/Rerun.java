package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A pass that computes an iteration's values again, and leaves out its effects. Its checks stay, so
 * that no access is ever unguarded.
 *
 * <p>Some values cost something to have: a read that may follow a write needs the writes to that
 * memory redone. Which of them matter shows only in the finished program. So a pass is run with a
 * <em>probe</em> in the place of each, and run again, better provided, while any probe is in use.
 */
abstract class Rerun extends Rewriter {
  final Subject subject;

  /** The trees, local arrays and spaces of captured arrays whose writes are done again. */
  private final Set<Object> redone;

  private final Map<Value, Runnable> probes = new LinkedHashMap<>();

  Rerun(Subject subject, Set<Object> redone) {
    super(new Builder());
    this.subject = subject;
    this.redone = redone;
  }

  /** Builds the whole program, given its index, and returns the size of its local arrays. */
  abstract int build(List<Value> index);

  /** Runs passes, each made from the set of what to redo, until one needs nothing more. */
  static Derived derive(Function<Set<Object>, Rerun> passes) {
    Set<Object> redone = new HashSet<>();
    while (true) {
      Rerun pass = passes.apply(redone);
      Program program = pass.run();
      Set<Value> used = program.iteration().body().used();
      pass.probes.keySet().retainAll(used);
      if (pass.probes.isEmpty()) {
        Linker linker = pass.subject.linker();
        return pass.subject.twice() ? linker.linkWithHints(program) : linker.link(program);
      }
      pass.probes.values().forEach(Runnable::run);
    }
  }

  private Program run() {
    List<Value> index = new ArrayList<>();
    subject.body().parameters().forEach(parameter -> index.add(b.parameter(parameter.type())));
    bind(subject.body().parameters(), index);
    int localBytes = build(index);
    return new Program(
        DeadCode.removeWithLoops(b.finish(subject.program().iteration().name(), List.of())),
        subject.program().space(),
        localBytes);
  }

  /** A stand-in for a value. If it is used, {@code provide} must see that the next pass has it. */
  final Value probe(Value like, Runnable provide) {
    var load = new Op.Load(like.scalar(), 1, 0, Op.Order.PLAIN, "probe");
    Value probe = b.value(load, Value.i64(0), Value.i64(0));
    probes.put(probe, provide);
    return probe;
  }

  static @Nullable Object memory(Op op) {
    return switch (op) {
      case CellOp cell -> cell.place().tree();
      case FieldOp.LocalLoad(var array) -> array;
      case FieldOp.LocalStore(var array) -> array;
      case Op.Load load -> load.space();
      case Op.Store store -> store.space();
      default -> null;
    };
  }

  /** Whether an instruction reads memory that may have changed by the end of the iteration. */
  final boolean isFleeting(Instruction instruction) {
    return instruction.op().isRemovable()
        && (subject.accesses().isStale(instruction) || redone.contains(memory(instruction.op())));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    Hint hint = Hint.of(op);
    boolean steers = hint != Hint.NUDGED && hint != Hint.BITS && hint != Hint.PACKED;
    if (hint != null && !(subject.twice() && steers)) {
      return List.of(get(instruction.operand(hint == Hint.NUDGED ? 1 : 0)));
    }
    Object memory = memory(op);
    if (memory != null && !redone.contains(memory)) {
      if (!op.isRemovable() || isFleeting(instruction)) {
        return instruction.results().stream()
            .map(result -> probe(result, () -> redone.add(memory)))
            .toList();
      }
    }
    boolean forHost =
        op instanceof Op.Report
            || op instanceof FieldOp.Contribute
            || (op instanceof Op.Check check && subject.sites().results().contains(check.site()));
    return forHost ? List.of() : super.rewrite(instruction);
  }
}
