package dev.weft;

/**
 * The runs into which {@link Algorithms} cuts its input, one for each iteration. They do not depend
 * on the device, so neither does the rounding of a sum.
 */
record Blocks(int length) {
  /** Not a power of two, so that lanes that walk neighbouring blocks use different cache sets. */
  private static final int SIZE = 2064;

  int count() {
    return Math.ceilDiv(length, SIZE);
  }

  int start(int block) {
    return block * SIZE;
  }

  int end(int block) {
    return start(block) + Math.min(SIZE, length - start(block));
  }
}
