package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.intrinsic.PhaseLoop;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lifts the phases of a group. The iterations of a phase run at once, so they can hand nothing on
 * but through memory: an array of the group's that they change is moved there, and a change to any
 * other object of the group's is refused.
 */
final class Phases {
  private final Context cx;
  private boolean isGroup;

  /** The key of the random numbers of the phase's iteration that is being lifted, if any. */
  private @Nullable Val key;

  /** The id of the first object that is that iteration's own. */
  private int young;

  /** The arrays that its iterations share. */
  List<FieldOp.Local> shared = List.of();

  Phases(Context cx) {
    this.cx = cx;
  }

  /** Lifts a method of {@link PhaseLoop}, or returns null if its own bytecode should be. */
  @Nullable Val call(Call call) {
    if (call.name().equals("beginGroup")) {
      isGroup = true;
    } else if (!call.name().equals("run")) {
      return null;
    } else if (key != null || !isGroup) {
      return Calls.helper(cx, PhaseLoop.class, "serially", call.argument(0), call.argument(1));
    } else {
      phase(call.argument(0).value(), call.argument(1));
    }
    return Val.Struct.NOTHING;
  }

  @Nullable Val randomKey() {
    return key;
  }

  /** Builds a loop of the lifter's own, whose iterations are independent. */
  void forEach(Value count, Consumer<Value> body) {
    if (isGroup && key == null) {
      Phase.build(cx.b, new FieldOp.PhaseStart(cx.memory.since(0), -1), count, body);
    } else {
      cx.b.countedLoop(count, false, body);
    }
  }

  /** Whether the iterations of the phase that is being lifted share an object. */
  boolean shares(Val.Mutable object) {
    return key != null && cx.subroutines == null && object.id() < young;
  }

  private void phase(Value count, Val body) {
    Val drawn = Intrinsics.random(cx);
    IterationHeap before = cx.world;
    Subroutines outer = cx.subroutines;
    Trace trace = cx.trace;
    int arrays = cx.memory.count();
    young = cx.nextId;
    // A call in the phase cannot return to a state machine outside it, so it starts another.
    cx.subroutines = null;
    var start =
        new FieldOp.PhaseStart(cx.memory.since(0), cx.site(Site.Purpose.THROW, (_, _) -> null));
    shared = start.outer();
    Consumer<Value> iteration =
        index -> {
          cx.world = before.copy();
          cx.world.draws = Value.i64(0);
          Val number = new Val.Num(cx.b.cast(Scalar.I64, index));
          key = Calls.helper(cx, RandomStream.class, "absorb", drawn, number);
          Outcomes outcomes = iteration(body, index);
          cx.trace = trace;
          requireIndependent(before, outcomes);
        };
    try {
      cx.memory.nested(() -> Phase.build(cx.b, start, count, iteration));
    } finally {
      key = null;
      shared = List.of();
      cx.subroutines = outer;
    }
    cx.world = before;
    cx.memory.release(arrays, before, List.of());
  }

  private Outcomes iteration(Val body, Value index) {
    int exits = cx.unwinding.depth();
    Outcomes outcomes = new Outcomes();
    try {
      Val nothing =
          Calls.virtual(cx, IntConsumer.class, "accept", "(I)V", body, new Val.Num(index));
      outcomes = Outcomes.only(Outcomes.RETURN, State.holding(nothing, cx.world));
    } catch (Unwind unwind) {
      unwind.require(Unwind.Reason.STOPPED);
    }
    return cx.unwinding.close(exits, outcomes);
  }

  private void requireIndependent(IterationHeap before, Outcomes outcomes) {
    Outcomes.Outcome end = outcomes.remove(Outcomes.RETURN);
    if (outcomes.size() > 0) {
      throw cx.refuse(
          "the iterations of a phase run at once, so a try round it cannot take their faults; move the try into the phase");
    } else if (end != null) {
      before.heap.forEach(
          (id, contents) -> {
            List<Val> after = end.state().world.heap.get(id);
            if (after != null && !after.equals(contents)) {
              throw changed(id);
            }
          });
    }
  }

  /** What to throw where a phase changes one of its group's objects. */
  RuntimeException changed(int id) {
    Object allocation = cx.arrayAllocations.get(id);
    if (allocation != null && cx.lessons.sharedArrays.add(allocation)) {
      cx.lessons.arrayForms.put(allocation, LocalArrays.Form.MEMORY);
      return new Unwind(Unwind.Reason.RESTART);
    }
    return cx.refuse(
        "a phase can change the elements of its group's arrays of numbers or of records, but no other object that the group made; keep the value in an array that the group's body makes with new");
  }
}
