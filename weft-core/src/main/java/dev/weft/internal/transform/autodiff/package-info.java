/**
 * Differentiates programs. Every pass here goes from a {@link dev.weft.internal.ir.Program} to
 * others made of what the lifter itself produces, so that any compiled device can run them.
 *
 * <p>A derived program runs the user's iteration again on the trees as they were before the launch,
 * without its effects, and works on a second tree of the same layout that holds the derivatives.
 * Three things stand in the way of that. What atomics returned cannot be computed again, so the
 * launch keeps it in a {@code Journal}. An iteration may read what it wrote, so a {@code Rerun}
 * does those writes again, on a copy. And a loop's iterations are needed last first, so {@code
 * Reverse} pushes them on a stack.
 *
 * <p>{@link dev.weft.internal.transform.autodiff.Derivation} is the way in.
 */
package dev.weft.internal.transform.autodiff;
