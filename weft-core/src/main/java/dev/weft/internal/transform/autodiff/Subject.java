package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;

/** A program that needs no journal, with all that its derived programs are made from. */
record Subject(Program program, Hazards accesses, Activity dependence, Linker linker, Sites sites) {
  Region body() {
    return program.iteration().body();
  }
}
