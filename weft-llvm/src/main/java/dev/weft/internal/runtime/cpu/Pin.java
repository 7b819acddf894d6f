package dev.weft.internal.runtime.cpu;

import dev.weft.internal.front.bytecode.Upcalls;
import dev.weft.internal.storage.layout.Handles;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a user's segment from being closed, by any thread, while a kernel uses its memory. The JDK
 * does that only for the arguments of a native call, so the work runs inside one.
 */
final class Pin {
  private static final ThreadLocal<Pin> PENDING = new ThreadLocal<>();

  /** No device owns the callback, since a device may be closed from inside it. */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              MemorySegment.ofAddress(Upcalls.of(MethodHandles.lookup(), "resume")),
              FunctionDescriptor.ofVoid(ValueLayout.ADDRESS));

  private final Runnable work;
  private @Nullable Throwable thrown;

  private Pin(Runnable work) {
    this.work = work;
  }

  /** Runs work, which may pin further segments. */
  static void during(MemorySegment segment, Runnable work) {
    var pin = new Pin(work);
    PENDING.set(pin);
    try {
      CALL.invokeExact(segment);
    } catch (Throwable refused) {
      pin.thrown = refused;
    }
    PENDING.set(null);
    if (pin.thrown != null) {
      throw Handles.unchecked(pin.thrown);
    }
  }

  @SuppressWarnings("unused")
  private static void resume(long segment) {
    PENDING.get().run();
  }

  private void run() {
    try {
      work.run();
    } catch (Throwable e) {
      thrown = e;
    }
  }
}
