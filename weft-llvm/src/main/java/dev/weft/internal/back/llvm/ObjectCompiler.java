package dev.weft.internal.back.llvm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;

/** Compiles the text of a module to an object file, or for a GPU to PTX. */
final class ObjectCompiler {
  /** Weft has inlined, folded, hoisted and vectorised already, so LLVM only tidies control flow. */
  private static final String PASSES =
      "always-inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg)";

  /**
   * A GPU gains more from loads that are joined or left out, and the driver's compiler takes longer
   * anyway.
   */
  private static final String GPU_PASSES =
      PASSES + ",function(loop-mssa(licm),gvn,instcombine<no-verify-fixpoint>,infer-alignment)";

  /** The characters in about 3,000 instructions. */
  private static final int LONG_TEXT = 200_000;

  // The values of LLVM's enumerations.
  private static final long DEFAULT_OPTIMISATION = 2;
  private static final long POSITION_INDEPENDENT = 2;
  private static final long SMALL_CODE_MODEL = 3;
  private static final long RETURN_STATUS = 2;
  private static final long ASSEMBLY = 0;
  private static final long OBJECT = 1;

  private final Llvm llvm;
  private final Arena arena;
  private final long message;

  private ObjectCompiler(Llvm llvm, Arena arena) {
    this.llvm = llvm;
    this.arena = arena;
    message = Llvm.out(arena);
  }

  private static String passes(Target target) {
    return target.isGpu() ? GPU_PASSES : PASSES;
  }

  /** A digest of all but the text that decides what {@link #compile} gives. */
  static String settings(Target target) {
    return DiskCache.key(
        Llvm.get().version, passes(target), target.triple(), target.cpu(), target.features());
  }

  static byte[] compile(Llvm llvm, Target target, String text, Dump dump) {
    llvm.requireSupport(target);
    // A GPU's registers are allocated later, by its driver.
    boolean sinks = target.isGpu() || text.length() < LONG_TEXT;
    return llvm.sinking.run(sinks, () -> compileNow(llvm, target, text, dump));
  }

  private static byte[] compileNow(Llvm llvm, Target target, String text, Dump dump) {
    try (Arena arena = Arena.ofConfined()) {
      var compiler = new ObjectCompiler(llvm, arena);
      long machine = compiler.machine(target);
      long context = llvm.call("LLVMContextCreate");
      try {
        return compiler.compile(machine, compiler.parse(context, text), target, dump);
      } finally {
        // The context owns its modules.
        llvm.run("LLVMContextDispose", context);
        llvm.run("LLVMDisposeTargetMachine", machine);
      }
    }
  }

  /** A target machine, which the caller must dispose of. */
  static long machine(Llvm llvm, Target target) {
    try (Arena arena = Arena.ofConfined()) {
      return new ObjectCompiler(llvm, arena).machine(target);
    }
  }

  private long string(String text) {
    return Llvm.string(arena, text);
  }

  private long machine(Target target) {
    long found = Llvm.out(arena);
    long triple = string(target.triple());
    llvm.attempt("LLVMGetTargetFromTriple", message, triple, found, message);
    return llvm.call(
        "LLVMCreateTargetMachine",
        Raw.get(found),
        triple,
        string(target.baseline()),
        string(target.features()),
        DEFAULT_OPTIMISATION,
        POSITION_INDEPENDENT,
        SMALL_CODE_MODEL);
  }

  /** An error further on would abort the process, so every module is verified. */
  private long parse(long context, String text) {
    long buffer =
        llvm.call(
            "LLVMCreateMemoryBufferWithMemoryRange",
            string(text),
            text.length(),
            string("kernel"),
            1);
    long module = Llvm.out(arena);
    llvm.attempt("LLVMParseIRInContext", message, context, buffer, module, message);
    llvm.attempt("LLVMVerifyModule", message, Raw.get(module), RETURN_STATUS, message);
    llvm.run("LLVMDisposeMessage", Raw.get(message));
    return Raw.get(module);
  }

  private byte[] compile(long machine, long module, Target target, Dump dump) {
    llvm.run("LLVMSetTarget", module, string(target.triple()));
    long layout = llvm.call("LLVMCreateTargetDataLayout", machine);
    llvm.run("LLVMSetModuleDataLayout", module, layout);
    llvm.run("LLVMDisposeTargetData", layout);
    long options = llvm.call("LLVMCreatePassBuilderOptions");
    try {
      llvm.checked("LLVMRunPasses", module, string(passes(target)), machine, options);
    } finally {
      llvm.run("LLVMDisposePassBuilderOptions", options);
    }
    dump.write("optimised.ll", () -> llvm.take(llvm.call("LLVMPrintModuleToString", module)));
    dump.write(
        "assembly.s",
        () ->
            new String(
                emit(machine, llvm.call("LLVMCloneModule", module), ASSEMBLY),
                StandardCharsets.UTF_8));
    return emit(machine, module, target.isGpu() ? ASSEMBLY : OBJECT);
  }

  private byte[] emit(long machine, long module, long kind) {
    long out = Llvm.out(arena);
    llvm.attempt(
        "LLVMTargetMachineEmitToMemoryBuffer", message, machine, module, kind, message, out);
    long buffer = Raw.get(out);
    byte[] bytes =
        Raw.ALL
            .asSlice(
                llvm.call("LLVMGetBufferStart", buffer), llvm.call("LLVMGetBufferSize", buffer))
            .toArray(JAVA_BYTE);
    llvm.run("LLVMDisposeMemoryBuffer", buffer);
    return bytes;
  }
}
