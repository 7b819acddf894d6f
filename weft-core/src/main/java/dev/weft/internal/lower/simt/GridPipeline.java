package dev.weft.internal.lower.simt;

import dev.weft.Profile;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.ComparedMinMax;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the passes for a GPU, in order. */
public final class GridPipeline {
  /**
   * A program's kernel, and what its launches have to know.
   *
   * @param iterations how many a group runs at once: one, if its threads share the phases of that
   * @param scratchBytes the room that each thread needs in {@link Given#SCRATCH}
   * @param trips the most iterations that a thread should run; if it is one, the kernel ignores
   *     {@link Given#TRIPS}
   * @param coarsened the place, in the order of the loops, of the axis along which each of its
   *     iterations covers several cells; or -1
   */
  public record Compiled(
      GridKernel kernel,
      int iterations,
      int scratchBytes,
      int trips,
      int coarsened,
      int checks,
      Set<Profile.AddStrategy> adds,
      List<Profile.Staged> staged) {
    /** The box of its own iterations, given the sizes of a launch in the order of the loops. */
    public int[] box(int[] sizes) {
      int[] box = sizes.clone();
      if (coarsened >= 0) {
        box[coarsened] = Math.ceilDiv(box[coarsened], Coarsening.CELLS);
      }
      return box;
    }
  }

  private final Abilities abilities;
  private final Predicate<Scalar> fuses;
  private final boolean shares;
  private final Stages stages;

  /** Takes a test of whether the device rounds a multiply-add of some type only once. */
  public GridPipeline(Abilities abilities, Predicate<Scalar> fuses, boolean shares, Dump dump) {
    this.shares = shares;
    this.abilities = abilities;
    this.fuses = fuses;
    stages = new Stages(dump);
  }

  /** Runs the passes that no launch has a say in. */
  public GridProgram prepare(Program lifted) {
    return new GridProgram(stages.forwardWithPhases(lifted), abilities, shares);
  }

  /** The kernel that has to run before any variant of the main one, if there is such. */
  public @Nullable Compiled probe(GridProgram whole) {
    if (whole.probe == null) {
      return null;
    }
    var _ = stages.finish("probe", whole.probe.iteration());
    return compile(whole, whole.probe, null, Role.PROBE, Addressing.GENERAL);
  }

  /** A variant of the main kernel, which is made to suit a launch with these arguments. */
  public Compiled variant(
      GridProgram whole, Premises premises, Addressing addressing, long[] words) {
    Program program = premises.applyTo(whole.program);
    var _ = stages.finish("specialised", program.iteration());
    Coarsening.Coarse coarse =
        premises.coarsens() && addressing.shortOffsets()
            ? Coarsening.run(program, whole.order(), premises.alignedRows(), words)
            : null;
    Compiled main = compile(whole, program, coarse, whole.role(), addressing);
    if (whole.hasOwnedAdd) {
      main.adds().add(Profile.AddStrategy.PLAIN);
    }
    return main;
  }

  /** Takes the iteration that is to stand for several of the program's, if there is one. */
  private Compiled compile(
      GridProgram whole,
      Program program,
      Coarsening.@Nullable Coarse coarse,
      Role role,
      Addressing addressing) {
    GridLowering.Result lowered =
        GridLowering.run(
            coarse == null ? program : program.with(stages.finish("coarsened", coarse.iteration())),
            whole.order(),
            role,
            whole.preparations(),
            abilities,
            shares);
    Function kernel = stages.finish("lowered", lowered.kernel());
    kernel = stages.finish("min-max", ComparedMinMax.run(kernel));
    int[] checks = {0};
    (coarse == null ? kernel : program.iteration())
        .body()
        .forEachNested(instruction -> checks[0] += instruction.op() instanceof Op.Check ? 1 : 0);
    kernel = stages.finish("widened", WideSums.run(kernel, addressing.wideSums()));
    Set<Integer> bases =
        whole.preparations().trees().stream()
            .filter(tree -> !tree.isWrapped())
            .map(GridPipeline::base)
            .collect(Collectors.toSet());
    Set<Integer> small = new HashSet<>();
    if (addressing.shortOffsets()) {
      small.addAll(bases);
      small.add(Given.SUMS.number());
    }
    Set<Integer> rows =
        coarse != null && coarse.level() == whole.order().size() - 1
            ? whole.rowArguments()
            : Set.of();
    return new Compiled(
        finish(
            kernel,
            lowered.group(),
            bases,
            narrowed -> stages.finish("shortened", ShortOffsets.run(narrowed, small, rows))),
        lowered.grouped() ? 1 : lowered.group(),
        lowered.scratchBytes(),
        lowered.trips(),
        coarse == null ? -1 : coarse.level(),
        checks[0],
        lowered.adds(),
        lowered.staged());
  }

  static int base(TreeRef tree) {
    return tree.firstArgument() + TreeRef.BASE;
  }

  /** The kernel of a stage, given how what it lists will be spread. */
  public GridKernel run(Listing stage, TreeRef tree, Tiling next) {
    Function kernel = stages.finish("listing", stage.build(tree, next, abilities.groups()));
    return finish(kernel, stage.group(), Set.of(base(tree)));
  }

  public GridKernel run(Upkeep upkeep) {
    var b = new Builder();
    upkeep.build(new Words(b, Given.TREE.i64(b)), Given.POOL.i64(b));
    return finish(stages.finish("upkeep", b.finish("upkeep", List.of())), Ranges.GROUP, Set.of());
  }

  /**
   * A kernel of one thread that stores {@code fma(FIRST, FIRST, SECOND)}, for arguments that are
   * the bits of some type, at the start of the {@link Control#TOTALS}.
   */
  public GridKernel multiplyAdd(Scalar scalar) {
    var b = new Builder();
    Value factor = b.argument(Given.FIRST.number(), scalar);
    Value result =
        b.value(Op.Ternary.FMA, factor, factor, b.argument(Given.SECOND.number(), scalar));
    Words.control(b).store(Value.i64(Control.TOTALS), result);
    return GridKernel.of(
        Narrowing.run(b.finish("fma", List.of()), abilities), 1, Set.of(), new MessageFormat());
  }

  private GridKernel finish(Function lowered, int group, Set<Integer> bases) {
    return finish(lowered, group, bases, narrowed -> narrowed);
  }

  private GridKernel finish(
      Function lowered, int group, Set<Integer> bases, UnaryOperator<Function> afterNarrowing) {
    var format = new MessageFormat();
    Function kernel = stages.finish("speculated", Speculation.run(lowered, abilities, fuses));
    kernel = stages.finish("halting", Halting.run(kernel, format));
    kernel = afterNarrowing.apply(stages.finish("narrowed", Narrowing.run(kernel, abilities)));
    kernel = stages.finish("softened", Softening.run(kernel, abilities, fuses));
    kernel = abilities.pointers() ? kernel : stages.finish("watched", Halting.withCanary(kernel));
    return GridKernel.of(kernel, group, bases, format);
  }
}
