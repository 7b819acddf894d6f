/** The {@code jvm} device, which runs a kernel's lambda itself and is the oracle for the others. */
package dev.weft.internal.runtime.jvm;
