/** Finds the bytecode behind classes and lambdas, and the loops and dominators in it. */
package dev.weft.internal.front.bytecode;
