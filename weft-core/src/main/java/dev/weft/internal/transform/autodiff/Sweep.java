package dev.weft.internal.transform.autodiff;

import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Branch;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.autodiff.Derived.Role;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The forward half of {@link Reverse}: it runs an iteration so that every value can be had later.
 *
 * <p>A value in a branch becomes a result of that branch when it is asked for. Each iteration of a
 * loop pushes its {@link Frames frame} as it ends, and {@link #again} computes the rest of the
 * iteration from that.
 *
 * <p>By itself, it builds the program that finds how deep the stack gets.
 */
class Sweep extends Rerun {
  final Frames frames;
  final Log stack;

  /** This iteration's row of the stack, or null if it only counts words. */
  @Nullable Value row;

  /** How many words are on the stack. */
  Value top = Value.i32(0);

  /** For each arm of a branch, what takes a value out of its latest copy. */
  private final Map<Region, UnaryOperator<Value>> exits = new HashMap<>();

  /** For each loop, the number of its present iteration among those of all its runs. */
  private final Map<Instruction, Value> ordinals = new HashMap<>();

  private @Nullable Iteration repeating;

  /**
   * An iteration of a loop whose frame starts at {@code base}, and a test that it is known to pass.
   */
  private record Iteration(Instruction loop, Value base, @Nullable Value passed) {}

  Sweep(Subject subject, Set<Object> redone, Frames frames) {
    super(subject, redone);
    this.frames = frames;
    stack = new Log(b, subject.linker(), Role.STACK, subject.sites(), subject.twice());
  }

  @Override
  int build(List<Value> index) {
    var _ = inline(subject.body());
    b.effect(new FieldOp.Contribute(Combiner.MAX), b.cast(Scalar.F64, top));
    return subject.program().localBytes();
  }

  /** Counting the stack's words needs none of what is kept elsewhere. */
  boolean keepsInArrays() {
    return false;
  }

  /** The copy of a value, from wherever in this iteration it was computed. */
  final Value primal(Value value) {
    Value copy = get(value);
    if (Builder.isVisible(copy)) {
      return copy;
    }
    // An index that came out of a branch would no longer be seen to follow the loop's.
    if (value.op() instanceof Op.Binary op
        && !value.scalar().isFloat()
        && (op == Op.Binary.ADD || op == Op.Binary.SUB)
        && subject.accesses().isInvariant(value.operand(1))) {
      return b.binary(op, primal(value.operand(0)), primal(value.operand(1)));
    } else if (value.definition() != null && subject.accesses().isInvariant(value)) {
      Instruction definition = Objects.requireNonNull(value.definition());
      return b.emit(definition.op(), primal(definition.operands())).getFirst();
    }
    for (Region arm = frames.home(value); !Builder.isVisible(copy); arm = frames.around(arm)) {
      copy = Objects.requireNonNull(exits.get(arm)).apply(copy);
    }
    return copy;
  }

  final List<Value> primal(List<Value> values) {
    List<Value> copies = new ArrayList<>();
    values.forEach(value -> copies.add(primal(value)));
    return copies;
  }

  /**
   * Pops an iteration's frame, and computes the iteration's values. The first iteration has number
   * zero.
   *
   * @param passed a test in the loop that is known to hold
   */
  final void again(Instruction loop, Value number, @Nullable Value passed) {
    number(loop, number);
    top = b.add(top, -frames.words(loop));
    var trip = new Iteration(loop, top, passed);
    List<Value> carried = loop.body().parameters();
    for (int p = 0; p < carried.size(); p++) {
      Polynomial step = frames.step(loop, p);
      bind(
          carried.get(p),
          step == null
              ? popped(trip, carried.get(p))
              : b.add(
                  primal(loop.operand(p)),
                  b.mul(b.cast(step.scalar(), number), step.build(b, this::primal))));
    }
    frames.inputs(loop).forEach(input -> bind(input, primal(input)));
    repeating = trip;
    var _ = inline(loop.body());
    repeating = null;
  }

  private void number(Instruction loop, Value number) {
    Instruction outer = frames.loopAround(loop);
    ordinals.put(
        loop,
        outer == null
            ? number
            : b.add(b.mul(ordinal(outer), Value.i32((int) frames.mostTrips(loop))), number));
  }

  private Value ordinal(Instruction loop) {
    return Objects.requireNonNull(ordinals.get(loop));
  }

  private Value popped(Iteration trip, Value value) {
    FieldOp.Local array = frames.arrays(trip.loop).get(value);
    if (array != null) {
      Value kept = b.value(new FieldOp.LocalLoad(array), ordinal(trip.loop));
      return value.scalar() == Scalar.BOOL ? b.nonZero(kept) : b.cast(value.scalar(), kept);
    }
    int position = frames.position(trip.loop, value);
    return position < 0
        ? probe(value, () -> frames.keep(trip.loop, value))
        : stack.read(b.add(trip.base, position), Objects.requireNonNull(row), value.scalar());
  }

  @Override
  protected final List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    Iteration trip = repeating;
    if (frames.restoring.undoes(instruction) && op instanceof FieldOp.LocalStore(var array)) {
      Value old = frames.overwritten(instruction);
      bind(
          old,
          trip == null
              ? b.value(new FieldOp.LocalLoad(array), get(instruction.operand(0)))
              : popped(trip, old));
    }
    if (trip != null
        && trip.passed != null
        && op == Op.Signal.POLL
        && instruction.region() == trip.loop.body()) {
      // Such a loop polls before its test, where the passes look for that.
      return List.of();
    } else if (trip != null && trip.passed != null && instruction.results().contains(trip.passed)) {
      return List.of(Value.TRUE);
    } else if (trip != null && frames.restoring.pays(instruction)) {
      return frames.restoring.restores(instruction)
          ? super.rewrite(instruction)
          : List.of(probe(instruction.result(), () -> frames.restoring.restore(instruction)));
    } else if (op == Op.Control.IF) {
      return branch(instruction);
    } else if (op == Op.Control.LOOP && (trip == null || canRepeat(instruction))) {
      return loop(instruction);
    } else if (trip == null || op instanceof Op.Call || op == Op.Signal.POLL) {
      return super.rewrite(instruction);
    } else if (op == Op.Control.LOOP) {
      bind(frames.trips(instruction), popped(trip, frames.trips(instruction)));
    } else if (op.isRemovable() && !isFleeting(instruction)) {
      return super.rewrite(instruction);
    }
    return instruction.results().stream().map(result -> popped(trip, result)).toList();
  }

  /** Whether an inner loop can simply be run again, which saves keeping its results. */
  private boolean canRepeat(Instruction loop) {
    return !frames.keeps(loop)
        && !loop.body()
            .contains(
                nested ->
                    isFleeting(nested) || frames.keeps(nested) || frames.restoring.undoes(nested));
  }

  /** Whether a branch is known to take its first arm, so that only that is built. */
  final boolean isTaken(Instruction branch) {
    return get(branch.operand(0)).is(1);
  }

  private List<Value> branch(Instruction instruction) {
    if (isTaken(instruction)) {
      exits.put(instruction.body(), UnaryOperator.identity());
      return inline(instruction.body());
    }
    Value before = top;
    Branch branch = b.branch(get(instruction.operand(0)));
    List<Value> first = inline(instruction.body());
    Value afterFirst = top;
    top = before;
    branch.otherwise();
    List<Value> second = inline(instruction.regions().get(1));
    branch.join();
    top = branch.merge(afterFirst, top);
    exits.put(instruction.body(), value -> branch.merge(value, null));
    exits.put(instruction.regions().get(1), value -> branch.merge(null, value));
    List<Value> merged = new ArrayList<>();
    for (int v = 0; v < first.size(); v++) {
      merged.add(branch.merge(first.get(v), second.get(v)));
    }
    return merged;
  }

  private List<Value> loop(Instruction old) {
    List<Value> carried = old.body().parameters();
    List<Value> initial = get(old.operands());
    Loop loop = b.loop();
    for (int p = 0; p < carried.size(); p++) {
      bind(carried.get(p), loop.carry(initial.get(p)));
    }
    Value done = loop.carry(Value.i32(0));
    number(old, done);
    Value before = top;
    boolean pushes = repeating == null && frames.pushes(old);
    Value start = pushes ? loop.carry(top) : top;
    top = start;
    var _ = inline(old.body());
    push(old);
    for (int p = 0; p < carried.size(); p++) {
      loop.next(get(carried.get(p)), get(Loop.nextValues(old).get(p)));
    }
    Value trips = b.add(done, 1);
    loop.next(done, trips);
    loop.next(start, top);
    loop.end(get(Loop.condition(old)));
    top = pushes ? loop.export(top) : before;
    bind(frames.trips(old), loop.export(trips));
    return Loop.exitValues(old).stream().map(exit -> loop.export(get(exit))).toList();
  }

  private void push(Instruction loop) {
    if (keepsInArrays()) {
      frames
          .arrays(loop)
          .forEach(
              (value, array) -> {
                Value kept = primal(value);
                Value zero = Value.constant(Type.of(array.scalar()), 0);
                b.effect(
                    new FieldOp.LocalStore(array),
                    ordinal(loop),
                    kept.isUndefined()
                        ? zero
                        : kept.scalar() == Scalar.BOOL
                            ? b.select(kept, Value.i32(1), zero)
                            : b.cast(array.scalar(), kept));
              });
    }
    int words = frames.words(loop);
    if (row != null && words > 0) {
      stack.require(top, words);
      for (Value kept : frames.kept(loop)) {
        stack.write(b.add(top, frames.position(loop, kept)), row, primal(kept));
      }
    }
    top = b.add(top, words);
  }
}
