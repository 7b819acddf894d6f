package dev.weft.internal.back.llvm;

import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.storage.layout.Scalar;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The text of one LLVM module: a kernel, and all that it calls. */
public final class Module {
  /** The name of the kernel's function, which the caller may replace to make it unique. */
  public static final String KERNEL = "weft_kernel";

  /** The metadata of a branch whose first target is rare, and of one whose second is. */
  static final String RARE = ", !prof !0";

  static final String LIKELY = ", !prof !1";
  static final String STREAMING = ", !nontemporal !3";
  static final String INVARIANT = ", !invariant.load !2";

  private final Map<String, String> definitions = new LinkedHashMap<>();
  final Target target;

  private Module(Target target) {
    this.target = target;
  }

  public static String emit(Function kernel, Target target) {
    var module = new Module(target);
    String attributes =
        "\"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\" \"tune-cpu\"=\"%s\""
            .formatted(target.cpu());
    // On Windows LLVM probes every large frame, and would take this value for the function to call.
    return module.finish(
        new Emitter(module).kernel(kernel),
        target.isWindows() ? attributes : attributes + " \"probe-stack\"=\"inline-asm\"");
  }

  /** The text for a routine that the host calls. */
  public static String emitRoutine(Function routine, Target target) {
    var module = new Module(target);
    return module.finish(new Emitter(module).entry(routine), "");
  }

  static String emit(GridKernel kernel, Target target) {
    var module = new Module(target);
    return module.finish(new Emitter(module).kernel(kernel), "convergent");
  }

  private String finish(String kernel, String attributes) {
    var text = new StringBuilder(kernel);
    definitions.values().forEach(definition -> text.append('\n').append(definition));
    // Where lanes share no part of an address, as in the rows of an array of arrays, its base is
    // zero. LLVM would otherwise take an access from that base to be undefined, and delete it.
    return text.append("\nattributes #0 = { nounwind null_pointer_is_valid ")
        .append(attributes)
        .append(
            """
             }
            !0 = !{!"branch_weights", i32 1, i32 2000}
            !1 = !{!"branch_weights", i32 2000, i32 1}
            !2 = !{}
            !3 = !{i32 1}
            """)
        .toString();
  }

  /** Adds a function's declaration or definition unless it is there, and returns its name. */
  String require(String name, Supplier<String> definition) {
    if (!definitions.containsKey(name)) {
      definitions.put(name, definition.get());
    }
    return "@" + name;
  }

  static String type(Type type) {
    return vector(type.scalar(), type.lanes());
  }

  /** The type of so many scalars; a plain scalar if there is one. */
  static String vector(Scalar scalar, int lanes) {
    String element =
        scalar == Scalar.F32 ? "float" : scalar == Scalar.F64 ? "double" : "i" + scalar.bits();
    return lanes == 1 ? element : "<" + lanes + " x " + element + ">";
  }

  /** How the name of an intrinsic spells a type. */
  static String suffix(Type type) {
    return (type.isVector() ? "v" + type.lanes() : "")
        + (type.scalar().isFloat() ? "f" : "i")
        + type.scalar().bits();
  }

  static String constant(Value value) {
    Type type = value.type();
    if (value.bits() == 0) {
      return type.isVector() || type.scalar().isFloat() ? "zeroinitializer" : "0";
    }
    long bits = value.bits();
    if (type.scalar() == Scalar.F32) {
      // LLVM spells a float as the double of the same value, and a NaN keeps its payload.
      long payload = bits >> 31 << 63 | 0x7FFL << 52 | (bits & 0x7FFFFF) << 29;
      bits =
          Double.isNaN(value.asDouble()) ? payload : Double.doubleToRawLongBits(value.asDouble());
    }
    String scalar =
        type.scalar().isFloat()
            ? "0x" + java.util.HexFormat.of().withUpperCase().toHexDigits(bits)
            : Long.toString(bits);
    return type.isVector() ? "splat (" + vector(type.scalar(), 1) + " " + scalar + ")" : scalar;
  }
}
