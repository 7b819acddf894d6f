/** Analyses of one iteration, and the passes that run while field operations are still whole. */
package dev.weft.internal.transform;
