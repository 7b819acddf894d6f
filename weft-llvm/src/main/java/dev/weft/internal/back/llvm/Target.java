package dev.weft.internal.back.llvm;

/**
 * The machine that code is compiled for.
 *
 * @param features in LLVM's form, such as {@code +avx2,-avx512f}
 */
public record Target(String triple, String cpu, String features) {
  public boolean isX86() {
    return triple.startsWith("x86_64");
  }

  boolean isGpu() {
    return triple.startsWith("nvptx");
  }

  public boolean has(String feature) {
    return ("," + features + ",").contains(",+" + feature + ",");
  }

  /** Whether a masked load or store costs what a plain one does. */
  boolean masksAreCheap() {
    return has("avx512bw");
  }

  /** Whether its gathers and scatters beat an access for each lane. AMD's are microcoded. */
  boolean hasQuickGathers() {
    return masksAreCheap() && !cpu.startsWith("znver");
  }

  /** How many floats its widest vector holds. */
  public int lanes() {
    return has("avx512bw") ? 16 : has("avx2") ? 8 : 4;
  }

  /** How many vector registers it has. */
  public int registers() {
    return isX86() && !has("avx512bw") ? 16 : 32;
  }
}
