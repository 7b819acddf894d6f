package dev.weft.tests.cudasim;

/**
 * A kernel that is ready to run.
 *
 * @param steps one for each of the entry's statements
 * @param registers what a thread's hold at its start; constants are among them
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Decoded(PtxEntry entry, Step[] steps, long[] registers) {
  /** What an instruction does to a thread. */
  interface Step {
    void run(Lane lane);
  }

  // The numbers of the special registers.
  static final int THREAD = 0;
  static final int THREADS = 1;
  static final int BLOCK = 2;
  static final int BLOCKS = 3;
}
