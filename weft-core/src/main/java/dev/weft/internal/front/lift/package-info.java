/**
 * The lifter: a partial evaluator that turns a lambda's bytecode into IR.
 *
 * <p>It runs the bytecode on {@link dev.weft.internal.front.lift.Val}s. Calls are inlined, unless
 * they become {@link dev.weft.internal.front.lift.Subroutines}, and objects exist only here, so
 * what is left is scalars, regions and field operations. Where paths meet, their states are merged
 * scalar by scalar; a reference that differs between them becomes a choice, on which each later use
 * branches. A loop is unrolled if that is decided at compile time and stays small, and is otherwise
 * run until the shape of its state stops changing.
 *
 * <p>Jumps never reach the IR. Code gives {@link dev.weft.internal.front.lift.Outcomes}: each place
 * that it may go on to, with a condition and a state. The code at such a place is then built once,
 * under that condition.
 */
package dev.weft.internal.front.lift;
