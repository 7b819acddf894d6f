/**
 * Lowering: it puts an iteration into the loops of its launch, and turns field operations into
 * loads, stores, atomics and calls of routines. Each node kind is written once here, so that a back
 * end knows none of them.
 */
package dev.weft.internal.lower;
