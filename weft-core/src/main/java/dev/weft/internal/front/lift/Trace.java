package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.runtime.model.Faults;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An instruction of a method, and the inlined calls that lead there.
 *
 * @param position tells apart the instructions of one line, and those that have none
 */
record Trace(Method method, int line, int position, @Nullable Trace caller, int depth) {
  /** The start of a call. */
  static Trace entering(Method method, @Nullable Trace caller) {
    return new Trace(method, -1, -1, caller, caller == null ? 0 : caller.depth + 1);
  }

  Trace at(Block.Step step) {
    return new Trace(method, step.line(), step.position(), caller, depth);
  }

  /**
   * The innermost of the lines that the user can change: those that are in no jar but the kernel's
   * own, and not Weft's or the JDK's.
   */
  static @Nullable Trace usersLine(@Nullable Trace trace) {
    List<Trace> lines =
        Stream.iterate(trace, Objects::nonNull, Trace::caller)
            .filter(at -> Faults.isUsers(at.method.owner().getName()))
            .toList();
    return lines.stream()
        .filter(at -> !at.origin().endsWith(".jar") || at.origin().equals(lines.getLast().origin()))
        .findFirst()
        .orElse(null);
  }

  private String origin() {
    CodeSource source = method.owner().getProtectionDomain().getCodeSource();
    return source == null ? "" : String.valueOf(source.getLocation());
  }

  /** The method that one of this line's callers has called; null for this line itself. */
  @Nullable Method calledFrom(Trace line) {
    return caller == null || depth <= line.depth
        ? null
        : depth == line.depth + 1 ? method : caller.calledFrom(line);
  }

  /** The frames, innermost first. */
  static List<StackTraceElement> frames(@Nullable Trace trace) {
    return frames(trace, _ -> true);
  }

  /** The same without the lifter's substitutes for the JDK's code, which the user never wrote. */
  static List<StackTraceElement> framesWithoutSubstitutes(@Nullable Trace trace) {
    return frames(trace, owner -> !GrowableCalls.isSubstitute(owner));
  }

  private static List<StackTraceElement> frames(@Nullable Trace trace, Predicate<Class<?>> shown) {
    List<StackTraceElement> frames = new ArrayList<>();
    for (Trace at = trace; at != null; at = at.caller) {
      if (shown.test(at.method.owner())) {
        frames.addAll(at.method.classFile().frames(at.method.name(), at.line));
      }
    }
    return frames;
  }
}
