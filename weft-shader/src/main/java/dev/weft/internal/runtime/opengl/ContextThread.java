package dev.weft.internal.runtime.opengl;

import dev.weft.internal.front.capture.LargeStack;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that a context belongs to. Commands go to it in batches, and the first that fails
 * is thrown at the next wait.
 */
final class ContextThread {
  private static final int BATCH = 64;
  private static final int MOST_IN_FLIGHT = 4;

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(LargeStack.threads("weft-opengl").factory());
  private final Semaphore room = new Semaphore(MOST_IN_FLIGHT);
  private List<Runnable> open = new ArrayList<>();

  /** Only the thread uses it. */
  private @Nullable RuntimeException failure;

  private Runnable afterBatch = () -> {};

  /** Takes what the thread does when it has run a batch that nobody waits for. */
  void afterEachBatch(Runnable action) {
    afterBatch = action;
  }

  /** Queues a command. With {@code heavy}, it is sent at once, so that few such wait. */
  void post(Runnable command, boolean heavy) {
    open.add(command);
    if (heavy || open.size() >= BATCH || room.availablePermits() == MOST_IN_FLIGHT) {
      open.add(afterBatch);
      send();
    }
  }

  private void send() {
    List<Runnable> batch = open;
    open = new ArrayList<>();
    room.acquireUninterruptibly();
    thread.execute(
        () -> {
          batch.forEach(this::attempt);
          room.release();
        });
  }

  private void attempt(Runnable command) {
    try {
      command.run();
    } catch (RuntimeException e) {
      failure = failure == null ? e : failure;
    }
  }

  /** Runs work after the commands so far, and waits for it. */
  <T extends @Nullable Object> T call(Supplier<T> work) {
    List<Runnable> batch = open;
    open = new ArrayList<>();
    return LargeStack.await(
        CompletableFuture.supplyAsync(
            () -> {
              batch.forEach(this::attempt);
              RuntimeException earlier = failure;
              failure = null;
              if (earlier != null) {
                throw earlier;
              }
              return work.get();
            },
            thread));
  }

  /** Runs some last work, whatever has failed, and ends the thread. */
  void close(Runnable last) {
    open.add(last);
    send();
    thread.close();
  }
}
