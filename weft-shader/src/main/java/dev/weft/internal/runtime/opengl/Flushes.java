package dev.weft.internal.runtime.opengl;

import static org.lwjgl.opengl.GL11C.glFlush;
import static org.lwjgl.opengl.GL32C.GL_SYNC_GPU_COMMANDS_COMPLETE;
import static org.lwjgl.opengl.GL32C.GL_TIMEOUT_EXPIRED;
import static org.lwjgl.opengl.GL32C.glClientWaitSync;
import static org.lwjgl.opengl.GL32C.glDeleteSync;
import static org.lwjgl.opengl.GL32C.glFenceSync;

import dev.weft.internal.runtime.shader.SubmitBudget;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Ends the driver's submits where the budget asks, by flushing. It runs on the context's thread.
 */
final class Flushes {
  private record Flushed(long fence, SubmitBudget.Account account) {}

  private final SubmitBudget budget;
  private final Deque<Flushed> inFlight = new ArrayDeque<>();
  private SubmitBudget.@Nullable Account open;

  Flushes(SubmitBudget budget) {
    this.budget = budget;
  }

  /** Comes before a command. */
  void admit(SubmitBudget.Work work) {
    if (open != null && !open.admits(work)) {
      flush();
    }
    if (open == null) {
      open = budget.new Account();
      // A driver may start on a command as soon as it has it.
      open.start();
    }
    open.add(work);
  }

  void flush() {
    if (open != null) {
      inFlight.add(new Flushed(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), open));
      open = null;
    }
    glFlush();
    while (!inFlight.isEmpty()
        && glClientWaitSync(inFlight.getFirst().fence(), 0, 0) != GL_TIMEOUT_EXPIRED) {
      Flushed done = inFlight.removeFirst();
      glDeleteSync(done.fence());
      done.account().finish();
    }
  }
}
