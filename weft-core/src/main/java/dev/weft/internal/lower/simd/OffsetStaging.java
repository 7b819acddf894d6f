package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Has the gathers of a vectorised kernel take each lane's offset from memory, on a machine that
 * gathers lane by lane. A load is cheaper than taking a lane out of a register, unless it has to
 * wait for a store. So this is for runs of gathers, whose offsets are all stored as soon as they
 * are known.
 *
 * <pre>
 * a = x[p]; b = x[p + s]; c = x[p + t]
 *   =>  m = (p, p + s, p + t); a = x[m[0]]; b = x[m[1]]; c = x[m[2]]
 * </pre>
 */
public final class OffsetStaging extends Rewriter {
  private static final int SHORTEST_RUN = 3;

  /** A gather's offsets as some integers times a constant. */
  private record Offsets(Value indices, long scale) {
    static Offsets of(Value offset) {
      boolean scaled = offset.isA(Op.Binary.MUL) && offset.operand(1).isConstant();
      Value wide = scaled ? offset.operand(0) : offset;
      boolean widened =
          wide.isA(new Op.Convert(Op.Conversion.INDEX, Scalar.I64))
              && wide.operand(0).scalar() == Scalar.I32;
      return new Offsets(widened ? wide.operand(0) : wide, scaled ? offset.operand(1).bits() : 1);
    }
  }

  private final ScratchSpace scratch;
  private final boolean hasQuickGathers;

  /** The indices to store before each instruction. */
  private final Map<Instruction, List<Value>> runs = new HashMap<>();

  /** Where in the scratch memory each of those is. */
  private final Map<Value, Long> places = new HashMap<>();

  private final Set<Instruction> indirect = new HashSet<>();
  private final Set<Instruction> early = new HashSet<>();

  private OffsetStaging(ScratchSpace scratch, boolean hasQuickGathers) {
    super(new Builder());
    this.scratch = scratch;
    this.hasQuickGathers = hasQuickGathers;
  }

  /** Takes whether the machine has a quick instruction that gathers one scalar for each lane. */
  public static Function run(Function kernel, ScratchSpace scratch, boolean hasQuickGathers) {
    var pass = new OffsetStaging(scratch, hasQuickGathers);
    pass.plan(kernel.body());
    return pass.indirect.isEmpty() ? kernel : pass.copy(kernel);
  }

  private boolean goesByLanes(Instruction instruction) {
    return instruction.op() instanceof Op.VectorLoad load
        && instruction.operand(1).type().isVector()
        && instruction.operand(2).is(1)
        && (!hasQuickGathers || (load.count() > 1 && load.scalar().bytes() == 4));
  }

  private void plan(Region region) {
    // The position from which each value of the region could be computed.
    Map<Value, Integer> ready = new HashMap<>();
    Map<Integer, List<Instruction>> gathers = new LinkedHashMap<>();
    List<Instruction> all = region.instructions();
    for (int at = 0; at < all.size(); at++) {
      Instruction each = all.get(at);
      each.regions().forEach(this::plan);
      int from = each.op() instanceof Op.Pure ? 0 : at + 1;
      for (Value operand : each.operands()) {
        from = Math.max(from, ready.getOrDefault(operand, 0));
      }
      for (Value result : each.results()) {
        ready.put(result, from);
      }
      if (goesByLanes(each) && indices(each).region() == region) {
        gathers
            .computeIfAbsent(ready.getOrDefault(indices(each), 0), _ -> new ArrayList<>())
            .add(each);
      }
    }
    gathers.forEach((from, run) -> planRun(all.get(from), run));
  }

  private void planRun(Instruction start, List<Instruction> gathers) {
    List<Value> run = gathers.stream().map(OffsetStaging::indices).distinct().toList();
    if (run.size() >= SHORTEST_RUN) {
      runs.put(start, run);
      indirect.addAll(gathers);
    }
  }

  private static Value indices(Instruction gather) {
    return Offsets.of(gather.operand(1)).indices();
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    runs.getOrDefault(instruction, List.of()).forEach(each -> stage(each, instruction.region()));
    return indirect.contains(instruction) ? load(instruction) : super.rewrite(instruction);
  }

  private void stage(Value indices, Region region) {
    compute(indices, region);
    Type type = indices.type();
    long place = scratch.take((long) type.lanes() * type.scalar().bytes());
    places.put(indices, place);
    b.effect(
        new Op.VectorStore(place, type.scalar().bytes(), false),
        ScratchSpace.address(b, 0),
        Value.i64(0),
        Value.constant(type.with(Scalar.BOOL), 1),
        get(indices));
  }

  /** Copies the arithmetic that a value comes from. The builder finds it again in its old place. */
  private void compute(Value value, Region region) {
    if (value.definition() instanceof Instruction definition
        && definition.region() == region
        && definition.op() instanceof Op.Pure
        && early.add(definition)) {
      definition.operands().forEach(operand -> compute(operand, region));
      bind(definition.results(), super.rewrite(definition));
    }
  }

  private List<Value> load(Instruction gather) {
    var load = (Op.VectorLoad) gather.op();
    Offsets offsets = Offsets.of(gather.operand(1));
    Value indices = offsets.indices();
    Value list = ScratchSpace.address(b, Objects.requireNonNull(places.get(indices)));
    return b.emit(
        new Op.IndirectLoad(
            load.scalar(), load.count(), load.displacement(), indices.type(), offsets.scale()),
        List.of(get(gather.operand(0)), list));
  }
}
