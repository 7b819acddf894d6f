package dev.weft.benchmarks.everyday;

import static dev.weft.benchmarks.everyday.Inputs.floats;
import static dev.weft.benchmarks.everyday.Inputs.ints;
import static dev.weft.benchmarks.everyday.Pair.parallel;

import dev.weft.Domain;
import dev.weft.Field;

/** Work on each row or column of a table. */
final class Tables {
  private Tables() {}

  static Pair rowscan(Inputs in) {
    int n = in.size(2048);
    float[] a = floats(n * n, 1), b = new float[n * n];
    Field<Float> fa = in.field(a, n, n), fb = in.zeros(n, n);
    return Pair.of(
        () ->
            in.device()
                .forEach(
                    n,
                    i -> {
                      float s = 0;
                      for (int j = 0; j < n; j++) {
                        s = 0.9f * s + fa.get(i, j);
                        fb.set(i, j, s);
                      }
                    }),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  float s = 0;
                  for (int j = 0; j < n; j++) {
                    s = 0.9f * s + a[i * n + j];
                    b[i * n + j] = s;
                  }
                }),
        b);
  }

  static Pair columns(Inputs in) {
    int n = in.size(4096), m = 2 * in.size(512);
    float[] a = floats(n * m, 1), b = new float[m];
    Field<Float> fa = in.field(a, n, m), fb = in.zeros(m);
    return Pair.of(
        () ->
            fb.forEach(
                j -> {
                  float s = 0;
                  for (int i = 0; i < n; i++) s += fa.get(i, j);
                  fb.set(j, s);
                }),
        fb,
        () ->
            parallel(
                2,
                half -> {
                  float[] s = new float[m / 2];
                  for (int i = 0; i < n; i++) {
                    for (int j = 0; j < m / 2; j++) s[j] += a[i * m + half * (m / 2) + j];
                  }
                  System.arraycopy(s, 0, b, half * (m / 2), m / 2);
                }),
        b);
  }

  /** The nearest of some centres to each point. */
  static Pair nearest(Inputs in) {
    int n = in.size(1 << 15), centres = 32, dims = 32;
    float[] p = floats(n * dims, 1), c = floats(centres * dims, 2), best = new float[n];
    Field<Float> fp = in.field(p, n, dims), fc = in.field(c, centres, dims), fbest = in.zeros(n);
    return Pair.of(
        () ->
            fbest.forEach(
                i -> {
                  float least = Float.MAX_VALUE;
                  int which = 0;
                  for (int m = 0; m < centres; m++) {
                    float s = 0;
                    for (int e = 0; e < dims; e++) {
                      float t = fp.get(i, e) - fc.get(m, e);
                      s += t * t;
                    }
                    if (s < least) {
                      least = s;
                      which = m;
                    }
                  }
                  fbest.set(i, (float) which);
                }),
        fbest,
        () ->
            parallel(
                n,
                i -> {
                  float least = Float.MAX_VALUE;
                  int which = 0;
                  for (int m = 0; m < centres; m++) {
                    float s = 0;
                    for (int e = 0; e < dims; e++) {
                      float t = p[i * dims + e] - c[m * dims + e];
                      s += t * t;
                    }
                    if (s < least) {
                      least = s;
                      which = m;
                    }
                  }
                  best[i] = (float) which;
                }),
        best);
  }

  static Pair softmax(Inputs in) {
    int n = in.size(1024), m = in.size(1000);
    float[] a = floats(n * m, 1), b = new float[n * m];
    Field<Float> fa = in.field(a, n, m), fb = in.zeros(n, m);
    return Pair.of(
        () ->
            in.device()
                .forEach(
                    n,
                    i -> {
                      float top = Float.NEGATIVE_INFINITY, total = 0;
                      for (int j = 0; j < m; j++) top = Math.max(top, fa.get(i, j));
                      for (int j = 0; j < m; j++) {
                        float e = (float) Math.exp(fa.get(i, j) - top);
                        fb.set(i, j, e);
                        total += e;
                      }
                      for (int j = 0; j < m; j++) fb.set(i, j, fb.get(i, j) / total);
                    }),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  float top = Float.NEGATIVE_INFINITY, total = 0;
                  for (int j = i * m; j < i * m + m; j++) top = Math.max(top, a[j]);
                  for (int j = i * m; j < i * m + m; j++) {
                    b[j] = (float) Math.exp(a[j] - top);
                    total += b[j];
                  }
                  for (int j = i * m; j < i * m + m; j++) b[j] /= total;
                }),
        b);
  }

  /**
   * How far apart the least and the greatest of each row are, and how many of its entries are odd.
   */
  static Pair summary(Inputs in) {
    int n = in.size(600), m = in.size(3000);
    int[] a = ints(n * m, 1, 1 << 20), b = new int[n];
    Field<Integer> fa = in.field(a, n, m), fb = in.field(b, n);
    return Pair.of(
        () ->
            fb.forEach(
                i -> {
                  int least = Integer.MAX_VALUE, most = 0, odd = 0;
                  for (int j = 0; j < m; j++) {
                    int v = fa.get(i, j);
                    if (v < least) least = v;
                    if (v > most) most = v;
                    if (v % 2 == 1) odd++;
                  }
                  fb.set(i, most - least + odd);
                }),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  int least = Integer.MAX_VALUE, most = 0, odd = 0;
                  for (int j = i * m; j < i * m + m; j++) {
                    least = Math.min(least, a[j]);
                    most = Math.max(most, a[j]);
                    odd += a[j] & 1;
                  }
                  b[i] = most - least + odd;
                }),
        b);
  }

  /** The lengths of a few long rows, by a sum inside the kernel. */
  static Pair norms(Inputs in) {
    int n = 6, m = in.size(300_000);
    float[] a = floats(n * m, 1), b = new float[n];
    Field<Float> fa = in.field(a, n, m), fb = in.zeros(n);
    Domain columns = in.device().range(m);
    return Pair.of(
        () ->
            fb.forEach(
                i -> fb.set(i, (float) Math.sqrt(columns.sum(j -> fa.get(i, j) * fa.get(i, j))))),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  double s = 0;
                  for (int j = i * m; j < i * m + m; j++) s += a[j] * a[j];
                  b[i] = (float) Math.sqrt(s);
                }),
        b);
  }
}
