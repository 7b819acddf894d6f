package dev.weft.internal.transform.autodiff;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.ir.Branch;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Builds the adjoint of an iteration: a {@link Sweep}, and then its instructions last first. It
 * turns the derivatives of a loss by the trees after the launch into those by the trees before it.
 * It needs a launch without races, which an {@link Audit} shows.
 *
 * <pre>y.set(i, x.get(i) * c)  =>  g = dy.get(i); dy.set(i, 0); dx.add(i, g * c)</pre>
 */
final class Reverse extends Sweep {
  private final Activity dependence;
  private final Partials partials;
  private final int firstRow;

  /** What the region that is being reversed has found for each value; absent means zero. */
  private Map<Value, Value> adjoints = new LinkedHashMap<>();

  /**
   * With a stack, only the iterations that it has rows for run.
   *
   * @param firstRow the argument that says which row of the launch is the stack's first
   * @param steepness the argument that stands for an infinite slope
   */
  Reverse(Subject subject, Set<Object> redone, Frames frames, int firstRow, int steepness) {
    super(subject, redone, frames);
    dependence = subject.dependence();
    this.firstRow = firstRow;
    partials =
        new Partials(
            b, subject.body(), this::primal, b.argument(steepness, Scalar.F32), subject.twice());
  }

  @Override
  boolean keepsInArrays() {
    return true;
  }

  @Override
  int build(List<Value> index) {
    Value runs = Value.TRUE;
    if (!frames.isEmpty()) {
      Value own = Log.row(b, subject.linker(), subject.sites(), subject.program().space(), index);
      Value here = b.sub(own, b.argument(firstRow, Scalar.I32));
      runs = b.within(here, stack.rows());
      row = here;
    }
    Set<FieldOp.Local> arrays = new LinkedHashSet<>();
    subject
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof FieldOp.LocalLoad(var array)
                  && dependence.varies(array)) {
                arrays.add(twin(array));
              }
            });
    b.when(
        runs,
        () -> {
          var _ = inline(subject.body());
          arrays.forEach(this::clear);
          reverse(subject.body());
        });
    return frames.localBytes();
  }

  private FieldOp.Local twin(FieldOp.Local array) {
    return new FieldOp.Local(
        array.offset() + subject.program().localBytes(), array.scalar(), array.length());
  }

  private void clear(FieldOp.Local array) {
    Value zero = Value.constant(Type.of(array.scalar()), 0);
    b.count(
        Value.i32(0),
        Value.i32(array.length()),
        element -> b.effect(new FieldOp.LocalStore(array), element, zero));
  }

  private void add(Value value, Value adjoint) {
    if (dependence.varies(value) && !adjoint.is(0)) {
      adjoints.merge(value, b.cast(value.scalar(), adjoint), b::add);
    }
  }

  private Value adjoint(Value value) {
    return adjoints.getOrDefault(value, value.like(0));
  }

  private void addEach(List<Value> values, List<Value> seeds) {
    for (int v = 0; v < values.size(); v++) {
      add(values.get(v), seeds.get(v));
    }
  }

  /** Whether an instruction has anything to pass on. */
  private boolean matters(Instruction instruction) {
    return instruction.results().stream().anyMatch(adjoints::containsKey)
        || writes(instruction)
        || instruction.regions().stream().anyMatch(region -> region.contains(this::writes));
  }

  private boolean writes(Instruction instruction) {
    return dependence.changesDerivatives(instruction)
        || frames.restoring.undoes(instruction)
        || frames.words(instruction) > 0
        || (instruction.op() instanceof FieldOp.LocalStore(var array) && dependence.varies(array));
  }

  private void reverse(Region region) {
    for (Instruction instruction : region.instructions().reversed()) {
      if (!matters(instruction)) {
        continue;
      }
      var _ = b.locate(instruction.location());
      switch (instruction.op()) {
        case Op.Control.IF -> reverseBranch(instruction);
        case Op.Control.LOOP -> {
          if (frames.regular(instruction) instanceof CountedLoop counted) {
            reverseCounted(counted);
          } else {
            reverseLoop(instruction);
          }
        }
        case CellOp op -> reverseAccess(op, instruction);
        case FieldOp.LocalLoad(var array) -> {
          Value element = primal(instruction.operand(0));
          Value old = b.value(new FieldOp.LocalLoad(twin(array)), element);
          Value sum = b.add(old, adjoint(instruction.result()));
          b.effect(new FieldOp.LocalStore(twin(array)), element, sum);
        }
        case FieldOp.LocalStore(var array) -> reverseStore(array, instruction);
        default -> reverseArithmetic(instruction);
      }
    }
  }

  private void reverseStore(FieldOp.Local array, Instruction store) {
    Value element = primal(store.operand(0));
    if (frames.restoring.undoes(store)) {
      b.effect(store.op(), element, primal(frames.overwritten(store)));
    }
    if (dependence.varies(array)) {
      Value taken = b.value(new FieldOp.LocalLoad(twin(array)), element);
      b.effect(new FieldOp.LocalStore(twin(array)), element, taken.like(0));
      add(store.operand(1), taken);
    }
  }

  private void reverseArithmetic(Instruction instruction) {
    Value seed = adjoint(instruction.result());
    for (int o = 0; o < instruction.operands().size(); o++) {
      if (dependence.varies(instruction.operand(o))) {
        add(instruction.operand(o), partials.times(instruction, o, seed));
      }
    }
  }

  private void reverseAccess(CellOp op, Instruction access) {
    var cell = new CellDerivatives(b, subject.linker(), op.place(), primal(Hazards.index(access)));
    Activity.Traffic traffic = dependence.traffic(access, adjoints::containsKey);
    List<Slot> slots = traffic.slots();
    List<Value> values = traffic.values();
    switch (op) {
      case FieldOp.Read _ -> cell.add(slots, values.stream().map(this::adjoint).toList());
      case FieldOp.Write _ -> addEach(values, cell.take(slots, subject.twice()));
      case FieldOp.Deactivate _ -> cell.deactivate();
      case CellOp _ when Activity.adds(op) -> addEach(values, cell.read(slots));
      case FieldOp.Update _ -> {
        for (int s = 0; s < slots.size(); s++) {
          Slot slot = slots.get(s);
          Value offered = primal(values.get(s));
          add(
              values.get(s),
              b.pick(cell.won(slot, offered), () -> cell.takeOnce(slot), () -> offered.like(0)));
        }
      }
      default -> throw new IllegalStateException(op + " should have been journalled");
    }
  }

  /** Reverses a nested region, and returns what it adds to the adjoints of values outside it. */
  private Map<Value, Value> reverseArm(Region arm, List<Value> seeds) {
    Map<Value, Value> outer = adjoints;
    Map<Value, Value> found = new LinkedHashMap<>();
    adjoints = found;
    addEach(arm.yields(), seeds);
    reverse(arm);
    adjoints = outer;
    found.keySet().removeIf(value -> frames.isWithin(value, arm));
    return found;
  }

  private void reverseBranch(Instruction instruction) {
    List<Value> seeds = instruction.results().stream().map(this::adjoint).toList();
    if (isTaken(instruction)) {
      reverseArm(instruction.body(), seeds).forEach(this::add);
      return;
    }
    Value before = top;
    Branch branch = b.branch(primal(instruction.operand(0)));
    Map<Value, Value> first = reverseArm(instruction.body(), seeds);
    Value afterFirst = top;
    top = before;
    branch.otherwise();
    Map<Value, Value> second = reverseArm(instruction.regions().get(1), seeds);
    branch.join();
    top = branch.merge(afterFirst, top);
    Set<Value> reached = new LinkedHashSet<>(first.keySet());
    reached.addAll(second.keySet());
    for (Value value : reached) {
      Value zero = value.like(0);
      add(value, branch.merge(first.getOrDefault(value, zero), second.getOrDefault(value, zero)));
    }
  }

  /** Only the last iteration's exit values count, and only the other iterations' next values. */
  private void reverseLoop(Instruction old) {
    List<Value> carried = old.body().parameters();
    List<Value> seeds = old.results().stream().map(this::adjoint).toList();
    Value last = b.add(primal(frames.trips(old)), -1);
    Map<Value, Value> outer = adjoints;
    Map<Value, Value> found = new LinkedHashMap<>();
    adjoints = found;

    Loop loop = b.loop();
    Value number = loop.carry(last);
    Value before = top;
    Value start = frames.pushes(old) ? loop.carry(top) : top;
    top = start;
    again(old, number, null);
    for (int r = 0; r < seeds.size(); r++) {
      if (!seeds.get(r).is(0)) {
        Value seed = loop.carry(seeds.get(r));
        loop.next(seed, seed.like(0));
        add(Loop.exitValues(old).get(r), seed);
      }
    }
    Map<Integer, Value> later = new LinkedHashMap<>();
    for (int p = 0; p < carried.size(); p++) {
      if (dependence.varies(carried.get(p))) {
        Value seed = loop.carry(carried.get(p).like(0));
        later.put(p, seed);
        add(Loop.nextValues(old).get(p), seed);
      }
    }
    reverse(old.body());
    Map<Value, Value> totals = new LinkedHashMap<>();
    found.forEach(
        (value, adjoint) -> {
          if (!frames.isWithin(value, old.body())) {
            Value total = loop.carry(value.like(0));
            totals.put(value, b.add(total, adjoint));
            loop.next(total, b.add(total, adjoint));
          }
        });
    later.forEach((p, seed) -> loop.next(seed, adjoint(carried.get(p))));
    List<Value> initial = carried.stream().map(this::adjoint).toList();
    loop.next(number, b.add(number, -1));
    loop.next(start, top);
    loop.end(b.less(Value.i32(0), number));

    top = frames.pushes(old) ? loop.export(top) : before;
    adjoints = outer;
    addEach(old.operands(), initial.stream().map(loop::export).toList());
    totals.forEach((value, total) -> add(value, loop.export(total)));
  }

  /**
   * Reverses a {@link Frames#regular regular} loop as a {@link CountedLoop} again, whose count
   * comes from its bounds. Lanes that shared the one then share the other, and the same passes
   * apply.
   */
  private void reverseCounted(CountedLoop counted) {
    Instruction old = counted.loop();
    List<Value> carried = old.body().parameters();
    Map<Value, Value> seeds = new HashMap<>();
    for (int r = 0; r < old.results().size(); r++) {
      if (adjoints.containsKey(old.results().get(r))) {
        seeds.merge(Loop.exitValues(old).get(r), adjoint(old.results().get(r)), b::add);
      }
    }
    Value trips = counted.trips(b, primal(counted.start()), primal(counted.limit()));
    Value count = b.cast(Scalar.I32, b.binary(Op.Binary.MAX, trips, trips.like(0)));
    Map<Value, Value> outer = adjoints;
    Map<Value, Value> found = new LinkedHashMap<>();
    adjoints = found;
    Value before = top;
    Value below = b.add(top, -frames.words(old));

    Loop loop = b.loop();
    Value number = loop.carry(b.add(count, -1));
    Value start = frames.pushes(old) ? loop.carry(below) : before;
    top = start;
    Map<Integer, Value> later = new LinkedHashMap<>();
    for (int p = 0; p < carried.size(); p++) {
      if (dependence.varies(carried.get(p))) {
        later.put(p, loop.carry(seeds.getOrDefault(carried.get(p), carried.get(p).like(0))));
      }
    }
    b.effect(Op.Signal.POLL);
    Value test = b.compare(Op.Compare.LESS_EQUAL, Value.i32(0), number);
    Branch working = b.branch(test);
    again(old, number, counted.test());
    later.forEach((p, seed) -> add(Loop.nextValues(old).get(p), seed));
    reverse(old.body());
    Map<Value, Value> next = new LinkedHashMap<>();
    next.put(number, b.add(number, -1));
    later.forEach((p, seed) -> next.put(seed, adjoint(carried.get(p))));
    if (frames.pushes(old)) {
      next.put(start, top);
    }
    Map<Value, Value> totals = new LinkedHashMap<>();
    found.forEach(
        (value, adjoint) -> {
          if (!frames.isWithin(value, old.body())) {
            Value total = loop.carry(value.like(0));
            totals.put(value, total);
            next.put(total, b.add(total, adjoint));
          }
        });
    working.otherwise();
    working.join();
    next.forEach(
        (value, after) ->
            loop.next(value, after.equals(value) ? value : working.merge(after, null)));
    loop.end(test);

    top = frames.pushes(old) ? loop.export(start) : before;
    adjoints = outer;
    later.forEach((p, seed) -> add(old.operand(p), loop.export(seed)));
    totals.forEach((value, total) -> add(value, loop.export(total)));
  }
}
