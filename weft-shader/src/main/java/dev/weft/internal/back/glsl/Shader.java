package dev.weft.internal.back.glsl;

import dev.weft.KernelCompileException;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.storage.layout.Scalar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The text of one compute shader. Its buffers are bound from zero, and its arguments next. */
public final class Shader {

  private final GridKernel kernel;
  private final Dialect dialect;
  private final Map<String, String> declarations = new LinkedHashMap<>();
  private final BufferAccesses buffers;

  private Shader(GridKernel kernel, BufferAccesses buffers, Dialect dialect) {
    this.kernel = kernel;
    this.buffers = buffers;
    this.dialect = dialect;
  }

  /**
   * Writes a kernel.
   *
   * @throws KernelCompileException if it nests too deeply for the driver
   */
  public static String write(GridKernel kernel, Bindings bindings, Dialect dialect, Dump dump) {
    Function indexed = new Stages(dump).finish("indexed", BufferIndexing.run(kernel, bindings));
    var shader = new Shader(kernel, new BufferAccesses(indexed.body(), bindings, dialect), dialect);
    // Mesa 22 gives the unused lanes of a group of one the number zero too. They read nothing from
    // buffers, but keep a loop going that the real thread has left, until the driver cuts it short.
    boolean pads = dialect.software() && kernel.group() == 1;
    String main =
        new Statements(shader).function(pads ? "alone" : "main", indexed.body())
            + (pads ? "void main() { if (gl_LocalInvocationID.x == 0u) alone(); }\n" : "");
    var text = new StringBuilder(dialect.preamble());
    text.append(main.contains("double") ? dialect.doublePreamble() : "");
    text.append("layout(local_size_x = ").append(pads ? 2 : kernel.group()).append(") in;\n");
    text.append("layout(std140, binding = ").append(bindings.all().size());
    text.append(") uniform Arguments { ivec4 arguments[")
        .append(argumentBytes(kernel.arguments().size()) / 16)
        .append("]; };\n");
    text.append(shader.buffers.declarations());
    shader.declarations.values().forEach(text::append);
    String glsl = text.append(main).toString();
    dump.write("shader.comp", () -> glsl);
    return glsl;
  }

  /** The size of the block that holds so many arguments. */
  public static int argumentBytes(int count) {
    return 16 * Math.max(Math.ceilDiv(count, 2), 1);
  }

  String argument(Op.Argument argument) {
    int slot = kernel.arguments().indexOf(argument.number());
    String pair = "arguments[" + slot / 2 + "]." + (slot % 2 == 0 ? "xy" : "zw");
    String low = pair.substring(0, pair.length() - 1);
    Scalar scalar = argument.scalar();
    return scalar == Scalar.BOOL
        ? "(" + low + " & 1) != 0"
        : Expressions.fromBits(
            scalar,
            scalar.bits() == 64 ? "packInt2x32(" + pair + ")" : Expressions.cut(scalar, low));
  }

  BufferAccesses buffers() {
    return buffers;
  }

  /** The name of a shared array, which holds bits. */
  String shared(GridOp.Shared array) {
    String name = "shared" + array.id();
    declarations.putIfAbsent(
        name,
        "shared "
            + Expressions.type(array.scalar().asInteger())
            + " "
            + name
            + "["
            + array.length()
            + "];\n");
    return name;
  }

  /** A call of one of GLSL's atomic functions on a shared array. The index is the first operand. */
  String sharedUpdate(String function, GridOp.Shared array, List<String> operands) {
    return BufferAccesses.call(function, shared(array) + "[" + operands.getFirst() + "]", operands);
  }

  /** The statement that adds to an element of a shared array. */
  String sharedAdd(GridOp.Shared array, String index, String value) {
    String name = shared(array);
    if (!array.scalar().isFloat()) {
      return "atomicAdd(" + name + "[" + index + "], " + value + ");";
    }
    declarations.putIfAbsent(
        "add_" + name,
        """
        void add_NAME(int index, float term) {
          int seen = NAME[index];
          while (true) {
            PRECISEfloat sum = intBitsToFloat(seen) + term;
            int old = atomicCompSwap(NAME[index], seen, floatBitsToInt(sum));
            if (old == seen) break;
            seen = old;
          }
        }
        """
            .replace("NAME", name)
            .replace("PRECISE", dialect.precise()));
    return "add_" + name + "(" + index + ", " + value + ");";
  }

  /** The name of a routine that touches no memory. */
  String routine(Function routine) {
    String name = routine.name().replace('.', '_');
    if (!declarations.containsKey(name)) {
      declarations.put(name, new Statements(this).function(name, routine.body()));
    }
    return name;
  }

  Dialect dialect() {
    return dialect;
  }
}
