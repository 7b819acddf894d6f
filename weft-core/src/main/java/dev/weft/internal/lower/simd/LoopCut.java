package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A region, cut in two at a loop that lies in no other, so that each part can be built by itself.
 * The branches round the loop appear in both, and their other arms go with the second part.
 *
 * <pre>a; if (c) { d; loop; e } else f; g  =&gt;  a; if (c) d   and   if (c) e else f; g</pre>
 *
 * @param path the branches round the loop, outermost first, and then the loop
 */
record LoopCut(List<Instruction> path) {
  /** The cut at the largest loop that lanes leave at different times; null if there is none. */
  static @Nullable LoopCut atLargestDivergent(Region body, Uniformity uniformity) {
    return cuts(body, List.of())
        .filter(cut -> !uniformity.isUniform(Loop.condition(cut.loop())))
        .max(Comparator.comparingInt(cut -> cut.loop().body().size()))
        .orElse(null);
  }

  private static Stream<LoopCut> cuts(Region region, List<Instruction> branches) {
    return region.instructions().stream()
        .filter(each -> each.op() == Op.Control.LOOP || each.op() == Op.Control.IF)
        .flatMap(
            each -> {
              List<Instruction> path = Stream.concat(branches.stream(), Stream.of(each)).toList();
              return each.op() == Op.Control.LOOP
                  ? Stream.of(new LoopCut(path))
                  : each.regions().stream().flatMap(arm -> cuts(arm, path));
            });
  }

  Instruction loop() {
    return path.getLast();
  }

  private static List<Instruction> before(Instruction step) {
    List<Instruction> all = step.region().instructions();
    return all.subList(0, all.indexOf(step));
  }

  private static List<Instruction> after(Instruction step) {
    List<Instruction> all = step.region().instructions();
    return all.subList(all.indexOf(step) + 1, all.size());
  }

  /** The region's parameters, and the values of the first part, that are used later. */
  List<Value> live() {
    Set<Value> used = new HashSet<>();
    for (Instruction step : path) {
      used.addAll(step.region().yields());
      used.addAll(step.op() == Op.Control.IF ? step.operands() : List.of());
      step.regions().stream()
          .filter(arm -> path.stream().noneMatch(inner -> inner.region() == arm))
          .forEach(arm -> addUses(arm, used));
      after(step).forEach(each -> addUses(each, used));
    }
    Set<Value> live = new LinkedHashSet<>(path.getFirst().region().parameters());
    path.forEach(step -> before(step).forEach(each -> live.addAll(each.results())));
    live.retainAll(used);
    return List.copyOf(live);
  }

  private static void addUses(Region region, Set<Value> used) {
    used.addAll(region.yields());
    region.instructions().forEach(each -> addUses(each, used));
  }

  private static void addUses(Instruction instruction, Set<Value> used) {
    used.addAll(instruction.operands());
    instruction.regions().forEach(nested -> addUses(nested, used));
  }

  /**
   * Builds the arithmetic of the first part that needs only one parameter and what lies outside the
   * region, and gives its values and that parameter.
   */
  Set<Value> copyWhatFollowsFrom(Value parameter, Rewriter pass) {
    Set<Value> found = new HashSet<>(Set.of(parameter));
    for (Instruction step : path) {
      for (Instruction each : before(step)) {
        if (each.op() instanceof Op.Pure
            && each.operands().stream().allMatch(in -> found.contains(in) || isOutside(in))) {
          var _ = pass.copy(each);
          found.addAll(each.results());
        }
      }
    }
    return found;
  }

  private boolean isOutside(Value value) {
    return path.stream().noneMatch(step -> step.region() == value.region());
  }

  /**
   * Builds the first part, and gives whether it comes to the loop, and then some of its values.
   * Those of arms that it does not take are undefined.
   */
  List<Value> copyBefore(Rewriter pass, Builder b, List<Value> wanted) {
    return copyBefore(pass, b, wanted, 0);
  }

  private List<Value> copyBefore(Rewriter pass, Builder b, List<Value> wanted, int depth) {
    Instruction step = path.get(depth);
    before(step).forEach(pass::copy);
    if (step.op() == Op.Control.LOOP) {
      return Refilling.with(Value.TRUE, pass.get(wanted));
    }
    List<Value> outside = new ArrayList<>(List.of(Value.FALSE));
    for (Value value : wanted) {
      boolean isInside =
          path.stream().skip(depth + 1L).anyMatch(inner -> inner.region() == value.region());
      outside.add(isInside ? Value.undefined(value.type()) : pass.get(value));
    }
    return branch(pass, b, depth, () -> copyBefore(pass, b, wanted, depth + 1), _ -> outside);
  }

  /** Builds the second part, once the {@link #live} values and the loop's results are bound. */
  void copyAfter(Rewriter pass, Builder b) {
    var _ = copyAfter(pass, b, 0);
  }

  private List<Value> copyAfter(Rewriter pass, Builder b, int depth) {
    Instruction step = path.get(depth);
    if (step.op() == Op.Control.IF) {
      pass.bind(
          step.results(),
          branch(pass, b, depth, () -> copyAfter(pass, b, depth + 1), pass::inline));
    }
    after(step).forEach(pass::copy);
    return pass.get(step.region().yields());
  }

  /**
   * Builds a branch of the path, given what to build for the arm with the loop and for the other.
   */
  private List<Value> branch(
      Rewriter pass,
      Builder b,
      int depth,
      Supplier<List<Value>> inner,
      Function<Region, List<Value>> other) {
    Instruction branch = path.get(depth);
    Value condition = pass.get(branch.operand(0));
    return path.get(depth + 1).region() == branch.body()
        ? b.choose(condition, inner, () -> other.apply(branch.regions().get(1)))
        : b.choose(condition, () -> other.apply(branch.body()), inner);
  }
}
