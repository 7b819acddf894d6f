/** What every device that compiles kernels shares: finding a launch's kernel, and its messages. */
package dev.weft.internal.runtime.compiled;
