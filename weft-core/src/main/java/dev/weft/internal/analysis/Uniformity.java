package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How each value differs between iterations that run side by side and reach it together.
 *
 * <p>The answer is a stride. Zero is <em>uniform</em>. Any other number is <em>linear</em>: each
 * lane has that much more than the one before, with wrapping. The rest are {@link #VARYING}. Values
 * from outside the region are uniform.
 */
public final class Uniformity {
  public static final long VARYING = Long.MIN_VALUE;

  /** The shape of a value that does not matter, which gives way to any other. */
  private static final long ANY = Long.MAX_VALUE;

  private static final long LARGEST_STRIDE = 1 << 20;

  private final Map<Value, Long> shapes = new HashMap<>();
  private final boolean ignoresEdges;
  private boolean changed;

  /** Analyses a region whose parameters all have one shape. */
  public Uniformity(Region region, long parameters) {
    this(region, region.parameters(), parameters);
  }

  /** Analyses a region in which some parameters have one shape, and the others are uniform. */
  public Uniformity(Region region, List<Value> parameters, long shape) {
    this(region, parameters, shape, false);
  }

  /**
   * The strides along one parameter of a region, as if no clamp or wrap ever changed an index. They
   * are good only for estimating costs.
   */
  public static Uniformity awayFromEdges(Region region, Value variable) {
    return new Uniformity(region, List.of(variable), 1, true);
  }

  private Uniformity(Region region, List<Value> parameters, long shape, boolean ignoresEdges) {
    this.ignoresEdges = ignoresEdges;
    parameters.forEach(parameter -> shapes.put(parameter, shape));
    // Shapes only ever widen, and at most twice, so this ends after a few rounds.
    do {
      changed = false;
      analyse(region);
    } while (changed);
  }

  public long of(Value value) {
    long shape = raw(value);
    return shape == ANY ? 0 : shape;
  }

  public boolean isUniform(Value value) {
    return of(value) == 0;
  }

  public boolean areUniform(List<Value> values) {
    for (Value value : values) {
      if (!isUniform(value)) {
        return false;
      }
    }
    return true;
  }

  private long raw(Value value) {
    return value.isUndefined() ? ANY : shapes.getOrDefault(value, 0L);
  }

  private static long meet(long a, long b) {
    return a == ANY ? b : b == ANY || a == b ? a : VARYING;
  }

  private void widen(Value value, long shape) {
    Long old = shapes.get(value);
    long wider = old == null ? shape : meet(old, shape);
    shapes.put(value, wider);
    changed |= old != null && old != wider;
  }

  private void analyse(Region region) {
    for (Instruction instruction : region.instructions()) {
      if (instruction.op() == Op.Control.LOOP) {
        loop(instruction);
      } else if (instruction.op() == Op.Control.IF) {
        branch(instruction);
      } else if (!instruction.results().isEmpty()) {
        long shape = transfer(instruction);
        instruction.results().forEach(result -> widen(result, shape));
      }
    }
  }

  private void branch(Instruction branch) {
    branch.regions().forEach(this::analyse);
    for (int r = 0; r < branch.results().size(); r++) {
      Value a = branch.body().yields().get(r);
      Value b = branch.regions().get(1).yields().get(r);
      boolean oneSource = isUniform(branch.operand(0)) || a.isUndefined() || b.isUndefined();
      widen(branch.results().get(r), oneSource ? meet(raw(a), raw(b)) : VARYING);
    }
  }

  private void loop(Instruction loop) {
    List<Value> parameters = loop.body().parameters();
    for (int p = 0; p < parameters.size(); p++) {
      widen(parameters.get(p), raw(loop.operand(p)));
    }
    analyse(loop.body());
    for (int p = 0; p < parameters.size(); p++) {
      widen(parameters.get(p), raw(Loop.nextValues(loop).get(p)));
    }
    for (int r = 0; r < loop.results().size(); r++) {
      widen(
          loop.results().get(r),
          isUniform(Loop.condition(loop)) ? raw(Loop.exitValues(loop).get(r)) : VARYING);
    }
  }

  private long transfer(Instruction instruction) {
    Op op = instruction.op();
    boolean repeatable =
        op instanceof Op.Pure
            || op instanceof Op.Load
            || op instanceof Op.LoadBits
            || (op instanceof Op.Call call && call.idempotent())
            || (op instanceof FieldOp.CellOp cell
                && (cell.isQuery() || cell instanceof FieldOp.Read));
    if (op instanceof Op.LeastOfLanes
        || op instanceof Op.CountOfLanes
        || (repeatable && areUniform(instruction.operands()))) {
      return 0;
    }
    return op instanceof Op.Pure && !instruction.result().scalar().isFloat()
        ? linear(instruction)
        : VARYING;
  }

  private long linear(Instruction instruction) {
    Op op = instruction.op();
    long a = of(instruction.operand(0));
    long b = instruction.operands().size() > 1 ? of(instruction.operand(1)) : 0;
    long stride = VARYING;
    if (ignoresEdges && op == Op.Ternary.SELECT && a != 0) {
      long other = of(instruction.operand(2));
      return instruction.result().scalar().bits() < 32 || (b == 0 && other == 0)
          ? VARYING
          : b == 0 ? other : other == 0 ? b : meet(b, other);
    } else if (a == VARYING || b == VARYING || instruction.result().scalar().bits() < 32) {
      return VARYING;
    } else if (op == Op.Binary.ADD || op == Op.Binary.SUB) {
      stride = op == Op.Binary.ADD ? a + b : a - b;
    } else if (op == Op.Unary.NEGATE) {
      stride = -a;
    } else if (op == Op.Binary.MUL && instruction.operand(1).isConstant()) {
      stride =
          a * Math.clamp(instruction.operand(1).bits(), -2 * LARGEST_STRIDE, 2 * LARGEST_STRIDE);
    } else if (op == Op.Ternary.SELECT && a == 0 && b == of(instruction.operand(2))) {
      stride = b;
    } else if (op instanceof Op.Convert convert && convert.how() == Op.Conversion.INDEX) {
      // A lane that matters is not negative, so the lowest lane, which is below it, has not
      // wrapped.
      stride = a;
    } else if (ignoresEdges && (op == Op.Binary.MIN || op == Op.Binary.MAX)) {
      stride = a == 0 ? b : b == 0 ? a : VARYING;
    } else if (ignoresEdges && (op == Op.Binary.REM || op == Op.Binary.AND) && b == 0) {
      stride = a;
    }
    return stride != VARYING && Math.abs(stride) <= LARGEST_STRIDE ? stride : VARYING;
  }
}
