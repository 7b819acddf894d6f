package dev.weft.internal.vector;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Builds several iterations of a spread in step, with one loop wherever theirs count alike. This is
 * unroll-and-jam. What the iterations load alike is then loaded once, and their sums do not wait
 * for each other. Like lanes, they may be interleaved in any way.
 *
 * <pre>
 * for k { s += a[i][k] * b[k][j] }  for k { t += a[i + 1][k] * b[k][j] }
 *   =>  for k { x = b[k][j]; s += a[i][k] * x; t += a[i + 1][k] * x }
 * </pre>
 */
final class Jam {
  private final Builder b;
  private final IndexAnalysis indices;
  private final List<Interior.Copy> copies;

  /** Takes the iterations, with their parameters bound. */
  Jam(Builder b, IndexAnalysis indices, List<Interior.Copy> copies) {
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
      } else if (instruction.op() == Op.Signal.POLL) {
        b.effect(Op.Signal.POLL);
      } else {
        for (Interior.Copy copy : copies) {
          var _ = copy.copy(instruction);
        }
      }
    }
    return copies.stream().flatMap(copy -> copy.get(region.yields()).stream()).toList();
  }

  private boolean areAlike(java.util.function.Function<Interior.Copy, Value> value) {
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
    List<Value> parameters = old.body().parameters();
    int[] others =
        IntStream.range(0, parameters.size())
            .filter(p -> !parameters.get(p).equals(counted.counter()))
            .toArray();
    Loop loop = b.loop();
    Value count = loop.carry(copies.getFirst().start(counted));
    copies.forEach(copy -> copy.bindCounter(counted, count));
    for (int p : others) {
      Value initial = old.operand(p);
      Polynomial step = CountedLoop.step(old, p, indices);
      boolean shared = step != null && step.isConstant() && areAlike(copy -> copy.get(initial));
      Value carried = null;
      for (Interior.Copy copy : copies) {
        carried = shared && carried != null ? carried : loop.carry(copy.get(initial));
        copy.bind(parameters.get(p), carried);
      }
    }
    var _ = inline(old.body());
    loop.next(count, b.add(count, counted.step()));
    for (Interior.Copy copy : copies.reversed()) {
      for (int p : others) {
        loop.next(copy.get(parameters.get(p)), copy.get(Loop.nextValues(old).get(p)));
      }
    }
    loop.end(copies.getFirst().get(Loop.condition(old)));
    for (Interior.Copy copy : copies) {
      copy.bind(old.results(), copy.get(Loop.exitValues(old)).stream().map(loop::export).toList());
    }
  }

  private void bind(List<Value> old, List<Value> all) {
    for (int c = 0; c < copies.size(); c++) {
      copies.get(c).bind(old, all.subList(c * old.size(), (c + 1) * old.size()));
    }
  }
}
