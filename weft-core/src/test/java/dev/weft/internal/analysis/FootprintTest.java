package dev.weft.internal.analysis;

import static dev.weft.internal.ir.RandomIndices.evaluate;
import static dev.weft.internal.ir.RandomIndices.expression;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.TreeLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a footprint says of a guarded read at a random index, against every iteration. */
class FootprintTest {
  private static final int CASES = 6000;
  private static final int ROWS = Abi.CAPTURED;
  private static final int COLUMNS = ROWS + 1;
  private static final int STEP = ROWS + 2;
  private static final int TREE = ROWS + 3;

  private final SplittableRandom random = new SplittableRandom(1);
  private Builder b;
  private List<Value> axes;
  private List<Value> leaves;
  private Value size;

  private void begin() {
    b = new Builder();
    axes = List.of(b.parameter(Type.I32), b.parameter(Type.I32));
    size = b.argument(TREE + TreeRef.SIZES, Scalar.I32);
    leaves = List.of(axes.get(0), axes.get(0), axes.get(1), b.argument(STEP, Scalar.I32), size);
  }

  private Footprints finish(Value guard, Value index) {
    var spec = new NodeSpec(null, NodeKind.DENSE, Axes.I, new int[] {1});
    var _ = spec.place(ElementType.of(Float.class));
    var tree = new TreeRef(0, new TreeLayout(spec, false), TREE, false);
    NodeLayout node = tree.layout().top();
    b.when(
        guard,
        () -> {
          b.effect(new Op.Check(0), b.within(index, size));
          var _ =
              b.value(
                  new FieldOp.Read(
                      new FieldOp.Place(tree, node, 0), node.fields().getFirst().slots(), false),
                  index);
        });
    return new Footprints(
        new Program(b.finish("read", List.of()), new Program.Box(List.of(ROWS, COLUMNS)), 0));
  }

  private static long[] words(int rows, int columns, int step, int size) {
    long[] words = new long[TREE + 2];
    System.arraycopy(new long[] {rows, columns, step, 0, size}, 0, words, ROWS, 5);
    return words;
  }

  private Value condition(Value index, int depth) {
    Value other = leaves.get(random.nextInt(leaves.size()));
    Op.Compare[] orders = Op.Compare.values();
    return switch (random.nextInt(depth == 0 ? 3 : 6)) {
      case 0 ->
          b.compare(
              orders[random.nextInt(orders.length)], index, random.nextBoolean() ? size : other);
      case 1 ->
          b.compare(
              orders[random.nextInt(orders.length)],
              Value.i32(random.nextInt(-1, 3)),
              random.nextBoolean() ? index : other);
      case 2 -> b.less(expression(b, leaves, random, 1), b.add(size, random.nextInt(-2, 2)));
      case 3 -> b.not(condition(index, depth - 1));
      case 4 -> b.or(condition(index, depth - 1), condition(index, depth - 1));
      default -> b.and(condition(index, depth - 1), condition(index, depth - 1));
    };
  }

  private Value index(int depth) {
    Value x = depth == 0 ? expression(b, leaves, random, random.nextInt(3)) : index(depth - 1);
    Op.Binary[] all = Op.Binary.values();
    Op.Binary op = all[random.nextInt(all.length)];
    return switch (random.nextInt(8)) {
      case 0 -> floorMod(x);
      case 1 -> b.select(condition(x, 1), x, expression(b, leaves, random, 1));
      case 2 ->
          b.unary(
              List.of(Op.Unary.ABS, Op.Unary.NOT, Op.Unary.NEGATE, Op.Unary.BIT_COUNT)
                  .get(random.nextInt(4)),
              x);
      case 3 ->
          b.cast(
              Scalar.I32,
              b.convert(
                  random.nextBoolean() ? Op.Conversion.SIGNED : Op.Conversion.UNSIGNED,
                  Scalar.I64,
                  b.cast(Scalar.I8, x)));
      case 4, 5 ->
          (op == Op.Binary.SUM || op == Op.Binary.BINNED)
              ? x
              : b.binary(
                  op,
                  x,
                  random.nextBoolean()
                      ? size
                      : Value.i32(List.of(1, 3, 7, -4, 33).get(random.nextInt(5))));
      default -> x;
    };
  }

  private Value floorMod(Value x) {
    Value rest = b.binary(Op.Binary.REM, x, size);
    Value alike = b.compare(Op.Compare.LESS_EQUAL, Value.i32(0), b.binary(Op.Binary.XOR, x, size));
    return b.select(b.or(alike, b.equal(rest, Value.i32(0))), rest, b.add(rest, size));
  }

  @Test
  void aLaunchThatIsSaidToBeSafeIsAndStaysInItsBoxes() {
    int safe = 0;
    int proved = 0;
    int beside = 0;
    for (int n = 0; n < CASES; n++) {
      begin();
      Value index = index(random.nextInt(2));
      Value guard = random.nextInt(3) == 0 ? Value.TRUE : condition(index, 2);
      long[] words =
          words(
              random.nextInt(1, 12),
              random.nextInt(1, 5),
              random.nextInt(-3, 4),
              random.nextInt(1, 30));
      Footprint footprint = finish(guard, index).of(words, 1);
      boolean faults = false;
      for (int i = 0; i < words[ROWS]; i++) {
        List<Span> boxes = new ArrayList<>();
        footprint.reach(
            0,
            new Span(i & -2, Math.min(i | 1, words[ROWS] - 1)),
            new int[1],
            (_, _, span) -> boxes.add(span));
        List<Span> offsets = new ArrayList<>();
        boolean isBeside =
            footprint.reachBeside(
                0,
                new Span(i & -4, Math.min(i | 3, words[ROWS] - 1)),
                new int[1],
                (_, _, span) -> offsets.add(span));
        beside += offsets.size();
        for (int j = 0; j < words[COLUMNS]; j++) {
          long at = evaluate(index, words, axes, i, j);
          boolean reads = evaluate(guard, words, axes, i, j) != 0;
          boolean inside = at >= 0 && at < words[TREE + TreeRef.SIZES];
          faults |= reads && !inside;
          if (reads && inside) {
            assertThat(boxes).as("case %d", n).anyMatch(box -> box.contains(Span.point(at)));
            Span offset = Span.point(at - i);
            assertThat(!isBeside || offsets.getFirst().contains(offset)).as("case %d", n).isTrue();
          }
        }
      }
      assertThat(faults && footprint.obstacle() == null).as("case %d", n).isFalse();
      safe += faults ? 0 : 1;
      proved += footprint.obstacle() == null ? 1 : 0;
    }
    assertThat(beside).isGreaterThan(CASES / 2);
    assertThat(safe).isBetween(CASES / 4, CASES * 3 / 4);
    assertThat(proved).isGreaterThan(safe * 9 / 10);
  }

  @Test
  void anIndexThatWrapsIsAtBothEndsAndNotBetween() {
    begin();
    Footprint footprint =
        finish(Value.TRUE, floorMod(b.add(axes.get(0), -1)))
            .of(words(1_000_000, 1, 0, 1_000_000), 1);
    List<Span> boxes = new ArrayList<>();
    footprint.reach(0, new Span(0, 63), new int[1], (_, _, span) -> boxes.add(span));
    assertThat(footprint.obstacle()).isNull();
    assertThat(boxes)
        .contains(Span.point(999_999))
        .allMatch(box -> box.low() == 999_999 || box.high() < 63);
  }

  @Test
  void checksThatCannotBeProvenTakeBoundedWork() {
    begin();
    b.effect(new Op.Check(0), b.within(floorMod(b.add(axes.get(0), -1)), size));
    Value hash = axes.get(0);
    for (int round = 1; round <= 300; round++) {
      hash = b.add(b.mul(hash, Value.i32(2 * round + 1)), axes.get(1));
      b.effect(new Op.Check(0), b.within(hash, size));
    }
    var program =
        new Program(b.finish("hashes", List.of()), new Program.Box(List.of(ROWS, COLUMNS)), 0);
    var launch =
        new LaunchSpans(new Survey(program), words(1 << 20, 1 << 20, 0, 1 << 20), new BitSet());
    assertThat(launch.provenChecks()).hasSize(1);
    assertThat(launch.spans.steps()).isLessThan(150_000);
  }

  @Test
  void anArgumentThatKeepsChangingIsIgnoredOnlyIfThatIsSafe() {
    begin();
    Footprints parity =
        finish(b.nonZero(b.and(b.add(axes.get(0), leaves.get(3)), Value.i32(1))), axes.get(0));
    assertThat(
            IntStream.range(0, 500).mapToObj(step -> parity.of(words(9, 1, step, 9), 1)).distinct())
        .hasSizeLessThan(12)
        .doesNotContainNull();
    begin();
    Footprints trace = finish(Value.TRUE, leaves.get(3));
    for (int step = 0; step < 50; step++) {
      assertThat(trace.of(words(9, 1, step, 40), 1).obstacle())
          .isEqualTo(step < 40 ? null : Obstacle.MAY_FAULT);
    }
  }
}
