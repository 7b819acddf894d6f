package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Copies some code as it is within the stretch of its {@link InteriorCode}. */
final class InteriorCopy extends Rewriter {
  private final InteriorCode interior;
  private final EdgeTests edges;
  private final IndexAnalysis indices;
  private final Map<Value, Value> replacements = new HashMap<>();
  private final Map<Instruction, List<Value>> registers = new HashMap<>();
  private final Set<Region> rebuilt = new HashSet<>();
  private final Set<Instruction> omitted = new HashSet<>();
  private boolean omitsStores;

  InteriorCopy(InteriorCode interior, InteriorCode.Context context, EdgeTests edges) {
    super(context.b(), context.outside());
    this.interior = interior;
    this.edges = edges;
    indices = context.indices();
  }

  /** Where a loop counts from. A window counts from zero, so that all lanes leave it together. */
  Value start(CountedLoop loop) {
    return interior.window(loop.loop()) != null ? Value.i32(0) : get(loop.start());
  }

  Value limit(CountedLoop loop) {
    EdgeTests.Window window = interior.window(loop.loop());
    return window != null ? window.span() : get(loop.limit());
  }

  /**
   * Binds a loop's counter, given one that goes from {@link #start} to {@link #limit}, and says how
   * its test comes out.
   */
  void bindCounter(CountedLoop loop, Value count, boolean works) {
    EdgeTests.Window window = interior.window(loop.loop());
    bind(loop.counter(), window == null ? count : b.add(get(loop.start()), count));
    if (window != null) {
      bind(window.offset(), count);
    }
    replace(loop.test(), Value.of(works));
    rebuilt.add(loop.loop().body());
  }

  /** Has a value of a loop become another, in place of a copy of its instruction. */
  void replace(Value old, Value replacement) {
    replacements.put(old, replacement);
  }

  /** Leaves out some effects, which the caller builds in another way. */
  void omit(List<Instruction> effects) {
    omitted.addAll(effects);
  }

  void omitStores(boolean omits) {
    omitsStores = omits;
  }

  /**
   * Whether an instruction is left out, as the poll of a loop that somebody else is building is.
   */
  boolean skips(Instruction instruction) {
    return instruction.op() == Op.Signal.POLL
        ? rebuilt.contains(instruction.region())
        : omitted.contains(instruction) || (omitsStores && instruction.op() instanceof Op.Store);
  }

  /** Builds the loads of the places that a loop keeps in registers, and gives all their scalars. */
  List<Value> load(CountedLoop loop) {
    return interior.heldCells(loop).stream()
        .flatMap(cell -> cell.load(b, this::invariant).stream())
        .toList();
  }

  /** Says what those registers hold at the start of an iteration. */
  void hold(CountedLoop loop, List<Value> scalars) {
    Iterator<Value> next = scalars.iterator();
    for (HeldCell cell : interior.heldCells(loop)) {
      List<Value> register = new ArrayList<>();
      cell.types().forEach(_ -> register.add(next.next()));
      cell.accesses().forEach(access -> registers.put(access, register));
    }
  }

  /** What they hold now. */
  List<Value> held(CountedLoop loop) {
    return interior.heldCells(loop).stream().flatMap(cell -> register(cell).stream()).toList();
  }

  /** Builds the stores of what they hold now. */
  void store(CountedLoop loop) {
    interior.heldCells(loop).forEach(cell -> cell.store(b, this::invariant, register(cell)));
  }

  List<Type> heldTypes(CountedLoop loop) {
    return interior.heldCells(loop).stream().flatMap(cell -> cell.types().stream()).toList();
  }

  private List<Value> register(HeldCell cell) {
    return Objects.requireNonNull(registers.get(cell.accesses().getFirst()));
  }

  private Value invariant(Value old) {
    return Objects.requireNonNullElseGet(edges.free(old), () -> get(old));
  }

  /** The condition of a check or a branch, without the parts that need no test. */
  Value condition(Instruction instruction) {
    Set<Value> known = interior.proven(instruction);
    if (known == null) {
      return get(instruction.operand(0));
    }
    boolean usual =
        !Boolean.FALSE.equals(
            instruction.op() instanceof Op.Check ? null : Expectations.usualArm(instruction));
    Value[] left = {Value.TRUE};
    Expectations.forEachPart(
        instruction.operand(0),
        usual,
        (part, holds) ->
            left[0] =
                known.contains(part) ? left[0] : b.and(left[0], interior.truth(get(part), holds)));
    return interior.truth(left[0], usual);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Value simpler =
        instruction.results().size() == 1
            ? replacements.getOrDefault(
                instruction.result(), edges.simplified(instruction.result(), this::get))
            : null;
    List<Value> register = registers.get(instruction);
    if (simpler != null) {
      return List.of(simpler);
    } else if (skips(instruction)) {
      return List.of();
    } else if (register != null) {
      if (instruction.op() instanceof Op.Store) {
        Collections.copy(
            register, get(instruction.operands().subList(2, instruction.operands().size())));
      }
      return List.copyOf(register.subList(0, instruction.results().size()));
    } else if (instruction.op() == Op.Control.LOOP
        && indices.counted(instruction) instanceof CountedLoop loop
        && (interior.window(instruction) != null || !interior.heldCells(loop).isEmpty())) {
      new Jam(b, indices, List.of(this)).loop(loop);
      return get(instruction.results());
    } else if (instruction.op() instanceof Op.Check) {
      List<Value> operands = get(instruction.operands());
      operands.set(0, condition(instruction));
      return b.emit(instruction.op(), operands);
    } else if (instruction.op() == Op.Control.IF) {
      return b.choose(
          condition(instruction),
          () -> inline(instruction.body()),
          () -> inline(instruction.regions().get(1)));
    }
    return super.rewrite(instruction);
  }
}
