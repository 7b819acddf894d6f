package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.ir.Branch;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes faults to handlers: those of {@code catch}, {@code finally}, resources and record patterns.
 * Where no handler is waiting, a fault is a plain check, and nothing here runs.
 *
 * <p>Under a handler, a check opens a branch and lifting goes on inside it. The branch is closed
 * when the construct around it ends, and its other arm then leads to the handler:
 *
 * <pre>
 * try { a(x / y); } finally { b(); }  =>  if (y != 0) { a(x / y); b(); }
 *                                         if (y == 0) { b(); fault; }
 * </pre>
 */
final class Unwinding {
  /** Drivers limit how deeply branches nest, so more than this many are joined into one. */
  private static final int MOST_OPEN = 12;

  /** The same while a variable holds what was read from memory, and may be about to update it. */
  private static final int MOST_OPEN_IN_UPDATE = 48;

  /** A branch that is still open, or null where the path always faults, and its other arm. */
  private record Exit(@Nullable Branch branch, Outcomes otherwise) {}

  private final Context cx;
  private final List<Exit> open = new ArrayList<>();

  /** What the handlers, in this call and its callers, take from the code that is being lifted. */
  Set<Class<?>> catching = Set.of();

  Unwinding(Context cx) {
    this.cx = cx;
  }

  boolean catches(Class<?> exception) {
    return catching.stream().anyMatch(type -> type.isAssignableFrom(exception));
  }

  /** How many exits are open, which tells them from those that are opened later. */
  int depth() {
    return open.size();
  }

  /** Goes on only where a condition holds. Elsewhere control goes to other outcomes. */
  void exitUnless(Value ok, Outcomes otherwise) {
    if (otherwise.size() != 0) {
      open.add(new Exit(ok.is(0) ? null : cx.b.branch(ok), otherwise));
    }
  }

  /** Raises the fault of a site unless {@code ok}. */
  void raiseUnless(Value ok, Class<?> type, int site, List<Value> details) {
    List<Val> parts = new ArrayList<>(List.of(Hosts.primitive(site)));
    details.forEach(detail -> parts.add(new Val.Num(detail)));
    var kind = new Kind.Raised(type, details.stream().map(Value::type).toList());
    throwUnless(ok, new Val.Struct(kind, parts, Instances.newIdentity(cx)));
  }

  /** Throws an exception that {@link #isRaised} unless {@code ok}. */
  void throwUnless(Value ok, Val exception) {
    exitUnless(ok, Outcomes.only(Outcomes.THROW, State.holding(exception, cx.world.copy())));
  }

  /** Whether a reference is an exception that a handler was given. */
  static boolean isRaised(Val reference) {
    return reference.options().stream()
        .anyMatch(
            option ->
                option.value() instanceof Val.Struct struct
                    && (struct.kind() instanceof Kind.Raised
                        || struct.kind() instanceof Kind.Suppressing));
  }

  /** Sends what has been thrown since a depth to the first of a frame's handlers that takes it. */
  void handle(int depth, SequencedMap<Class<?>, Block> handlers, State frame) {
    for (int e = depth; !handlers.isEmpty() && e < open.size(); e++) {
      State thrown = Objects.requireNonNull(open.get(e).otherwise().get(Outcomes.THROW)).state();
      Class<?> type = thrown.stack.getFirst().options().getFirst().value().type();
      for (Map.Entry<Class<?>, Block> handler : handlers.entrySet()) {
        if (handler.getKey().isAssignableFrom(type)) {
          var state = new State(frame.locals.clone(), thrown.stack, thrown.world);
          state.keepLive(handler.getValue());
          open.set(e, new Exit(open.get(e).branch(), Outcomes.only(handler.getValue(), state)));
          break;
        }
      }
    }
  }

  /** As {@link #exitUnless}, with one exit for each set of exceptions that handlers treat alike. */
  private void exitByClass(Value ok, State thrown) {
    Map<List<Class<?>>, List<Val.Option>> alike = new LinkedHashMap<>();
    for (Val.Option option : thrown.stack.getFirst().options()) {
      alike
          .computeIfAbsent(
              catching.stream()
                  .filter(type -> type.isAssignableFrom(option.value().type()))
                  .toList(),
              _ -> new ArrayList<>())
          .add(option);
    }
    int left = alike.size();
    for (List<Val.Option> options : alike.values()) {
      Value taken =
          --left == 0
              ? Value.TRUE
              : options.stream().map(Val.Option::guard).reduce(Value.FALSE, cx.b::or);
      exitUnless(
          cx.b.or(ok, cx.b.not(taken)),
          Outcomes.only(
              Outcomes.THROW, State.holding(Val.Choice.of(options), thrown.world.copy())));
    }
  }

  /** Whether an exit since a depth leads to a block. */
  boolean leadsTo(int depth, Block block) {
    return open.stream().skip(depth).anyMatch(exit -> exit.otherwise().get(block) != null);
  }

  /** Closes the exits since a depth, round code that has these outcomes. */
  Outcomes close(int depth, Outcomes inner) {
    while (open.size() > depth) {
      Exit exit = open.removeLast();
      Branch branch = exit.branch();
      if (branch == null) {
        inner = exit.otherwise();
      } else {
        branch.otherwise();
        inner = Outcomes.join(cx, branch, inner, exit.otherwise());
      }
    }
    return inner;
  }

  /** Forgets the exits since a depth, whose code is being discarded. */
  void discard(int depth) {
    open.subList(depth, open.size()).clear();
  }

  /** Goes on from one place among some outcomes, of which all the others are exceptional. */
  State goOn(Outcomes outcomes, Object place) {
    Outcomes.Outcome end = outcomes.remove(place);
    Value ok = end == null ? Value.FALSE : end.guard();
    Outcomes.Outcome thrown = outcomes.get(Outcomes.THROW);
    if (thrown != null && outcomes.size() == 1) {
      exitByClass(ok, thrown.state());
    } else {
      exitUnless(ok, outcomes);
    }
    if (end == null || end.guard().is(0)) {
      throw new Unwind(Unwind.Reason.STOPPED);
    }
    cx.world = end.state().world;
    return end.state();
  }

  /** Joins the exits since a depth if they nest deeply, and returns the state from then on. */
  State flatten(int depth, State state) {
    // An update is made atomic only if its write can see its read, so no join may come between.
    if (open.size() <= Math.max(MOST_OPEN, depth + 1)
        || !state.stack.isEmpty()
        || (open.size() <= MOST_OPEN_IN_UPDATE && holdsRead(state))) {
      return state;
    }
    state.world = cx.world;
    return goOn(close(depth, Outcomes.only(Outcomes.RETURN, state)), Outcomes.RETURN);
  }

  /** Whether a variable was computed from a field or a captured array. */
  private static boolean holdsRead(State state) {
    List<Val> objects = state.roots();
    List<Value> pending = new ArrayList<>();
    while (!objects.isEmpty()) {
      Val value = objects.removeLast();
      if (value instanceof Val.Num(Value number)) {
        pending.add(number);
      } else if (value instanceof Val.Struct struct) {
        objects.addAll(struct.parts());
      }
    }
    Set<Value> seen = new HashSet<>();
    while (!pending.isEmpty()) {
      Value value = pending.removeLast();
      Instruction definition = value.definition();
      if (definition == null || !seen.add(value)) {
        continue;
      }
      if (definition.op() instanceof FieldOp.Read || definition.op() instanceof Op.Load) {
        return true;
      }
      pending.addAll(definition.op() instanceof Op.Pure ? definition.operands() : List.of());
    }
    return false;
  }

  /** Some values, and all that the handlers may still look at. */
  List<Val> withHeld(List<Val> roots) {
    List<Val> all = new ArrayList<>(roots);
    for (Exit exit : open) {
      for (State state : exit.otherwise().states()) {
        all.addAll(state.roots());
        state.world.heap.values().forEach(all::addAll);
      }
    }
    return all;
  }
}
