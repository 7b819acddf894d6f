package dev.weft.internal.runtime.cpu;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.LongConsumer;

/** A C function of one word that calls Java. */
final class Callback {
  private final Arena arena = Arena.ofShared();
  final long address;

  /** The receiver must not throw: an exception cannot cross machine code. */
  Callback(LongConsumer receiver) {
    try {
      MethodHandle accept =
          MethodHandles.publicLookup()
              .findVirtual(
                  LongConsumer.class, "accept", MethodType.methodType(void.class, long.class));
      address =
          Linker.nativeLinker()
              .upcallStub(
                  accept.bindTo(receiver), FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG), arena)
              .address();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("LongConsumer has changed", e);
    }
  }

  void close() {
    arena.close();
  }
}
