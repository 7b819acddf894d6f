package dev.weft.internal.front.bytecode;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Makes C functions that call Java, and that last as long as Weft's classes do.
 *
 * <p>The JVM holds the target of an upcall strongly. One that is never freed would therefore keep
 * Weft's class loader alive for ever. These reach their targets through a weak reference, and are
 * freed once that loader has been collected.
 */
public final class Upcalls {
  private record Stub(MethodHandle target, MemorySegment code) {}

  private static final Queue<Stub> STUBS = new ConcurrentLinkedQueue<>();

  private Upcalls() {}

  /** The address of a C function for the one static method of a name in the lookup's class. */
  public static long of(MethodHandles.Lookup lookup, String name) {
    return of(Jni.function(lookup, name));
  }

  /** The address of a C function that calls a handle of ints and longs, which must not throw. */
  static long of(MethodHandle target) {
    MethodHandle weak;
    try {
      weak =
          MethodHandles.publicLookup()
              .findVirtual(Reference.class, "get", MethodType.methodType(Object.class))
              .bindTo(new WeakReference<>(target))
              .asType(MethodType.methodType(MethodHandle.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Reference has changed", e);
    }
    MemorySegment code =
        Linker.nativeLinker()
            .upcallStub(
                MethodHandles.foldArguments(MethodHandles.exactInvoker(target.type()), weak),
                describe(target.type()),
                Arena.ofAuto());
    STUBS.add(new Stub(target, code));
    return code.address();
  }

  static FunctionDescriptor describe(MethodType type) {
    MemoryLayout[] parameters =
        type.parameterList().stream()
            .map(parameter -> parameter == int.class ? ValueLayout.JAVA_INT : ValueLayout.JAVA_LONG)
            .toArray(MemoryLayout[]::new);
    return type.returnType() == void.class
        ? FunctionDescriptor.ofVoid(parameters)
        : FunctionDescriptor.of(ValueLayout.JAVA_LONG, parameters);
  }
}
