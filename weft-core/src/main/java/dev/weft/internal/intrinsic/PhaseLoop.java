package dev.weft.internal.intrinsic;

import java.util.List;
import java.util.function.IntConsumer;

/**
 * The phases of groups, as the {@code jvm} device runs them. The compiler replaces calls to the
 * static methods.
 */
public final class PhaseLoop {
  /** Told where each phase, and each of its iterations, begins and ends. */
  public interface Observer {
    void beginPhase();

    void beginIteration(int index);

    void endPhase();
  }

  /** The phases of the launch that this thread interprets, if any. */
  public static final ScopedValue<PhaseLoop> CURRENT = ScopedValue.newInstance();

  private final RandomStream stream;
  private final List<Observer> observers;
  private boolean inPhase;

  public PhaseLoop(RandomStream stream, List<Observer> observers) {
    this.stream = stream;
    this.observers = observers;
  }

  /** Tells the compiler that the iteration is a group. */
  public static void beginGroup() {}

  /** See {@link dev.weft.Group#forEach}. */
  public static void run(int count, IntConsumer body) {
    if (CURRENT.isBound() && !CURRENT.get().inPhase) {
      CURRENT.get().phase(count, body);
    } else {
      serially(count, body);
    }
  }

  /** A phase inside another. */
  public static void serially(int count, IntConsumer body) {
    for (int index = 0; index < count; index++) {
      body.accept(index);
    }
  }

  /** The group draws one random number, from which each iteration gets a stream of its own. */
  private void phase(int count, IntConsumer body) {
    long key = RandomStream.next();
    RandomStream group = new RandomStream();
    group.resume(stream);
    inPhase = true;
    observers.forEach(Observer::beginPhase);
    try {
      for (int index = 0; index < count; index++) {
        stream.restart(RandomStream.absorb(key, index));
        for (Observer observer : observers) {
          observer.beginIteration(index);
        }
        body.accept(index);
      }
    } finally {
      inPhase = false;
      stream.resume(group);
      observers.forEach(Observer::endPhase);
    }
  }
}
