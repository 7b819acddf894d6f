package dev.weft.internal.lower.simt;

import static java.util.Objects.requireNonNull;

import dev.weft.Profile;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Size;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.transform.CostModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A program on its way to a GPU, with what all the variants of its kernel have in common. It says
 * which variant suits a launch.
 */
public final class GridProgram {
  final Program program;
  final boolean hasOwnedAdd;

  /** The program that only activates, if the kernel relies on one. */
  final @Nullable Program probe;

  private final Abilities abilities;
  private final List<Integer> order;
  private final Preparations preparations;
  private final CheckProofs proofs;
  private final @Nullable List<Size> rows;
  private final Map<TreeRef, Long> floatAdds;

  /** It needs a large stack. */
  GridProgram(Stages.Forwarded forwarded, Abilities abilities, boolean shares) {
    this.abilities = abilities;
    program = forwarded.program();
    hasOwnedAdd = forwarded.hasOwnedAdd();
    order = new CostModel(program).order();
    preparations = new Preparations(program);
    // What a group activates may depend on the order in which its threads meet at shared arrays.
    probe =
        preparations.allocates()
                && !program.hasPhases()
                && program.cheapest().growth() == Profile.Growth.PROBED
            ? Probing.run(program, preparations)
            : null;
    proofs = new CheckProofs(program);
    rows = abilities.pointers() ? Coarsening.rows(program, order) : null;
    floatAdds =
        WideSums.pay(abilities)
            ? WideSums.count(
                program, SharedTiles.find(program, shares ? abilities.sharedBytes() : 0))
            : Map.of();
  }

  /** See {@link CostModel#order}. */
  public List<Integer> order() {
    return order;
  }

  public Preparations preparations() {
    return preparations;
  }

  /** The arguments that are multiples of {@link Coarsening#CELLS} if rows are aligned. */
  Set<Integer> rowArguments() {
    return requireNonNull(rows).stream()
        .filter(row -> row.argument() >= 0 && row.factor() == 1)
        .map(Size::argument)
        .collect(Collectors.toSet());
  }

  /** That of the main kernel. */
  public Role role() {
    return preparations.allocates() && probe == null ? Role.ALLOCATING : Role.PROVIDED;
  }

  /** The most that can be taken for granted about a launch of so many iterations. */
  public Premises premises(long[] words, long iterations) {
    boolean fromZero = true;
    for (int origin : program.origins()) {
      fromZero &= (int) words[origin] == 0;
    }
    boolean coarsens = rows != null && UsualWays.hasInterior(program, words);
    return new Premises(
        fromZero,
        proofs.of(words, iterations),
        coarsens,
        coarsens && fromZero && Coarsening.areAligned(requireNonNull(rows), words));
  }

  /**
   * About how many iterations a launch has. For a loop over entries, it is the cells that the tree
   * has room for, which are at least as many.
   */
  public long iterations(long cells, ToLongFunction<TreeRef> bytes) {
    if (program.entries() == null) {
      return cells;
    }
    var looped = (Program.Cells) program.space();
    long bits = 8 * looped.node().cellBytes() + looped.node().cellBits();
    return 8 * bytes.applyAsLong(looped.tree()) / Math.max(bits, 1);
  }

  /**
   * How a launch is best addressed.
   *
   * @param bytes gives those of a tree that is not wrapped
   * @param room the most bytes that its wide sums may take
   */
  public Addressing addressing(long iterations, ToLongFunction<TreeRef> bytes, long room) {
    boolean fits = abilities.pointers();
    List<TreeRef> summed = new ArrayList<>();
    for (TreeRef tree : preparations.trees()) {
      long size = tree.isWrapped() ? 0 : bytes.applyAsLong(tree);
      fits &= size <= ShortOffsets.MOST_BYTES;
      Long adds = floatAdds.get(tree);
      if (adds != null
          && WideSums.bytes(size) <= room
          && WideSums.repayFolding((double) adds * iterations, size)) {
        summed.add(tree);
        room -= WideSums.bytes(size);
      }
    }
    return new Addressing(fits, summed);
  }
}
