package dev.weft.benchmarks;

import java.util.Arrays;

/** Inputs and checksums, the same as those of the peers in {@code inputs.py}. */
final class Data {
  private Data() {}

  static int scramble(int seed) {
    int h = seed * 0x9E3779B1;
    h = (h ^ (h >>> 15)) * 0x85EBCA6B;
    h = (h ^ (h >>> 13)) * 0xC2B2AE35;
    return h ^ (h >>> 16);
  }

  /** Floats in [0, 1), times {@code scale}, plus {@code shift}. */
  static float[] noise(int count, int stream, float scale, float shift) {
    float[] out = new float[count];
    for (int i = 0; i < count; i++) {
      out[i] = (scramble(i + stream * 1000003) >>> 8) / 16777216f * scale + shift;
    }
    return out;
  }

  static float[] noise(int count, int stream) {
    return noise(count, stream, 1, 0);
  }

  static double magnitude(float[] values) {
    double sum = 0;
    for (float v : values) sum += Math.abs(v);
    return sum;
  }

  static double magnitude(int[] values) {
    return (double) Arrays.stream(values).asLongStream().sum();
  }

  /** A sum of magnitudes that changes when values change places. */
  static double weighted(double[] values) {
    double sum = 0;
    for (int i = 0; i < values.length; i++) sum += Math.abs(values[i]) * (1 + i % 7);
    return sum;
  }
}
