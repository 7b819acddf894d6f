package dev.weft.internal.lift;

import dev.weft.internal.bytecode.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A line of a method, and the inlined calls that lead there. */
record Trace(Method method, int line, @Nullable Trace caller, int depth) {
  Trace at(int otherLine) {
    return otherLine == line ? this : new Trace(method, otherLine, caller, depth);
  }

  /** The frames, innermost first. */
  static List<StackTraceElement> frames(@Nullable Trace trace) {
    List<StackTraceElement> frames = new ArrayList<>();
    for (Trace at = trace; at != null; at = at.caller) {
      Method method = at.method;
      frames.add(new StackTraceElement(method.owner().getName(), method.name(), method.classFile().sourceFile(), at.line));
    }
    return frames;
  }
}
