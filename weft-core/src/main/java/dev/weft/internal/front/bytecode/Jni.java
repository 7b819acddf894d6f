package dev.weft.internal.front.bytecode;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The few functions of JNI that {@link Inspector} needs, for the platform thread that made it. */
final class Jni implements AutoCloseable {
  /** This JVM lacks something that was asked of it. */
  static final class Unsupported extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unsupported(String what) {
      super(what);
    }

    Unsupported(Throwable cause) {
      super(cause);
    }
  }

  // Numbers from the JNI specification.
  private static final int VERSION = 0x10008;
  private static final int GET_ENV = 6;

  private static final int EXCEPTION_CLEAR = 17;
  private static final int NEW_GLOBAL_REF = 21;
  private static final int DELETE_GLOBAL_REF = 22;

  private static final int GET_FIELD_ID = 94;

  private static final int GET_INT_FIELD = 100;
  private static final int REGISTER_NATIVES = 215;

  /** Calls a function of at most four integers or pointers. */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private final Arena arena = Arena.ofConfined();
  private final List<Long> references = new ArrayList<>();
  private final long machine;
  private final long env;

  Jni() {
    machine = findMachine();
    env = environment(VERSION);
  }

  private long findMachine() {
    long out = words(0, 0);
    try {
      MemorySegment function =
          SymbolLookup.libraryLookup(System.mapLibraryName("jvm"), arena)
              .findOrThrow("JNI_GetCreatedJavaVMs");
      require((long) CALL.invokeExact(function, out, 1L, out + 8, 0L));
    } catch (Throwable e) {
      throw new Unsupported(e);
    }
    return word(out);
  }

  /** The environment of JNI or of JVMTI, whichever the version names. */
  long environment(int version) {
    long out = words(0);
    require(call(machine, GET_ENV, out, version));
    return word(out);
  }

  /** A reference to an object, which lasts until this is closed. */
  long reference(Object object) {
    references.add(found(JniReferences.to(this, object)));
    return references.getLast();
  }

  static long newGlobalReference(long env, long reference) {
    return call(env, NEW_GLOBAL_REF, reference);
  }

  long field(Class<?> type, String name, String descriptor) {
    return found(call(env, GET_FIELD_ID, reference(type), text(name), text(descriptor)));
  }

  int intField(Object object, long field) {
    return (int) call(env, GET_INT_FIELD, reference(object), field);
  }

  /** Gives a native method its code. */
  void register(long type, String name, MethodType signature, long code) {
    long method = words(text(name), text(signature.toMethodDescriptorString()), code);
    require(call(env, REGISTER_NATIVES, type, method, 1));
  }

  /** The one static method of a name in the lookup's class. */
  static MethodHandle function(MethodHandles.Lookup lookup, String name) {
    try {
      return lookup.unreflect(
          Arrays.stream(lookup.lookupClass().getDeclaredMethods())
              .filter(method -> method.getName().equals(name))
              .findAny()
              .orElseThrow());
    } catch (IllegalAccessException e) {
      throw new Unsupported(e);
    }
  }

  static void callWithZeros(long function, MethodType type) {
    try {
      Linker.nativeLinker()
          .downcallHandle(MemorySegment.ofAddress(function), Upcalls.describe(type))
          .invokeWithArguments(Collections.nCopies(type.parameterCount(), 0));
    } catch (Throwable e) {
      throw new Unsupported(e);
    }
  }

  /** The address of a copy of some words, which lasts as long as this does. */
  long words(long... words) {
    return arena.allocateFrom(JAVA_LONG, words).address();
  }

  private long text(String text) {
    return arena.allocateFrom(text).address();
  }

  /** Calls a function in the table of a JVM or an environment, which is its first argument. */
  static long call(long owner, int function, long... arguments) {
    long[] a = Arrays.copyOf(arguments, 3);
    try {
      return (long) CALL.invokeExact(entry(owner, function), owner, a[0], a[1], a[2]);
    } catch (Throwable e) {
      throw new Unsupported(e);
    }
  }

  private long found(long result) {
    if (result == 0) {
      var _ = call(env, EXCEPTION_CLEAR);
      throw new Unsupported("a class or a member is missing");
    }
    return result;
  }

  /** Checks the status that a function has returned. */
  static void require(long status) {
    if ((int) status != 0) {
      throw new Unsupported("error " + (int) status);
    }
  }

  private static MemorySegment entry(long owner, int function) {
    return MemorySegment.ofAddress(word(word(owner) + 8L * function));
  }

  static long word(long address) {
    return memory(address, Long.BYTES).get(JAVA_LONG, 0);
  }

  static MemorySegment memory(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }

  @Override
  public void close() {
    references.forEach(reference -> call(env, DELETE_GLOBAL_REF, reference));
    arena.close();
  }
}
