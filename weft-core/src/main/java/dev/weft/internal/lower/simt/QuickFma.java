package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Builds multiply-adds of floats in doubles, where the product is exact. Rounding the sum to a
 * double and then to a float gives what rounding once would, unless the double lies halfway between
 * two floats. That and other rare cases are left to whoever takes the doubts.
 *
 * <p>Conversions take longer than the arithmetic. So a result that only other multiply-adds use
 * stays a double, and is rounded by integer operations.
 */
final class QuickFma {
  /** The bits of a double that a normal float lacks, and what they are halfway between two. */
  private static final int EXTRA_BITS = (1 << 29) - 1;

  private static final int HALFWAY = 1 << 28;

  private final Builder b;
  private final Consumer<Value> doubtIf;
  private final Set<Value> neededAsFloats = new HashSet<>();
  private final Map<Value, Value> keptAsDoubles = new HashMap<>();

  /**
   * It serves the instructions of a region, and gives each condition under which one may be wrong.
   */
  QuickFma(Builder b, Region region, Consumer<Value> doubtIf) {
    this.b = b;
    this.doubtIf = doubtIf;
    neededAsFloats.addAll(region.yields());
    region.forEachNested(
        instruction -> {
          neededAsFloats.addAll(serves(instruction) ? List.of() : instruction.operands());
          instruction.regions().forEach(nested -> neededAsFloats.addAll(nested.yields()));
        });
  }

  static boolean serves(Instruction instruction) {
    return instruction.op() == Op.Ternary.FMA && instruction.result().scalar() == Scalar.F32;
  }

  static boolean isConstantOfAtLeast(Value value, double magnitude) {
    return value.isConstant()
        && value.scalar().isFloat()
        && Math.abs(value.asDouble()) >= magnitude;
  }

  /** Takes an instruction, and the copies of its operands. */
  Value build(Instruction fma, List<Value> in) {
    List<Value> wide =
        in.stream()
            .map(value -> keptAsDoubles.getOrDefault(value, b.cast(Scalar.F64, value)))
            .toList();
    Value sum = b.add(b.mul(wide.get(0), wide.get(1)), wide.get(2));
    Value raised = b.add(b.bits(sum), HALFWAY);
    Value rounded = b.and(raised, Value.i64(~EXTRA_BITS));
    doubtIf.accept(b.equal(raised, rounded));

    // A denormal float has fewer bits, which matters unless the sum is exact and is converted. To
    // cancel a term of 2^-100 leaves a float, and a factor of 2^-7 leaves an exact double.
    boolean converted = neededAsFloats.contains(fma.result());
    boolean largeFactor =
        isConstantOfAtLeast(in.get(0), 0x1p-7) || isConstantOfAtLeast(in.get(1), 0x1p-7);
    Value size = b.unary(Op.Unary.ABS, sum);
    if (!isConstantOfAtLeast(in.get(2), 0x1p-100) && !(converted && largeFactor)) {
      doubtIf.accept(
          b.and(b.less(size, Value.floating(size.type(), Float.MIN_NORMAL)), b.nonZero(sum)));
    }
    if (converted) {
      return b.cast(Scalar.F32, sum);
    }
    doubtIf.accept(b.less(Value.floating(size.type(), Float.MAX_VALUE), size));
    Value kept = b.convert(Op.Conversion.BITS, Scalar.F64, rounded);
    Value result = b.cast(Scalar.F32, kept);
    keptAsDoubles.put(result, kept);
    return result;
  }
}
