package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Code that is built once and called from several places, its own among them. It can use the values
 * that are visible where its {@link StateMachine} will stand, and no others of its callers'.
 */
public final class Subroutine {
  final Region body = new Region();

  /** How many more recursive calls the stack has room for. */
  public final Value room = Value.parameter(Type.I32, body);

  /** The calls in it, by their operations, which stand for nothing else. */
  final Map<Op, Call> calls = new HashMap<>();

  private final Builder b;

  /**
   * A call of a subroutine.
   *
   * @param recursive whether the callee can lead back to the caller
   */
  record Call(Subroutine callee, boolean recursive) {}

  public Subroutine(Builder b) {
    this.b = b;
  }

  /** Builds the body, which gives the results, as if only the regions up to a depth were open. */
  public void build(int depth, Supplier<List<Value>> code) {
    List<Region> suspended = new ArrayList<>();
    while (b.depth() > depth) {
      suspended.addFirst(b.leave());
    }
    body.repeats = true;
    b.enter(body);
    try {
      body.yields.addAll(code.get());
    } finally {
      while (b.depth() > depth) {
        b.leave();
      }
      suspended.forEach(b::enter);
    }
  }

  public Value parameter(Type type) {
    return body.addParameter(type);
  }

  /** Builds a call in this one's body. A recursive one must come after a check of {@link #room}. */
  public List<Value> call(
      Subroutine callee, boolean recursive, List<Value> arguments, List<Type> results) {
    var signature = new Region();
    arguments.forEach(argument -> signature.addParameter(argument.type()));
    results.forEach(type -> signature.yields.add(Value.undefined(type)));
    var op = new Op.Call(new Function("subroutine", signature), Op.Sharing.NONE);
    calls.put(op, new Call(callee, recursive));
    return b.emit(op, arguments);
  }

  /** The call that an instruction of the body is, if it is one. */
  @Nullable Call callAt(Instruction instruction) {
    return instruction.op() instanceof Op.Call ? calls.get(instruction.op()) : null;
  }

  /** Whether this is one of some subroutines, or has a way to call one. */
  public boolean reachesAny(Collection<Subroutine> others) {
    return !Collections.disjoint(reachable(), others);
  }

  /** This one, and those that it has a way to call. */
  List<Subroutine> reachable() {
    List<Subroutine> found = new ArrayList<>(List.of(this));
    Set<Subroutine> seen = new HashSet<>(found);
    for (int next = 0; next < found.size(); next++) {
      found.get(next).calls.values().stream()
          .map(Call::callee)
          .filter(seen::add)
          .forEach(found::add);
    }
    return found;
  }
}
