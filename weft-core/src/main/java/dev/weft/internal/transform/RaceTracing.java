package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.AccessKind;
import dev.weft.internal.analysis.Dependence;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.OutlinedPhase;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has a launch report each access to a place that its indices do not show to be private, so that
 * the host can find races. It needs a program whose updates are atomic already. Each {@link Phase}
 * is traced as a launch of its own as well, and becomes a plain loop.
 */
public final class RaceTracing extends Rewriter {
  /**
   * The site of its reports. The details are the number of a {@link Traced}, the bits that are
   * stored, the iteration's index, and the {@link #place}. Within a phase, the index is the group's
   * and then the phase's own.
   */
  public static final int SITE = -3;

  /** The site of the report that a group has come to a phase. The detail is the group's index. */
  public static final int PHASE_SITE = -5;

  /**
   * An access to one member: a slot, or null for a scalar of an array.
   *
   * @param inPhase whether it is traced for the races among the iterations of its phase
   * @param shared the group's array that it accesses, if any. Its offset then counts elements.
   */
  public record Traced(
      Instruction access,
      @Nullable Slot slot,
      AccessKind kind,
      boolean inPhase,
      FieldOp.@Nullable Local shared) {}

  private final Effects effects;
  private final Dependence dependence;
  private final Region body;
  private final @Nullable OutlinedPhase phase;
  private final List<Traced> traced;
  private final boolean hasArrayAtomics;
  private final Map<Access.Member, Value> mayRace = new HashMap<>();

  private RaceTracing(Program program, List<Traced> traced, @Nullable OutlinedPhase phase) {
    super(new Builder());
    this.phase = phase;
    this.traced = traced;
    body = program.iteration().body();
    effects = new Effects(program);
    dependence = new Dependence(b, program, effects.indices());
    hasArrayAtomics =
        body.contains(
            each ->
                each.op() instanceof Op.Memory
                    && Access.of(each) == null
                    && !each.op().isRemovable());
    body.forEachNested(
        each -> {
          if (Access.of(each) instanceof Access access) {
            access.members().forEach(member -> mayRace.computeIfAbsent(member, this::mayRace));
          }
        });
  }

  /** Adds the accesses that it reports to a list. */
  public static Function run(Program program, List<Traced> traced) {
    if (program.space() instanceof Program.Once) {
      return program.iteration();
    }
    Program plain = PlainPhases.run(program.hasPhases() ? tracePhases(program, traced) : program);
    return new RaceTracing(plain, traced, null).copy(plain.iteration());
  }

  private static Program tracePhases(Program program, List<Traced> traced) {
    Program shared = program.with(DeadCode.remove(PhaseSharing.run(program)));
    Value group = shared.iteration().body().parameters().getFirst();
    var pass =
        new Rewriter(new Builder()) {
          @Override
          protected List<Value> rewrite(Instruction instruction) {
            if (!(Phase.of(instruction) instanceof Phase phase)) {
              return super.rewrite(instruction);
            }
            var outlined = new OutlinedPhase(shared, phase);
            Program own = outlined.program();
            b.effect(new Op.Report(PHASE_SITE), get(group));
            outlined.inline(
                b, this::get, new RaceTracing(own, traced, outlined).copy(own.iteration()));
            return List.of();
          }
        };
    return shared.with(DeadCode.remove(pass.copy(shared.iteration())));
  }

  /** Where an access is: a cell's index, or an array's base and an offset in it. */
  public static List<Value> place(Instruction access) {
    return access.op() instanceof FieldOp.CellOp op
        ? op.index(access)
        : access.operands().subList(0, access.op() instanceof Op.Memory ? 2 : 0);
  }

  private Value mayRace(Access.Member member) {
    List<Access> all = effects.accesses(member);
    Set<AccessKind> kinds =
        all.stream().map(access -> kind(access.instruction())).collect(Collectors.toSet());
    if (member instanceof Access.OfArrays && hasArrayAtomics) {
      return Value.TRUE;
    }
    return kinds.stream().anyMatch(one -> kinds.stream().anyMatch(one::conflictsWith))
        ? b.not(dependence.arePrivate(all))
        : Value.FALSE;
  }

  private static AccessKind kind(Instruction access) {
    return switch (access.op()) {
      case FieldOp.Read read -> read.atomic() ? AccessKind.ATOMIC_READ : AccessKind.READ;
      case Op.Load load ->
          load.order() == Op.Order.ATOMIC ? AccessKind.ATOMIC_READ : AccessKind.READ;
      case FieldOp.Write write -> write.atomic() ? AccessKind.UPDATE : AccessKind.WRITE;
      case Op.Store _ -> AccessKind.WRITE;
      default -> AccessKind.UPDATE;
    };
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Access access = Access.of(instruction);
    if (instruction.location() == Instruction.NOWHERE
        || instruction.op() instanceof FieldOp.Append) {
      return super.rewrite(instruction);
    } else if (access != null) {
      for (int m = 0; m < access.members().size(); m++) {
        Access.Member member = access.members().get(m);
        Value stored = access.isStore() ? get(access.values().get(m)) : Value.i32(0);
        b.when(
            Objects.requireNonNull(mayRace.get(member)),
            () ->
                report(
                    instruction,
                    member instanceof Access.OfField field ? field.slot() : null,
                    stored));
      }
    } else if (instruction.op() instanceof Op.Memory && !instruction.op().isRemovable()) {
      report(instruction, null, Value.i32(0));
    }
    return super.rewrite(instruction);
  }

  private void report(Instruction access, @Nullable Slot slot, Value stored) {
    List<Value> details = new ArrayList<>(List.of(Value.i32(traced.size()), stored));
    if (phase != null) {
      details.add(phase.group(b));
    }
    details.addAll(get(body.parameters()));
    details.addAll(get(place(access)));
    traced.add(
        new Traced(
            access, slot, kind(access), phase != null, phase == null ? null : phase.array(access)));
    var _ = b.emit(new Op.Report(SITE), details);
  }
}
