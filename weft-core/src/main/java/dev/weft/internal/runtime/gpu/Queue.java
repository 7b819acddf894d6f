package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.Control;
import dev.weft.internal.runtime.launch.Messages;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Submits steps, and remembers them until the device is known to have done them.
 *
 * <p>A fault abandons the steps behind it. So that it abandons no other thread's, the unconfirmed
 * steps are all of one thread, and another waits for them before it adds its own.
 */
final class Queue {
  /** With this many steps unconfirmed, the host waits for the device. */
  private static final int MOST_STEPS = 4096;

  /** Or when they hold this much of its memory. */
  private static final long MOST_BYTES = 64 << 20;

  private record Sent(Command step, int serial) {}

  private final ControlBuffer mailbox;
  private List<Sent> sent = new ArrayList<>();
  private int serial;
  private long heldBytes;
  private int abandonments;

  /** The thread whose steps are unconfirmed. */
  private Thread owner = Thread.currentThread();

  /** Whether a drain is under way. It acts for the owner, whichever thread runs it. */
  private boolean draining;

  /** Why the device halted for each thread, oldest first, until the user has been told. */
  private final Map<Thread, Supplier<@Nullable Object>> verdicts = new LinkedHashMap<>();

  Queue(ControlBuffer mailbox) {
    this.mailbox = mailbox;
  }

  /** Submits a step. One that cannot be submitted is retired. */
  void add(Command step) {
    takeOver();
    serial = serial % Integer.MAX_VALUE + 1;
    try {
      step.submit(serial);
    } catch (RuntimeException e) {
      step.retire();
      throw e;
    }
    sent.add(new Sent(step, serial));
  }

  private void takeOver() {
    if (!owner.equals(caller())) {
      drain();
      owner = Thread.currentThread();
    }
  }

  private Thread caller() {
    return draining ? owner : Thread.currentThread();
  }

  /**
   * Has launches that cannot fault add their steps, unless an earlier one of a thread's has
   * faulted.
   */
  void addFor(Thread thread, Runnable launches) {
    if (thread.equals(Thread.currentThread())) {
      launches.run();
      return;
    }
    drain();
    if (!verdicts.containsKey(thread)) {
      // This thread's own fault is no reason to leave them out.
      Supplier<@Nullable Object> own = verdicts.remove(Thread.currentThread());
      try {
        launches.run();
      } finally {
        if (own != null) {
          verdicts.put(Thread.currentThread(), own);
        }
      }
    }
  }

  /** Counts host memory that a step holds until it is retired. */
  void hold(long bytes) {
    heldBytes += bytes;
  }

  /**
   * Comes before the steps of a launch. It throws a known fault of this thread's, behind which
   * nothing may run.
   */
  void admit() {
    takeOver();
    if (sent.size() >= MOST_STEPS || heldBytes >= MOST_BYTES) {
      drain();
    }
    throwOwn();
  }

  /** Changes whenever steps that were submitted turn out not to have run. */
  int abandonments() {
    return abandonments;
  }

  /**
   * Waits for the device, and throws this thread's fault, or else one of a thread that has ended.
   */
  void settle() {
    settleOwn();
    throwOrphan();
  }

  /** Waits for the device, and throws this thread's fault. */
  void settleOwn() {
    if (!sent.isEmpty()) {
      drain();
    }
    throwOwn();
  }

  /** Waits for the device, and throws the oldest fault of any thread, with the rest suppressed. */
  void settleAll() {
    drain();
    List<Supplier<@Nullable Object>> all = List.copyOf(verdicts.values());
    verdicts.clear();
    Throwable first = null;
    for (Supplier<@Nullable Object> verdict : all) {
      try {
        var _ = verdict.get();
      } catch (Throwable fault) {
        if (first == null) {
          first = fault;
        } else if (!first.equals(fault)) {
          first.addSuppressed(fault);
        }
      }
    }
    if (first != null) {
      throw Messages.<RuntimeException>asThrown(first);
    }
  }

  private void throwOwn() {
    if (!verdicts.isEmpty()) {
      var _ = takeVerdict().get();
    }
  }

  /** Throws the oldest known fault whose thread has ended, if there is one. */
  void throwOrphan() {
    if (!verdicts.isEmpty() && !draining) {
      var _ =
          verdicts.keySet().stream()
              .filter(thread -> !thread.isAlive())
              .findFirst()
              .map(verdicts::remove)
              .map(Supplier::get);
    }
  }

  /** What throws the fault, or gives the result, that has been kept for this thread. */
  Supplier<@Nullable Object> takeVerdict() {
    Supplier<@Nullable Object> known = verdicts.remove(caller());
    return known == null ? () -> null : known;
  }

  /** Waits for the device, and keeps any fault for later. */
  void drain() {
    Deque<Command> waiting = new ArrayDeque<>();
    RuntimeException refusal = null;
    boolean nested = draining;
    draining = true;
    try {
      // A step that has just run short may well do so again, so few go behind it at first.
      for (int window = 1; !sent.isEmpty(); ) {
        window = confirm(waiting) ? 8 * window : 1;
        try {
          for (int s = 0; s < window && !waiting.isEmpty(); s++) {
            add(waiting.getFirst());
            waiting.removeFirst();
          }
        } catch (RuntimeException e) {
          // The steps before it still have to be confirmed, and a fault of theirs comes first.
          refusal = e;
          abandon(waiting);
        }
      }
    } catch (RuntimeException e) {
      sent.forEach(each -> waiting.add(each.step()));
      sent.clear();
      abandon(waiting);
      refusal = e;
    } finally {
      draining = nested;
    }
    if (refusal != null) {
      verdicts.putIfAbsent(owner, throwing(refusal));
    }
    heldBytes = 0;
  }

  /**
   * Says whether all that was sent has been done. What is still to do goes before what is waiting.
   */
  private boolean confirm(Deque<Command> waiting) {
    mailbox.fetch();
    int halt = mailbox.word(Control.HALT);
    List<Sent> batch = sent;
    sent = new ArrayList<>();
    int done = 0;
    for (; done < batch.size() && batch.get(done).serial() != halt; done++) {
      batch.get(done).step().retire();
    }
    batch.subList(done, batch.size()).reversed().forEach(each -> waiting.addFirst(each.step()));
    if (done < batch.size()) {
      recover(waiting);
    } else if (halt != 0) {
      // It is the work of a step that could be submitted only in part, which has thrown.
      mailbox.reset();
    }
    return halt == 0;
  }

  private void recover(Deque<Command> waiting) {
    Command halted = waiting.getFirst();
    boolean cut = mailbox.word(Control.CUT) != 0;
    Supplier<@Nullable Object> reason;
    try {
      reason = cut ? throwing(cutShort(halted)) : halted.verdict();
    } finally {
      mailbox.reset();
    }
    try {
      if (!cut && halted.makeRoom()) {
        return;
      }
    } catch (IllegalStateException noRoom) {
      reason = throwing(noRoom);
    }
    halted.tidy();
    drain();
    abandon(waiting);
    verdicts.put(owner, reason);
  }

  private static IllegalStateException cutShort(Command step) {
    return new IllegalStateException(
        "The driver cut the loops of "
            + step.subject()
            + " short, so what it wrote is wrong. Some versions of Mesa's software drivers allow a thread 65,535 iterations in all: use a newer driver, or split the work over more iterations or launches.");
  }

  private void abandon(Deque<Command> waiting) {
    abandonments += waiting.stream().anyMatch(Command::isRemembered) ? 1 : 0;
    waiting.forEach(Command::retire);
    waiting.clear();
  }

  static Supplier<@Nullable Object> throwing(RuntimeException failure) {
    return () -> {
      throw failure;
    };
  }
}
