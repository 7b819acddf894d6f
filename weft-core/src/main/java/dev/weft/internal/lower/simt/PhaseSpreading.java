package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Spreads each group of a lowered kernel over a block of threads. It needs a kernel whose first
 * fault scope is one group, as if one thread ran it, and whose shared arrays have been placed.
 *
 * <p>All threads go through the branches and loops that hold phases, with the same values, and only
 * there stand barriers, so none can diverge. The threads share the iterations of a phase. Between
 * phases they all compute what changes nothing and reads only constants. Any other stretch of code
 * runs on the first thread, which then hands its results to the rest.
 *
 * <pre>
 * k = next++; phase t &lt; n { a[t] = k }
 *   =>  if (thread == 0) slot = next++; barrier; k = slot; for (t = thread; t &lt; n; t += size) ..; barrier
 * </pre>
 *
 * <p>A fault leaves only its own phase or stretch. Every thread learns of it at the next barrier,
 * and from there on does no work and leaves each loop.
 */
final class PhaseSpreading extends Rewriter {
  /** So many results are handed over at once. */
  private static final int SLOTS = 32;

  /** The shared memory that this pass takes. */
  static final int SHARED_BYTES = 8 * SLOTS + 8;

  private static final int FIRST_VARIABLE = 1 << 18;
  private static final GridOp.Shared RESULTS = new GridOp.Shared(1 << 20, Scalar.I64, SLOTS);

  /**
   * Whether a thread has faulted. Barriers use the two flags in turn, since a quick thread may
   * fault again before a slow one has looked.
   */
  private static final GridOp.Shared FAULTS = new GridOp.Shared((1 << 20) + 1, Scalar.I32, 2);

  private final ThreadBlock block;
  private final Instruction group;
  private final boolean mayFault;
  private final Variables variables = new Variables(b, FIRST_VARIABLE);

  /** These are the same in all threads: one until the group faults, and the flag that is in use. */
  private final Variables.Variable alive = variables.create(Value.i32(1));

  private final Variables.Variable turn = variables.create(Value.i32(0));

  private PhaseSpreading(Function kernel, int threads) {
    super(new Builder());
    block = new ThreadBlock(b, threads, 1);
    group =
        kernel.body().instructions().stream()
            .filter(each -> each.op() == Op.Control.FAULT_SCOPE)
            .findFirst()
            .orElseThrow();
    mayFault = group.body().contains(PhaseSpreading::isCheck);
  }

  static Function run(Function kernel, int threads) {
    return new PhaseSpreading(kernel, threads).copy(kernel);
  }

  /** The threads for each group of a program: as many as its longest phase can use, up to some. */
  static int threads(Program program, Abilities abilities) {
    long longest = 1;
    for (Phase phase : Phase.in(program.iteration().body())) {
      if (!phase.count().isConstant()) {
        return Ranges.GROUP;
      }
      longest = Math.max(longest, phase.count().bits());
    }
    // Some drivers allow a thread only so many iterations, so a long phase gets all there are.
    int most =
        longest > Phase.SHORT ? Ranges.GROUP : Math.min(4 * abilities.pace().group(), Ranges.GROUP);
    return Math.clamp(Long.highestOneBit(2 * longest - 1), 32, most);
  }

  private static boolean isCheck(Instruction instruction) {
    return instruction.op() instanceof Op.Check;
  }

  private static boolean any(List<Instruction> code, Predicate<Instruction> test) {
    return code.stream()
        .anyMatch(
            each -> test.test(each) || each.regions().stream().anyMatch(in -> in.contains(test)));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!instruction.equals(group)) {
      return instruction.op() instanceof FieldOp.PhaseStart
          ? List.of()
          : super.rewrite(instruction);
    }
    if (mayFault) {
      Value thread = b.value(GridOp.Where.THREAD);
      b.when(
          b.less(thread, Value.i32(FAULTS.length())),
          () -> b.effect(new GridOp.SharedStore(FAULTS), thread, Value.i32(0)));
      b.effect(GridOp.Sync.BARRIER);
    }
    return spread(group.body());
  }

  /** Builds a region that all threads go through, and returns what it yields. */
  private List<Value> spread(Region region) {
    List<Instruction> code = region.instructions();
    for (int from = 0, to; from < code.size(); from = to + 1) {
      to = from;
      while (to < code.size() && !any(code.subList(to, to + 1), each -> Phase.of(each) != null)) {
        to++;
      }
      Set<Value> needed = new HashSet<>(region.yields());
      for (Instruction later : code.subList(to, code.size())) {
        needed.addAll(later.operands());
        for (Region nested : later.regions()) {
          needed.addAll(nested.used());
          needed.addAll(nested.yields());
        }
      }
      stretch(code.subList(from, to), needed);
      if (to < code.size()) {
        bind(code.get(to).results(), together(code.get(to)));
      }
    }
    return get(region.yields());
  }

  /** Builds a phase, or a branch or a loop that holds some. */
  private List<Value> together(Instruction control) {
    if (Phase.of(control) instanceof Phase phase) {
      Value count = b.binary(Op.Binary.MAX, get(phase.count()), Value.i32(0));
      Value ended =
          attempt(Value.TRUE, () -> block.forEach(count, t -> phase.copyIteration(this, t)));
      meet(ended, control.body().contains(PhaseSpreading::isCheck));
      return List.of();
    } else if (control.op() == Op.Control.IF) {
      return b.choose(
          get(control.operand(0)),
          () -> spread(control.body()),
          () -> spread(control.regions().get(1)));
    }
    List<Value> initial = get(control.operands());
    Loop loop = b.loop();
    List<Value> carried = initial.stream().map(loop::carry).toList();
    bind(control.body().parameters(), carried);
    var _ = spread(control.body());
    for (int c = 0; c < carried.size(); c++) {
      loop.next(carried.get(c), get(Loop.nextValues(control).get(c)));
    }
    loop.end(b.and(get(Loop.condition(control)), isAlive()));
    return get(Loop.exitValues(control)).stream().map(loop::export).toList();
  }

  private Value isAlive() {
    return mayFault ? b.nonZero(alive.get()) : Value.TRUE;
  }

  /** Builds work for some threads of a group that is alive, and gives whether it did not fault. */
  private Value attempt(Value chosen, Runnable work) {
    Variables.Variable ended = variables.create(Value.i32(1));
    b.when(
        b.and(chosen, isAlive()),
        () -> {
          ended.set(Value.i32(0));
          b.faultScope(
              () -> {
                work.run();
                ended.set(Value.i32(1));
              });
        });
    return b.nonZero(ended.get());
  }

  /** Builds the barrier after an attempt, past which all know whether it faulted in any thread. */
  private void meet(Value ended, boolean checks) {
    if (!checks) {
      b.effect(GridOp.Sync.PHASE);
      return;
    }
    Value flag = turn.get();
    b.when(
        b.not(ended),
        () -> b.effect(new GridOp.SharedAtomic(FAULTS, Op.Binary.OR), flag, Value.i32(1)));
    b.effect(GridOp.Sync.PHASE);
    alive.set(b.and(alive.get(), b.not(b.value(new GridOp.SharedLoad(FAULTS), flag))));
    turn.set(b.sub(Value.i32(1), flag));
  }

  /** Whether every thread can run an instruction, and get what one alone would. */
  private static boolean isRepeatable(Instruction instruction) {
    return switch (instruction.op()) {
      case Op.Pure _, Op.Check _, Op.Control _ -> true;
      case Op.Load load -> load.order() == Op.Order.STABLE;
      case GridOp.Where where -> where != GridOp.Where.THREAD;
      default -> instruction.op() == Op.Signal.POLL;
    };
  }

  /** Builds some of the group's own code, of whose values some are needed after it. */
  private void stretch(List<Instruction> code, Set<Value> needed) {
    boolean checks = any(code, PhaseSpreading::isCheck);
    boolean alone = any(code, each -> !isRepeatable(each));
    if (code.stream()
        .allMatch(each -> each.op() instanceof Op.Pure || each.op() == Op.Signal.POLL)) {
      code.forEach(this::copy);
      return;
    }
    // Arithmetic is not handed out of the fault scope, but done again after it.
    List<Instruction> again = new ArrayList<>();
    Map<Value, Variables.Variable> results = new LinkedHashMap<>();
    for (Instruction each : code.reversed()) {
      if (each.op() instanceof Op.Pure && needed.contains(each.result())) {
        needed.addAll(each.operands());
        again.add(each);
      } else {
        each.results().stream()
            .filter(needed::contains)
            .forEach(result -> results.put(result, variables.create(Value.i64(0))));
      }
    }
    Value leads = alone ? block.leads(block.size()) : Value.TRUE;
    Value ended =
        attempt(
            leads,
            () -> {
              code.forEach(this::copy);
              results.forEach((result, variable) -> variable.set(word(get(result))));
            });
    if (alone) {
      broadcast(List.copyOf(results.values()), leads, () -> meet(ended, checks));
    } else if (checks) {
      alive.set(b.select(ended, alive.get(), Value.i32(0)));
    }
    results.forEach((result, variable) -> bind(result, unword(variable.get(), result.scalar())));
    again.reversed().forEach(this::copy);
  }

  /** Gives all threads the first one's variables, with some code as the first barrier. */
  private void broadcast(List<Variables.Variable> results, Value leads, Runnable barrier) {
    List<Variables.Variable> some = results.subList(0, Math.min(results.size(), SLOTS));
    b.when(
        leads,
        () -> {
          for (int slot = 0; slot < some.size(); slot++) {
            b.effect(new GridOp.SharedStore(RESULTS), Value.i32(slot), some.get(slot).get());
          }
        });
    barrier.run();
    for (int slot = 0; slot < some.size(); slot++) {
      some.get(slot).set(b.value(new GridOp.SharedLoad(RESULTS), Value.i32(slot)));
    }
    if (!some.isEmpty()) {
      b.effect(GridOp.Sync.BARRIER);
    }
    if (results.size() > SLOTS) {
      broadcast(results.subList(SLOTS, results.size()), leads, () -> b.effect(GridOp.Sync.BARRIER));
    }
  }

  private Value word(Value value) {
    Value bits = value.scalar().isFloat() ? b.bits(value) : value;
    return b.convert(Op.Conversion.UNSIGNED, Scalar.I64, bits);
  }

  private Value unword(Value word, Scalar scalar) {
    return scalar == Scalar.BOOL
        ? b.nonZero(word)
        : b.convert(Op.Conversion.BITS, scalar, b.cast(scalar.asInteger(), word));
  }
}
