package dev.weft.internal.lower;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends the adds of some scatters to their {@link SumTree}s.
 *
 * <pre>grid.add(c, m)  =>  sums.add(c, (double) m)</pre>
 */
public final class Redirection extends Rewriter {
  /** A tree of sums, and the arguments that a launch finds it by. */
  public record Target(SumTree sums, TreeRef ref) {}

  private record Word(Slot slot, Op.Binary how, Value value) {}

  private final Map<TreeRef, Target> targets = new HashMap<>();

  private final boolean negates;

  private Redirection(List<Target> targets, boolean negates) {
    super(new Builder());
    this.negates = negates;
    targets.forEach(target -> this.targets.put(target.sums().target(), target));
  }

  /** Numbers some trees of sums after the trees and the arguments that a launch has. */
  public static List<Target> targets(List<SumTree> trees, int firstTree, int firstArgument) {
    List<Target> targets = new ArrayList<>();
    int argument = firstArgument;
    for (SumTree sums : trees) {
      targets.add(
          new Target(
              sums, new TreeRef(firstTree + targets.size(), sums.layout(), argument, false)));
      argument += TreeRef.argumentCount(sums.layout());
    }
    return targets;
  }

  /** A launch's arguments, with room for those of some targets. */
  public static long[] extended(long[] words, List<Target> targets) {
    TreeRef last = targets.getLast().ref();
    return Arrays.copyOf(words, last.firstArgument() + TreeRef.argumentCount(last.layout()));
  }

  public static Function run(Program program, List<Target> targets) {
    return new Redirection(targets, false).copy(program.iteration());
  }

  /** The same for a device that takes the sums for ordinary trees, and so flips no signs. */
  public static Function toOrdinaryTrees(Program program, List<Target> targets) {
    return new Redirection(targets, true).copy(program.iteration());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof FieldOp.Add add
        && targets.get(add.place().tree()) instanceof Target target)) {
      return super.rewrite(instruction);
    }
    SumTree sums = target.sums();
    NodeLayout node = add.place().node();
    List<Value> index = get(add.index(instruction));
    List<Word> left = new ArrayList<>();
    List<Word> moved = new ArrayList<>();
    for (int s = 0; s < add.slots().size(); s++) {
      Slot slot = add.slots().get(s);
      Value term = get(instruction.operand(index.size() + s));
      List<Slot> words = sums.words(slot);
      if (words.isEmpty()) {
        left.add(new Word(slot, add.how(), term));
        continue;
      }
      Summation summation = Summation.of(slot.scalar(), sums.exact);
      boolean flips = negates && summation == Summation.DOUBLE;
      List<Value> values = summation.words(b, flips ? b.unary(Op.Unary.NEGATE, term) : term);
      for (int w = 0; w < words.size(); w++) {
        moved.add(new Word(words.get(w), summation.how(), values.get(w)));
      }
    }
    emit(add.place(), index, left);
    if (sums.scatter.inPlace()) {
      var _ = b.emit(new FieldOp.Activate(add.place()), index);
    }
    if (!moved.isEmpty()) {
      moved.sort(Comparator.comparingLong(word -> word.slot().offset()));
      pad(moved, sums.padding(node));
      emit(new FieldOp.Place(target.ref(), sums.node(node), add.place().site()), index, moved);
    }
    return List.of();
  }

  /** Four doubles are quicker to add than three. */
  private static void pad(List<Word> words, @Nullable Slot padding) {
    if (padding != null
        && words.size() >= 3
        && words.get(words.size() - 3).slot().offset() + 3L * Double.BYTES == padding.offset()) {
      words.add(new Word(padding, Op.Binary.ADD, Value.floating(Type.of(Scalar.F64), -0.0)));
    }
  }

  private void emit(FieldOp.Place place, List<Value> index, List<Word> words) {
    for (Op.Binary how : words.stream().map(Word::how).distinct().toList()) {
      List<Word> alike = words.stream().filter(word -> word.how() == how).toList();
      List<Value> operands = new ArrayList<>(index);
      alike.forEach(word -> operands.add(word.value()));
      var _ =
          b.emit(new FieldOp.Add(place, alike.stream().map(Word::slot).toList(), how), operands);
    }
  }
}
