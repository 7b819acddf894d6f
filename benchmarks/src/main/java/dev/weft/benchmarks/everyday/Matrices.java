package dev.weft.benchmarks.everyday;

import static dev.weft.benchmarks.everyday.Inputs.bytes;
import static dev.weft.benchmarks.everyday.Inputs.floats;
import static dev.weft.benchmarks.everyday.Inputs.ints;
import static dev.weft.benchmarks.everyday.Inputs.rows;
import static dev.weft.benchmarks.everyday.Pair.parallel;

import dev.weft.Field;
import java.util.Arrays;

/** Products of matrices and vectors, and their kin. */
final class Matrices {
  private Matrices() {}

  static Pair matmul(Inputs in) {
    int n = in.size(512);
    float[] a = floats(n * n, 1), b = floats(n * n, 2), c = new float[n * n];
    Field<Float> fa = in.field(a, n, n), fb = in.field(b, n, n), fc = in.zeros(n, n);
    return Pair.of(
        () ->
            fc.forEach(
                (i, j) -> {
                  float s = 0;
                  for (int k = 0; k < n; k++) s += fa.get(i, k) * fb.get(k, j);
                  fc.set(i, j, s);
                }),
        fc,
        product(a, b, c, n),
        c);
  }

  private static Runnable product(float[] a, float[] b, float[] c, int n) {
    float[][] rows = rows(b, n);
    return () ->
        parallel(
            n,
            i -> {
              float[] sums = new float[n];
              for (int k = 0; k < n; k++) {
                float x = a[i * n + k];
                float[] row = rows[k];
                for (int j = 0; j < n; j++) sums[j] += x * row[j];
              }
              System.arraycopy(sums, 0, c, i * n, n);
            });
  }

  /** The same product, summed into flat arrays. */
  static Pair accumulate(Inputs in) {
    int n = in.size(384);
    float[] a = floats(n * n, 1),
        b = floats(n * n, 2),
        c = new float[n * n],
        right = new float[n * n];
    return Pair.ofArrays(
        () ->
            in.device()
                .forEach(
                    n,
                    n,
                    (i, j) -> {
                      c[i * n + j] = 0;
                      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
                    }),
        c,
        product(a, b, right, n),
        right);
  }

  /** The products of each row with each other row. */
  static Pair gram(Inputs in) {
    int n = in.size(512), m = in.size(256);
    float[] a = floats(n * m, 1), g = new float[n * n];
    Field<Float> fa = in.field(a, n, m), fg = in.zeros(n, n);
    return Pair.of(
        () ->
            fg.forEach(
                (i, j) -> {
                  float s = 0;
                  for (int k = 0; k < m; k++) s += fa.get(i, k) * fa.get(j, k);
                  fg.set(i, j, s);
                }),
        fg,
        () ->
            parallel(
                n,
                i -> {
                  for (int j = 0; j < n; j++) {
                    float s = 0;
                    for (int k = 0; k < m; k++) s += a[i * m + k] * a[j * m + k];
                    g[i * n + j] = s;
                  }
                }),
        g);
  }

  /** One step towards all shortest paths. */
  static Pair minplus(Inputs in) {
    int n = in.size(400);
    int[] d = ints(n * n, 1, 1000), e = new int[n * n];
    int[][] rows = new int[n][];
    Arrays.setAll(rows, k -> Arrays.copyOfRange(d, k * n, k * n + n));
    Field<Integer> fd = in.field(d, n, n), fe = in.field(e, n, n);
    return Pair.of(
        () ->
            fe.forEach(
                (i, j) -> {
                  int best = fd.get(i, j);
                  for (int k = 0; k < n; k++) best = Math.min(best, fd.get(i, k) + fd.get(k, j));
                  fe.set(i, j, best);
                }),
        fe,
        () ->
            parallel(
                n,
                i -> {
                  int[] best = rows[i].clone();
                  for (int k = 0; k < n; k++) {
                    int first = rows[i][k];
                    int[] row = rows[k];
                    for (int j = 0; j < n; j++) best[j] = Math.min(best[j], first + row[j]);
                  }
                  System.arraycopy(best, 0, e, i * n, n);
                }),
        e);
  }

  static Pair matvec(Inputs in) {
    return byRows(in, false);
  }

  static Pair triangle(Inputs in) {
    return byRows(in, true);
  }

  private static Pair byRows(Inputs in, boolean lower) {
    int n = in.size(2048);
    float[] a = floats(n * n, 1), x = floats(n, 2), y = new float[n];
    Field<Float> fa = in.field(a, n, n), fx = in.field(x, n), fy = in.zeros(n);
    Runnable whole =
        () ->
            fy.forEach(
                i -> {
                  float s = 0;
                  for (int k = 0; k < n; k++) s += fa.get(i, k) * fx.get(k);
                  fy.set(i, s);
                });
    Runnable part =
        () ->
            fy.forEach(
                i -> {
                  float s = 0;
                  for (int k = 0; k <= i; k++) s += fa.get(i, k) * fx.get(k);
                  fy.set(i, s);
                });
    return Pair.of(
        lower ? part : whole,
        fy,
        () ->
            parallel(
                n,
                i -> {
                  float s = 0;
                  for (int k = 0, end = lower ? i + 1 : n; k < end; k++) s += a[i * n + k] * x[k];
                  y[i] = s;
                }),
        y);
  }

  static Pair bytedot(Inputs in) {
    int n = in.size(4096);
    byte[] w = bytes(n * n, 1), x = bytes(n, 2);
    float[] y = new float[n];
    Field<Byte> fw = in.field(w, n, n), fx = in.field(x, n);
    Field<Float> fy = in.zeros(n);
    return Pair.of(
        () ->
            fy.forEach(
                i -> {
                  int s = 0;
                  for (int k = 0; k < n; k++) s += fw.get(i, k) * fx.get(k);
                  fy.set(i, (float) s);
                }),
        fy,
        () ->
            parallel(
                n,
                i -> {
                  int s = 0;
                  for (int k = 0; k < n; k++) s += w[i * n + k] * x[k];
                  y[i] = (float) s;
                }),
        y);
  }

  static Pair transpose(Inputs in) {
    int n = in.size(2048);
    float[] a = floats(n * n, 1), b = new float[n * n];
    Field<Float> fa = in.field(a, n, n), fb = in.zeros(n, n);
    return Pair.of(
        () -> fb.forEach((i, j) -> fb.set(i, j, fa.get(j, i))),
        fb,
        () ->
            parallel(
                Math.ceilDiv(n, 8),
                t -> {
                  for (int j = 0, end = Math.min(8 * t + 8, n); j < n; j++) {
                    for (int i = 8 * t; i < end; i++) b[i * n + j] = a[j * n + i];
                  }
                }),
        b);
  }
}
