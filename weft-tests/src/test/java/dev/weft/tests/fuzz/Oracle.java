package dev.weft.tests.fuzz;

import dev.weft.Device;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Knows what a program does on {@code jvm}, and judges other devices by it. */
final class Oracle {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Class<?> program;
  private final Trace whole;

  /** Null unless the program faults. */
  private final Trace oneByOne;

  Oracle(Class<?> program, boolean exact) {
    this.program = program;
    try (Device jvm = Device.open(exact ? "jvm:exact=on" : "jvm")) {
      whole = Trace.whole(program, jvm);
      oneByOne = whole.faults() ? Trace.oneByOne(program, jvm, false) : null;
    }
  }

  boolean faults() {
    return oneByOne != null;
  }

  /** Runs the program on a new device, so that a failure does not depend on earlier programs. */
  Optional<Failure> judge(String name, Function<String, Device> open) {
    var task =
        new FutureTask<>(
            () -> {
              try (Device device = open.apply(name)) {
                return compare(name, device);
              }
            });
    Thread thread = Thread.ofPlatform().daemon().name("fuzz").start(task);
    try {
      return task.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      return Optional.of(new Failure(name, kindOf(e.getCause()), false, stackOf(e.getCause())));
    } catch (TimeoutException e) {
      var where = new TimeoutException("no end after " + PATIENCE.toSeconds() + " s");
      where.setStackTrace(thread.getStackTrace());
      thread.interrupt();
      return Optional.of(new Failure(name, Failure.HANG, false, stackOf(where)));
    } catch (InterruptedException e) {
      thread.interrupt();
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    }
  }

  private Optional<Failure> compare(String name, Device device) {
    Trace actual = Trace.whole(program, device);
    for (int round = 0; round < whole.rounds().size(); round++) {
      Outcome expected = whole.outcome(round);
      Outcome outcome = actual.outcome(round);
      if (outgrewMesa(outcome)) {
        return Optional.empty();
      }
      boolean allowed =
          expected.fault() == null
              ? expected.allows(outcome)
              : oneByOne.rounds().get(round).values().stream()
                  .anyMatch(own -> own.fault() != null && own.allows(outcome));
      if (!allowed) {
        return Optional.of(mismatch(name, false, "round " + round, expected, outcome));
      }
    }
    return oneByOne == null
        ? compareStates(name, false, whole, actual)
        : compareIterations(name, Trace.oneByOne(program, device, false));
  }

  /**
   * Whether a thread's loops passed the limit that the manual gives for Mesa 22, as nested loops of
   * swaps can. A loop that never ends shows on the other drivers.
   */
  private static boolean outgrewMesa(Outcome outcome) {
    return outcome.fault() instanceof IllegalStateException fault
        && String.valueOf(fault.getMessage()).startsWith("The driver cut the loops");
  }

  private Optional<Failure> compareIterations(String name, Trace actual) {
    for (int round = 0; round < Program.ROUNDS; round++) {
      Map<String, Outcome> expected = oneByOne.rounds().get(round);
      Map<String, Outcome> outcomes = actual.rounds().get(round);
      if (!expected.keySet().equals(outcomes.keySet())) {
        return Optional.of(
            new Failure(name, "wrong data", true, "other cells are active in round " + round));
      }
      for (Map.Entry<String, Outcome> entry : expected.entrySet()) {
        Outcome outcome = outcomes.get(entry.getKey());
        if (!entry.getValue().allows(outcome)) {
          String where = entry.getKey() + " of round " + round;
          return Optional.of(mismatch(name, true, where, entry.getValue(), outcome));
        }
      }
    }
    return compareStates(name, true, oneByOne, actual);
  }

  private static Failure mismatch(
      String name, boolean single, String where, Outcome expected, Outcome actual) {
    String gave = where + " gave ";
    if (actual.fault() == null) {
      String kind = expected.fault() == null ? "wrong reduction" : "missed fault";
      return new Failure(name, kind, single, gave + actual + ", and on jvm " + expected);
    }
    String first = actual.toString().lines().findFirst().orElse("");
    return new Failure(
        name,
        kindOf(actual.fault()),
        single,
        gave + first + ", and on jvm " + expected + "\n" + stackOf(actual.fault()));
  }

  private static Optional<Failure> compareStates(
      String name, boolean single, Trace expected, Trace actual) {
    for (Map.Entry<String, List<?>> entry : expected.state().entrySet()) {
      List<?> wanted = entry.getValue();
      List<?> got = actual.state().get(entry.getKey());
      if (!wanted.equals(got)) {
        int n = 0;
        while (n < wanted.size() && n < got.size() && Objects.equals(wanted.get(n), got.get(n))) {
          n++;
        }
        String detail =
            "element %d of %s is %s, and on jvm %s"
                .formatted(n, entry.getKey(), element(got, n), element(wanted, n));
        return Optional.of(new Failure(name, "wrong data", single, detail));
      }
    }
    return Optional.empty();
  }

  private static Object element(List<?> list, int n) {
    return n < list.size() ? list.get(n) : "absent";
  }

  private static String kindOf(Throwable fault) {
    return "unexpected " + fault.getClass().getSimpleName();
  }

  static String stackOf(Throwable fault) {
    var text = new StringWriter();
    fault.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}
