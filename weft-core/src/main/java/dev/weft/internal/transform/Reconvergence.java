package dev.weft.internal.transform;

import dev.weft.internal.analysis.CommonStack;
import dev.weft.internal.analysis.LoopNest;
import dev.weft.internal.analysis.TreeWalk;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Has lanes take a {@link TreeWalk} together. Each round runs only those whose stacks are deepest
 * and that are at one node. The others wait, and are met again when those come back. The depth and
 * the node are then uniform, so the stack and the tree are read without gathers.
 *
 * <pre>
 * while (top > 0) { node = stack[--top]; .. }
 *   =>  loop { if (top is the lanes' greatest, and stack[top - 1] is one node) { one round } }
 * </pre>
 *
 * <p>Every lane keeps its own stack and takes its own steps, so the results are the same. Searching
 * the lanes is slow, so a scalar stack follows their pushes and pops, and is tried first. A {@link
 * CommonStack} needs no search, and no stack but that one.
 */
public final class Reconvergence extends Rewriter {
  /**
   * The guesses for a walk.
   *
   * @param top where the stack's top is
   */
  private record Guide(FieldOp.Local top, FieldOp.Local nodes) {}

  private final Map<Instruction, TreeWalk> walks = new HashMap<>();
  private final Map<Instruction, Value> popped = new HashMap<>();
  private final Map<FieldOp.Local, Guide> guides = new HashMap<>();
  private final Set<FieldOp.Local> common = new HashSet<>();
  private int localBytes;

  private Reconvergence(List<TreeWalk> found, Program program) {
    super(new Builder());
    localBytes = Math.ceilDiv(program.localBytes(), Integer.BYTES) * Integer.BYTES;
    for (TreeWalk walk : found) {
      walks.put(walk.loop(), walk);
      if (walk.stack() instanceof TreeWalk.Stack stack) {
        guides.computeIfAbsent(
            stack.array(), array -> new Guide(shared(1), shared(array.length())));
        if (CommonStack.suits(walk, program)) {
          common.add(stack.array());
        }
      }
    }
  }

  /** Takes whether to do so for walks without a stack too, where the least node goes first. */
  public static Program run(Program program, boolean alongLinks) {
    List<TreeWalk> walks =
        TreeWalk.find(new LoopNest(program.iteration().body())).stream()
            .filter(walk -> alongLinks || walk.hasStack())
            .toList();
    if (walks.isEmpty()) {
      return program;
    }
    var pass = new Reconvergence(walks, program);
    return program.with(pass.copy(program.iteration()), pass.localBytes);
  }

  private FieldOp.Local shared(int length) {
    var array = new FieldOp.Local(localBytes, Scalar.I32, length, true);
    localBytes += length * Integer.BYTES;
    return array;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    TreeWalk walk = walks.get(instruction);
    if (walk != null) {
      return walk(walk);
    }
    if (instruction.op() instanceof FieldOp.LocalStore(var array)
        && guides.get(array) instanceof Guide guide) {
      Value top = least(get(instruction.operand(0)));
      b.effect(new FieldOp.LocalStore(guide.nodes()), top, least(get(instruction.operand(1))));
      guessTop(guide, top);
      if (common.contains(array)) {
        return List.of();
      }
    } else if (instruction.op() instanceof FieldOp.LocalLoad(var array)
        && !common.contains(array)
        && guides.get(array) instanceof Guide guide) {
      guessTop(guide, b.add(least(get(instruction.operand(0))), -1));
    }
    Value node = popped.get(instruction);
    return node != null ? List.of(node) : super.rewrite(instruction);
  }

  private Value least(Value value) {
    return b.value(new Op.LeastOfLanes(), value);
  }

  private void guessTop(Guide guide, Value top) {
    b.effect(new FieldOp.LocalStore(guide.top()), Value.i32(0), top);
  }

  private List<Value> walk(TreeWalk walk) {
    Region body = walk.loop().body();
    if (walk.stack() instanceof TreeWalk.Stack stack && common.contains(stack.array())) {
      Value first = get(walk.loop().operand(body.parameters().indexOf(stack.depth())));
      guessTop(Objects.requireNonNull(guides.get(stack.array())), b.add(first, stack.offset()));
    }
    Loop loop = b.loop();
    List<Value> carried = get(walk.loop().operands()).stream().map(loop::carry).toList();
    bind(body.parameters(), carried);
    List<Value> waiting = new ArrayList<>(List.of(Value.TRUE));
    waiting.addAll(carried);
    Loop.exitValues(walk.loop()).forEach(exit -> waiting.add(Value.undefined(exit.type())));

    List<Value> round;
    if (walk.stack() instanceof TreeWalk.Stack stack) {
      round = choose(walk, stack);
      bind(stack.depth(), round.get(1));
    } else {
      Value node = least(get(walk.node()));
      round = List.of(b.equal(get(walk.node()), node), node);
    }
    if (walk.node().definition() instanceof Instruction pop) {
      popped.put(pop, round.getLast());
    } else {
      bind(walk.node(), round.getLast());
    }
    List<Value> yields = b.choose(round.getFirst(), () -> inline(body), () -> waiting);

    for (int p = 0; p < carried.size(); p++) {
      loop.next(carried.get(p), yields.get(1 + p));
    }
    loop.end(yields.getFirst());
    return yields.stream().skip(1L + carried.size()).map(loop::export).toList();
  }

  /** Builds whether a lane runs in this round, and the depth and the node of those that do. */
  private List<Value> choose(TreeWalk walk, TreeWalk.Stack stack) {
    Guide guide = Objects.requireNonNull(guides.get(stack.array()));
    Value depth = get(stack.depth());
    Value guessed = b.add(peek(guide.top(), Value.i32(0)), -stack.offset());
    if (common.contains(stack.array())) {
      // The stack sinks even if all lanes that were at this depth have left.
      Value top = b.add(guessed, stack.offset());
      guessTop(guide, b.add(top, -1));
      return List.of(b.equal(depth, guessed), guessed, peek(guide.nodes(), top));
    }
    List<Value> guess =
        round(
            walk,
            stack,
            guessed,
            walk.node().definition() == null
                ? null
                : peek(guide.nodes(), b.add(guessed, stack.offset())));
    Value noneDeeper = least(b.compare(Op.Compare.LESS_EQUAL, depth, guessed));
    return b.choose(
        b.and(noneDeeper, b.not(least(b.not(guess.getFirst())))),
        () -> guess,
        () -> round(walk, stack, b.not(least(b.not(depth))), null));
  }

  /** The same for a depth, and a node or else the least one at that depth. */
  private List<Value> round(
      TreeWalk walk, TreeWalk.Stack stack, Value depth, @Nullable Value guessedNode) {
    Value there = b.equal(get(stack.depth()), depth);
    Value own =
        walk.node().definition() == null
            ? get(walk.node())
            : peek(stack.array(), b.add(depth, stack.offset()));
    Value node =
        guessedNode != null
            ? guessedNode
            : least(b.select(there, own, Value.i32(Integer.MAX_VALUE)));
    return List.of(b.and(there, b.equal(own, node)), depth, node);
  }

  /** A load ahead of its check. If the index is outside the array, no round uses the value. */
  private Value peek(FieldOp.Local array, Value index) {
    Value inside = b.within(index, Value.i32(array.length()));
    return b.value(new FieldOp.LocalLoad(array), b.select(inside, index, Value.i32(0)));
  }
}
