package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Builds the body of a parallel for for {@link BitSlicing}. A varying value becomes a {@link
 * SlicedValue}; a uniform or linear one stays a scalar, that of the first bit. Both arms of every
 * branch run, under masks. Each method says whether its code has such a form.
 */
final class SlicedBody {
  private final Rewriter copies;
  private final Builder b;
  private final BitRows rows;
  private final @Nullable UsualRow usual;
  private final Value first;
  private final Uniformity uniformity;
  private final Map<Value, SlicedValue> sliced = new HashMap<>();

  SlicedBody(
      Rewriter copies,
      Builder b,
      BitRows rows,
      Region body,
      Value first,
      @Nullable UsualRow usual) {
    this.usual = usual;
    this.first = first;
    this.copies = copies;
    this.b = b;
    this.rows = rows;
    uniformity = new Uniformity(body, 1);
    copies.bind(body.parameters(), List.of(first, Value.i32(0)));
  }

  boolean region(Region region, Value mask) {
    return region.instructions().stream().allMatch(each -> instruction(each, mask));
  }

  private boolean instruction(Instruction instruction, Value mask) {
    boolean shared = uniformity.areUniform(instruction.operands());
    return switch (instruction.op()) {
      case Op.Pure _ -> pure(instruction);
      case Op.Control.IF -> branch(instruction, mask);
      case Op.Check _ -> check(instruction, mask);
      case Op.Load load when shared && load.order() != Op.Order.ATOMIC -> once(instruction, mask);
      case Op.LoadBits _ when shared -> once(instruction, mask);
      case Op.LoadBits load when isRow(instruction) && load.order() != Op.Order.ATOMIC ->
          define(instruction.result(), rows.load(load, place(instruction), mask));
      case Op.StoreBits _ when isRow(instruction) && !isLinear(instruction.operand(2)) -> {
        Value plane = lowestPlane(instruction.operand(2));
        rows.store(place(instruction), plane, mask);
        yield true;
      }
      case Op.Signal.COLD -> true;
      default -> false;
    };
  }

  private Value scalar(Instruction instruction, int operand) {
    return copies.get(instruction.operand(operand));
  }

  private BitRows.Place place(Instruction access) {
    BitRows.Place any = rows.place(scalar(access, 0), scalar(access, 1));
    return usual == null ? any : usual.place(access, any, first);
  }

  private boolean isRow(Instruction access) {
    return ((Op.Packed) access.op()).width() == 1
        && uniformity.isUniform(access.operand(0))
        && uniformity.of(access.operand(1)) == 1;
  }

  private boolean varies(Value old) {
    return uniformity.of(old) == Uniformity.VARYING;
  }

  private boolean isLinear(Value old) {
    return !varies(old) && !uniformity.isUniform(old);
  }

  private SlicedValue get(Value old) {
    return varies(old)
        ? Objects.requireNonNull(sliced.get(old))
        : SlicedValue.shared(copies.get(old));
  }

  private Value lowestPlane(Value old) {
    return get(old).plane(b, rows.words, 0);
  }

  private boolean define(Value old, Value plane) {
    return define(old, SlicedValue.of(BitPlanes.bit(plane), old.type()));
  }

  private boolean define(Value old, @Nullable SlicedValue value) {
    if (value != null) {
      sliced.put(old, value);
    }
    return value != null;
  }

  private boolean pure(Instruction instruction) {
    Value result = instruction.result();
    if (usual != null && usual.holdsThroughout(result)) {
      return define(result, Value.constant(rows.words, -1));
    } else if (instruction.op().equals(new Op.Convert(Op.Conversion.INDEX, Scalar.I64))
        && isLinear(result)) {
      // The first bit may lie before the first index that matters.
      copies.bind(result, b.cast(Scalar.I64, scalar(instruction, 0)));
      return uniformity.of(result) > 0;
    } else if (instruction.op() instanceof Op.Compare op && varies(result)) {
      for (int side = 0; side < 2; side++) {
        Value index = instruction.operand(side);
        if (index.scalar() == Scalar.I32
            && uniformity.of(index) == 1
            && uniformity.isUniform(instruction.operand(1 - side))) {
          return define(
              result,
              rows.compare(op, copies.get(index), scalar(instruction, 1 - side), side == 1));
        }
      }
    }
    return apply(instruction.op(), instruction.operands(), result);
  }

  private boolean apply(Op op, List<Value> operands, Value result) {
    if (!varies(result)) {
      copies.bind(result, b.emit(op, copies.get(operands)).getFirst());
      return true;
    }
    return operands.stream().noneMatch(this::isLinear)
        && define(
            result,
            SlicedValue.apply(
                b, rows.words, op, operands.stream().map(this::get).toList(), result.type()));
  }

  private boolean branch(Instruction branch, Value mask) {
    Value taken = lowestPlane(branch.operand(0));
    Region otherwise = branch.regions().get(1);
    boolean built =
        region(branch.body(), b.and(mask, taken)) && region(otherwise, b.and(mask, b.not(taken)));
    for (int r = 0; built && r < branch.results().size(); r++) {
      Value first = branch.body().yields().get(r);
      Value second = otherwise.yields().get(r);
      List<Value> operands =
          first.isUndefined()
              ? List.of(Value.FALSE, second, second)
              : second.isUndefined()
                  ? List.of(Value.TRUE, first, first)
                  : List.of(branch.operand(0), first, second);
      built = apply(Op.Ternary.SELECT, operands, branch.results().get(r));
    }
    return built;
  }

  /** A load that all bits share is safe if any of them does it. */
  private boolean once(Instruction load, Value mask) {
    copies.bind(
        load.results(),
        b.choose(
            rows.anyBit(mask),
            () -> b.emit(load.op(), copies.get(load.operands())),
            () -> load.results().stream().map(result -> result.like(0)).toList()));
    return true;
  }

  private boolean check(Instruction check, Value mask) {
    List<Value> details = check.operands().subList(1, check.operands().size());
    if (details.stream().anyMatch(this::varies)) {
      return false;
    }
    Value failed = b.and(mask, b.not(lowestPlane(check.operand(0))));
    b.when(
        rows.anyBit(failed),
        () -> {
          Value position = rows.lowest(failed);
          List<Value> operands = new ArrayList<>(List.of(Value.FALSE));
          for (Value detail : details) {
            Value first = copies.get(detail);
            operands.add(
                isLinear(detail)
                    ? b.add(first, b.mul(b.cast(first.scalar(), position), uniformity.of(detail)))
                    : first);
          }
          var _ = b.emit(check.op(), operands);
        });
    return true;
  }
}
