package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;

/**
 * A program that needs no journal, with all that its derived programs are made from.
 *
 * @param twice whether those will be differentiated in their turn, and so must keep their hints
 */
record Subject(
    Program program,
    Hazards accesses,
    Activity dependence,
    Linker linker,
    Sites sites,
    boolean twice) {
  Subject once() {
    return new Subject(program, accesses, dependence, linker, sites, false);
  }

  Region body() {
    return program.iteration().body();
  }
}
