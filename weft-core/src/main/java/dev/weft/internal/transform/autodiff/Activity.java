package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values, local arrays and slots that <em>vary</em> with the watched fields.
 *
 * <p>A comparison, a cast to an integer and a floor are constant between their jumps, so their
 * results do not vary. What is computed from a varying number's bits is <em>lost</em>: it may steer
 * a branch or be an index, but storing it is refused.
 */
final class Activity {
  private final Hazards accesses;
  private final Set<Slot> before;
  private final Set<Integer> resultSites;

  /** Values and local arrays, and the slots that are given varying values. */
  private final Set<Object> varying = new HashSet<>();

  private final Map<Object, Refusal> lost = new HashMap<>();
  private final List<Refusal> refusals = new ArrayList<>();

  /**
   * Analyses a program for the slots that vary before it runs.
   *
   * @param resultSites the sites of the checks that return a query's result
   */
  Activity(Program program, Hazards accesses, Set<Slot> before, Set<Integer> resultSites) {
    this.accesses = accesses;
    this.before = before;
    this.resultSites = resultSites;
    Region body = program.iteration().body();
    for (int known = -1; known != varying.size() + lost.size(); ) {
      known = varying.size() + lost.size();
      spread(body);
    }
    body.forEachNested(this::judge);
  }

  boolean varies(Value value) {
    return varying.contains(value);
  }

  boolean varies(FieldOp.Local array) {
    return varying.contains(array);
  }

  /** Whether a slot varies before, during or after the launch. */
  boolean varies(Slot slot) {
    return before.contains(slot) || varying.contains(slot);
  }

  /** Whether the launch puts varying values in a slot. */
  boolean feeds(Slot slot) {
    return varying.contains(slot);
  }

  @Nullable Refusal refusal() {
    return refusals.isEmpty() ? null : refusals.getFirst();
  }

  /** Whether an instruction, without those nested in it, changes any derivative in a tree. */
  boolean changesDerivatives(Instruction instruction) {
    return switch (instruction.op()) {
      case FieldOp.Deactivate(var place) ->
          Parts.sparseSlots(place.node(), false).stream().anyMatch(this::varies);
      case CellOp op when adds(op) -> Hazards.values(instruction).stream().anyMatch(this::varies);
      case CellOp op -> !op.isQuery() && op.slots().stream().anyMatch(this::varies);
      default -> false;
    };
  }

  /** The slots of an access that have derivatives, and the value that each gives or takes. */
  record Traffic(List<Slot> slots, List<Value> values) {}

  /** Of a read, it takes the results that pass a test. */
  Traffic traffic(Instruction access, Predicate<Value> wanted) {
    var op = (CellOp) access.op();
    boolean reads = op instanceof FieldOp.Read;
    var traffic = new Traffic(new ArrayList<>(), new ArrayList<>());
    for (int s = 0; s < op.slots().size(); s++) {
      Value value = (reads ? access.results() : Hazards.values(access)).get(s);
      if (reads ? wanted.test(value) : varies(op.slots().get(s))) {
        traffic.slots.add(op.slots().get(s));
        traffic.values.add(value);
      }
    }
    return traffic;
  }

  static boolean adds(Op op) {
    return op instanceof FieldOp.Add
        || (op instanceof FieldOp.Update update && update.how() == Combiner.ADD);
  }

  private void spread(Region region) {
    for (Instruction instruction : region.instructions()) {
      Hint hint = Hint.of(instruction.op());
      if (hint != null) {
        hint(hint, instruction);
        continue;
      }
      switch (instruction.op()) {
        case Op.Compare _ -> {}
        case Op.Pure op -> pure(op, instruction);
        case Op.Control _ -> control(instruction);
        case FieldOp.LocalLoad(var array) -> flow(array, instruction.result());
        case FieldOp.LocalStore(var array) -> flow(instruction.operand(1), array);
        case CellOp op -> cell(op, instruction);
        default -> {}
      }
    }
  }

  private void hint(Hint hint, Instruction instruction) {
    Value value = instruction.operand(0);
    Value other = instruction.operand(1);
    switch (hint) {
      case ALONG -> {
        lose(value, instruction.result());
        flow(other, instruction.result());
      }
      case NUDGED, STEEP, POWER -> flow(value, instruction.result());
      case CONSTANT -> {}
      case BITS, PACKED -> {
        lose(value, instruction.result());
        if (varies(value)) {
          int site = (int) other.bits();
          lost.putIfAbsent(
              instruction.result(), hint == Hint.BITS ? Refusal.bits(site) : Refusal.packed(site));
        }
      }
    }
  }

  private void pure(Op.Pure op, Instruction instruction) {
    Value result = instruction.result();
    boolean smooth =
        result.scalar().isFloat()
            && op != Op.Unary.FLOOR
            && op != Op.Unary.CEIL
            && op != Op.Unary.RINT;
    for (Value operand : instruction.operands()) {
      if (smooth) {
        flow(operand, result);
      } else {
        lose(operand, result);
      }
    }
  }

  private void control(Instruction instruction) {
    if (instruction.op() == Op.Control.LOOP) {
      List<Value> carried = instruction.body().parameters();
      flowEach(instruction.operands(), carried);
      spread(instruction.body());
      flowEach(Loop.nextValues(instruction), carried);
      flowEach(Loop.exitValues(instruction), instruction.results());
      return;
    }
    for (Region arm : instruction.regions()) {
      spread(arm);
      flowEach(arm.yields(), instruction.results());
    }
  }

  private void cell(CellOp op, Instruction instruction) {
    List<Value> values = Hazards.values(instruction);
    for (int s = 0; s < op.slots().size(); s++) {
      Slot slot = op.slots().get(s);
      if (!op.isQuery() && !(op instanceof FieldOp.Read) && varies(values.get(s))) {
        varying.add(slot);
      }
      if (op instanceof FieldOp.Read read && !read.atomic()) {
        if (before.contains(slot) || (feeds(slot) && accesses.isStale(instruction))) {
          varying.add(instruction.results().get(s));
        }
      } else if ((op instanceof FieldOp.Read || op instanceof FieldOp.Update) && varies(slot)) {
        lost.putIfAbsent(instruction.results().get(s), Refusal.atomic(op.place().site()));
      }
    }
  }

  private void flowEach(List<Value> from, List<Value> to) {
    for (int v = 0; v < from.size(); v++) {
      flow(from.get(v), to.get(v));
    }
  }

  private void flow(Object from, Object to) {
    if (varying.contains(from)) {
      varying.add(to);
    }
    lose(from, to);
  }

  private void lose(Object from, Object to) {
    Refusal why = lost.get(from);
    if (why != null) {
      lost.putIfAbsent(to, why);
    }
  }

  private void judge(Instruction instruction) {
    List<Value> operands = instruction.operands();
    switch (instruction.op()) {
      case CellOp op -> {
        refuseLost(Hazards.values(instruction));
        judge(op, instruction);
      }
      case Op.Store store ->
          refuseLeak(
              operands.subList(2, operands.size()),
              store.site(),
              "A value that this kernel stores in a captured array");
      case FieldOp.Contribute _ -> refuseLeak(operands, -1, "The result of this sum, min or max");
      case Op.Check check when resultSites.contains(check.site()) ->
          refuseLeak(operands, -1, "The result of this kernel");
      default -> {}
    }
  }

  private void judge(CellOp op, Instruction instruction) {
    int site = op.place().site();
    boolean given = Hazards.values(instruction).stream().anyMatch(this::varies);
    List<Slot> slots = op.slots().stream().filter(this::varies).toList();
    if (given && op.place().tree().isWrapped()) {
      refusals.add(Refusal.leak(site, "A value that this kernel stores in wrapped memory"));
    } else if (op instanceof FieldOp.Swap && (given || !slots.isEmpty())) {
      refusals.add(Refusal.atomic(site));
    } else if (op instanceof FieldOp.Update update && !adds(update)) {
      for (Slot slot : slots) {
        if (accesses.any(slot, o -> !(o instanceof FieldOp.Update u && u.how() == update.how()))) {
          refusals.add(Refusal.mixedExtremes(site));
        }
      }
    }
  }

  private void refuseLeak(List<Value> values, int site, String route) {
    refuseLost(values);
    if (values.stream().anyMatch(this::varies)) {
      refusals.add(Refusal.leak(site, route));
    }
  }

  private void refuseLost(List<Value> values) {
    for (Value value : values) {
      Refusal why = lost.get(value);
      if (why != null) {
        refusals.add(why);
      }
    }
  }
}
