package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks that a function is well typed, and that each value is visible where it is used. */
public final class Verifier {
  private final Set<Value> visible = new HashSet<>();

  private Verifier() {}

  /**
   * Returns the function.
   *
   * @throws IllegalStateException if it is malformed, which is a fault in Weft
   */
  public static Function verify(Function function) {
    new Verifier().region(function.body());
    return function;
  }

  private void region(Region region) {
    visible.addAll(region.parameters);
    for (Instruction instruction : region.instructions) {
      require(instruction.region == region, instruction, "is not where it thinks it is");
      instruction.operands.forEach(
          operand -> require(isVisible(operand), instruction, "uses an invisible value"));
      if (instruction.op() instanceof Op.Control control) {
        require(isWellTyped(control, instruction), instruction, "has regions of the wrong types");
        instruction.regions().forEach(this::region);
      } else {
        List<Type> types = Typing.results(instruction.op(), instruction.operands);
        require(
            types.equals(Typing.types(instruction.results)), instruction, "has the wrong results");
      }
      visible.addAll(instruction.results);
    }
    if (!region.yields.stream().allMatch(this::isVisible)) {
      throw new IllegalStateException("Malformed IR: a region yields an invisible value");
    }
    region.parameters.forEach(visible::remove);
    region.instructions.forEach(instruction -> instruction.results.forEach(visible::remove));
  }

  private static boolean isWellTyped(Op.Control control, Instruction instruction) {
    List<Type> operands = Typing.types(instruction.operands);
    List<Type> results = Typing.types(instruction.results);
    List<Type> parameters = Typing.types(instruction.body().parameters);
    List<Type> yields = Typing.types(instruction.body().yields);
    return switch (control) {
      case IF ->
          operands.equals(List.of(Type.BOOL))
              && yields.equals(results)
              && Typing.types(instruction.regions().get(1).yields).equals(results);
      case LOOP -> {
        List<Type> expected = new ArrayList<>(List.of(Type.BOOL));
        expected.addAll(operands);
        expected.addAll(results);
        yield parameters.equals(operands) && yields.equals(expected);
      }
      case PARALLEL_FOR, UNMASKED_FOR ->
          operands.equals(Collections.nCopies(Math.clamp(operands.size(), 2, 3), Type.I32))
              && parameters.equals(operands)
              && yields.isEmpty();
      case FAULT_SCOPE -> operands.isEmpty() && yields.isEmpty();
    };
  }

  private boolean isVisible(Value value) {
    return value.region() == null || visible.contains(value);
  }

  private static void require(boolean holds, Instruction instruction, String problem) {
    if (!holds) {
      throw new IllegalStateException("Malformed IR: " + instruction.op() + " " + problem);
    }
  }
}
