/** The benchmark workloads, written as a user would write them and run under default settings. */
package dev.weft.benchmarks;
