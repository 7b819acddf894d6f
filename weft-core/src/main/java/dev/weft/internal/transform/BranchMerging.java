package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.Dependence;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Joins a branch that reads a place which iterations may share, and a later one on the same
 * condition that writes there, with a copy of the code between them in each arm. An update of a
 * field that is chosen at run time is then one that {@link AtomicUpdates} can see.
 *
 * <pre>
 * x = c ? a[k] : b[k]; if (c) a[k] = x + 1 else b[k] = x + 1
 *   =&gt;  if (c) a[k] = a[k] + 1 else b[k] = b[k] + 1
 * </pre>
 */
public final class BranchMerging extends Rewriter {
  /** Each update that lies within another doubles the code. */
  private static final int MOST_ADDED = 50_000;

  /** Thrown where joining would make too much code. */
  public static final class TooLarge extends RuntimeException {
    private TooLarge() {
      super("Too many updates of chosen fields overlap");
    }
  }

  /**
   * For each branch that is joined, the instructions of its region from it to the one that holds
   * the write.
   */
  private final Map<Instruction, List<Instruction>> spans = new HashMap<>();

  private final Set<Instruction> followers = new HashSet<>();
  private final Map<Value, Boolean> decided = new HashMap<>();
  private final Effects effects;
  private final Dependence dependence;
  private final Map<Access.Member, Boolean> shared = new HashMap<>();

  private BranchMerging(Program program) {
    super(new Builder());
    effects = new Effects(program);
    dependence = new Dependence(new Builder(), program, effects.indices());
    plan(program.iteration().body());
  }

  static Program run(Program program) {
    int most = program.iteration().body().size() + MOST_ADDED;
    // A choice among several fields is a chain of branches, and each round joins one link.
    for (var pass = new BranchMerging(program);
        !pass.spans.isEmpty();
        pass = new BranchMerging(program)) {
      program = program.with(DeadCode.remove(pass.copy(program.iteration())));
      if (program.iteration().body().size() > most) {
        throw new TooLarge();
      }
    }
    return program;
  }

  private void plan(Region region) {
    List<Instruction> all = region.instructions();
    Map<Instruction, Integer> positions = new HashMap<>();
    all.forEach(instruction -> positions.put(instruction, positions.size()));
    for (int first = 0; first < all.size(); first++) {
      Instruction branch = all.get(first);
      int last =
          branch.op() == Op.Control.IF && !branch.results().isEmpty()
              ? lastWrite(branch, positions)
              : -1;
      if (last > first) {
        spans.put(branch, all.subList(first, last + 1));
        followers.addAll(all.subList(first + 1, last + 1));
        first = last;
      } else {
        branch.regions().forEach(this::plan);
      }
    }
  }

  /**
   * Where in its region the last write lies that is of a member that a branch reads, and under its
   * condition; or -1.
   */
  private int lastWrite(Instruction branch, Map<Instruction, Integer> positions) {
    Set<Access.Member> read = new HashSet<>();
    branch
        .regions()
        .forEach(
            arm ->
                arm.forEachNested(
                    each -> {
                      if (Access.of(each) instanceof Access access && access.isRead()) {
                        read.addAll(access.members());
                      }
                    }));
    int last = -1;
    for (Access.Member member : read) {
      for (Access store : effects.accesses(member)) {
        boolean correlated = false;
        Instruction at = store.isStore() ? effects.indices().parent(store.instruction()) : null;
        for (; at != null && at.op() == Op.Control.IF; at = effects.indices().parent(at)) {
          correlated |= at.operand(0).equals(branch.operand(0));
          if (correlated && positions.get(at) instanceof Integer position && isShared(member)) {
            last = Math.max(last, position);
          }
        }
      }
    }
    return last;
  }

  private boolean isShared(Access.Member member) {
    return shared.computeIfAbsent(
        member, _ -> !effects.changesArePrivate(dependence, member).is(1));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Boolean way = instruction.op() == Op.Control.IF ? decided.get(instruction.operand(0)) : null;
    List<Instruction> span = decided.isEmpty() ? spans.get(instruction) : null;
    if (way != null) {
      return inline(instruction.regions().get(way ? 0 : 1));
    } else if (span != null) {
      join(instruction.operand(0), span);
    }
    return span != null || (decided.isEmpty() && followers.contains(instruction))
        ? get(instruction.results())
        : super.rewrite(instruction);
  }

  private void join(Value condition, List<Instruction> span) {
    // Arithmetic that needs neither arm stays outside, where indices can still be taken apart.
    List<Instruction> inside = new ArrayList<>();
    Set<Value> results = new LinkedHashSet<>();
    for (Instruction instruction : span) {
      if (instruction.op() instanceof Op.Pure
          && instruction.operands().stream().noneMatch(results::contains)) {
        bind(instruction.results(), super.rewrite(instruction));
      } else {
        inside.add(instruction);
        results.addAll(instruction.results());
      }
    }
    List<Value> merged = List.copyOf(results);
    bind(
        merged,
        b.choose(
            get(condition),
            () -> arm(condition, true, inside, merged),
            () -> arm(condition, false, inside, merged)));
  }

  private List<Value> arm(
      Value condition, boolean way, List<Instruction> code, List<Value> results) {
    decided.put(condition, way);
    for (Instruction instruction : code) {
      var _ = copy(instruction);
    }
    decided.clear();
    return get(results);
  }
}
