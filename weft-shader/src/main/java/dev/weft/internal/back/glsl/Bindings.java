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
 * bound in <em>windows</em> of the most that one binding can show, and once for each {@link View}
 * that the kernel has of it.
 *
 * @param homes that of each of the kernel's buffers
 * @param windows how many each home has
 */
public record Bindings(
    List<Integer> homes, List<Integer> windows, long windowBytes, List<Binding> all) {
  /** What a shader sees a window as. Only atomics need types other than {@code int}. */
  public enum View {
    INTS(Scalar.I32),
    LONGS(Scalar.I64),
    FLOATS(Scalar.F32),
    DOUBLES(Scalar.F64),
    /** A texture of ints, for those that do not change during the dispatch. */
    TEXELS(Scalar.I32);

    final Scalar scalar;

    View(Scalar scalar) {
      this.scalar = scalar;
    }

    /** The view that an access needs, or with {@code texels}, the one that it does best with. */
    static View of(Instruction access, boolean texels) {
      if (texels && access.op() instanceof Op.Load load && load.order() == Op.Order.STABLE) {
        return TEXELS;
      }
      Scalar type =
          access.op() instanceof Op.Load load ? load.scalar() : access.operand(2).scalar();
      return Arrays.stream(values()).filter(view -> view.scalar == type).findFirst().orElseThrow();
    }
  }

  /** One of a shader's storage buffers or textures. */
  public record Binding(int home, int window, View view) {}

  /** The views that a kernel has of each of its buffers, with or without textures. */
  public static List<Set<View>> views(GridKernel kernel, boolean texels) {
    List<Set<View>> views = new ArrayList<>();
    kernel.buffers().forEach(_ -> views.add(EnumSet.noneOf(View.class)));
    kernel
        .function()
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof Op.Memory) {
                views
                    .get(kernel.bufferOf(instruction.operand(0)))
                    .add(View.of(instruction, texels));
              }
            });
    return views;
  }

  /** Takes the size of each home. */
  public static Bindings of(
      List<Set<View>> views, List<Integer> homes, long[] bytes, long windowBytes) {
    List<Integer> windows =
        Arrays.stream(bytes).mapToObj(size -> (int) Math.ceilDiv(size, windowBytes)).toList();
    Set<Binding> all = new LinkedHashSet<>();
    for (int buffer = 0; buffer < homes.size(); buffer++) {
      int home = homes.get(buffer);
      for (View view : views.get(buffer)) {
        for (int window = 0; window < windows.get(home); window++) {
          all.add(new Binding(home, window, view));
        }
      }
    }
    return new Bindings(homes, windows, windowBytes, List.copyOf(all));
  }

  /** For each binding, whether it is a texture rather than a storage buffer. */
  public List<Boolean> textures() {
    return all.stream().map(binding -> binding.view() == View.TEXELS).toList();
  }
}
