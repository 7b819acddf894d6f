/**
 * What is known about a kernel. Each fact is computed here, once, and every pass asks for it.
 *
 * <ul>
 *   <li>{@link dev.weft.internal.analysis.IndexAnalysis} gives an integer as a {@link
 *       dev.weft.internal.analysis.Polynomial}, and a loop as a {@link
 *       dev.weft.internal.analysis.CountedLoop}.
 *   <li>{@link dev.weft.internal.analysis.Bounds} gives the interval that it lies in.
 *   <li>{@link dev.weft.internal.analysis.Access} gives a read or a write of a field or of a
 *       captured array in one form.
 *   <li>{@link dev.weft.internal.analysis.Dependence} says when iterations can meet at one place.
 *   <li>{@link dev.weft.internal.analysis.Effects} sums up the accesses of a launch.
 *   <li>{@link dev.weft.internal.analysis.Uniformity} says how a value differs between lanes.
 *   <li>{@link dev.weft.internal.analysis.LoopNest} says how accesses move along axes and loops.
 * </ul>
 *
 * <p>Sizes are arguments of a launch, so many answers are not known while compiling. Such an answer
 * is built as code, through a builder that the caller gives. It folds to a constant where it is the
 * same for all launches.
 */
@NullMarked
package dev.weft.internal.analysis;

import org.jspecify.annotations.NullMarked;
