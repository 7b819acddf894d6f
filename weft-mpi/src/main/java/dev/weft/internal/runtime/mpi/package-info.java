/**
 * The {@code mpi} device: one device over all processes of a job, above a compiled device in each.
 *
 * <p>Every process runs the same host code, and so meets the same launches. From a launch's
 * arguments each works out every process's iterations and the rows that those reach, and keeps the
 * same record of who holds what. So a process knows what to send without being asked. No choice
 * that affects that record may depend on a clock, on the memory in use or on the collector.
 *
 * <p>A failure that only one process can meet is agreed on before any process acts on it.
 */
@NullMarked
package dev.weft.internal.runtime.mpi;

import org.jspecify.annotations.NullMarked;
