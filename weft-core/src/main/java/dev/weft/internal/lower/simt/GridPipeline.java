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
import dev.weft.internal.transform.CostModel;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the passes for a GPU, in order. */
public final class GridPipeline {
  /**
   * A program's kernel, and what its launches have to know.
   *
   * @param scratchBytes the room that each thread needs in {@link Given#SCRATCH}
   * @param trips the most iterations that a thread should run; if it is one, the kernel ignores
   *     {@link Given#TRIPS}
   */
  public record Compiled(
      GridKernel kernel,
      int scratchBytes,
      int trips,
      int checks,
      Set<Profile.AddStrategy> adds,
      List<Profile.Staged> staged) {}

  /**
   * The kernels of a program.
   *
   * @param probe null unless the main kernel relies on one
   * @param role that of the main kernel
   * @param order see {@link CostModel#order}
   */
  public record Output(
      Compiled main,
      @Nullable Compiled probe,
      Role role,
      Preparations preparations,
      List<Integer> order) {}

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

  public Output run(Program lifted) {
    Stages.Forwarded forwarded = stages.forward(lifted);
    Program program = forwarded.program();
    List<Integer> order = new CostModel(program).order();
    var preparations = new Preparations(program);
    // A launch that prints is undone if its log runs short, and may as well be for its pools.
    Program probe =
        preparations.allocates()
                && !preparations.reports()
                && lifted.cheapest().growth() == Profile.Growth.PROBED
            ? Probing.run(program, preparations)
            : null;
    Role role = preparations.allocates() && probe == null ? Role.ALLOCATING : Role.PROVIDED;
    Compiled main = compile(program, order, role, preparations);
    if (forwarded.hasOwnedAdd()) {
      main.adds().add(Profile.AddStrategy.PLAIN);
    }
    if (probe == null) {
      return new Output(main, null, role, preparations, order);
    }
    var _ = stages.finish("probe", probe.iteration());
    return new Output(
        main, compile(probe, order, Role.PROBE, preparations), role, preparations, order);
  }

  private Compiled compile(
      Program program, List<Integer> order, Role role, Preparations preparations) {
    GridLowering.Result lowered =
        GridLowering.run(program, order, role, preparations, abilities, shares);
    Function kernel = stages.finish("lowered", lowered.kernel());
    int[] checks = {0};
    kernel
        .body()
        .forEachNested(instruction -> checks[0] += instruction.op() instanceof Op.Check ? 1 : 0);
    Set<Integer> bases =
        preparations.trees().stream()
            .filter(tree -> !tree.isWrapped())
            .map(GridPipeline::base)
            .collect(Collectors.toSet());
    return new Compiled(
        finish(kernel, lowered.group(), bases),
        lowered.scratchBytes(),
        lowered.trips(),
        checks[0],
        lowered.adds(),
        lowered.staged());
  }

  private static int base(TreeRef tree) {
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
    var format = new MessageFormat();
    Function kernel = stages.finish("halting", Halting.run(lowered, format));
    kernel = stages.finish("narrowed", Narrowing.run(kernel, abilities));
    kernel = stages.finish("softened", Softening.run(kernel, abilities, fuses));
    kernel = abilities.pointers() ? kernel : stages.finish("watched", Halting.withCanary(kernel));
    return GridKernel.of(kernel, group, bases, format);
  }
}
