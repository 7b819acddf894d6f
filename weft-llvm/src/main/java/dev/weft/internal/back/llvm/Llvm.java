package dev.weft.internal.back.llvm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** LLVM's C API. It is loaded once in a process, and is safe for threads that share no objects. */
final class Llvm {
  private static @Nullable Llvm loaded;

  /** The first whose text has {@code splat} constants, and whose JIT finds the C library. */
  private static final int OLDEST = 18;

  private final Functions functions;

  final Sinking sinking = new Sinking(this);

  final String version;
  private final boolean hasPtx;
  private final Target host;

  Llvm(Functions functions) {
    this.functions = functions;
    version = checkedVersion();
    String triple = take(call("LLVMGetDefaultTargetTriple"));
    host =
        Target.ofHost(
            triple, take(call("LLVMGetHostCPUName")), take(call("LLVMGetHostCPUFeatures")));
    for (String part : List.of("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser")) {
      run("LLVMInitialize" + (host.isX86() ? "X86" : "AArch64") + part);
    }
    hasPtx = functions.has("LLVMInitializeNVPTXTarget");
    if (hasPtx) {
      for (String part : List.of("TargetInfo", "Target", "TargetMC", "AsmPrinter")) {
        run("LLVMInitializeNVPTX" + part);
      }
    }
  }

  private String checkedVersion() {
    String found = functions.has("LLVMContextCreate") ? "an LLVM before 16" : "another library";
    if (functions.has("LLVMGetVersion")) {
      try (Arena arena = Arena.ofConfined()) {
        long[] parts = {out(arena), out(arena), out(arena)};
        run("LLVMGetVersion", parts);
        String number = Raw.get(parts[0]) + "." + Raw.get(parts[1]) + "." + Raw.get(parts[2]);
        if (Raw.get(parts[0]) >= OLDEST) {
          return number;
        }
        found = "LLVM " + number;
      }
    }
    throw new IllegalStateException(
        "Weft needs LLVM " + OLDEST + " or later, but WEFT_LLVM names " + found);
  }

  static synchronized Llvm get() {
    if (loaded == null) {
      loaded = new Llvm(Library.load());
    }
    return loaded;
  }

  Target host() {
    return host;
  }

  void requireSupport(Target target) {
    if (target.isGpu() && !hasPtx) {
      throw new IllegalStateException(
          "The LLVM that WEFT_LLVM names was built without the NVPTX target, which cuda needs");
    }
  }

  long call(String function, long... given) {
    return functions.call(function, given);
  }

  void run(String function, long... arguments) {
    var _ = call(function, arguments);
  }

  /**
   * Calls a function that returns true on failure, and then leaves a message at its last argument.
   */
  void attempt(String function, long message, long... arguments) {
    if ((int) call(function, arguments) != 0) {
      throw new IllegalStateException(
          function + " failed, which is a fault in Weft: " + take(Raw.get(message)));
    }
  }

  /** Calls a function that returns an error object. */
  void checked(String function, long... arguments) {
    long error = call(function, arguments);
    if (error != 0) {
      long message = call("LLVMGetErrorMessage", error);
      String text = Raw.ALL.getString(message);
      run("LLVMDisposeErrorMessage", message);
      throw new IllegalStateException(function + " failed: " + text);
    }
  }

  /** Reads and frees a string that LLVM made. */
  String take(long message) {
    String text = Raw.ALL.getString(message);
    run("LLVMDisposeMessage", message);
    return text;
  }

  static long string(Arena arena, String text) {
    return arena.allocateFrom(text).address();
  }

  /** A place for a function to leave a pointer. */
  static long out(Arena arena) {
    return arena.allocate(JAVA_LONG).address();
  }
}
