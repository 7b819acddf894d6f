package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Builds the program that does to the tangents of the trees what a launch did to their values. It
 * needs a launch without races, which an {@link Audit} shows.
 *
 * <pre>y.set(i, x.get(i) * c)  =>  dy.set(i, dx.get(i) * c)</pre>
 */
final class Tangent extends Rerun {
  /** How many operations back {@link #rounding} looks. */
  private static final int ROUNDING_DEPTH = 8;

  private final Activity dependence;
  private final Partials partials;
  private final boolean dual;
  private final Map<Value, Value> tangents = new HashMap<>();

  /** With {@code dual}, all of the program's own effects are among those that are redone. */
  Tangent(Subject subject, Set<Object> redone, boolean dual) {
    super(subject, redone);
    this.dual = dual;
    dependence = subject.dependence();
    partials = new Partials(b, subject.body(), this::get, null, false);
  }

  @Override
  int build(List<Value> index) {
    var _ = inline(subject.body());
    return 2 * subject.program().localBytes();
  }

  private Value tangent(Value value) {
    return tangents.getOrDefault(value, value.like(0));
  }

  private FieldOp.Local twin(FieldOp.Local array) {
    return new FieldOp.Local(
        array.offset() + subject.program().localBytes(), array.scalar(), array.length());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (instruction.op() instanceof Op.Control control) {
      return control == Op.Control.IF ? branch(instruction) : loop(instruction);
    }
    List<Value> results = super.rewrite(instruction);
    bind(instruction.results(), results);
    switch (instruction.op()) {
      case CellOp op -> access(op, instruction);
      case FieldOp.LocalStore(var array) when dependence.varies(array) ->
          b.effect(
              new FieldOp.LocalStore(twin(array)),
              get(instruction.operand(0)),
              tangent(instruction.operand(1)));
      default -> {
        if (results.size() == 1 && dependence.varies(instruction.result())) {
          tangents.put(instruction.result(), derivative(instruction));
        }
      }
    }
    return results;
  }

  private Value derivative(Instruction instruction) {
    if (instruction.op() instanceof FieldOp.LocalLoad(var array)) {
      return b.value(new FieldOp.LocalLoad(twin(array)), get(instruction.operand(0)));
    }
    Value steep = partials.isSteep(instruction);
    boolean delicate = !steep.is(0) && !partials.isLevelWhereSteep(instruction);
    return sum(
        instruction,
        operand ->
            delicate
                ? b.pick(steep, () -> withoutNoise(operand), () -> tangent(operand))
                : tangent(operand),
        term -> term);
  }

  /** Adds up, over an instruction's operands, a function of each one's partial times a seed. */
  private Value sum(Instruction instruction, UnaryOperator<Value> seed, UnaryOperator<Value> of) {
    List<Value> terms = new ArrayList<>();
    for (int o = 0; o < instruction.operands().size(); o++) {
      if (dependence.varies(instruction.operand(o))) {
        terms.add(of.apply(partials.times(instruction, o, seed.apply(instruction.operand(o)))));
      }
    }
    Value result = instruction.result();
    return b.cast(
        result.scalar(),
        terms.stream().filter(term -> !term.is(0)).reduce(b::add).orElse(result.like(0)));
  }

  /**
   * A tangent, or zero if it is only rounding error, which an infinite slope would blow up. That of
   * a unit vector's product with itself is, on its way to {@code acos}.
   */
  private Value withoutNoise(Value value) {
    Value tangent = tangent(value);
    Value error = rounding(value, ROUNDING_DEPTH, new HashMap<>());
    Value noise = b.and(b.less(abs(tangent), error), b.not(b.isInfinite(error)));
    return b.select(noise, tangent.like(0), tangent);
  }

  /** A bound on the rounding error that the last few operations have put in a value's tangent. */
  private Value rounding(Value value, int depth, Map<Value, Value> known) {
    Value error = known.get(value);
    if (error == null) {
      double unit = value.scalar() == Scalar.F32 ? Math.ulp(1f) : Math.ulp(1.0);
      error = b.mul(abs(tangent(value)), Value.floating(value.type(), 2 * unit));
      Instruction from = value.definition();
      if (depth > 0
          && from != null
          && (from.op() instanceof Op.Pure || Hint.of(from.op()) != null)) {
        error = b.add(error, sum(from, operand -> rounding(operand, depth - 1, known), this::abs));
      }
      known.put(value, error);
    }
    return error;
  }

  private Value abs(Value value) {
    return b.unary(Op.Unary.ABS, value);
  }

  private void access(CellOp op, Instruction access) {
    var cell = new CellDerivatives(b, subject.linker(), op.place(), get(Hazards.index(access)));
    if (!(op instanceof FieldOp.Read) && !dependence.changesDerivatives(access)) {
      return;
    }
    Activity.Traffic traffic = dependence.traffic(access, dependence::varies);
    List<Slot> slots = traffic.slots();
    List<Value> values = traffic.values();
    List<Value> given = values.stream().map(this::tangent).toList();
    switch (op) {
      case FieldOp.Read _ -> {
        List<Value> read = slots.isEmpty() ? List.of() : cell.read(slots);
        for (int s = 0; s < slots.size(); s++) {
          tangents.put(values.get(s), read.get(s));
        }
      }
      case FieldOp.Write _ -> cell.write(slots, given);
      case FieldOp.Deactivate _ -> cell.deactivate();
      case CellOp _ when Activity.adds(op) -> cell.add(slots, given);
      // An adjoint takes a min or a max only in a copy, of a slot that it never reads.
      case FieldOp.Update _ when dual -> {}
      case FieldOp.Update _ -> {
        for (int s = 0; s < slots.size(); s++) {
          List<Slot> slot = List.of(slots.get(s));
          List<Value> tangent = List.of(given.get(s));
          b.when(cell.won(slots.get(s), get(values.get(s))), () -> cell.write(slot, tangent));
        }
      }
      default -> throw new IllegalStateException(op + " should have been journalled");
    }
  }

  /** The copies of some values, and then the tangents of those that stand for varying ones. */
  private List<Value> withTangents(List<Value> values, List<Value> standFor) {
    List<Value> both = get(values);
    for (int v = 0; v < values.size(); v++) {
      if (dependence.varies(standFor.get(v))) {
        both.add(tangent(values.get(v)));
      }
    }
    return both;
  }

  /** Takes apart what {@link #withTangents} made, and returns the copies. */
  private List<Value> split(List<Value> both, List<Value> standFor) {
    int next = standFor.size();
    for (Value value : standFor) {
      if (dependence.varies(value)) {
        tangents.put(value, both.get(next++));
      }
    }
    return both.subList(0, standFor.size());
  }

  private List<Value> arm(Region arm, List<Value> results) {
    var _ = inline(arm);
    return withTangents(arm.yields(), results);
  }

  private List<Value> branch(Instruction old) {
    return split(
        b.choose(
            get(old.operand(0)),
            () -> arm(old.body(), old.results()),
            () -> arm(old.regions().get(1), old.results())),
        old.results());
  }

  private List<Value> loop(Instruction old) {
    List<Value> parameters = old.body().parameters();
    Loop loop = b.loop();
    List<Value> carried =
        withTangents(old.operands(), parameters).stream().map(loop::carry).toList();
    bind(parameters, split(carried, parameters));
    var _ = inline(old.body());
    List<Value> next = withTangents(Loop.nextValues(old), parameters);
    for (int p = 0; p < carried.size(); p++) {
      loop.next(carried.get(p), next.get(p));
    }
    loop.end(get(Loop.condition(old)));
    return split(
        withTangents(Loop.exitValues(old), old.results()).stream().map(loop::export).toList(),
        old.results());
  }
}
