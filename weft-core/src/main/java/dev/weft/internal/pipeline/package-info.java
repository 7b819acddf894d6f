/** The order of the compiler's passes. */
package dev.weft.internal.pipeline;
