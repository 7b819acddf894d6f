package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.transform.BlockStencil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Has a probe activate each block of a {@link BlockStencil} once, in a loop at its end. An
 * activation itself only marks the corner that it lies in, so the code that takes a block is there
 * once.
 *
 * <pre>
 * activate(c); activate(c + 1); activate(c + 2)  =>  mark; mark; mark; for each marked corner: activate
 * </pre>
 */
final class Batching extends Rewriter {
  private static final int FIRST_VARIABLE = 1 << 19;

  /** A bit for each corner that is needed, and the lowest index. */
  private record Marks(
      FieldOp.Activate activate, Variables.Variable corners, List<Variables.Variable> low) {}

  private final Map<Instruction, BlockStencil> footprints;
  private final Map<BlockStencil, Marks> marks = new LinkedHashMap<>();

  private final Set<BlockStencil> begun = new HashSet<>();

  private Batching(Region body) {
    super(new Builder());
    footprints = new HashMap<>(BlockStencil.find(body, new IndexAnalysis(body)));
    footprints
        .keySet()
        .removeIf(
            access ->
                !(access.op() instanceof FieldOp.Activate activate)
                    || activate.place().node().rank() > 5);
    // In a loop, the index would change before its blocks were made.
    body.forEachNested(
        instruction -> {
          if (instruction.op() == Op.Control.LOOP) {
            instruction.body().forEachNested(footprints::remove);
          }
        });
  }

  static Function run(Function probe) {
    var pass = new Batching(probe.body());
    if (pass.footprints.isEmpty()) {
      return probe;
    }
    Builder b = pass.b;
    probe
        .body()
        .parameters()
        .forEach(parameter -> pass.bind(parameter, b.parameter(parameter.type())));
    var variables = new Variables(b, FIRST_VARIABLE);
    probe
        .body()
        .forEachNested(
            instruction -> {
              BlockStencil footprint = pass.footprints.get(instruction);
              if (footprint != null) {
                pass.marks.computeIfAbsent(
                    footprint,
                    _ ->
                        new Marks(
                            (FieldOp.Activate) instruction.op(),
                            variables.create(Value.i32(0)),
                            instruction.operands().stream()
                                .map(_ -> variables.create(Value.i32(0)))
                                .toList()));
              }
            });
    // What was marked before a failed check is activated all the same.
    b.faultScope(() -> pass.inline(probe.body()));
    pass.marks.forEach(pass::activate);
    return b.finish(probe.name(), List.of());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    BlockStencil footprint = footprints.get(instruction);
    if (footprint == null) {
      return super.rewrite(instruction);
    }
    Marks own = Objects.requireNonNull(marks.get(footprint));
    boolean first = begun.add(footprint);
    Value corner = Value.i32(1);
    for (int axis = 0; axis < own.low().size(); axis++) {
      Value low = b.add(footprint.centre(axis).build(b, this::get), footprint.least(axis));
      Value index = get(instruction.operand(axis));
      Value size = Value.i32(BlockStencil.blockSize(own.activate().place().node(), axis));
      Value inLow =
          b.compare(
              Op.Compare.LESS_EQUAL,
              b.sub(index, low),
              b.binary(Op.Binary.UNSIGNED_REM, index, size));
      corner = b.select(inLow, corner, b.mul(corner, 1L << (1 << axis)));
      if (first) {
        own.low().get(axis).set(low);
      }
    }
    own.corners().set(b.or(own.corners().get(), corner));
    return List.of();
  }

  private void activate(BlockStencil footprint, Marks own) {
    Value all = own.corners().get();
    b.when(
        b.nonZero(all),
        () -> {
          Loop loop = b.loop();
          Value left = loop.carry(all);
          Value corner = b.unary(Op.Unary.TRAILING_ZEROS, left);
          List<Value> index = new ArrayList<>();
          for (int axis = 0; axis < own.low().size(); axis++) {
            index.add(
                b.add(
                    own.low().get(axis).get(),
                    b.mul(b.and(b.shiftRight(corner, axis), Value.i32(1)), footprint.span(axis))));
          }
          var _ = b.emit(own.activate(), index);
          Value rest = b.and(left, b.add(left, -1));
          loop.next(left, rest);
          loop.end(b.nonZero(rest));
        });
  }
}
