package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.intrinsic.DoubleMath;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Decides which calls are not inlined. All are at first. A method whose recursion does not fold
 * away becomes one of the {@link Subroutines}, and lifting starts again. If the kernel turns out
 * too large, so do the long methods that it calls more than once.
 */
final class Inlining {
  /** The deepest that inlined calls may nest. */
  static final int MAX_DEPTH = 128;

  /** A method that takes fewer steps to lift is not much longer than a call of it. */
  private static final int LONG = 150;

  private record Frame(Method method, List<Val> arguments) {}

  /** How often a method has been inlined, and the most steps that it took with its own calls. */
  private static final class Use {
    int count;
    int steps;
  }

  private final Context cx;
  private final List<Frame> frames = new ArrayList<>();
  private final Map<Method, Use> uses = new HashMap<>();

  Inlining(Context cx) {
    this.cx = cx;
  }

  /** Calls can share code only inside one state machine, so the whole kernel may be the first. */
  boolean isSubroutine(Method method) {
    return cx.lessons.subroutines.contains(method)
        || (cx.lessons.sharesCode && cx.trace == null && cx.subroutines == null);
  }

  /** Inlines a call, unless that shows it to be a recursion on data. */
  Outcomes measure(Method method, List<Val> arguments, Supplier<Outcomes> inline) {
    if (frames.stream()
            .anyMatch(frame -> frame.method == method && alike(frame.arguments, arguments))
        && canCall(method)) {
      throw restartWith(List.of(method));
    }
    if (cx.trace != null && cx.trace.depth() + 1 >= MAX_DEPTH) {
      throw tooDeep();
    }
    Use use = uses.computeIfAbsent(method, _ -> new Use());
    use.count++;
    int before = cx.steps();
    frames.add(new Frame(method, arguments));
    try {
      return inline.get();
    } finally {
      frames.removeLast();
      use.steps = Math.max(use.steps, cx.steps() - before);
    }
  }

  /**
   * Whether the lifter knows no more of some arguments than of others, and so would go the same
   * way.
   */
  private static boolean alike(List<Val> earlier, List<Val> later) {
    return IntStream.range(0, later.size()).allMatch(a -> alike(earlier.get(a), later.get(a)));
  }

  private static boolean alike(Val earlier, Val later) {
    if (earlier instanceof Val.Num(Value x) && later instanceof Val.Num(Value y)) {
      return x.equals(y) || !(x.isConstant() || y.isConstant());
    } else if (earlier instanceof Val.Struct x && later instanceof Val.Struct y) {
      return x.kind().equals(y.kind())
          && x.parts().size() == y.parts().size()
          && alike(x.parts(), y.parts());
    }
    // A mutable object may have changed in a way that ends the recursion.
    return earlier.equals(later) && !(later instanceof Val.Mutable);
  }

  /** Weft's own kernel code counts on its arguments being constants, except for its arithmetic. */
  private boolean canCall(Method method) {
    String name = method.owner().getName();
    return !cx.isRoutine()
        && !method.name().equals("<init>")
        && (!Faults.isLibrary(name)
            || method.owner().getPackageName().equals(DoubleMath.class.getPackageName())
            || name.endsWith("Decompositions"));
  }

  /** The methods that are being inlined into themselves, the most often first. */
  private List<Method> recursive() {
    List<Method> methods = frames.stream().map(Frame::method).toList();
    return methods.stream()
        .distinct()
        .filter(method -> canCall(method) && Collections.frequency(methods, method) > 1)
        .sorted(Comparator.comparingInt(method -> -Collections.frequency(methods, method)))
        .toList();
  }

  private RuntimeException tooDeep() {
    cx.columns.restartIfLinked();
    List<Method> recursive = recursive();
    return recursive.isEmpty()
        ? cx.refuse(
            "these calls nest more than "
                + MAX_DEPTH
                + " deep; flatten them, or move a constructor's recursion into a method")
        : restartWith(recursive.subList(0, 1));
  }

  /** What to throw for a kernel that has grown too large. */
  RuntimeException tooLarge() {
    cx.columns.restartIfLinked();
    List<Method> recursive = recursive();
    if (!recursive.isEmpty()) {
      return restartWith(recursive.subList(0, 1));
    }
    List<Method> repeated =
        uses.entrySet().stream()
            .filter(use -> use.getValue().count > 1 && use.getValue().steps >= LONG)
            .map(Map.Entry::getKey)
            .filter(this::canCall)
            .toList();
    if (repeated.isEmpty() && (cx.lessons.sharesCode || cx.lessons.subroutines.isEmpty())) {
      return cx.tooLarge();
    }
    cx.lessons.sharesCode = true;
    return restartWith(repeated);
  }

  private RuntimeException restartWith(List<Method> methods) {
    cx.lessons.subroutines.addAll(methods);
    return new Unwind(Unwind.Reason.RESTART);
  }
}
