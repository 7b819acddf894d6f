package dev.weft.internal.analysis;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the integers of some code apart: which are <em>invariant</em>, that is, the same throughout
 * a launch; what {@link Polynomial} each is; and which count the iterations of a loop. It looks
 * only at the values that it is asked about.
 */
public final class IndexAnalysis {
  private static final int MOST_NESTED_EDGES = 4;

  /** A shorter wrap changes too many indices to be an edge. */
  static final int SHORTEST_PERIOD = 16;

  private final Region body;
  private final Map<Value, Boolean> invariant = new HashMap<>();
  private final Map<Value, Polynomial> polynomials = new HashMap<>();
  private final Map<Instruction, Optional<CountedLoop>> loops = new HashMap<>();
  private @Nullable Map<Region, Instruction> owners;

  /** Analyses values of code that is still being built, and so knows no loops. */
  public IndexAnalysis() {
    this(new Builder().finish("none", List.of()).body());
  }

  /** Analyses a finished region, which may use values from outside it. */
  public IndexAnalysis(Region body) {
    this.body = body;
  }

  /** Whether a value is computed from constants and the launch's arguments alone. */
  public boolean isInvariant(Value value) {
    Instruction definition = value.definition();
    if (definition == null || !(definition.op() instanceof Op.Pure)) {
      return value.region() == null;
    }
    Boolean known = invariant.get(value);
    if (known == null) {
      known = areInvariant(definition.operands());
      invariant.put(value, known);
    }
    return known;
  }

  public boolean areInvariant(List<Value> values) {
    for (Value value : values) {
      if (!isInvariant(value)) {
        return false;
      }
    }
    return true;
  }

  /** Whether a value is a parameter of the analysed region, such as a launch's own index. */
  public boolean isAxis(Value value) {
    return body.parameters().contains(value);
  }

  /** Computes invariant values again, wherever a builder is. */
  public static UnaryOperator<Value> recomputing(Builder b) {
    Map<Value, Value> copies = new HashMap<>();
    return new UnaryOperator<>() {
      @Override
      public Value apply(Value value) {
        Instruction definition = value.definition();
        Value copy = definition == null ? value : copies.get(value);
        if (definition != null && (copy == null || !Builder.isVisible(copy))) {
          List<Value> operands = new ArrayList<>(definition.operands());
          operands.replaceAll(this);
          copy = b.emit(definition.op(), operands).getFirst();
          copies.put(value, copy);
        }
        return Objects.requireNonNull(copy);
      }
    };
  }

  /** An integer, with its sums, differences and products taken apart. */
  public Polynomial polynomial(Value value) {
    Polynomial known = polynomials.get(value);
    if (known == null) {
      known = expand(value);
      if (!known.isSmall()) {
        known = Polynomial.atom(value);
      }
      polynomials.put(value, known);
    }
    return known;
  }

  private Polynomial expand(Value value) {
    return switch (value.op()) {
      case Op.Binary.ADD -> polynomial(value.operand(0)).plus(polynomial(value.operand(1)));
      case Op.Binary.SUB -> polynomial(value.operand(0)).minus(polynomial(value.operand(1)));
      case Op.Binary.MUL -> polynomial(value.operand(0)).times(polynomial(value.operand(1)));
      case Op.Unary.NEGATE -> polynomial(value.operand(0)).times(-1);
      case null, default -> Polynomial.atom(value);
    };
  }

  /**
   * A guess at what an i32 is away from the edges of its field, where no clamp or wrap changes it.
   * Only the constant and the terms that are not invariant mean anything.
   */
  public Polynomial awayFromEdges(Value value) {
    return awayFromEdges(value, MOST_NESTED_EDGES);
  }

  private Polynomial awayFromEdges(Value value, int depth) {
    return polynomial(value)
        .substitute(
            Scalar.I32,
            atom ->
                (depth == 0 || isInvariant(atom))
                    ? Polynomial.atom(atom)
                    : through(atom, depth - 1));
  }

  private Polynomial through(Value atom, int depth) {
    Op op = atom.op();
    if (op == Op.Binary.MIN || op == Op.Binary.MAX) {
      return awayFromEdges(atom.operand(isInvariant(atom.operand(0)) ? 1 : 0), depth);
    } else if (op == Op.Ternary.SELECT) {
      return Stream.of(atom.operand(1), atom.operand(2))
          .filter(arm -> !isInvariant(arm))
          .map(arm -> awayFromEdges(arm, depth))
          .min(Comparator.comparingLong(arm -> Math.abs(arm.constant())))
          .orElse(Polynomial.atom(atom));
    } else if ((op == Op.Binary.REM || op == Op.Binary.AND) && isInvariant(atom.operand(1))) {
      Polynomial inside = awayFromEdges(atom.operand(0), depth);
      if (!atom.operand(1).isConstant()) {
        return inside;
      }
      long period = atom.operand(1).bits() + (op == Op.Binary.AND ? 1 : 0);
      if (period >= SHORTEST_PERIOD) {
        long nearest = Math.floorMod(inside.constant() + period / 2, period) - period / 2;
        return inside.withoutConstant().plus(Polynomial.constant(Scalar.I32, nearest));
      }
    }
    return Polynomial.atom(atom);
  }

  /** The first integer less the second. */
  public Polynomial difference(Value a, Value b) {
    return polynomial(a).minus(polynomial(b));
  }

  /** A loop as a counted one, if it is. */
  public @Nullable CountedLoop counted(Instruction loop) {
    return loops
        .computeIfAbsent(loop, _ -> Optional.ofNullable(CountedLoop.recognise(loop, this)))
        .orElse(null);
  }

  /** The counted loop whose counter a value is, if any. */
  public @Nullable CountedLoop countedBy(Value value) {
    Region region = value.region();
    Instruction loop = value.definition() != null || region == null ? null : owner(region);
    CountedLoop counted = loop == null || loop.op() != Op.Control.LOOP ? null : counted(loop);
    return counted != null && counted.counter().equals(value) ? counted : null;
  }

  /** The instruction that holds a region; null for the analysed region and those outside it. */
  public @Nullable Instruction owner(Region region) {
    if (owners == null) {
      Map<Region, Instruction> all = new HashMap<>();
      body.forEachNested(each -> each.regions().forEach(nested -> all.put(nested, each)));
      owners = all;
    }
    return owners.get(region);
  }

  /** The branch or loop that an instruction lies directly in, if any. */
  public @Nullable Instruction parent(Instruction instruction) {
    return owner(instruction.region());
  }

  /** Whether a region, which may be that of a value, is another or lies within it. */
  public boolean isWithin(@Nullable Region region, Region outer) {
    while (region != null && region != outer) {
      Instruction owner = owner(region);
      region = owner == null ? null : owner.region();
    }
    return region != null;
  }
}
