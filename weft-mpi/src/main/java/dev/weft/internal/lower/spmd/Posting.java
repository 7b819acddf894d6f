package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has a program write {@link Letters} for its changes to cells whose home is elsewhere. Where an
 * iteration could tell, it changes its own copy as well.
 *
 * <pre>x.set(k, v)  =>  if (home(k)) x.set(k, v) else post(SET, k, v)</pre>
 */
final class Posting extends Rewriter {
  private final CellUses uses;
  private final Homes homes;
  private final Letters letters;

  private Posting(CellUses uses, Homes homes, Letters letters) {
    super(new Builder());
    this.uses = uses;
    this.homes = homes;
    this.letters = letters;
  }

  /** The letters that a program's changes to some trees need; null if it makes none. */
  static @Nullable Letters letters(
      Program program, CellUses uses, Homes homes, Signature signature) {
    List<FieldOp.CellOp> changes = new ArrayList<>();
    program
        .iteration()
        .body()
        .forEachNested(
            each -> {
              if (isPosted(each.op(), homes)) {
                changes.add((FieldOp.CellOp) each.op());
              }
            });
    boolean commute = changes.stream().allMatch(FieldOp.Activate.class::isInstance);
    boolean several =
        changes.size() > 1
            || uses.program
                .iteration()
                .body()
                .contains(each -> changes.contains(each.op()) && uses.repeats(each));
    return changes.isEmpty()
        ? null
        : new Letters(
            changes.stream().distinct().map(Posting::kind).toList(),
            (several && !commute) ? Letters.Delivery.IN_ORDER : Letters.Delivery.IN_ANY_ORDER,
            signature);
  }

  private static boolean isPosted(Op op, Homes homes) {
    return op instanceof FieldOp.CellOp cell
        && CellUses.isChange(cell)
        && homes.has(cell.place().tree());
  }

  private static Letters.Kind kind(FieldOp.CellOp op) {
    return new Letters.Kind(op.place(), List.of(op));
  }

  static Function run(Program program, CellUses uses, Homes homes, Letters letters) {
    return new Posting(uses, homes, letters).copy(program.iteration());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!isPosted(instruction.op(), homes)) {
      return super.rewrite(instruction);
    }
    var op = (FieldOp.CellOp) instruction.op();
    List<Value> operands = get(instruction.operands());
    Value home = homes.contains(b, op.place().tree(), op.place().node(), operands);
    Runnable post = () -> letters.post(b, letters.kinds.indexOf(kind(op)), operands);
    // No result is used, but that of an append must say that it has succeeded.
    List<Value> away = instruction.results().stream().map(result -> result.like(0)).toList();
    boolean isFiltered = uses.isFiltered(op);
    if (!isFiltered && !uses.readsBack(op.place().tree())) {
      return b.choose(
          home,
          () -> Letters.apply(b, op, operands),
          () -> {
            post.run();
            return away;
          });
    }
    NodeLayout node = op.place().node();
    Value activates =
        (isFiltered && !node.isAlwaysActive())
            ? b.not(
                b.emit(
                        new FieldOp.IsActive(op.place(), node.path().size() - 1),
                        operands.subList(0, node.rank()))
                    .getFirst())
            : Value.FALSE;
    List<Value> results = Letters.apply(b, op, operands);
    Value changes =
        (isFiltered && op instanceof FieldOp.Update update)
            ? changes(update, operands, results)
            : Value.TRUE;
    b.when(b.and(b.not(home), b.or(activates, changes)), post);
    return results;
  }

  private Value changes(FieldOp.Update update, List<Value> operands, List<Value> olds) {
    Value any = Value.FALSE;
    for (int s = 0; s < olds.size(); s++) {
      Value next =
          b.binary(
              Op.Binary.of(update.how()),
              olds.get(s),
              operands.get(update.place().node().rank() + s));
      any = b.or(any, b.not(b.equal(b.bits(next), b.bits(olds.get(s)))));
    }
    return any;
  }
}
