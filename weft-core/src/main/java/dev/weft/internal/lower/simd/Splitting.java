package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Aliasing;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.transform.Schedule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Splits each parallel for of a lowered kernel into whole vectors of its {@link InteriorCode},
 * which need no masks and few checks, and single vectors of the body as it was, for the rest. A
 * parallel for that would do nothing, as on a boundary's row, is skipped:
 *
 * <pre>
 * parallel for n in [0, 1024) { if (n > 0) y[n] = x[checked n - 1] }
 *   =>  [0, 16) as it was;  whole [16, 1024) { y[n] = x[n - 1] }
 * </pre>
 *
 * <p>If the schedule has a block of several vectors or rows, the interior is first covered with
 * such blocks, each a {@link Jam}. A long row starts with a part of a vector, for {@link
 * Alignment}. Afterwards no parallel for has rows.
 */
public final class Splitting extends Rewriter {
  /** A larger body is built once, since its masks and checks cost less than compiling it again. */
  private static final int LARGEST_SPLIT = 3000;

  private final Schedule schedule;
  private final int lanes;
  private final InteriorCode.Context context;

  private Splitting(Function kernel, Schedule schedule, Aliasing aliasing) {
    super(new Builder());
    this.schedule = schedule;
    lanes = schedule.lanes();
    context =
        new InteriorCode.Context(
            b, this, new IndexAnalysis(kernel.body()), aliasing, schedule.isDense());
  }

  public static Function run(Function kernel, Schedule schedule, Aliasing aliasing) {
    return schedule.lanes() > 1 && kernel.body().contains(Splitting::splits)
        ? new Splitting(kernel, schedule, aliasing).copy(kernel)
        : kernel;
  }

  private static boolean splits(Instruction instruction) {
    return instruction.op() == Op.Control.PARALLEL_FOR
        && (hasRows(instruction) || instruction.body().size() <= LARGEST_SPLIT);
  }

  private static boolean hasRows(Instruction parallelFor) {
    return parallelFor.operands().size() > 2;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!splits(instruction)) {
      return super.rewrite(instruction);
    }
    Region body = instruction.body();
    Value from = get(instruction.operand(0));
    Value to = get(instruction.operand(1));
    Value rows = hasRows(instruction) ? get(instruction.operand(2)) : Value.i32(1);
    b.when(
        b.and(b.less(from, to), guard(body, new HashSet<>())),
        () -> {
          if (hasRows(instruction) || (schedule.vectors() > 1 && schedule.rows() == 1)) {
            blocks(body, from, to, rows);
          } else {
            row(body, from, to, Value.i32(0));
          }
        });
    return List.of();
  }

  /** A condition from outside a body, without which it does nothing. */
  private Value guard(Region body, Set<Region> inside) {
    inside.add(body);
    List<Instruction> effects = body.instructions().stream().filter(Splitting::hasEffect).toList();
    if (effects.size() != 1 || effects.getFirst().op() != Op.Control.IF) {
      return Value.TRUE;
    }
    Instruction branch = effects.getFirst();
    boolean first = branch.body().contains(Splitting::hasEffect);
    if (first && branch.regions().get(1).contains(Splitting::hasEffect)) {
      return Value.TRUE;
    }
    List<Value> parts = new ArrayList<>();
    Expectations.forEachPart(
        branch.operand(0),
        first,
        (part, holds) -> {
          if (!inside.contains(part.region())) {
            parts.add(holds ? get(part) : b.not(get(part)));
          }
        });
    parts.add(guard(branch.regions().get(first ? 0 : 1), inside));
    return parts.stream().reduce(Value.TRUE, b::and);
  }

  private static boolean hasEffect(Instruction instruction) {
    return !instruction.op().isRemovable();
  }

  private void blocks(Region body, Value from, Value to, Value rows) {
    int width = schedule.vectors() * lanes;
    Value firstLead = lead(body, from, to, Value.i32(0));
    Loop loop = b.loop();
    Value start = loop.carry(from);
    Value lead = firstLead.is(0) ? firstLead : loop.carry(firstLead);
    var stretch = new Stretch(b, start);
    stretch.require(b.equal(rows, Value.i32(schedule.rows())));
    List<InteriorCode> interiors =
        IntStream.range(0, schedule.rows())
            .mapToObj(
                r -> InteriorCode.ofRow(context, body, Value.i32(r), schedule.rows() > 1, stretch))
            .toList();
    Value whole =
        b.select(b.nonZero(lead), Value.i32(0), b.and(stretch.length(to), Value.i32(-width)));
    Value left = b.sub(to, start);
    Value hasRoom = b.and(stretch.required(), b.less(Value.i32(width + lanes - 1), left));
    Value taken =
        b.select(
            b.nonZero(whole),
            whole,
            b.select(hasRoom, b.select(b.nonZero(lead), lead, Value.i32(lanes)), left));
    Value end = b.add(start, taken);
    b.either(
        b.nonZero(whole),
        () -> {
          b.assume(stretch.required());
          Loop steps = b.loop();
          Value first = steps.carry(start);
          block(body, first, interiors);
          steps.next(first, b.add(first, width));
          steps.end(b.less(b.add(first, width), end));
        },
        () -> {
          if (rows.is(1)) {
            row(body, start, end, Value.i32(0));
          } else {
            b.count(Value.i32(0), rows, row -> row(body, start, end, row));
          }
        });
    loop.next(start, end);
    if (loop.carries(lead)) {
      loop.next(lead, Value.i32(0));
    }
    loop.end(b.less(end, to));
  }

  private Value lead(Region body, Value from, Value to, Value row) {
    List<Value> first = List.of(from, Value.i32(0), row).subList(0, body.parameters().size());
    return Alignment.lead(b, this, body, first, to, lanes);
  }

  private void block(Region body, Value first, List<InteriorCode> rows) {
    b.parallelFor(
        Op.Control.UNMASKED_FOR,
        Value.i32(0),
        Value.i32(lanes),
        (own, lane) -> {
          List<InteriorCopy> copies = new ArrayList<>();
          for (int r = 0; r < rows.size(); r++) {
            for (int v = 0; v < schedule.vectors(); v++) {
              Value number = b.add(b.add(first, own), (long) v * lanes);
              copies.add(rows.get(r).copy());
              copies.getLast().bind(body.parameters(), List.of(number, lane, Value.i32(r)));
            }
          }
          var _ = new Jam(b, context.indices(), copies).inline(body);
        });
  }

  private void row(Region body, Value from, Value to, Value row) {
    Value firstLead = lead(body, from, to, row);
    Loop loop = b.loop();
    Value start = loop.carry(from);
    Value lead = firstLead.is(0) ? firstLead : loop.carry(firstLead);
    var stretch = new Stretch(b, start);
    InteriorCode interior = InteriorCode.ofRow(context, body, row, false, stretch);
    Value whole =
        b.select(b.nonZero(lead), Value.i32(0), b.and(stretch.length(to), Value.i32(-lanes)));
    Value taken =
        b.select(
            b.nonZero(whole),
            whole,
            b.select(
                b.nonZero(lead),
                lead,
                b.binary(Op.Binary.MIN, b.sub(to, start), Value.i32(lanes))));
    Value end = b.add(start, taken);
    b.either(
        b.nonZero(whole),
        () -> {
          b.assume(stretch.required());
          parallelFor(Op.Control.UNMASKED_FOR, body, start, end, row, interior.copy());
        },
        () -> parallelFor(Op.Control.PARALLEL_FOR, body, start, end, row, new Rewriter(b, this)));
    loop.next(start, end);
    if (loop.carries(lead)) {
      loop.next(lead, Value.i32(0));
    }
    loop.end(b.less(end, to));
  }

  private void parallelFor(
      Op.Control kind, Region body, Value from, Value to, Value row, Rewriter copy) {
    b.parallelFor(
        kind,
        from,
        to,
        (own, lane) -> {
          copy.bind(body.parameters(), List.of(own, lane, row));
          var _ = copy.inline(body);
        });
  }
}
