package dev.weft;

/** The runs into which {@link Algorithms} cuts its input, one for each iteration. */
record Blocks(int length, int size) {
  /** Not a power of two, so that lanes that walk neighbouring blocks use different cache sets. */
  private static final int USUAL_SIZE = 2064;

  /** Blocks that do not depend on the device, so that neither does the rounding of a sum. */
  Blocks(int length) {
    this(length, USUAL_SIZE);
  }

  int count() {
    return Math.ceilDiv(length, size);
  }

  int start(int block) {
    return block * size;
  }

  int end(int block) {
    return start(block) + Math.min(size, length - start(block));
  }
}
