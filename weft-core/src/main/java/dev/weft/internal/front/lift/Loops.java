package dev.weft.internal.front.lift;

import dev.weft.Components;
import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lifts one loop.
 *
 * <p>A loop that is not unrolled has a <em>shape</em>: its state at the header, with a marker for
 * each scalar that changes. The body is lifted with a carried value for each marker. If the state
 * at its end does not fit the shape, the shape is widened to cover it, and the body is lifted
 * again.
 */
final class Loops {
  /** A loop is unrolled for up to this many iterations if it stays within the matching size. */
  private static final int[] TRIPS = {4, 27, 64};

  private static final int[] SIZES = {4000, 2500, 200};

  /** Iterations that fold away leave no code, so the work of unrolling has a limit of its own. */
  private static final int MAX_UNROLLING_STEPS = 300_000;

  /**
   * Where subscripts of local arrays vary even so, unrolling keeps nothing in registers, and is
   * slow to compile.
   */
  private static final int MOST_WITH_SUBSCRIPTS = 200;

  private static final int MAX_WIDENINGS = 24;

  /** A field or an element of a mutable object. */
  record Part(int id, int position) {
    /** Stands for the count of random numbers. */
    static final Part DRAWS = new Part(-1, 0);
  }

  private final Context cx;
  private final Activation activation;
  private final Block header;
  private final Trace trace;
  private final int young;
  private final LocalMemory.Mark memory;
  private final int exits;
  private final Markers markers = new Markers();

  Loops(Context cx, Activation activation, Block header) {
    this.cx = cx;
    this.activation = activation;
    this.header = header;
    trace = Objects.requireNonNull(cx.trace);
    young = cx.nextId;
    memory = cx.memory.mark();
    exits = cx.unwinding.depth();
  }

  Outcomes lift(State entry) {
    activation.active.add(header);
    Outcomes outcomes =
        cx.isRoutine() || cx.rolledLoops.containsKey(trace) ? null : unroll(entry.copy());
    if (outcomes == null) {
      outcomes = roll(entry, cx.rolledLoops.computeIfAbsent(trace, _ -> new HashSet<>()));
    }
    activation.active.removeLast();
    return outcomes;
  }

  private @Nullable Outcomes unroll(State state) {
    Builder.Mark mark = cx.b.mark();
    int firstStep = cx.steps();
    try {
      for (int trips = 1; ; trips++) {
        activation.unrolling = header;
        Outcomes outcomes = trip(state);
        Outcomes.Outcome again = outcomes.get(header);
        if (again == null) {
          return outcomes;
        }
        if (outcomes.hasNormalBesides(header)
            || again.guard().is(0)
            || !isSmall(trips, mark, cx.steps() - firstStep)) {
          break;
        }
        state = cx.unwinding.goOn(outcomes, header);
        cx.memory.release(memory.taken().size(), state.world, cx.unwinding.withHeld(state.roots()));
      }
    } catch (Unwind unwind) {
      unwind.require(Unwind.Reason.CANNOT_UNROLL);
    }
    undo(mark);
    return null;
  }

  private Outcomes trip(State state) {
    return cx.unwinding.close(exits, activation.body(header, state));
  }

  private static boolean isSmall(int trips, Builder.Mark mark, int steps) {
    for (int limit = 0; limit < TRIPS.length; limit++) {
      if (trips <= TRIPS[limit]) {
        // One iteration's code is needed anyway.
        return trips <= 1 || (steps <= MAX_UNROLLING_STEPS && fits(mark, SIZES[limit]));
      }
    }
    return false;
  }

  private static boolean fits(Builder.Mark mark, int most) {
    int size = mark.sizeSince();
    return size <= most
        && (size <= MOST_WITH_SUBSCRIPTS || !mark.anySince(Loops::hasVaryingSubscript));
  }

  private static boolean hasVaryingSubscript(Instruction access) {
    return (access.op() instanceof FieldOp.LocalLoad || access.op() instanceof FieldOp.LocalStore)
        && !access.operand(0).isConstant();
  }

  private void undo(Builder.Mark mark) {
    mark.rollBack();
    cx.unwinding.discard(exits);
    cx.memory.rollBack(memory);
    cx.trace = trace;
  }

  private Outcomes roll(State entry, Set<Part> changed) {
    var carried = new CarriedObjects(cx, young);
    State shape = firstShape(entry, changed);
    for (int round = 0; round < MAX_WIDENINGS; round++) {
      Builder.Mark mark = cx.b.mark();
      Loop loop = cx.b.loop();
      State start =
          new Merger(
                  cx,
                  (known, first) ->
                      markers.isMarker(known)
                          ? loop.carry(Markers.given(known, first))
                          : Objects.requireNonNull(known))
              .merge(shape, entry);
      State trip = start.copy();
      if (!cx.isRoutine()) {
        cx.b.effect(Op.Signal.POLL);
        trip.world.epoch = cx.b.add(trip.world.epoch, 1);
      }
      Outcomes outcomes = trip(trip);
      Outcomes.Outcome again = outcomes.remove(header);
      cx.trace = trace;
      if (again != null) {
        carried.rename(again.state(), memory.taken().size());
        State wider = new Merger(cx, markers::widen).merge(shape, again.state());
        if (!wider.isSameAs(shape)) {
          undo(mark);
          shape = wider;
          continue;
        }
        var _ =
            new Merger(cx, (current, next) -> bind(loop, Objects.requireNonNull(current), next))
                .merge(start, again.state());
      }
      noteChanges(entry.world, shape.world, changed);
      loop.end(again == null ? Value.FALSE : again.guard());
      return outcomes.exportedFrom(cx, loop);
    }
    cx.columns.restartIfLinked();
    throw cx.refuse(
        "each iteration of this loop may keep more objects alive than the last, as a growing list"
            + " or string does; keep the data in a field, or in an array of numbers or of records");
  }

  private static void noteChanges(IterationHeap entry, IterationHeap shape, Set<Part> changed) {
    entry.heap.forEach(
        (id, before) -> {
          List<Val> after = Objects.requireNonNull(shape.heap.get(id));
          for (int position = 0; position < before.size(); position++) {
            if (!before.get(position).equals(after.get(position))) {
              changed.add(new Part(id, position));
            }
          }
        });
    if (!entry.draws.equals(shape.draws)) {
      changed.add(Part.DRAWS);
    }
  }

  /**
   * Guesses that all of each variable that the loop assigns changes, and whatever it changed when
   * it was last lifted. Otherwise each loop of a nest would double the rounds of those inside it.
   */
  private State firstShape(State entry, Set<Part> changed) {
    State shape = entry.copy();
    var changing = new Merger(cx, (value, _) -> markers.like(Objects.requireNonNull(value)));
    for (int local = 0; local < shape.locals.length; local++) {
      Val value = shape.locals[local];
      if (value != null && header.assignsInLoop(local)) {
        boolean record = value instanceof Val.Host host && Components.isComposite(host.type());
        shape.locals[local] = changing.merge(record ? Hosts.byValue(cx, value) : value, null);
      }
    }
    var unlessConstant =
        new Merger(cx, (value, _) -> markerUnlessConstant(Objects.requireNonNull(value)));
    entry.world.heap.forEach(
        (id, before) -> {
          List<Val> contents = new ArrayList<>(before);
          for (int position = 0; position < contents.size(); position++) {
            if (changed.contains(new Part(id, position))) {
              contents.set(position, unlessConstant.merge(before.get(position), null));
            }
          }
          shape.world.heap.put(id, contents);
        });
    if (changed.contains(Part.DRAWS)) {
      shape.world.draws = markers.like(shape.world.draws);
    }
    shape.world.epoch = markers.like(shape.world.epoch);
    return shape;
  }

  private static Value bind(Loop loop, Value current, @Nullable Value next) {
    if (loop.carries(current)) {
      loop.next(current, next != null ? next : Value.undefined(current.type()));
    }
    return current;
  }

  /** A wrong guess must not cost a constant, which an array's length may need. */
  private Value markerUnlessConstant(Value value) {
    return value.isConstant() ? value : markers.like(value);
  }
}
