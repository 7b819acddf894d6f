package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Proves that the iterations of a {@link TreeWalk} can have one stack between them, if those that
 * are deepest always go first. Each one's stack is then the lower part of that one. It is so if:
 *
 * <ul>
 *   <li>all start with the same stack;
 *   <li>each round pops one node, and pushes none, some or all of one list of children, in order;
 *   <li>those children depend only on the node.
 * </ul>
 *
 * <p>A walk that takes the nearer child first has no such stack.
 */
public final class CommonStack {
  private static final int MOST_CHILDREN = 16;

  /** A way through a round: how many children it has pushed, and which branches it has taken. */
  private record Way(int pushes, Map<Value, Boolean> conditions) {}

  private final TreeWalk walk;
  private final TreeWalk.Stack stack;
  private final Effects effects;
  private final IndexAnalysis indices;

  /** The values that are the same in all iterations of a round, beside the launch's invariants. */
  private final Set<Value> common = new HashSet<>();

  /** The stores in the loop, in the order of their places. */
  private final List<Instruction> pushes = new ArrayList<>();

  private CommonStack(TreeWalk walk, TreeWalk.Stack stack, Effects effects) {
    this.walk = walk;
    this.stack = stack;
    this.effects = effects;
    indices = effects.indices();
  }

  public static boolean suits(TreeWalk walk, Program program) {
    return walk.stack() instanceof TreeWalk.Stack stack
        && walk.node().op() instanceof FieldOp.LocalLoad
        && new CommonStack(walk, stack, new Effects(program)).prove(program.iteration().body());
  }

  private boolean prove(Region body) {
    List<Instruction> others = new ArrayList<>();
    body.forEachNested(
        each -> {
          findCommon(each);
          if (stack.array().equals(FieldOp.Local.of(each.op()))
              && !each.equals(walk.node().definition())) {
            (indices.isWithin(each.region(), walk.loop().body()) ? pushes : others).add(each);
          }
        });
    int depth = walk.loop().body().parameters().indexOf(stack.depth());
    if (!indices.isInvariant(walk.loop().operand(depth))
        || !others.stream().allMatch(this::isCommonStart)
        || !arePushesOfChildren()) {
      return false;
    }
    Value next = Loop.nextValues(walk.loop()).get(depth);
    return follow(walk.loop().body(), new Way(0, Map.of())).stream()
        .allMatch(way -> way.pushes() >= 0 && isDepthPlus(next, way.pushes() - 1, way));
  }

  private void findCommon(Instruction each) {
    boolean isStable =
        switch (each.op()) {
          case FieldOp.Read read ->
              read.slots().stream().allMatch(slot -> effects.isConstant(read.place().tree(), slot));
          case Op.Load load -> !effects.isWritten(load, each.operand(0));
          default -> each.op() instanceof Op.Pure;
        };
    if (each.equals(walk.node().definition()) || (isStable && areCommon(each.operands()))) {
      common.addAll(each.results());
    } else if (each.op() == Op.Control.LOOP
        && each.region() == walk.loop().region()
        && indices.counted(each) instanceof CountedLoop loop
        && loop.runsToTheLimit()
        && areCommon(List.of(loop.start(), loop.limit()))) {
      common.add(loop.counter());
    }
  }

  private boolean areCommon(List<Value> values) {
    return values.stream().allMatch(each -> common.contains(each) || indices.isInvariant(each));
  }

  /** Whether an access is a store that all who reach the walk have made alike, just before it. */
  private boolean isCommonStart(Instruction access) {
    if (!(access.op() instanceof FieldOp.LocalStore) || !areCommon(access.operands())) {
      return false;
    }
    Instruction outer = access;
    if (indices.parent(access) instanceof Instruction test
        && indices.parent(test) instanceof Instruction loop
        && loop.op() == Op.Control.LOOP
        && indices.counted(loop) instanceof CountedLoop fill
        && common.contains(fill.counter())
        && fill.alwaysRuns(access, indices)) {
      outer = loop;
    }
    List<Instruction> around = walk.loop().region().instructions();
    return around.subList(0, around.indexOf(walk.loop())).contains(outer);
  }

  private boolean arePushesOfChildren() {
    for (int p = 0; p < pushes.size(); p++) {
      Instruction push = pushes.get(p);
      if (!(push.op() instanceof FieldOp.LocalStore)
          || !indices.difference(push.operand(0), stack.depth()).is(stack.offset() + p)
          || !areCommon(List.of(push.operand(1)))) {
        return false;
      }
    }
    return pushes.size() <= MOST_CHILDREN;
  }

  /** The ways through a region. One that pushes out of order, or in a loop, counts below zero. */
  private List<Way> follow(Region region, Way start) {
    List<Way> ways = List.of(start);
    for (Instruction each : region.instructions()) {
      ways = ways.stream().flatMap(way -> follow(each, way).stream()).toList();
    }
    return ways;
  }

  private List<Way> follow(Instruction each, Way way) {
    if (way.pushes() < 0) {
      return List.of(way);
    } else if (pushes.contains(each)) {
      return List.of(
          new Way(pushes.indexOf(each) == way.pushes() ? way.pushes() + 1 : -1, way.conditions()));
    } else if (each.regions().stream().noneMatch(inner -> inner.contains(pushes::contains))) {
      return List.of(way);
    } else if (each.op() != Op.Control.IF) {
      return List.of(new Way(-1, Map.of()));
    }
    List<Way> ways = new ArrayList<>();
    for (int arm : arms(each, way)) {
      Map<Value, Boolean> conditions = new HashMap<>(way.conditions());
      conditions.put(each.operand(0), arm == 0);
      ways.addAll(follow(each.regions().get(arm), new Way(way.pushes(), conditions)));
    }
    return ways;
  }

  /** Those of a branch or a selection that a way may take. */
  private static List<Integer> arms(Instruction choice, Way way) {
    Boolean holds = way.conditions().get(choice.operand(0));
    return holds == null ? List.of(0, 1) : List.of(holds ? 0 : 1);
  }

  private boolean isDepthPlus(Value value, long change, Way way) {
    if (value.isUndefined() || indices.difference(value, stack.depth()).is(change)) {
      return true;
    } else if (!value.isA(Op.Control.IF) && !value.isA(Op.Ternary.SELECT)) {
      return false;
    }
    Instruction choice = Objects.requireNonNull(value.definition());
    int result = choice.results().indexOf(value);
    return arms(choice, way).stream()
        .map(
            arm ->
                choice.op() == Op.Control.IF
                    ? choice.regions().get(arm).yields().get(result)
                    : choice.operand(1 + arm))
        .allMatch(chosen -> isDepthPlus(chosen, change, way));
  }
}
