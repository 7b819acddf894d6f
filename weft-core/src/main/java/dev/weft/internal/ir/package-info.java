/**
 * The typed, structured SSA form that every stage of the compiler reads and writes.
 *
 * <p>A {@link dev.weft.internal.ir.Function} is a {@link dev.weft.internal.ir.Region}: parameters,
 * a list of instructions, and the values that it yields. Branches and loops are instructions that
 * hold regions, and there are no jumps, so every region runs to its end unless a check fails. A
 * value can be used after its definition, in its own region and those nested in it.
 *
 * <p>Code is made only by a {@link dev.weft.internal.ir.Builder}, which checks types, folds,
 * numbers values and moves invariant arithmetic out of loops as it goes. A pass copies a function
 * through a builder, and so gets all of that again.
 */
package dev.weft.internal.ir;
