package dev.weft.internal.lower.simd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.analysis.Aliasing;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Interpretation;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Printer;
import dev.weft.internal.ir.RandomIndices;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.ir.Verifier;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.Schedule;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The passes over loop nests keep what random nests compute, and remove most of their checks. */
class NestPassesTest {
  private static final int CASES = 250;
  private static final int CELLS = 400;
  private static final int MOST_ITERATIONS = 40;
  private static final int SLOTS = 24;

  /** The arguments. */
  private static final int INPUT = Abi.CAPTURED;

  private static final int OUTPUT = INPUT + 1;
  private static final int LENGTH = INPUT + 2;
  private static final int TRIPS = INPUT + 3;
  private static final int WIDTH = INPUT + 4;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Aliasing aliasing = new Aliasing(Set.of(INPUT, OUTPUT));
  private Builder b;

  private Value argument(int number) {
    return b.argument(number, Scalar.I32);
  }

  private Value read(Value index) {
    b.effect(new Op.Check(0), b.within(index, argument(LENGTH)), index);
    return b.value(
        new Op.Load(Scalar.I32, 1, 0, Op.Order.STABLE, "input"),
        b.argument(INPUT, Scalar.I64),
        b.mul(b.index(index), 4));
  }

  private Value slot(Value iteration, Value slot) {
    return b.mul(b.index(b.add(b.mul(iteration, SLOTS), slot)), 4);
  }

  private Value own(Value offset) {
    return b.value(
        new Op.Load(Scalar.I32, 1, 0, Op.Order.PLAIN, "output"),
        b.argument(OUTPUT, Scalar.I64),
        offset);
  }

  private void write(Value offset, Value value) {
    b.effect(
        new Op.Store(0, Op.Order.PLAIN, "output", -1),
        b.argument(OUTPUT, Scalar.I64),
        offset,
        value);
  }

  @SafeVarargs
  private <T> T pick(Supplier<T>... choices) {
    return choices[random.nextInt(choices.length)].get();
  }

  private Value clamped(Value index) {
    return b.binary(
        Op.Binary.MAX, b.binary(Op.Binary.MIN, index, b.add(argument(LENGTH), -1)), Value.i32(0));
  }

  private Value index(Value j, Value row, Value k) {
    Value index =
        pick(
            () -> b.add(j, k),
            () -> b.add(b.mul(j, 7), k),
            () -> b.add(b.mul(k, 3), b.add(j, row)),
            () -> b.add(k, row),
            () -> b.sub(Value.i32(90), b.add(j, k)),
            () -> RandomIndices.expression(b, List.of(j, k, row), random, 2));
    Value moved = b.add(index, random.nextInt(-1, 4));
    return pick(() -> moved, () -> moved, () -> clamped(moved));
  }

  /** A loop as the lifter builds it, which gives its total. */
  private Value loop(Value j, Value row, Value iteration) {
    Value trips = argument(TRIPS);
    List<Value> range =
        pick(
            () -> List.of(Value.i32(0), trips),
            () -> List.of(j, b.add(j, trips)),
            () -> List.of(Value.i32(0), b.binary(Op.Binary.MIN, j, trips)));
    Loop loop = b.loop();
    Value k = loop.carry(range.getFirst());
    Value total = loop.carry(Value.i32(1));
    b.effect(Op.Signal.POLL);
    // It is also computed, and used, once the counter has left its range.
    Value nearest = clamped(b.add(k, j));
    Value works = b.less(k, range.getLast());
    List<Value> next =
        b.choose(
            works,
            () -> {
              Value term = read(index(j, row, k));
              Value sum =
                  pick(
                      () -> b.add(total, term),
                      () -> b.select(b.less(total, term), term, total),
                      () -> b.add(b.mul(total, 3), term));
              Value fixed = slot(iteration, Value.i32(SLOTS - 2));
              switch (random.nextInt(4)) {
                case 0 -> write(fixed, b.add(own(fixed), term));
                case 1 -> write(slot(iteration, b.sub(k, range.getFirst())), sum);
                default -> {}
              }
              return List.of(b.add(k, 1), sum);
            },
            () -> List.of(Value.undefined(Type.I32), Value.undefined(Type.I32)));
    loop.next(k, next.getFirst());
    loop.next(total, next.getLast());
    loop.end(works);
    return b.add(loop.export(total), loop.export(nearest));
  }

  private Function kernel(int rows) {
    b = new Builder();
    b.parallelFor(
        Op.Control.PARALLEL_FOR,
        List.of(Value.i32(0), argument(WIDTH), Value.i32(rows)).subList(0, rows > 1 ? 3 : 2),
        own -> {
          Value row = rows > 1 ? own.getLast() : Value.i32(0);
          Value iteration = b.add(b.mul(row, MOST_ITERATIONS), own.getFirst());
          write(slot(iteration, Value.i32(SLOTS - 1)), loop(own.getFirst(), row, iteration));
        });
    return DeadCode.remove(b.finish("kernel", List.of()));
  }

  private record Outcome(List<Integer> memory, String fault, int checks) {}

  private static Outcome run(Function kernel, long[] arguments) {
    int[] memory =
        new SplittableRandom(2).ints(CELLS + 2 * MOST_ITERATIONS * SLOTS, -50, 50).toArray();
    var machine = new Interpretation(arguments, memory);
    String fault = "";
    try {
      var _ = machine.run(Verifier.verify(DeadCode.remove(kernel)).body(), List.of());
    } catch (Interpretation.Fault e) {
      fault = e.getMessage();
    }
    return new Outcome(
        Arrays.stream(memory).boxed().toList(),
        fault,
        machine.counts.getOrDefault(Op.Check.class, 0));
  }

  private long[] arguments() {
    long[] arguments = new long[WIDTH + 1];
    arguments[OUTPUT] = 4 * CELLS;
    arguments[LENGTH] = random.nextInt(3) == 0 ? random.nextInt(20, 100) : CELLS;
    arguments[TRIPS] = random.nextInt(SLOTS - 2);
    arguments[WIDTH] = random.nextInt(1, MOST_ITERATIONS);
    return arguments;
  }

  @Test
  void vectorsOfIterationsComputeTheSame() {
    int before = 0;
    int after = 0;
    for (int n = 0; n < CASES; n++) {
      var schedule =
          new Schedule(List.of(), 4, random.nextInt(1, 3), random.nextInt(1, 3), 64, 4, true);
      Function kernel = kernel(schedule.rows());
      Function split = DeadCode.remove(Splitting.run(kernel, schedule, aliasing));
      Function passed =
          Coalescing.run(
              DeadCode.remove(LoopVersioning.run(split, schedule, aliasing)), 4, aliasing);
      long[] arguments = arguments();
      Outcome right = run(kernel, arguments);
      Outcome got = run(passed, arguments);
      // Which iteration faults first, and what the others have done by then, is left open.
      assertThat(got.fault().isEmpty())
          .as(() -> Printer.print(kernel))
          .isEqualTo(right.fault().isEmpty());
      if (right.fault().isEmpty()) {
        assertThat(got.memory()).as(() -> Printer.print(kernel)).isEqualTo(right.memory());
        before += right.checks();
        after += got.checks();
      }
    }
    assertThat(after).isLessThan(before / 2);
  }

  @Test
  void scalarCodeFaultsExactlyWhereItDid() {
    int faults = 0;
    int vectorised = 0;
    for (int n = 0; n < CASES; n++) {
      Function kernel = DeadCode.remove(Vectoriser.run(kernel(1), 1));
      Function passed =
          LoopVersioning.run(kernel, new Schedule(List.of(), 1, 1, 1, 64, 4, true), aliasing);
      long[] arguments = arguments();
      Outcome right = run(kernel, arguments);
      Outcome got = run(passed, arguments);
      assertThat(got.fault()).as(() -> Printer.print(kernel)).isEqualTo(right.fault());
      assertThat(got.memory()).as(() -> Printer.print(kernel)).isEqualTo(right.memory());
      faults += right.fault().isEmpty() ? 0 : 1;
      vectorised += passed.body().contains(each -> each.op().isParallelFor()) ? 1 : 0;
    }
    assertThat(faults).isBetween(CASES / 10, CASES / 2);
    assertThat(vectorised).isGreaterThan(CASES / 10);
  }
}
