/**
 * Turns lowered IR into LLVM's text, and that into machine code in this process.
 *
 * <p>The text promises LLVM nothing that Java does not: it has no {@code nsw}, {@code inbounds},
 * {@code mustprogress} or fast-math flags, and no value that can be poison is ever used.
 */
package dev.weft.internal.back.llvm;
