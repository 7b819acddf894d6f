package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.front.bytecode.Method;
import java.util.ArrayList;
import java.util.List;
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

  /** The frames, innermost first. */
  static List<StackTraceElement> frames(@Nullable Trace trace) {
    List<StackTraceElement> frames = new ArrayList<>();
    for (Trace at = trace; at != null; at = at.caller) {
      Method method = at.method;
      frames.add(
          new StackTraceElement(
              method.owner().getName(), method.name(), method.classFile().sourceFile(), at.line));
    }
    return frames;
  }
}
