package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Builds several iterations of a parallel for in step, with one loop wherever theirs count alike.
 * This is unroll-and-jam. What the iterations load alike is then loaded once, and their sums do not
 * wait for each other. Like lanes, they may be interleaved in any way.
 *
 * <pre>
 * for k { s += a[i][k] * b[k][j] }  for k { t += a[i + 1][k] * b[k][j] }
 *   =>  for k { x = b[k][j]; s += a[i][k] * x; t += a[i + 1][k] * x }
 * </pre>
 */
final class Jam {
  private final Builder b;
  private final IndexAnalysis indices;
  private final List<InteriorCopy> copies;

  /** Takes the iterations, with their parameters bound. */
  Jam(Builder b, IndexAnalysis indices, List<InteriorCopy> copies) {
    this.b = b;
    this.indices = indices;
    this.copies = copies;
  }

  /** Builds a region, and gives what it yields in each iteration in turn. */
  List<Value> inline(Region region) {
    for (Instruction instruction : region.instructions()) {
      if (instruction.op() == Op.Control.LOOP
          && indices.counted(instruction) instanceof CountedLoop loop
          && countsAlike(loop)) {
        loop(loop);
      } else if (instruction.op() == Op.Control.IF
          && areAlike(copy -> copy.condition(instruction))) {
        bind(
            instruction.results(),
            b.choose(
                copies.getFirst().condition(instruction),
                () -> inline(instruction.body()),
                () -> inline(instruction.regions().get(1))));
      } else if (instruction.op() == Op.Signal.POLL && !copies.getFirst().skips(instruction)) {
        b.effect(Op.Signal.POLL);
      } else {
        for (InteriorCopy copy : copies) {
          var _ = copy.copy(instruction);
        }
      }
    }
    return copies.stream().flatMap(copy -> copy.get(region.yields()).stream()).toList();
  }

  private boolean areAlike(java.util.function.Function<InteriorCopy, Value> value) {
    return copies.stream().map(value).distinct().count() == 1;
  }

  private boolean countsAlike(CountedLoop loop) {
    return loop.runsToTheLimit()
        && areAlike(copy -> copy.start(loop))
        && areAlike(copy -> copy.limit(loop));
  }

  /** Builds one loop for all the iterations, and binds its results. */
  void loop(CountedLoop counted) {
    Instruction old = counted.loop();
    Value start = copies.getFirst().start(counted);
    Value limit = copies.getFirst().limit(counted);
    Value entered = counted.continues(b, start, limit);
    List<Value> initial =
        state(
            copy -> copy.get(old.operands()),
            copy ->
                b.choose(
                    entered, () -> copy.load(counted), () -> undefined(copy.heldTypes(counted))));
    Loop loop = b.loop();
    Value count = loop.carry(start);
    List<Value> carried = carry(counted, loop, initial);
    if (old.body().instructions().stream().anyMatch(each -> each.op() == Op.Signal.POLL)) {
      b.effect(Op.Signal.POLL);
    }
    Value works = counted.continues(b, count, limit);
    List<Value> next =
        b.choose(
            works,
            () -> {
              iteration(counted, count, carried, true);
              return state(copy -> copy.get(Loop.nextValues(old)), copy -> copy.held(counted));
            },
            () -> undefined(carried.stream().map(Value::type).toList()));
    loop.next(count, b.add(count, counted.step()));
    for (int v = carried.size() - 1; v >= 0; v--) {
      loop.next(carried.get(v), next.get(v));
    }
    loop.end(works);
    iteration(counted, loop.export(count), carried.stream().map(loop::export).toList(), false);
    b.when(entered, () -> copies.forEach(copy -> copy.store(counted)));
    copies.forEach(copy -> copy.bind(old.results(), copy.get(Loop.exitValues(old))));
  }

  /**
   * For each iteration in turn, a value for each of a loop's parameters and then those in its held
   * cells.
   */
  private List<Value> state(
      java.util.function.Function<InteriorCopy, List<Value>> parameters,
      java.util.function.Function<InteriorCopy, List<Value>> cells) {
    return copies.stream()
        .flatMap(copy -> Stream.concat(parameters.apply(copy).stream(), cells.apply(copy).stream()))
        .toList();
  }

  /**
   * Carries a {@link #state}, with one value wherever the iterations start alike and step alike.
   */
  private List<Value> carry(CountedLoop counted, Loop loop, List<Value> initial) {
    Instruction old = counted.loop();
    List<Value> carried = new ArrayList<>();
    for (InteriorCopy copy : copies) {
      for (int p = 0; p < old.operands().size() + copy.heldTypes(counted).size(); p++) {
        Value first = initial.get(carried.size());
        boolean shared =
            carried.size() > p
                && p < old.operands().size()
                && first.equals(initial.get(p))
                && CountedLoop.step(old, p, indices) instanceof Polynomial step
                && step.isConstant();
        carried.add(shared ? carried.get(p) : loop.carry(first));
      }
    }
    return carried;
  }

  /** Builds the loop's body from a {@link #state}, as it is when its test comes out one way. */
  private void iteration(CountedLoop counted, Value count, List<Value> state, boolean works) {
    List<Value> parameters = counted.loop().body().parameters();
    int at = 0;
    for (InteriorCopy copy : copies) {
      copy.bind(parameters, state.subList(at, state.size()));
      copy.bindCounter(counted, count, works);
      copy.hold(counted, state.subList(at + parameters.size(), state.size()));
      at += parameters.size() + copy.heldTypes(counted).size();
    }
    var _ = inline(counted.loop().body());
  }

  private static List<Value> undefined(List<Type> types) {
    return types.stream().map(Value::undefined).toList();
  }

  private void bind(List<Value> old, List<Value> all) {
    for (int c = 0; c < copies.size(); c++) {
      copies.get(c).bind(old, all.subList(c * old.size(), (c + 1) * old.size()));
    }
  }
}
