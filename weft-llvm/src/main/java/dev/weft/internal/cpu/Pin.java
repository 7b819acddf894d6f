package dev.weft.internal.cpu;

import dev.weft.internal.layout.Handles;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a user's segment from being closed, by any thread, while a kernel uses its memory. The JDK
 * does that only for the arguments of a native call, so the work runs inside one.
 */
final class Pin {
  private final Callback callback = new Callback(_ -> runPending());
  private final MethodHandle call =
      Linker.nativeLinker()
          .downcallHandle(
              MemorySegment.ofAddress(callback.address),
              FunctionDescriptor.ofVoid(ValueLayout.ADDRESS));
  private Runnable pending = () -> {};
  private @Nullable Throwable thrown;

  /** Runs work, which may pin further segments. */
  void during(MemorySegment segment, Runnable work) {
    pending = work;
    try {
      call.invokeExact(segment);
    } catch (Throwable refused) {
      thrown = refused;
    }
    pending = () -> {};
    Throwable failure = thrown;
    thrown = null;
    if (failure != null) {
      throw Handles.unchecked(failure);
    }
  }

  private void runPending() {
    try {
      pending.run();
    } catch (Throwable e) {
      thrown = e;
    }
  }

  void close() {
    callback.close();
  }
}
