package dev.weft.benchmarks.everyday;

import static dev.weft.benchmarks.everyday.Inputs.bytes;
import static dev.weft.benchmarks.everyday.Inputs.floats;
import static dev.weft.benchmarks.everyday.Inputs.ints;
import static dev.weft.benchmarks.everyday.Pair.inChunks;
import static dev.weft.benchmarks.everyday.Pair.parallel;

import dev.weft.Algorithms;
import dev.weft.Field;
import java.util.Arrays;

/** Work on long sequences. */
final class Sequences {
  private Sequences() {}

  /** Captured arrays in place of fields. */
  static Pair arrays(Inputs in) {
    int n = in.size(1 << 22);
    float[] x = floats(n, 1), y = floats(n, 2), z = new float[n], right = new float[n];
    return Pair.ofArrays(
        () -> in.device().forEach(n, i -> z[i] = (float) Math.sqrt(x[i] * x[i] + y[i] * y[i])),
        z,
        () ->
            inChunks(
                n,
                (from, to) -> {
                  for (int i = from; i < to; i++)
                    right[i] = (float) Math.sqrt(x[i] * x[i] + y[i] * y[i]);
                }),
        right);
  }

  /** A moving average, whose window is cut short at the ends. */
  static Pair window(Inputs in) {
    int n = in.size(1 << 19), r = in.size(15);
    float[] a = floats(n, 1), b = new float[n];
    Field<Float> fa = in.field(a, n), fb = in.zeros(n);
    return Pair.of(
        () ->
            fb.forEach(
                i -> {
                  int first = Math.max(i - r, 0), last = Math.min(i + r, n - 1);
                  float s = 0;
                  for (int k = first; k <= last; k++) s += fa.get(k);
                  fb.set(i, s / (float) (last - first + 1));
                }),
        fb,
        () ->
            inChunks(
                n,
                (from, to) -> {
                  for (int i = from; i < to; i++) {
                    int first = Math.max(i - r, 0), last = Math.min(i + r, n - 1);
                    float s = 0;
                    for (int k = first; k <= last; k++) s += a[k];
                    b[i] = s / (float) (last - first + 1);
                  }
                }),
        b);
  }

  /** Bytes that share a scale in blocks of sixteen. */
  static Pair dequantise(Inputs in) {
    int n = in.size(1 << 21);
    byte[] q = bytes(n, 1);
    float[] scales = floats(Math.ceilDiv(n, 16), 2), b = new float[n];
    Field<Byte> fq = in.field(q, n);
    Field<Float> fs = in.field(scales, scales.length), fb = in.zeros(n);
    return Pair.of(
        () -> fb.forEach(i -> fb.set(i, fq.get(i) * fs.get(i / 16))),
        fb,
        () ->
            inChunks(
                n,
                (from, to) -> {
                  for (int i = from; i < to; i++) b[i] = q[i] * scales[i >> 4];
                }),
        b);
  }

  /** A polynomial whose coefficients are in an array. */
  static Pair horner(Inputs in) {
    int n = in.size(1 << 20);
    float[] x = floats(n, 1), c = floats(12, 2), y = new float[n];
    Field<Float> fx = in.field(x, n), fy = in.zeros(n);
    return Pair.of(
        () ->
            fy.forEach(
                i -> {
                  float s = 0;
                  for (float coefficient : c) s = s * fx.get(i) + coefficient;
                  fy.set(i, s);
                }),
        fy,
        () ->
            inChunks(
                n,
                (from, to) -> {
                  Arrays.fill(y, from, to, 0);
                  for (float coefficient : c) {
                    for (int i = from; i < to; i++) y[i] = y[i] * x[i] + coefficient;
                  }
                }),
        y);
  }

  static Pair search(Inputs in) {
    int n = in.size(1 << 19), m = in.size(1 << 16);
    float[] table = floats(m, 1), keys = floats(n, 2), at = new float[n];
    Arrays.sort(table);
    Field<Float> ft = in.field(table, m), fk = in.field(keys, n), fat = in.zeros(n);
    return Pair.of(
        () ->
            fat.forEach(
                i -> {
                  int low = 0, high = m;
                  while (low < high) {
                    int mid = (low + high) >>> 1;
                    if (ft.get(mid) < fk.get(i)) low = mid + 1;
                    else high = mid;
                  }
                  fat.set(i, (float) low);
                }),
        fat,
        () ->
            parallel(
                n,
                i -> {
                  int low = 0, high = m;
                  while (low < high) {
                    int mid = (low + high) >>> 1;
                    if (table[mid] < keys[i]) low = mid + 1;
                    else high = mid;
                  }
                  at[i] = (float) low;
                }),
        at);
  }

  static Pair sort(Inputs in) {
    int n = in.size(1 << 21);
    float[] a = floats(n, 1), b = new float[n];
    Field<Float> fa = in.field(a, n), fb = in.zeros(n);
    return Pair.of(
        () -> {
          fb.copyFrom(fa);
          Algorithms.sort(fb);
        },
        fb,
        () -> {
          System.arraycopy(a, 0, b, 0, n);
          Arrays.parallelSort(b);
        },
        b);
  }

  static Pair scan(Inputs in) {
    int n = in.size(1 << 22);
    int[] a = ints(n, 1, 100), b = new int[n];
    Field<Integer> fa = in.field(a, n), fb = in.field(b, n);
    return Pair.of(
        () -> Algorithms.inclusivePrefixSum(fa, fb),
        fb,
        () -> {
          for (int i = 0, s = 0; i < n; i++) {
            s += a[i];
            b[i] = s;
          }
        },
        b);
  }

  static Pair compact(Inputs in) {
    int n = in.size(1 << 21);
    float[] a = floats(n, 1), b = new float[n + 1];
    Field<Float> fa = in.field(a, n), fb = in.zeros(n + 1);
    return Pair.of(
        () -> Algorithms.compact(fa, v -> v < 0.5f, fb),
        fb,
        () -> {
          int kept = 0;
          for (float v : a) {
            b[kept] = v;
            kept += v < 0.5f ? 1 : 0;
          }
          b[kept] = 0;
        },
        b);
  }
}
