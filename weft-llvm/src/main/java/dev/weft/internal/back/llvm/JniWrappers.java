package dev.weft.internal.back.llvm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.front.bytecode.Upcalls;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * LLVM's C API through the JNI wrappers that JavaCPP generates, which are all that LLVM's jar for
 * Windows exports.
 *
 * <p>JavaCPP's own classes are not used: the JVM lets only one class loader have a JNI library, so
 * a server could not deploy an application twice. A wrapper asks little of JNI. It reads the
 * address in each {@code Pointer} object that it is given, and stores an address in each that it
 * fills or returns. So it is handed a JNI environment of a few functions, in which an object is a
 * plain address: reading the object's address gives the object itself, and storing one writes
 * there.
 */
final class JniWrappers implements Functions {
  private static final String PREFIX = "Java_org_bytedeco_llvm_global_LLVM_";

  /** The parameters of the overload to use, where there are several. Each takes only pointers. */
  private static final Map<String, String> OVERLOADS =
      Map.ofEntries(
          Map.entry("LLVMCreateMemoryBufferWithMemoryRange", "BytePointer J BytePointer I"),
          Map.entry("LLVMCreateMemoryBufferWithMemoryRangeCopy", "BytePointer J BytePointer"),
          Map.entry(
              "LLVMCreateTargetMachine", "LLVMTargetRef BytePointer BytePointer BytePointer I I I"),
          Map.entry("LLVMDisposeErrorMessage", "BytePointer"),
          Map.entry("LLVMDisposeMessage", "BytePointer"),
          Map.entry("LLVMGetTargetFromTriple", "BytePointer LLVMTargetRef PointerPointer"),
          Map.entry("LLVMGetVersion", "IntPointer IntPointer IntPointer"),
          Map.entry("LLVMOrcCreateLLJIT", "PointerPointer LLVMOrcLLJITBuilderRef"),
          Map.entry("LLVMOrcLLJITLookup", "LLVMOrcLLJITRef LongPointer BytePointer"),
          Map.entry("LLVMOrcLLJITMangleAndIntern", "LLVMOrcLLJITRef BytePointer"),
          Map.entry("LLVMParseCommandLineOptions", "I PointerPointer BytePointer"),
          Map.entry(
              "LLVMParseIRInContext",
              "LLVMContextRef LLVMMemoryBufferRef LLVMModuleRef PointerPointer"),
          Map.entry(
              "LLVMRunPasses",
              "LLVMModuleRef BytePointer LLVMTargetMachineRef LLVMPassBuilderOptionsRef"),
          Map.entry("LLVMSetTarget", "LLVMModuleRef BytePointer"),
          Map.entry(
              "LLVMTargetMachineEmitToMemoryBuffer",
              "LLVMTargetMachineRef LLVMModuleRef I PointerPointer LLVMMemoryBufferRef"),
          Map.entry("LLVMVerifyModule", "LLVMModuleRef I PointerPointer"));

  // Places in the tables of the JNI specification.
  private static final int GET_ENV = 6;
  private static final int EXCEPTION_OCCURRED = 15;
  private static final int PUSH_LOCAL_FRAME = 19;
  private static final int ALLOC_OBJECT = 27;
  private static final int GET_FIELD_ID = 94;
  private static final int GET_LONG_FIELD = 101;
  private static final int SET_LONG_FIELD = 110;
  private static final int EXCEPTION_CHECK = 228;
  private static final int TABLE_LENGTH = 256;

  /** Stands for each class, method and field that makes no difference. It must not be null. */
  private static final long ANYTHING = 1;

  private static final long ADDRESS_FIELD = 2;

  /** The environment, the class and at most seven arguments. */
  private static final int WORDS = 9;

  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, Collections.nCopies(WORDS, JAVA_LONG).toArray(new MemoryLayout[0])))
          .asSpreader(long[].class, WORDS);

  private final SymbolLookup library;
  private final MemorySegment table;

  JniWrappers(SymbolLookup library) {
    this.library = library;
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    long[] functions = new long[TABLE_LENGTH];
    Arrays.fill(functions, Upcalls.of(lookup, "anything"));
    long noFailure = Upcalls.of(lookup, "noFailure");
    functions[EXCEPTION_OCCURRED] = noFailure;
    functions[EXCEPTION_CHECK] = noFailure;
    functions[PUSH_LOCAL_FRAME] = noFailure;
    functions[ALLOC_OBJECT] = Upcalls.of(lookup, "result");
    functions[GET_FIELD_ID] = Upcalls.of(lookup, "field");
    functions[GET_LONG_FIELD] = Upcalls.of(lookup, "get");
    functions[SET_LONG_FIELD] = Upcalls.of(lookup, "set");
    table = Arena.ofAuto().allocateFrom(JAVA_LONG, functions);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment ofMachine = arena.allocate(JAVA_LONG, GET_ENV + 1);
      ofMachine.setAtIndex(JAVA_LONG, GET_ENV, Upcalls.of(lookup, "environment"));
      // A machine, and after it an environment.
      long machine =
          arena.allocateFrom(JAVA_LONG, ofMachine.address(), table.address(), 0).address();
      if ((int) Libc.call(library.findOrThrow("JNI_OnLoad"), machine, 0, 0) < 0) {
        throw new IllegalStateException("LLVM's JNI wrappers did not start");
      }
    }
  }

  @Override
  public boolean has(String function) {
    return library.find(symbol(function)).isPresent();
  }

  @Override
  public long call(String function, long... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      long env = arena.allocateFrom(JAVA_LONG, table.address(), 0).address();
      long[] words = new long[WORDS];
      words[0] = env;
      System.arraycopy(arguments, 0, words, 2, arguments.length);
      long returned = (long) CALL.invokeExact(library.findOrThrow(symbol(function)), words);
      return returned == result(env) ? Raw.get(returned) : returned;
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    } finally {
      Reference.reachabilityFence(table);
    }
  }

  private static String symbol(String function) {
    String parameters = OVERLOADS.get(function);
    return parameters == null
        ? PREFIX + function
        : Stream.of(parameters.split(" "))
            .map(JniWrappers::mangle)
            .collect(Collectors.joining("", PREFIX + function + "__", ""));
  }

  private static String mangle(String type) {
    return type.length() == 1
        ? type
        : "Lorg_bytedeco_" + (type.startsWith("LLVM") ? "llvm_LLVM_" : "javacpp_") + type + "_2";
  }

  /** The one object that a call may make, which is the word after its environment. */
  private static long result(long env) {
    return env + Long.BYTES;
  }

  @SuppressWarnings("unused")
  private static long environment(long machine, long out) {
    Raw.set(out, machine + Long.BYTES);
    return 0;
  }

  @SuppressWarnings("unused")
  private static long field(long env, long type, long name) {
    return Raw.ALL.getString(name).equals("address") ? ADDRESS_FIELD : ANYTHING;
  }

  /** A pointer's other fields, its position and its limits, are zero. */
  @SuppressWarnings("unused")
  private static long get(long env, long object, long field) {
    return field == ADDRESS_FIELD ? object : 0;
  }

  @SuppressWarnings("unused")
  private static void set(long env, long object, long field, long value) {
    if (field == ADDRESS_FIELD) {
      Raw.set(object, value);
    }
  }

  @SuppressWarnings("unused")
  private static long anything() {
    return ANYTHING;
  }

  @SuppressWarnings("unused")
  private static long noFailure() {
    return 0;
  }
}
