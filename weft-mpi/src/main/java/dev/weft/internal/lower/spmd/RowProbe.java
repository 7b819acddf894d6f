package dev.weft.internal.lower.spmd;

import dev.weft.internal.analysis.Foresight;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.TreeRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Cuts a program down to marking the rows that some of its reads will reach. It takes their values
 * to be missing, so it can mark only those whose indices depend on none of them.
 *
 * <pre>c = cell(x.get(p)); v.set(p, grid.get(c))  =>  mark(cell(x.get(p)).x >> shift)</pre>
 */
public final class RowProbe {
  /** The marks for each node that is read. */
  public static final int MARKS = 1 << 12;

  /** The site of every check. A probe that stops there has found nothing. */
  public static final int STOPPED = -8;

  /** The reads that it marks. */
  public final Set<CellUses.Use> found = new LinkedHashSet<>();

  /** One of those for each node, in the order of their marks. */
  public final List<CellUses.Use> nodes = new ArrayList<>();

  public final Signature signature;
  public final TreeRef marks;

  /**
   * The first of the arguments that give, for each node, the bits of a coordinate that a mark
   * omits.
   */
  public final int shifts;

  public final Restriction main;

  /** It needs a large stack. */
  public RowProbe(CellUses uses, Set<CellUses.Use> wanted, int axis, Signature signature) {
    this.signature = signature;
    Program program = uses.program;
    Predicate<Instruction> isWanted =
        each ->
            each.op() instanceof FieldOp.CellOp op
                && !CellUses.isChange(op)
                && wanted.contains(uses.ofQuery(each, op));
    var foresight = new Foresight(program, isWanted);
    Set<Instruction> marked = new HashSet<>();
    if (isSureToEnd(program, foresight)) {
      for (CellUses.Use use : wanted) {
        Instruction read = use.instruction();
        if (foresight.isSureToRun(read) && foresight.knows(use.row())) {
          found.add(use);
          marked.add(read);
          if (number(use.place()) < 0) {
            nodes.add(use);
          }
        }
      }
    }
    marks = signature.tree(Scratch.layout(NodeKind.DENSE, Integer.class, 1));
    shifts = signature.arguments(nodes.size());
    Set<Instruction> checks = new Slicer(foresight, marked, Set.of()).neededChecks(program);
    main =
        new Restriction(
            program.with(new Slicer(foresight, marked, checks).slice(program)), axis, signature);
  }

  /** A loop that is not counted may be left only by a check that a probe cannot make. */
  private static boolean isSureToEnd(Program program, Foresight foresight) {
    Region body = program.iteration().body();
    var indices = new IndexAnalysis(body);
    return !body.contains(
        loop ->
            loop.op() == Op.Control.LOOP
                && !foresight.isDoubtful(loop)
                && indices.counted(loop) == null
                && loop.body()
                    .contains(each -> each.op() instanceof Op.Check && foresight.isDoubtful(each)));
  }

  private int number(FieldOp.Place place) {
    return IntStream.range(0, nodes.size())
        .filter(
            n ->
                nodes.get(n).place().tree() == place.tree()
                    && nodes.get(n).place().node() == place.node())
        .findFirst()
        .orElse(-1);
  }

  private final class Slicer extends Rewriter {
    private final Foresight foresight;
    private final Set<Instruction> marked;

    private final Set<Instruction> checks;

    Slicer(Foresight foresight, Set<Instruction> marked, Set<Instruction> checks) {
      super(new Builder());
      this.foresight = foresight;
      this.marked = marked;
      this.checks = checks;
    }

    Function slice(Program program) {
      return DeadCode.removeWithLoops(copy(program.iteration()));
    }

    /**
     * The checks up to the last read or loop that the marks depend on. Any coordinate can be
     * marked.
     */
    Set<Instruction> neededChecks(Program program) {
      Set<Value> live = slice(program).body().used();
      Predicate<Instruction> isGuarded =
          each ->
              !(each.op() instanceof Op.Pure)
                  && each.results().stream()
                      .map(this::get)
                      .anyMatch(copy -> !copy.isUndefined() && live.contains(copy));
      Set<Instruction> needed = new HashSet<>();
      boolean isEarly = false;
      for (Instruction each : program.iteration().body().instructions().reversed()) {
        isEarly =
            isEarly
                || isGuarded.test(each)
                || each.regions().stream().anyMatch(region -> region.contains(marked::contains));
        if (isEarly) {
          needed.add(each);
          each.regions().forEach(region -> region.forEachNested(needed::add));
        }
      }
      return needed;
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      Op op = instruction.op();
      if (op instanceof FieldOp.CellOp read && marked.contains(instruction)) {
        mark(read.place(), get(instruction.operand(TreeRows.position(read.place().node()))));
      } else if (op instanceof Op.Check
          && checks.contains(instruction)
          && foresight.isSureToRun(instruction)) {
        b.effect(new Op.Check(STOPPED), known(instruction.operand(0)));
      } else if (!foresight.isDoubtful(instruction)
          && !foresight.isUnforeseeable(instruction)
          && (op.isRemovable() || op instanceof Op.Control || op instanceof FieldOp.LocalStore)) {
        return super.rewrite(instruction);
      }
      return instruction.results().stream().map(result -> Value.undefined(result.type())).toList();
    }

    /** Later reads may rely on any part of a check. */
    private Value known(Value condition) {
      return foresight.knows(condition)
          ? get(condition)
          : condition.isA(Op.Binary.AND)
              ? b.and(known(condition.operand(0)), known(condition.operand(1)))
              : Value.TRUE;
    }

    private void mark(FieldOp.Place place, Value coordinate) {
      int number = number(place);
      Value mark =
          b.binary(
              Op.Binary.UNSIGNED_SHIFT_RIGHT, coordinate, b.argument(shifts + number, Scalar.I32));
      Value at = b.add(b.binary(Op.Binary.AND, mark, Value.i32(MARKS - 1)), (long) number * MARKS);
      b.effect(
          new FieldOp.Write(
              new FieldOp.Place(marks, marks.layout().top(), -1), Scratch.slots(marks), false),
          at,
          Value.i32(1));
    }
  }
}
