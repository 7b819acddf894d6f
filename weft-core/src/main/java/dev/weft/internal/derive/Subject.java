package dev.weft.internal.derive;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;

/** A program that needs no journal, with all that its derived programs are made from. */
record Subject(
    Program program, Accesses accesses, Dependence dependence, Linker linker, Sites sites) {
  Region body() {
    return program.iteration().body();
  }
}
