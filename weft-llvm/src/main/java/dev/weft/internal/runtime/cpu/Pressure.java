package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Estimates the most bytes of values that a kernel holds at once. What registers cannot hold lies
 * on the stack. It walks backwards, so a value is held from its last use to its definition.
 */
final class Pressure {
  private final Set<Value> held = new HashSet<>();
  private long bytes;
  private long most;

  private Pressure() {}

  static long of(Function kernel) {
    var pressure = new Pressure();
    pressure.walk(kernel.body());
    return pressure.most;
  }

  private void walk(Region region) {
    use(region.yields());
    for (Instruction instruction : region.instructions().reversed()) {
      define(instruction.results());
      instruction.regions().reversed().forEach(this::walk);
      use(instruction.operands());
    }
    define(region.parameters());
  }

  private void use(List<Value> values) {
    for (Value value : values) {
      bytes += value.region() != null && held.add(value) ? size(value) : 0;
    }
    most = Math.max(most, bytes);
  }

  private void define(List<Value> values) {
    for (Value value : values) {
      bytes -= held.remove(value) ? size(value) : 0;
    }
  }

  private static int size(Value value) {
    return value.type().lanes() * value.scalar().bytes();
  }
}
