package dev.weft.internal.lower;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Function;
import java.util.Set;

/**
 * A kernel that follows the {@link dev.weft.internal.ir.Abi}.
 *
 * @param totals how many each chunk leaves, for {@link Routing#totalled}
 * @param privateBases the arguments that are the bases of memory that no other base leads to
 */
public record Lowered(
    Function kernel,
    Set<AddStrategy> adds,
    int totals,
    Nest nest,
    Set<Integer> privateBases,
    long scratchBytes) {}
