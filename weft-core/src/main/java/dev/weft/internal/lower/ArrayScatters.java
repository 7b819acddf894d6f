package dev.weft.internal.lower;

import dev.weft.Axes;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.TreeLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes each captured array that a launch only adds to for a wrapped field, so that its adds are a
 * {@link Scatter} like any other, and need not be atomic. It needs arrays that are distinct.
 *
 * <pre>atomic add [h + 4 k], 1  =>  tree.add(k, 1)</pre>
 */
public final class ArrayScatters extends Rewriter {
  /** The argument that holds an array's address, and the tree of scalars that stands for it. */
  public record Target(int argument, Scalar scalar, TreeRef tree) {}

  /** A program whose last trees, and their arguments, are those of some targets. */
  public record Result(Program program, List<Target> targets) {}

  /** The site at which sums find no memory. No message of the kernel's own has this number. */
  public static final int OUT_OF_MEMORY = Integer.MAX_VALUE - 1;

  private final Map<Value, Target> targets = new LinkedHashMap<>();

  private ArrayScatters() {
    super(new Builder());
  }

  /** Numbers the new trees after the trees and the arguments that a launch has. */
  public static Result run(Program program, int firstTree, int firstArgument) {
    if (!program.arrays().areDistinct()) {
      return new Result(program, List.of());
    }
    var pass = new ArrayScatters();
    var effects = new Effects(program);
    int argument = firstArgument;
    for (List<Instruction> adds : onlyAddedTo(program)) {
      if (mayGather(adds, effects)) {
        Value array = adds.getFirst().operand(0);
        Scalar scalar = scalar(adds.getFirst());
        var tree = new TreeRef(firstTree + pass.targets.size(), layout(scalar), argument, true);
        int address = ((Op.Argument) Objects.requireNonNull(array.op())).number();
        pass.targets.put(array, new Target(address, scalar, tree));
        argument += TreeRef.argumentCount(tree.layout());
      }
    }
    return pass.targets.isEmpty()
        ? new Result(program, List.of())
        : new Result(
            program.with(pass.copy(program.iteration())), List.copyOf(pass.targets.values()));
  }

  /** The adds to each array whose address has no other use. */
  private static List<List<Instruction>> onlyAddedTo(Program program) {
    Map<Value, List<Instruction>> adds = new LinkedHashMap<>();
    Set<Value> used = new HashSet<>();
    program
        .iteration()
        .body()
        .forEachNested(
            each -> {
              boolean isAdd =
                  each.op() instanceof Op.AddTo && program.arrays().isDistinct(each.operand(0));
              if (isAdd) {
                adds.computeIfAbsent(each.operand(0), _ -> new ArrayList<>()).add(each);
              }
              used.addAll(each.operands().subList(isAdd ? 1 : 0, each.operands().size()));
              each.regions().stream().map(Region::yields).forEach(used::addAll);
            });
    adds.keySet().removeAll(used);
    return List.copyOf(adds.values());
  }

  private static boolean mayGather(List<Instruction> adds, Effects effects) {
    Scalar scalar = scalar(adds.getFirst());
    return adds.stream()
        .allMatch(
            add ->
                scalar(add) == scalar
                    && ((Op.AddTo) add.op()).displacement() == 0
                    && isElement(add.operand(1), scalar.bytes())
                    && (!scalar.isFloat() || isFreeOfOrder(add, adds, effects)));
  }

  /** Several floats that one iteration adds to an element of its own must keep Java's order. */
  private static boolean isFreeOfOrder(Instruction add, List<Instruction> all, Effects effects) {
    IndexAnalysis indices = effects.indices();
    boolean isAlone = all.stream().allMatch(each -> each.equals(add) || differ(add, each, indices));
    for (Instruction outer = add; (outer = indices.parent(outer)) != null; ) {
      isAlone &= outer.op() != Op.Control.LOOP || Phase.of(outer) != null;
    }
    return isAlone || effects.ignoreAnAxis(List.of(add.operand(1)));
  }

  private static boolean differ(Instruction one, Instruction other, IndexAnalysis indices) {
    int bytes = scalar(one).bytes();
    return indexIn(one.operand(1), bytes) instanceof Value first
        && indexIn(other.operand(1), bytes) instanceof Value second
        && indices.difference(first, second) instanceof Polynomial apart
        && apart.isConstant()
        && !apart.is(0);
  }

  private static Scalar scalar(Instruction add) {
    return add.operand(3).scalar();
  }

  /** Whether an offset is that of a scalar with an i32 number, and not that of a record. */
  private static boolean isElement(Value offset, int bytes) {
    if (offset.isConstant()) {
      long number = offset.bits() / bytes;
      return number * bytes == offset.bits() && number >= 0 && number < Integer.MAX_VALUE;
    }
    return offset.isA(Op.Ternary.SELECT)
        ? isElement(offset.operand(1), bytes) && isElement(offset.operand(2), bytes)
        : indexIn(offset, bytes) != null;
  }

  /** The i32 that an offset is so many times, if it is made so. */
  private static @Nullable Value indexIn(Value offset, int bytes) {
    Value wide =
        bytes == 1
            ? offset
            : offset.isA(Op.Binary.MUL) && offset.operand(1).is(bytes) ? offset.operand(0) : null;
    return wide != null
            && wide.isA(new Op.Convert(Op.Conversion.INDEX, Scalar.I64))
            && wide.operand(0).scalar() == Scalar.I32
        ? wide.operand(0)
        : null;
  }

  /** Builds the number of such an element. */
  private Value element(Value offset, int bytes) {
    if (offset.isConstant()) {
      return Value.i32((int) (offset.bits() / bytes));
    }
    return offset.isA(Op.Ternary.SELECT)
        ? b.select(
            get(offset.operand(0)),
            element(offset.operand(1), bytes),
            element(offset.operand(2), bytes))
        : get(Objects.requireNonNull(indexIn(offset, bytes)));
  }

  private static TreeLayout layout(Scalar scalar) {
    var top = new NodeSpec(null, NodeKind.DENSE, Axes.I, new int[] {1});
    var _ = top.place(SumTree.element(scalar));
    return new TreeLayout(top, false);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof Op.AddTo
        && targets.get(instruction.operand(0)) instanceof Target target)) {
      return super.rewrite(instruction);
    }
    NodeLayout node = target.tree().layout().top();
    return b.emit(
        new FieldOp.Add(
            new FieldOp.Place(target.tree(), node, OUT_OF_MEMORY),
            node.fields().getFirst().slots()),
        List.of(
            element(instruction.operand(1), target.scalar().bytes()), get(instruction.operand(3))));
  }
}
