package dev.weft.internal.analysis;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What every {@link Footprint} of a program has in common: its accesses and checks, and the
 * arguments that those depend on. It needs a program that has been forwarded, and a large stack.
 */
public final class Survey {
  /** One of the fields that are placed in a node. */
  record Placed(TreeRef tree, NodeLayout node, int position) {
    List<Slot> slots() {
      return node.fields().get(position).slots();
    }
  }

  final Program program;
  final IndexAnalysis indices;
  final Map<Placed, List<Access>> accesses = new LinkedHashMap<>();
  final List<Instruction> checks = new ArrayList<>();
  final Set<Value> invariant = new HashSet<>();

  /** The arguments that its checks, indices and loops depend on. */
  final BitSet relevant = new BitSet();

  /** Those of them that are sizes and origins. */
  final BitSet structural = new BitSet();

  /** Those that are arrays from which it reads ints, unless it may write any array. */
  final BitSet tables = new BitSet();

  /** What holds in every launch. */
  @Nullable Obstacle obstacle;

  private final Set<Value> opaque = new HashSet<>();
  private final Set<Value> followed = new HashSet<>();
  private final Map<Access, List<Polynomial>> shifts = new HashMap<>();
  private final Map<Value, Set<Value>> variables = new HashMap<>();

  public Survey(Program program) {
    this.program = program;
    var effects = new Effects(program);
    indices = effects.indices();
    Region body = program.iteration().body();
    body.forEachNested(this::classify);
    body.forEachNested(this::note);
    program.origins().forEach(structural::set);
    for (TreeRef tree : effects.trees()) {
      int first = tree.firstArgument();
      structural.set(first + TreeRef.SIZES, first + TreeRef.argumentCount(tree.layout()));
      meet(tree.isWrapped() ? Obstacle.HOST_MEMORY : null);
      meet(effects.keepsActivity(tree) ? null : Obstacle.CHANGES_ACTIVITY);
    }
    if (program.space() instanceof Program.Box(List<Integer> sizes)) {
      sizes.forEach(structural::set);
    }
    if (body.contains(each -> each.op() instanceof Op.Store)) {
      tables.clear();
    }
    relevant.or(structural);
    relevant.or(tables);
  }

  /** Whether an index comes from memory. */
  public boolean dependsOnData(Value index) {
    return variables(index).stream().anyMatch(this::isOpaque);
  }

  /** The axes of the loop that an index is computed from, other than through memory. */
  public List<Integer> axesOf(Value index) {
    List<Value> axes = program.iteration().body().parameters();
    return variables(index).stream().map(axes::indexOf).filter(axis -> axis >= 0).sorted().toList();
  }

  /** The arguments that {@link #spans} reads. */
  public int[] arguments() {
    BitSet unread = unread();
    return relevant.stream().filter(argument -> !unread.get(argument)).toArray();
  }

  private BitSet unread() {
    var unread = new BitSet();
    unread.set(Abi.RANDOM_KEY);
    program.arrays().arguments().forEach(unread::set);
    return unread;
  }

  /** The spans of a launch, whatever its arrays hold and its random numbers are. */
  public LaunchSpans spans(long[] words) {
    return new LaunchSpans(this, words.clone(), unread());
  }

  /** Keeps the obstacle that allows the least. */
  private void meet(@Nullable Obstacle found) {
    if (found != null && (obstacle == null || found.compareTo(obstacle) < 0)) {
      obstacle = found;
    }
  }

  /** Whether nothing is known of a value, since it comes from memory or from floats that do. */
  boolean isOpaque(Value value) {
    return opaque.contains(value);
  }

  private void classify(Instruction instruction) {
    List<Value> operands = instruction.operands();
    if (instruction.op() instanceof Op.Pure) {
      boolean hasFloats =
          instruction.result().scalar().isFloat()
              || operands.stream().anyMatch(each -> each.scalar().isFloat());
      if (hasFloats && operands.stream().anyMatch(this::isUnknownFloat)) {
        opaque.add(instruction.result());
      } else if (indices.isInvariant(instruction.result())) {
        invariant.add(instruction.result());
      }
    } else {
      instruction.results().stream()
          .filter(result -> instruction.op() != Op.Control.IF || result.scalar().isFloat())
          .forEach(opaque::add);
    }
  }

  private boolean isUnknownFloat(Value operand) {
    return isOpaque(operand)
        || (operand.scalar().isFloat() && operand.definition() == null && !operand.isConstant());
  }

  private void note(Instruction instruction) {
    switch (instruction.op()) {
      case Op.Pure _, Op.Signal _, FieldOp.LocalLoad _, FieldOp.LocalStore _ -> {}
      case FieldOp.PhaseStart _, FieldOp.LocalUpdate _, FieldOp.LocalSwap _ -> {}
      case Op.Control.IF -> {}
      case Op.Control.LOOP -> loop(instruction);
      case Op.Check _ -> {
        checks.add(instruction);
        follow(instruction, List.of(instruction.operand(0)));
      }
      case FieldOp.Read read when !read.atomic() -> access(instruction, read);
      case FieldOp.Write write when !write.atomic() -> access(instruction, write);
      case FieldOp.CellOp op -> {
        meet(op.isQuery() ? null : Obstacle.SHARED_UPDATES);
        follow(instruction, op.index(instruction));
      }
      case FieldOp.Contribute _ -> meet(Obstacle.REDUCES);
      case Op.Report _ -> meet(Obstacle.ANSWERS);
      case Op.Load load when load.order() != Op.Order.ATOMIC ->
          meet(isArray(instruction) ? null : Obstacle.OTHER_MEMORY);
      case Op.Store store when store.order() == Op.Order.PLAIN ->
          meet(isArray(instruction) ? Obstacle.HOST_MEMORY : Obstacle.OTHER_MEMORY);
      case Op.Memory _ -> meet(Obstacle.SHARED_UPDATES);
      default -> meet(Obstacle.OTHER_MEMORY);
    }
  }

  private boolean isArray(Instruction access) {
    return array(access) >= 0;
  }

  /** The argument that is the array behind an access, or else -1. */
  private int array(Instruction access) {
    return (Access.root(access.operand(0)).op() instanceof Op.Argument argument
            && program.arrays().arguments().contains(argument.number()))
        ? argument.number()
        : -1;
  }

  private int intArray(Value value) {
    return (value.definition() instanceof Instruction load
            && load.op() instanceof Op.Load
            && value.scalar() == Scalar.I32)
        ? array(load)
        : -1;
  }

  /** Which of the {@link #tables} a value is read from, or else -1. */
  int table(Value value) {
    int array = intArray(value);
    return (array >= 0 && tables.get(array)) ? array : -1;
  }

  private void loop(Instruction loop) {
    if (indices.counted(loop) instanceof CountedLoop counted) {
      follow(loop, List.of(counted.counter()));
    } else {
      meet(Obstacle.ENDLESS);
    }
  }

  private void access(Instruction instruction, FieldOp.CellOp op) {
    Access access = Objects.requireNonNull(Access.of(instruction));
    NodeLayout node = op.place().node();
    for (int position = 0; position < node.fields().size(); position++) {
      var field = new Placed(op.place().tree(), node, position);
      if (!Collections.disjoint(field.slots(), op.slots())) {
        accesses.computeIfAbsent(field, _ -> new ArrayList<>()).add(access);
      }
    }
    follow(instruction, access.address());
    List<Value> axes = program.iteration().body().parameters();
    if (axes.size() == node.rank()) {
      List<Polynomial> distances =
          IntStream.range(0, axes.size())
              .mapToObj(a -> indices.difference(access.address().get(a), axes.get(a)))
              .toList();
      if (distances.stream().flatMap(each -> each.atoms().stream()).allMatch(this::isOrigin)) {
        shifts.put(access, distances);
      }
    }
  }

  private boolean isOrigin(Value value) {
    return value.op() instanceof Op.Argument argument
        && program.origins().contains(argument.number());
  }

  /** An access's index less the iteration's own, if only origins are left in that. */
  @Nullable List<Polynomial> shift(Access access) {
    return shifts.get(access);
  }

  /** Marks the arguments behind some values, and behind the branches round an instruction. */
  private void follow(Instruction place, List<Value> values) {
    values.forEach(this::follow);
    for (Instruction outer = place; (outer = indices.parent(outer)) != null; ) {
      if (outer.op() == Op.Control.IF) {
        follow(outer.operand(0));
      }
    }
  }

  private void follow(Value value) {
    if (followed.add(value)) {
      if (value.op() instanceof Op.Argument argument) {
        relevant.set(argument.number());
      } else if (intArray(value) >= 0) {
        tables.set(intArray(value));
      }
      sources(value).forEach(this::follow);
    }
  }

  /** The values that a value's span is found from. */
  List<Value> sources(Value value) {
    Instruction definition = value.definition();
    if (definition == null) {
      return indices.countedBy(value) instanceof CountedLoop loop
          ? List.of(loop.start(), loop.limit())
          : List.of();
    } else if (isOpaque(value)) {
      return List.of();
    }
    List<Value> sources = new ArrayList<>(definition.operands());
    definition
        .regions()
        .forEach(arm -> sources.add(arm.yields().get(definition.results().indexOf(value))));
    return sources;
  }

  /** The indices, counters and data that a value depends on, and the numbers that it divides. */
  Set<Value> variables(Value root) {
    return variables.computeIfAbsent(root, this::findVariables);
  }

  private Set<Value> findVariables(Value root) {
    Set<Value> found = new LinkedHashSet<>();
    Set<Value> seen = new HashSet<>();
    for (Deque<Value> pending = new ArrayDeque<>(List.of(root)); !pending.isEmpty(); ) {
      Value value = pending.removeLast();
      if (value.region() == null || invariant.contains(value) || !seen.add(value)) {
        continue;
      }
      if (value.scalar() == Scalar.I32 && (value.definition() == null || isOpaque(value))) {
        found.add(value);
      } else if (value.isA(Op.Binary.REM) && value.scalar() == Scalar.I32) {
        found.add(value.operand(0));
      }
      pending.addAll(sources(value));
    }
    return found;
  }
}
