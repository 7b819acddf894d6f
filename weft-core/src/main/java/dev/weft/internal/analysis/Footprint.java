package dev.weft.internal.analysis;

import dev.weft.internal.ir.Evaluator;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The boxes that a launch reads and writes, for its own arguments, and whether it is sure to end
 * without a fault. Launches whose relevant arguments are equal share one.
 */
public final class Footprint {
  /** A launch with more operations in an iteration is not held up by memory. */
  private static final double MOST_OPERATIONS = 4000;

  /** An operation on integers is usually part of an address, which lanes share. */
  private static final double INTEGER_WEIGHT = 0.25;

  private static final double DIVISION_WEIGHT = 8;

  /** An offset that varies more than this may only seem to, as that of {@code i + i} does. */
  private static final int WIDEST_STENCIL = 64;

  /**
   * What a launch does to one of the fields that are placed in a node.
   *
   * @param tree its number in the launch
   * @param position among the node's fields
   * @param bits those of one value
   * @param overwrites whether it replaces every value, and reads none
   * @param shift the index of every access less that of its iteration, if that is always the same
   */
  public record Use(
      int tree,
      NodeLayout node,
      int position,
      List<Integer> shape,
      int bits,
      boolean reads,
      boolean writes,
      boolean overwrites,
      @Nullable List<Long> shift) {}

  /** Takes the coordinates on one axis that an access can have. */
  public interface Visitor {
    void visit(int use, boolean writes, Span coordinates);
  }

  private final Survey survey;
  private final long[] words;
  private final LaunchSpans spans;
  private final List<Integer> shape;
  private final List<Use> uses = new ArrayList<>();
  private final List<List<Access>> accesses = new ArrayList<>();
  private final double operations;
  private final @Nullable Obstacle obstacle;

  /** It holds whatever the ignored arguments are. */
  Footprint(Survey survey, long[] launch, BitSet ignored) {
    this.survey = survey;
    words = launch.clone();
    spans = new LaunchSpans(survey, words, ignored);
    shape = spans.shape();
    survey.accesses.forEach(this::use);
    boolean isEmpty = shape.contains(0);
    List<Span> middle = shape.stream().map(size -> Span.point(size / 2)).toList();
    operations =
        isEmpty
            ? 0
            : count(survey.program.iteration().body(), spans.spans.where(spans.axes, middle));
    if (!spans.passesChecks()) {
      obstacle = Obstacle.MAY_FAULT;
    } else {
      obstacle = operations > MOST_OPERATIONS ? Obstacle.LONG : survey.obstacle;
    }
  }

  private void use(Survey.Placed field, List<Access> all) {
    NodeLayout node = field.node();
    List<Integer> sizes = spans.sizes(node.rank(), axis -> field.tree().size(node, axis));
    Set<@Nullable List<Long>> shifts = new HashSet<>();
    Set<Slot> replaced = new HashSet<>();
    for (Access access : all) {
      shifts.add(shift(access));
      if (access.isStore() && survey.indices.parent(access.instruction()) == null) {
        replaced.addAll(((FieldOp.CellOp) access.instruction().op()).slots());
      }
    }
    List<Long> shift = shifts.size() == 1 ? shifts.iterator().next() : null;
    boolean reads = all.stream().anyMatch(Access::isRead);
    boolean visitsAll =
        shift != null
            && sizes.equals(shape)
            && !(survey.program.space() instanceof Program.Cells(_, NodeLayout looped)
                && !looped.isAlwaysActive());
    accesses.add(all);
    uses.add(
        new Use(
            field.tree().id(),
            node,
            field.position(),
            sizes,
            field.slots().stream()
                .mapToInt(slot -> slot.isPacked() ? slot.packedBits() : slot.scalar().bits())
                .sum(),
            reads,
            all.stream().anyMatch(Access::isStore),
            !reads && visitsAll && replaced.containsAll(field.slots()),
            shift));
  }

  private @Nullable List<Long> shift(Access access) {
    List<Polynomial> distances = survey.shift(access);
    if (distances == null) {
      return null;
    }
    return distances.stream()
        .map(distance -> distance.substitute(Scalar.I32, this::argument).constant())
        .toList();
  }

  private Polynomial argument(Value origin) {
    return Polynomial.constant(Scalar.I32, new Evaluator(words).bits(origin));
  }

  /** The operations of a region, with the dearer arm of each branch. */
  private double count(Region region, SpanAnalysis.Scope scope) {
    double total = 0;
    for (Instruction each : region.instructions()) {
      total +=
          switch (each.op()) {
            case Op.Control.IF ->
                Math.max(count(each.body(), scope), count(each.regions().get(1), scope));
            case Op.Control.LOOP -> trips(each, scope) * count(each.body(), scope);
            case Op.Binary.DIV, Op.Binary.REM -> each.operand(1).isConstant() ? 2 : DIVISION_WEIGHT;
            case Op.Pure _ -> each.result().scalar().isFloat() ? 1 : INTEGER_WEIGHT;
            case FieldOp.CellOp op -> 2 * op.slots().size();
            default -> INTEGER_WEIGHT;
          };
    }
    return total;
  }

  private double trips(Instruction loop, SpanAnalysis.Scope scope) {
    CountedLoop counted = Objects.requireNonNull(survey.indices.counted(loop));
    return Math.max(scope.of(counted.counter()).width() / Math.abs(counted.step()), 1);
  }

  /** Why the launch cannot wait, if it cannot. */
  public @Nullable Obstacle obstacle() {
    return obstacle;
  }

  /** The sizes of its loop. */
  public List<Integer> shape() {
    return shape;
  }

  public List<Use> uses() {
    return uses;
  }

  /** About how much work one iteration is. */
  public double operations() {
    return operations;
  }

  /**
   * Visits where the accesses of some iterations lie on one axis of each field.
   *
   * @param axis that of the loop on which the iterations lie in a span, or -1 for all iterations
   * @param fieldAxes by use; for -1, the visitor is given zero
   */
  public void reach(int axis, Span iterations, int[] fieldAxes, Visitor visitor) {
    LaunchSpans.Slice slice = spans.slice(axis, iterations);
    for (int use = 0; use < uses.size(); use++) {
      int which = use;
      for (Access access : accesses.get(use)) {
        slice.reach(
            access.instruction(),
            fieldAxes[use],
            span -> visitor.visit(which, access.isStore(), span));
      }
    }
  }

  /**
   * As {@link #reach}, but visits how far each access lies from its iteration's own coordinate. It
   * gives up, and says so, unless every access either keeps near that or is to a field without the
   * axis.
   */
  public boolean reachBeside(int axis, Span iterations, int[] fieldAxes, Visitor visitor) {
    SpanAnalysis.Scope scope = spans.scope(axis, iterations);
    for (int use = 0; use < uses.size(); use++) {
      for (Access access : accesses.get(use)) {
        SpanAnalysis.Scope there = scope.at(access.instruction());
        if (there == null) {
          continue;
        }
        Span offset =
            fieldAxes[use] < 0
                ? Span.point(0)
                : there.offset(access.address().get(fieldAxes[use]), spans.axes.get(axis));
        if (offset == null || offset.width() > WIDEST_STENCIL) {
          return false;
        }
        visitor.visit(use, access.isStore(), offset);
      }
    }
    return true;
  }
}
