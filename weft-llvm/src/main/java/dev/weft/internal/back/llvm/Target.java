package dev.weft.internal.back.llvm;

/**
 * The machine that code is compiled for.
 *
 * @param features in LLVM's form, such as {@code +avx2,-avx512f}
 */
public record Target(String triple, String cpu, String features) {
  /** The host, from what LLVM says of it. */
  static Target ofHost(String triple, String cpu, String features) {
    // Windows gets ELF objects, with its own calling convention. LLVM links those in one piece of
    // memory. It would lay COFF's sections out apart, perhaps beyond each other's reach, and let
    // kernels share constants that go when the first of them is unloaded.
    return new Target(triple.contains("-windows") ? triple + "-elf" : triple, cpu, features);
  }

  boolean isWindows() {
    return triple.contains("-windows");
  }

  /**
   * The processor whose instructions may be used, beside the features. On Arm a name implies
   * features, such as SVE, that a hypervisor may hide, and LLVM reports only those that are there.
   * So the name serves only for tuning. On a Mac it is right, and there is no such report.
   */
  String baseline() {
    return triple.startsWith("aarch64") && !triple.contains("-apple") ? "generic" : cpu;
  }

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
  public boolean hasQuickGathers() {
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
