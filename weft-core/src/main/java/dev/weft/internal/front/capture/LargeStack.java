package dev.weft.internal.front.capture;

import dev.weft.internal.storage.layout.Handles;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs work that recurses as deeply as a kernel nests, whatever the stack of the launching thread.
 *
 * <p>That thread keeps its locks while it waits, so whatever may need them, or may run the user's
 * code, goes back to it through {@link #onCaller}.
 */
public final class LargeStack {
  /** LLVM and drivers recurse deeply too, and a native stack overflow would kill the process. */
  private static final long BYTES = 512L << 20;

  private static final ScopedValue<BlockingQueue<Runnable>> ERRANDS = ScopedValue.newInstance();

  private LargeStack() {}

  /** Runs work to its end. An interrupt stays pending. */
  public static <T> T run(Supplier<T> work) {
    // Any other thread would wait for ever for the class that this one is initialising.
    if (isInitialising(_ -> true)) {
      return work.get();
    }
    var errands = new LinkedBlockingQueue<Runnable>();
    var result = CompletableFuture.supplyAsync(work, task -> start(task, errands));
    boolean interrupted = false;
    while (!result.isDone()) {
      try {
        errands.take().run();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return await(result);
  }

  private static void start(Runnable task, BlockingQueue<Runnable> errands) {
    threads("weft-lifter")
        .start(
            () -> {
              ScopedValue.where(ERRANDS, errands).run(task);
              // Wakes the caller, which then finds the work done.
              errands.add(() -> {});
            });
  }

  /** Makes threads that have such a stack. */
  public static Thread.Builder threads(String name) {
    return Thread.ofPlatform().name(name).daemon().stackSize(BYTES);
  }

  /** Starts work that needs nothing of this thread. */
  public static <T> CompletableFuture<T> begin(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, threads("weft-compiler")::start);
  }

  /** Runs such work to its end. */
  public static <T> T apart(Supplier<T> work) {
    return await(begin(work));
  }

  /** Runs part of the work on the thread that asked for it. */
  public static <T> T onCaller(Supplier<T> errand) {
    return ERRANDS.isBound()
        ? await(CompletableFuture.supplyAsync(errand, ERRANDS.get()::add))
        : errand.get();
  }

  /** Whether this thread is inside the static initialiser of such a class. */
  public static boolean isInitialising(Predicate<Class<?>> which) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getMethodName().equals("<clinit>")
                            && which.test(frame.getDeclaringClass())));
  }

  /** Waits for a result, or throws what its work threw. */
  public static <T extends @Nullable Object> T await(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw Handles.unchecked(Objects.requireNonNull(e.getCause()));
    }
  }
}
