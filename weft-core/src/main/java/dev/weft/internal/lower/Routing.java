package dev.weft.internal.lower;

import dev.weft.internal.ir.TreeRef;
import java.util.List;
import java.util.Set;

/**
 * Where a thread sends its {@link Scatter}s. Those that are not named go straight to their trees.
 *
 * @param copies the trees of sums, of which each thread has its own
 * @param tabled the trees whose floats are summed in {@link Abi#SUM_TABLE}
 * @param totalled those whose floats are all summed in registers, and left among the chunk's {@link
 *     Abi#TOTALS}
 */
public record Routing(List<Redirection.Target> copies, Set<TreeRef> tabled, Set<TreeRef> totalled) {
  public static final Routing DIRECT = new Routing(List.of(), Set.of(), Set.of());

  boolean isCopy(TreeRef tree) {
    return copies.stream().anyMatch(copy -> copy.ref().equals(tree));
  }
}
