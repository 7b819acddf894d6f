package dev.weft.internal.back.llvm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** LLVM's C API. It is loaded once in a process, and is safe for threads that share no objects. */
final class Llvm {
  private static @Nullable Llvm loaded;

  private final SymbolLookup library = Library.load();

  final Sinking sinking = new Sinking(this);

  private final Target host;

  private Llvm() {
    String triple = take(call("LLVMGetDefaultTargetTriple"));
    for (String part : List.of("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser")) {
      run("LLVMInitialize" + (triple.startsWith("x86_64") ? "X86" : "AArch64") + part);
    }
    for (String part : List.of("TargetInfo", "Target", "TargetMC", "AsmPrinter")) {
      run("LLVMInitializeNVPTX" + part);
    }
    host =
        new Target(triple, take(call("LLVMGetHostCPUName")), take(call("LLVMGetHostCPUFeatures")));
  }

  static synchronized Llvm get() {
    if (loaded == null) {
      loaded = new Llvm();
    }
    return loaded;
  }

  Target host() {
    return host;
  }

  long call(String function, long... given) {
    return Libc.call(library.findOrThrow(function), given);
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
