package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.StateMachine;
import dev.weft.internal.ir.Subroutine;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lifts a call that is not inlined, and those that it leads to, as one {@link StateMachine}.
 *
 * <p>A method is lifted once for each structure of arguments that it is given. The mutable objects
 * that those reach are copied in, and copied out again with the result. As a loop has a shape, each
 * subroutine has one for its entry and one for its exit, whose markers are its parameters and its
 * results. All are lifted again until no shape widens.
 */
final class Subroutines {
  /** The most recursive calls that can be under way, and the room for what they keep. */
  private static final int MAX_DEPTH = 1024;

  private static final int MAX_STACK_BYTES = 256 << 10;
  private static final int MAX_ROUNDS = 48;

  /** The variables of an exit: whether it throws, its result, and its exception. */
  private static final int THROWS = 0;

  private static final int RESULT = 1;
  private static final int EXCEPTION = 2;

  /** A method, for one structure of arguments. */
  private final class Variant {
    final Method method;
    final CarriedObjects returned = new CarriedObjects(cx, 0);
    State entry;

    /** Null while no way out of it is known. */
    @Nullable State exit;

    /** Its code in this round, once that has been begun. */
    @Nullable Subroutine code;

    boolean isReentered;

    Variant(Method method, State entry) {
      this.method = method;
      this.entry = entry;
    }

    Subroutine code() {
      return Objects.requireNonNull(code);
    }
  }

  /** A subroutine that is being lifted, and the count of local arrays at its start. */
  private record Frame(Subroutine code, int arrays) {}

  /** The arguments of a call and the objects that they reach, and the callee's ids for those. */
  private record Passed(State state, Map<Integer, Integer> ids) {}

  private final Context cx;
  private final @Nullable Trace trace;
  private final int depth;
  private final Markers markers = new Markers();
  private final Map<List<Object>, Variant> variants = new HashMap<>();
  private final List<Frame> frames = new ArrayList<>();

  /** The depth that the stack has room for, which messages read once it is known. */
  private final int[] limit = {MAX_DEPTH};

  /** Whether code of this round has relied on a shape that has widened since. */
  private boolean stale;

  private Subroutines(Context cx) {
    this.cx = cx;
    trace = cx.trace;
    depth = cx.b.depth();
  }

  /** Lifts a call. The arguments include the receiver. */
  static Val call(Context cx, Method method, List<Val> arguments) {
    if (cx.subroutines != null) {
      return cx.subroutines.nested(method, arguments);
    }
    cx.subroutines = new Subroutines(cx);
    try {
      return cx.subroutines.outermost(method, arguments);
    } finally {
      cx.subroutines = null;
    }
  }

  private Val outermost(Method method, List<Val> arguments) {
    Passed passed = pass(arguments);
    LocalMemory.Mark memory = cx.memory.mark();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      cx.memory.releaseReserved();
      cx.memory.rollBack(memory);
      stale = false;
      variants.values().forEach(variant -> variant.code = null);
      Variant first = variant(method, passed.state);
      if (!stale) {
        return resume(first, passed, run(first, scalars(first.entry, passed.state)));
      }
    }
    throw growing(method);
  }

  private List<Value> run(Variant first, List<Value> arguments) {
    cx.calledUpdates.share(cx.phases.shared);
    Consumer<List<Value>> taker = cx.calledUpdates.follow(first.code(), arguments);
    var machine = new StateMachine(cx.b, first.code(), cx.phases.shared);
    Op store = machine.splitUpdate();
    if (store != null) {
      int update =
          store instanceof FieldOp.Write write
              ? write.place().site()
              : store instanceof Op.Store element
                  ? element.site()
                  : cx.site(Site.Purpose.THROW, (_, _) -> null);
      throw LargeStack.onCaller(
          () ->
              Context.refusal(
                  "this line reads a place, makes a call that may write there and cannot be inlined, and then updates the place, which could not be atomic; make the call first, and keep its result in a variable",
                  cx.sites.get(update).trace()));
    }
    limit[0] = Math.min(MAX_DEPTH, MAX_STACK_BYTES / Math.max(machine.frameBytes(), 1));
    int arrays = cx.memory.count();
    List<Value> results = machine.call(arguments, limit[0], cx.memory::takeStack);
    taker.accept(results);
    cx.memory.release(arrays, cx.world, List.of());
    cx.memory.releaseReserved();
    return results;
  }

  private Val nested(Method method, List<Val> arguments) {
    Frame caller = frames.getLast();
    Passed passed = pass(arguments);
    Variant callee = variant(method, passed.state);
    boolean recursive = callee.code().reachesAny(frames.stream().map(Frame::code).toList());
    cx.innerLoops.noteCall();
    if (recursive) {
      callee.isReentered = true;
      List<FieldOp.Local> own = cx.memory.since(caller.arrays);
      if (own.stream().anyMatch(cx.memory::isOwn)) {
        throw cx.refuse(
            "a recursive call cannot lie in a loop over sparse cells that the kernel changes; launch that loop from the host, or loop over a range");
      } else if (!own.isEmpty()) {
        throw LocalArrays.cannotStayInMemory(cx, own.getFirst());
      }
      int[] most = limit;
      cx.check(
          cx.b.less(Value.i32(0), caller.code.room),
          List.of(),
          StackOverflowError::new,
          (_, _) -> "A kernel's recursion went more than " + most[0] + " calls deep");
    }
    List<Type> results =
        callee.exit == null
            ? List.of()
            : scalars(callee.exit, callee.exit).stream().map(Value::type).toList();
    return resume(
        callee,
        passed,
        caller.code.call(callee.code(), recursive, scalars(callee.entry, passed.state), results));
  }

  /** The callee's ids are negative and in the order of the arguments, so that calls look alike. */
  private Passed pass(List<Val> arguments) {
    Map<Integer, Integer> ids = new HashMap<>();
    var world = new IterationHeap(new TreeMap<>(), cx.world.draws, cx.world.epoch);
    cx.world.forEachReachable(
        arguments,
        Integer.MIN_VALUE,
        part -> {
          if (part instanceof Val.Mutable object) {
            LocalArrays.noteVaryingSubscript(cx, object);
            ids.putIfAbsent(object.id(), Loops.Part.DRAWS.id() - 1 - ids.size());
            world.heap.put(object.id(), cx.world.contents(object));
          }
        });
    var state = new State(new Val[0], new ArrayList<>(arguments), world);
    CarriedObjects.renumber(state, ids);
    return new Passed(state, ids);
  }

  /** The variant that takes a call, which is lifted unless that has been begun in this round. */
  private Variant variant(Method method, State given) {
    State structure =
        new Merger(cx, (value, _) -> markers.like(Objects.requireNonNull(value)))
            .merge(given, null);
    Variant variant =
        variants.computeIfAbsent(
            List.of(
                method, structure.stack, structure.world.heap, cx.unwinding.catching, cx.hinting),
            _ -> new Variant(method, widen(null, given)));
    State wider = widen(variant.entry, given);
    stale |= variant.code != null && !wider.isSameAs(variant.entry);
    variant.entry = wider;
    if (variant.code == null) {
      lift(variant);
    }
    return variant;
  }

  /** A shape keeps what is the same each time, if all the subroutines can see it. */
  private State widen(@Nullable State shape, State next) {
    return new Merger(
            cx,
            shape != null
                ? markers::widen
                : (value, _) ->
                    Builder.depth(Objects.requireNonNull(value)) <= depth
                            && Builder.isVisible(value)
                        ? value
                        : markers.like(value))
        .merge(shape != null ? shape : next, shape != null ? next : null);
  }

  private void lift(Variant variant) {
    if (frames.size() >= Inlining.MAX_DEPTH) {
      throw growing(variant.method);
    }
    var code = new Subroutine(cx.b);
    variant.code = code;
    variant.isReentered = false;
    IterationHeap world = cx.world;
    Trace here = cx.trace;
    frames.add(new Frame(code, cx.memory.count()));
    // The code serves every call, so it names no line but that of the outermost.
    cx.trace = trace;
    cx.memory.apart(() -> code.build(depth, () -> body(variant)));
    frames.removeLast();
    cx.trace = here;
    cx.world = world;
  }

  private List<Value> body(Variant variant) {
    State start = fill(variant.entry, marker -> variant.code().parameter(marker.type()));
    cx.world = start.world;
    cx.world.epoch = cx.b.add(cx.world.epoch, 1);
    int exits = cx.unwinding.depth();
    State end = join(cx.unwinding.close(exits, Activation.inline(cx, variant.method, start.stack)));
    if (end != null) {
      variant.returned.rename(end, frames.getLast().arrays);
      State wider = widen(variant.exit, end);
      stale |= variant.isReentered && (variant.exit == null || !wider.isSameAs(variant.exit));
      variant.exit = wider;
    }
    return variant.exit == null ? List.of() : scalars(variant.exit, end);
  }

  /** The ways out of a method as one state, or null if there are none. */
  private @Nullable State join(Outcomes outcomes) {
    State joined = null;
    for (Object place : List.of(Outcomes.RETURN, Outcomes.THROW)) {
      Outcomes.Outcome outcome = outcomes.get(place);
      if (outcome != null) {
        boolean throwing = place.equals(Outcomes.THROW);
        @Nullable Val[] variables = new Val[EXCEPTION + 1];
        variables[THROWS] = Hosts.primitive(throwing);
        variables[throwing ? EXCEPTION : RESULT] = outcome.state().stack.getLast();
        var state = new State(variables, new ArrayList<>(), outcome.state().world);
        joined = joined == null ? state : cx.selector(outcome.guard()).merge(state, joined);
      }
    }
    return joined;
  }

  /** What a state has in the place of each of a shape's markers. */
  private List<Value> scalars(State shape, @Nullable State state) {
    List<Value> scalars = new ArrayList<>();
    var _ =
        new Merger(
                cx,
                (known, value) -> {
                  if (markers.isMarker(known)) {
                    scalars.add(Markers.given(known, value));
                  }
                  return Objects.requireNonNull(known);
                })
            .merge(shape, state);
    return scalars;
  }

  private State fill(State shape, UnaryOperator<Value> forMarker) {
    return new Merger(
            cx,
            (known, _) ->
                markers.isMarker(known)
                    ? forMarker.apply(Objects.requireNonNull(known))
                    : Objects.requireNonNull(known))
        .merge(shape, null);
  }

  /** Goes on after a call that has given these results. */
  private Val resume(Variant callee, Passed passed, List<Value> results) {
    cx.records.forget();
    if (callee.exit == null) {
      throw new Unwind(Unwind.Reason.STOPPED);
    }
    Iterator<Value> next = results.iterator();
    State end = fill(callee.exit, _ -> next.next());
    Map<Integer, Integer> ids = new HashMap<>();
    passed.ids.forEach((own, theirs) -> ids.put(theirs, own));
    end.world.heap.keySet().forEach(id -> ids.computeIfAbsent(id, _ -> cx.nextId++));
    CarriedObjects.renumber(end, ids);
    cx.world.heap.forEach((id, contents) -> end.world.heap.putIfAbsent(id, contents));
    Value throwing = cx.b.nonZero(Objects.requireNonNull(end.locals[THROWS]).value());
    return cx.result(
        Outcomes.fork(
            cx,
            throwing,
            () -> leave(Outcomes.THROW, end.locals[EXCEPTION], end),
            () -> leave(Outcomes.RETURN, end.locals[RESULT], end)));
  }

  private static Outcomes leave(Object place, @Nullable Val value, State end) {
    return Outcomes.only(place, State.holding(Objects.requireNonNull(value), end.world.copy()));
  }

  private RuntimeException growing(Method method) {
    cx.columns.restartIfLinked();
    return cx.refuse(
        "each call of "
            + method.name()
            + " may take or return more objects than the last, as with a growing list or string; keep the data in a field, or in an array that is made before the first call");
  }
}
