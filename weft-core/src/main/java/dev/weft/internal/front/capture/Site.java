package dev.weft.internal.front.capture;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A place where a kernel hands something to the host.
 *
 * @param trace the calls that lead there, innermost first
 */
public record Site(Purpose purpose, Recipe recipe, List<StackTraceElement> trace) {
  /** What the host does with the object. */
  public enum Purpose {
    THROW,
    /** It is a fault from another site, which has its stack trace from there. */
    RETHROW,
    PRINT_OUT,
    PRINT_ERROR,
    /** Making it is all that is wanted. */
    OBSERVE,
    /** It is the result of a query. */
    RETURN
  }

  /** Makes a Java object from the numbers that a kernel reported and what it captured. */
  @FunctionalInterface
  public interface Recipe {
    @Nullable Object build(long[] details, Binding binding);
  }

  /** The exception that this site stands for, with the kernel's frames on top of the host's. */
  public Throwable fault(long[] details, Binding binding) {
    var fault = (Throwable) Objects.requireNonNull(recipe.build(details, binding));
    if (purpose != Purpose.RETHROW) {
      List<StackTraceElement> frames = new ArrayList<>(trace);
      frames.addAll(List.of(new Throwable().getStackTrace()));
      fault.setStackTrace(frames.toArray(new StackTraceElement[0]));
    }
    return fault;
  }
}
