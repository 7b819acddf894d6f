package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.system.MemoryStack.stackPush;
import static org.lwjgl.vulkan.VK10.vkGetDeviceQueue;

import dev.weft.internal.runtime.shader.SubmitBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkQueue;

/** Gathers commands into batches, and keeps the device busy with those. */
final class Batches implements AutoCloseable {
  private static final int MOST_IN_FLIGHT = 4;

  /** Submitting takes longer than a small kernel, so an idle device is fed at most this often. */
  private static final long FEEDING_NANOS = 200_000;

  private final VkDevice device;
  private final int family;
  private final Allocator allocator;
  private final SubmitBudget budget;
  private final VkQueue queue;
  private final List<Batch> all = new ArrayList<>();
  private final Deque<Batch> spare = new ArrayDeque<>();
  private final Deque<Batch> inFlight = new ArrayDeque<>();
  private @Nullable Batch open;
  private long fed;

  Batches(VkDevice device, int family, Allocator allocator, SubmitBudget budget) {
    this.budget = budget;
    this.device = device;
    this.family = family;
    this.allocator = allocator;
    try (MemoryStack stack = stackPush()) {
      PointerBuffer out = stack.mallocPointer(1);
      vkGetDeviceQueue(device, family, 0, out);
      queue = new VkQueue(out.get(0), device);
    }
  }

  /** The batch for one more command, which has so many bytes to upload. */
  Batch with(SubmitBudget.Work work, long bytes) {
    if (open != null && !open.hasRoom(work, bytes)) {
      submit();
    }
    if (open == null) {
      while (inFlight.size() >= MOST_IN_FLIGHT
          || (!inFlight.isEmpty() && inFlight.getFirst().isDone())) {
        retireFirst();
      }
      if (spare.isEmpty()) {
        all.add(new Batch(device, family, allocator, budget));
        spare.add(all.getLast());
      }
      open = spare.removeLast();
    }
    open.account().add(work);
    return open;
  }

  private void retireFirst() {
    inFlight.getFirst().recycle();
    spare.add(inFlight.removeFirst());
  }

  private void submit() {
    if (open != null && !open.isEmpty()) {
      open.submit(queue);
      inFlight.add(open);
      open = null;
    }
  }

  /** Submits what there is, if no more may join it or the device has nothing else to do. */
  void feed() {
    long now = System.nanoTime();
    if ((open != null && open.account().isSpent())
        || (now - fed > FEEDING_NANOS && (inFlight.isEmpty() || inFlight.getLast().isDone()))) {
      fed = now;
      submit();
    }
  }

  /** Waits for all commands. */
  void finish() {
    submit();
    while (!inFlight.isEmpty()) {
      retireFirst();
    }
  }

  /** Frees a buffer after the commands so far. */
  void free(Allocator.Allocated buffer) {
    Batch last = open != null && !open.isEmpty() ? open : inFlight.peekLast();
    if (last == null) {
      allocator.free(buffer);
    } else {
      last.freeLater(buffer);
    }
  }

  @Override
  public void close() {
    all.forEach(Batch::close);
  }
}
