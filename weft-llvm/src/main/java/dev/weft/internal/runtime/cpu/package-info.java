/** The {@code cpu} device: kernels compiled by LLVM, and run on vectors by a pool of threads. */
package dev.weft.internal.runtime.cpu;
