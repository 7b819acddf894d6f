package dev.weft.internal.back.glsl;

import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Region;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Declares a shader's buffers, and writes accesses to their elements. An atomic load or store makes
 * no other access slower.
 *
 * <p>Before its version 3.2, Metal has no fence. SPIRV-Cross writes a barrier of the whole group in
 * its place, which hangs in code that only some threads reach. So in that dialect the order comes
 * from dependences. In a kernel with a fence every store is an exchange; the results of all atomics
 * are gathered in {@link #SEEN}; and each later index adds a zero that the fence computes from it.
 */
final class BufferAccesses {
  /** A variable that cannot be known until every atomic so far has given its result. */
  static final String SEEN = "seen";

  /** A zero that cannot be known until the atomics before the last fence have. */
  private static final String AFTER_FENCE = "afterFence";

  private static final String RELAXED =
      "gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed";

  /** SPIR-V takes buffers to be apart unless they are decorated with this. */
  private static final String ALIASED = "spirv_decorate(20) ";

  private final Bindings bindings;
  private final Dialect dialect;
  private final boolean fenced;
  private final boolean phased;

  // The numbers of the buffers that have each kind of access.
  private final BitSet written = new BitSet();
  private final BitSet plain = new BitSet();
  private final BitSet atomicLoadsOrStores = new BitSet();

  BufferAccesses(Region kernel, Bindings bindings, Dialect dialect) {
    this.bindings = bindings;
    this.dialect = dialect;
    fenced = kernel.contains(instruction -> instruction.op() == GridOp.Sync.FENCE);
    phased = kernel.contains(instruction -> instruction.op() == GridOp.Sync.PHASE);
    kernel.forEachNested(
        instruction -> {
          if (instruction.op() instanceof GridOp.Bound access) {
            note(access);
          }
        });
  }

  private void note(GridOp.Bound access) {
    switch (access) {
      case GridOp.BoundLoad(int buffer, boolean atomic) ->
          (atomic ? atomicLoadsOrStores : plain).set(buffer);
      case GridOp.BoundStore(int buffer, boolean atomic) -> {
        (atomic ? atomicLoadsOrStores : plain).set(buffer);
        written.set(buffer);
      }
      case GridOp.BoundAtomic _, GridOp.BoundSwap _ -> written.set(access.buffer());
    }
  }

  /** Whether the results of atomics have to be gathered in {@link #SEEN}. */
  boolean gathersResults() {
    return fenced && !dialect.software();
  }

  private boolean ordersByDependence() {
    return fenced && dialect.metal();
  }

  /**
   * OpenGL has no atomic load or store. A buffer that has no plain ones can be volatile at no cost,
   * and in any other they are atomic updates.
   */
  private boolean isVolatile(int buffer) {
    return dialect.api() == Dialect.Api.OPENGL
        && atomicLoadsOrStores.get(buffer)
        && !plain.get(buffer)
        && !ordersByDependence();
  }

  private boolean isTexture(int buffer) {
    return bindings.all().get(buffer).view() == Bindings.View.TEXELS;
  }

  String declarations() {
    return IntStream.range(0, bindings.all().size())
            .mapToObj(this::declaration)
            .collect(Collectors.joining())
        + (gathersResults() ? "int " + SEEN + " = 0;\nint " + AFTER_FENCE + " = 0;\n" : "");
  }

  private String declaration(int number) {
    if (isTexture(number)) {
      return "layout(binding = " + number + ") uniform isamplerBuffer buffer" + number + ";\n";
    }
    return "layout(std430, binding = "
        + number
        + ") "
        + qualifiers(number)
        + " buffer Buffer"
        + number
        + " { "
        + Expressions.type(bindings.all().get(number).view().scalar)
        + " buffer"
        + number
        + "[]; };\n";
  }

  private String qualifiers(int number) {
    Bindings.Binding binding = bindings.all().get(number);
    boolean aliased =
        bindings.all().stream()
            .anyMatch(
                other ->
                    other.home() == binding.home()
                        && other.view() != binding.view()
                        && other.view() != Bindings.View.TEXELS);
    if (isVolatile(number)) {
      return "coherent volatile";
    } else if (aliased) {
      // Mesa reorders two views of one word unless both are coherent.
      return (dialect.api() == Dialect.Api.VULKAN ? ALIASED : "") + "coherent";
    } else if (!written.get(number) && !atomicLoadsOrStores.get(number)) {
      return "restrict readonly";
    }
    // A fence or a barrier orders plain accesses only in coherent buffers.
    return phased || (fenced && !ordersByDependence()) ? "restrict coherent" : "restrict";
  }

  private String element(int buffer, String index) {
    return "buffer"
        + buffer
        + "["
        + (ordersByDependence() ? "(" + index + ") + " + AFTER_FENCE : index)
        + "]";
  }

  String load(GridOp.BoundLoad load, String index) {
    String element = element(load.buffer(), index);
    if (isTexture(load.buffer())) {
      return "texelFetch(buffer" + load.buffer() + ", " + index + ").x";
    } else if (!load.atomic() || isVolatile(load.buffer())) {
      return element;
    }
    return switch (dialect.api()) {
      case VULKAN -> "atomicLoad(" + element + ", " + RELAXED + ")";
      case OPENGL -> "atomicOr(" + element + ", 0)";
    };
  }

  /** A statement. */
  String store(GridOp.BoundStore store, String index, String value) {
    String element = element(store.buffer(), index);
    String exchange = "atomicExchange(" + element + ", " + value + ");";
    if (ordersByDependence()) {
      return SEEN + " |= " + exchange;
    } else if (!store.atomic() || isVolatile(store.buffer())) {
      return element + " = " + value + ";";
    }
    return switch (dialect.api()) {
      case VULKAN -> "atomicStore(" + element + ", " + value + ", " + RELAXED + ");";
      case OPENGL -> exchange;
    };
  }

  /** A call of one of GLSL's atomic functions. The index is the first operand. */
  String update(String function, int buffer, List<String> operands) {
    return call(function, element(buffer, operands.getFirst()), operands);
  }

  /** A call in which an element takes the place of its index. */
  static String call(String function, String element, List<String> operands) {
    return function
        + "("
        + element
        + ", "
        + String.join(", ", operands.subList(1, operands.size()))
        + ")";
  }

  /** A statement. */
  String fence() {
    return switch (dialect.flavour()) {
      case CARD -> "memoryBarrierBuffer();";
      case METAL -> AFTER_FENCE + " = " + SEEN + " & " + Expressions.HIDDEN_ZERO + ";";
      // Mesa's software Vulkan loses threads at a fence in a loop, and its atomics are ordered.
      case SOFTWARE -> "";
    };
  }
}
