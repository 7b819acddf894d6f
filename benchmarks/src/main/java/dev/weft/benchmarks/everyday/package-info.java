/** Ordinary loops, written the obvious way in Weft, beside plain Java. */
package dev.weft.benchmarks.everyday;
