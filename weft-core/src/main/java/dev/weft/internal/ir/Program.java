package dev.weft.internal.ir;

import dev.weft.Profile.AddStrategy;
import dev.weft.Profile.Growth;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A kernel before lowering: one iteration, whose parameters are its index counted from zero.
 *
 * @param localBytes the size of one iteration's local arrays
 * @param origins the arguments that hold origins, which are usually zero
 * @param exact whether sums of added floats must not depend on their order
 * @param pairwise whether a few added floats may be summed pairwise, before they are in doubles
 */
public record Program(
    Function iteration,
    Space space,
    int localBytes,
    Cheapest cheapest,
    Arrays arrays,
    List<Integer> origins,
    boolean exact,
    boolean pairwise) {
  public Program(
      Function iteration,
      Space space,
      int localBytes,
      Cheapest cheapest,
      Arrays arrays,
      List<Integer> origins,
      boolean exact) {
    this(iteration, space, localBytes, cheapest, arrays, origins, exact, false);
  }

  /**
   * The captured arrays.
   *
   * @param arguments those that hold their addresses
   * @param areDistinct whether the code is only for launches in which {@link Abi#ALIASED} is zero,
   *     and no wrapped trees overlap
   */
  public record Arrays(Set<Integer> arguments, boolean areDistinct) {
    /**
     * Whether a value is the address of an array, none of whose changes can be seen through
     * another.
     */
    public boolean isDistinct(Value base) {
      return areDistinct
          && base.op() instanceof Op.Argument argument
          && arguments.contains(argument.number());
    }
  }

  /** The cheapest strategies that the compiler may choose. Options rule out the cheaper ones. */
  public record Cheapest(AddStrategy add, Growth growth) {
    public static final Cheapest ANY = new Cheapest(AddStrategy.PLAIN, Growth.PROBED);

    public boolean allows(AddStrategy strategy) {
      return strategy.compareTo(add) >= 0;
    }
  }

  public Program(Function iteration, Space space, int localBytes) {
    this(iteration, space, localBytes, Cheapest.ANY, new Arrays(Set.of(), false), List.of(), false);
  }

  /** What the iterations range over. */
  public sealed interface Space {}

  /** A single iteration, on one thread. */
  public record Once() implements Space {}

  /**
   * A box whose sizes are these arguments. In a program that is only analysed, a negative one is
   * the complement of a constant size.
   */
  public record Box(List<Integer> sizeArguments) implements Space {
    Size size(int position) {
      int argument = sizeArguments.get(position);
      return argument < 0 ? new Size(-1, ~argument) : new Size(argument, 1);
    }
  }

  /** The active cells of a node. */
  public record Cells(TreeRef tree, NodeLayout node) implements Space {}

  /** How the loop covers its node, or null if it needs no entries. */
  public @Nullable Traversal entries() {
    Traversal cells = space instanceof Cells(_, NodeLayout node) ? node.traversal() : null;
    return cells == null || cells.mode() == Traversal.Mode.RANGE ? null : cells;
  }

  /** How many values a position of the loop's index has. */
  public Size size(int position) {
    return space instanceof Cells(TreeRef tree, NodeLayout node)
        ? tree.size(node, position)
        : ((Box) space).size(position);
  }

  /**
   * Whether it has a reduction, or a phase, whose order is the compiler's choice, and so must not
   * change between launches.
   */
  public boolean reduces() {
    return iteration
        .body()
        .contains(
            instruction ->
                instruction.op() instanceof FieldOp.Contribute
                    || instruction.op() instanceof FieldOp.PhaseStart
                    || instruction.op() == Op.Binary.SUM);
  }

  /** Whether its iterations are groups with {@link Phase}s. */
  public boolean hasPhases() {
    return iteration.body().contains(each -> Phase.of(each) != null);
  }

  /** The same with another iteration, whose local arrays take some room. */
  public Program with(Function changed, int bytes) {
    return new Program(changed, space, bytes, cheapest, arrays, origins, exact, pairwise);
  }

  public Program with(Function changed) {
    return with(changed, localBytes);
  }

  public Program with(Cheapest allowed) {
    return new Program(iteration, space, localBytes, allowed, arrays, origins, exact, pairwise);
  }

  public Program with(Arrays captured) {
    return new Program(iteration, space, localBytes, cheapest, captured, origins, exact, pairwise);
  }

  public Program withOrigins(List<Integer> arguments) {
    return new Program(iteration, space, localBytes, cheapest, arrays, arguments, exact, pairwise);
  }

  /** The same program for launches in which every origin is zero. */
  public Program fromZero() {
    Map<Integer, Integer> zeros = new HashMap<>();
    origins.forEach(argument -> zeros.put(argument, 0));
    return with(new Rewriter(new Builder(zeros)).copy(iteration));
  }

  public Program withPairwise(boolean allowed) {
    return new Program(iteration, space, localBytes, cheapest, arrays, origins, exact, allowed);
  }

  public Program exactly() {
    return new Program(iteration, space, localBytes, cheapest, arrays, origins, true, false);
  }
}
