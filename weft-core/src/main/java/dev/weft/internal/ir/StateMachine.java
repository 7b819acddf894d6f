package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Scalar;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs subroutines as one loop, with a stack in local arrays. It needs nothing of a device but
 * branches and loops, so recursion can be vectorised and differentiated, and runs on any GPU.
 *
 * <pre>
 * f(n) = n == 0 ? 1 : n * f(n - 1)  =>
 *   do {
 *     if (at == 1) { if (n == 0) { r = 1; at = 3; } else { push n, link; n--; link = 2; } }
 *     if (at == 2) { pop n, link; r = n * result; at = 3; }
 *     if (at == 3) { result = r; at = link; }
 *   } while (at != DONE);
 * </pre>
 *
 * <p>Only a recursive call uses the stack. Across any other, the caller's values stay in the loop's
 * variables.
 */
public final class StateMachine {
  /**
   * It is zero because Mesa's software drivers also run a loop in lanes that stand for no thread.
   * Those read zeros from the stack, and must come to an end.
   */
  private static final Value DONE = Value.i32(0);

  /** Up to this many segments are tested one by one. More are first halved. */
  private static final int TESTED_IN_TURN = 4;

  private final Builder b;
  private final Subroutine first;
  private final CallSegments segments;

  /** Leaves the values from outside the subroutines as they are. */
  private final Rewriter surroundings;

  /** The variables for the number of the next segment, and for {@link Subroutine#room}. */
  private final Value at = CallSegments.variable(Type.I32);

  private final Value room = CallSegments.variable(Type.I32);

  /** How many values of each type a frame has room for, and the array that holds them. */
  private final Map<Scalar, Integer> slots = new EnumMap<>(Scalar.class);

  private final Map<Scalar, FieldOp.Local> stacks = new EnumMap<>(Scalar.class);

  /**
   * Takes a subroutine that has been built, with all that it calls, and removes their dead code.
   *
   * @param shared the local arrays that other iterations may update too
   */
  public StateMachine(Builder b, Subroutine first, List<FieldOp.Local> shared) {
    this.b = b;
    this.first = first;
    segments = new CallSegments(first, shared);
    surroundings = new Rewriter(b);
    segments.outer.forEach(value -> surroundings.bind(value, value));
    for (CallSegments.Piece piece : segments.pieces) {
      if (piece.exit instanceof CallSegments.Call call && call.recursive()) {
        Map<Scalar, Integer> counts = new EnumMap<>(Scalar.class);
        call.kept()
            .forEach(
                value ->
                    slots.merge(
                        stored(value), counts.merge(stored(value), 1, Integer::sum), Math::max));
      }
    }
  }

  /** The most that a recursive call puts on the stack. */
  public int frameBytes() {
    return slots.entrySet().stream()
        .mapToInt(each -> each.getKey().bytes() * each.getValue())
        .sum();
  }

  /** The store of an update that calls keep from being made atomic, if any. */
  public @Nullable Op splitUpdate() {
    return segments.splitUpdate;
  }

  /**
   * Builds a call of the first subroutine, and returns its results.
   *
   * @param depth how many recursive calls may be under way at once
   * @param memory gives a local array of a type and a length
   */
  public List<Value> call(
      List<Value> arguments, int depth, BiFunction<Scalar, Integer, FieldOp.Local> memory) {
    slots.forEach((scalar, count) -> stacks.put(scalar, memory.apply(scalar, count * (depth + 1))));
    // Copies keep the locations that they were built with.
    IntSupplier locations = b.locations;
    b.locations = null;
    CallSegments.Linkage linkage = segments.linkage(first);
    Map<Value, Value> initial =
        new HashMap<>(
            Map.of(
                at,
                Value.i32(linkage.entry().number),
                room,
                Value.i32(depth),
                linkage.link(),
                DONE));
    for (int a = 0; a < arguments.size(); a++) {
      initial.put(first.body.parameters.get(a), arguments.get(a));
    }
    Loop loop = b.loop();
    Map<Value, Value> carried = new LinkedHashMap<>();
    for (Value variable : carriedVariables()) {
      carried.put(variable, loop.carry(read(initial, variable)));
    }
    b.effect(Op.Signal.POLL);
    Map<Value, Value> end = inTurn(0, segments.starts.size(), carried);
    carried.forEach((variable, value) -> loop.next(value, read(end, variable)));
    loop.end(b.not(b.equal(read(end, at), DONE)));
    b.locations = locations;
    return linkage.results().stream().map(result -> loop.export(read(end, result))).toList();
  }

  /** A jump forwards is followed in the same trip, so only some variables outlast one. */
  private Set<Value> carriedVariables() {
    Set<Value> variables = new LinkedHashSet<>(List.of(at, room));
    for (CallSegments.Piece start : segments.starts) {
      CallSegments.Call call = start.after;
      if (call != null) {
        variables.addAll(call.callee().results());
        variables.addAll(call.recursive() ? List.of() : call.kept());
      } else if (start.isRevisited) {
        variables.addAll(start.live);
      }
    }
    return variables;
  }

  private static Value read(Map<Value, Value> variables, Value variable) {
    return Builder.orUndefined(variables.get(variable), variable.type());
  }

  /** Runs those of some segments that control comes to, and returns the variables afterwards. */
  private Map<Value, Value> inTurn(int from, int to, Map<Value, Value> before) {
    int step = to - from <= TESTED_IN_TURN ? 1 : Math.ceilDiv(to - from, 2);
    Map<Value, Value> now = before;
    for (int next = from; next < to; next += step) {
      int low = next;
      int number = segments.starts.get(low).number;
      int high = Math.min(next + step, to);
      Map<Value, Value> so = now;
      now =
          high - low == 1
              ? fork(
                  b.equal(read(so, at), Value.i32(number)),
                  () -> segment(segments.starts.get(low), so),
                  () -> so)
              : fork(
                  b.within(b.add(read(so, at), -number), Value.i32(high - low)),
                  () -> inTurn(low, high, so),
                  () -> so);
    }
    return now;
  }

  private Map<Value, Value> fork(
      Value test, Supplier<Map<Value, Value>> then, Supplier<Map<Value, Value>> otherwise) {
    Value condition = b.unproven(test);
    if (condition.isConstant()) {
      return condition.is(1) ? then.get() : otherwise.get();
    }
    Branch branch = b.branch(condition);
    Map<Value, Value> one = then.get();
    branch.otherwise();
    Map<Value, Value> other = otherwise.get();
    branch.join();
    Map<Value, Value> merged = new LinkedHashMap<>(one);
    merged.putAll(other);
    merged.replaceAll(
        (variable, value) ->
            Objects.equals(one.get(variable), other.get(variable))
                ? value
                : branch.merge(one.get(variable), other.get(variable)));
    return merged;
  }

  private Map<Value, Value> segment(CallSegments.Piece start, Map<Value, Value> before) {
    Map<Value, Value> now = new LinkedHashMap<>(before);
    var copier = new Rewriter(b, surroundings);
    start.live.forEach(value -> copier.bind(value, read(now, value)));
    CallSegments.Call call = start.after;
    if (call != null) {
      copier.bind(
          call.results(),
          call.callee().results().stream().map(result -> read(now, result)).toList());
      if (call.recursive()) {
        forEachSlot(
            call,
            read(now, room),
            (value, index) -> {
              Value loaded = b.value(new FieldOp.LocalLoad(stack(value)), index);
              copier.bind(value, value.type().equals(Type.BOOL) ? b.nonZero(loaded) : loaded);
            });
        now.put(room, b.add(read(now, room), 1));
      }
    }
    segments.subroutines.forEach(each -> copier.bind(each.room, read(now, room)));
    return piece(start, copier, now);
  }

  private Map<Value, Value> piece(
      CallSegments.Piece piece, Rewriter copier, Map<Value, Value> before) {
    piece.code.forEach(copier::copy);
    Map<Value, Value> now = new LinkedHashMap<>(before);
    Consumer<Value> keep = value -> now.put(value, copier.get(value));
    switch (piece.exit) {
      case CallSegments.Fork(var condition, var then, var otherwise) -> {
        return fork(
            copier.get(condition),
            () -> piece(then, copier, before),
            () -> piece(otherwise, copier, before));
      }
      case CallSegments.Jump(var target, var from, var to) -> {
        target.live.stream().filter(value -> !to.contains(value)).forEach(keep);
        move(copier.get(from), to, now);
        now.put(at, Value.i32(target.number));
      }
      case CallSegments.Call call -> {
        if (call.recursive()) {
          push(call, copier, now);
        } else {
          call.kept().forEach(keep);
        }
        move(copier.get(call.from()), call.to(), now);
        now.put(call.callee().link(), Value.i32(call.next().number));
        now.put(at, Value.i32(call.callee().entry().number));
      }
      case CallSegments.Return(var from, var to) -> {
        move(copier.get(from), to, now);
        now.put(at, copier.get(from.getLast()));
      }
    }
    return now;
  }

  private static void move(List<Value> values, List<Value> variables, Map<Value, Value> now) {
    for (int v = 0; v < variables.size(); v++) {
      now.put(variables.get(v), values.get(v));
    }
  }

  private void push(CallSegments.Call call, Rewriter copier, Map<Value, Value> now) {
    now.put(room, b.add(read(now, room), -1));
    forEachSlot(
        call,
        read(now, room),
        (value, index) -> {
          Value copy = copier.get(value);
          b.effect(
              new FieldOp.LocalStore(stack(value)),
              index,
              value.type().equals(Type.BOOL) ? b.select(copy, Value.i32(1), Value.i32(0)) : copy);
        });
  }

  /** Visits each value that a call keeps, with its index in the array for its type. */
  private void forEachSlot(CallSegments.Call call, Value frame, BiConsumer<Value, Value> action) {
    Map<Scalar, Integer> counts = new EnumMap<>(Scalar.class);
    for (Value value : call.kept()) {
      int slot = counts.merge(stored(value), 1, Integer::sum) - 1;
      action.accept(
          value, b.add(b.mul(frame, Objects.requireNonNull(slots.get(stored(value)))), slot));
    }
  }

  private FieldOp.Local stack(Value value) {
    return Objects.requireNonNull(stacks.get(stored(value)));
  }

  private static Scalar stored(Value value) {
    return value.type().equals(Type.BOOL) ? Scalar.I32 : value.scalar();
  }
}
