package dev.weft.internal.back.glsl;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * How a kernel's buffers are bound. Each has a <em>home</em>, which small ones may share. A home is
 * bound in <em>windows</em> of the most that one binding can show, and once for each type that its
 * atomics have.
 *
 * @param homes that of each of the kernel's buffers
 * @param windows how many each home has
 */
public record Bindings(
    List<Integer> homes, List<Integer> windows, long windowBytes, List<Binding> all) {
  /** One of a shader's storage buffers. */
  public record Binding(int home, int window, Scalar view) {}

  /** The types that a kernel sees each of its buffers as. */
  public static List<Set<Scalar>> views(GridKernel kernel) {
    List<Set<Scalar>> views = new ArrayList<>();
    kernel.buffers().forEach(_ -> views.add(EnumSet.noneOf(Scalar.class)));
    kernel
        .function()
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof Op.Memory) {
                views.get(kernel.bufferOf(instruction.operand(0))).add(view(instruction));
              }
            });
    return views;
  }

  static Scalar view(Instruction access) {
    return access.op() instanceof Op.Load load ? load.scalar() : access.operand(2).scalar();
  }

  /** Takes the size of each home. */
  public static Bindings of(
      List<Set<Scalar>> views, List<Integer> homes, long[] bytes, long windowBytes) {
    List<Integer> windows =
        Arrays.stream(bytes).mapToObj(size -> (int) Math.ceilDiv(size, windowBytes)).toList();
    Set<Binding> all = new LinkedHashSet<>();
    for (int buffer = 0; buffer < homes.size(); buffer++) {
      int home = homes.get(buffer);
      for (Scalar view : views.get(buffer)) {
        for (int window = 0; window < windows.get(home); window++) {
          all.add(new Binding(home, window, view));
        }
      }
    }
    return new Bindings(homes, windows, windowBytes, List.copyOf(all));
  }
}
