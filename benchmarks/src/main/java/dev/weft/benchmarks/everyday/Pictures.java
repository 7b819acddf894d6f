package dev.weft.benchmarks.everyday;

import static dev.weft.benchmarks.everyday.Inputs.bytes;
import static dev.weft.benchmarks.everyday.Inputs.floats;
import static dev.weft.benchmarks.everyday.Inputs.rows;
import static dev.weft.benchmarks.everyday.Pair.inChunks;
import static dev.weft.benchmarks.everyday.Pair.parallel;

import dev.weft.Field;

/** Stencils and other work on each pixel. */
final class Pictures {
  private static final int[] DI = {0, 1, -1, 0, 0, 1, 1, -1, -1};
  private static final int[] DJ = {0, 0, 0, 1, -1, 1, -1, 1, -1};

  private Pictures() {}

  static Pair convolve(Inputs in) {
    int n = in.size(1024), r = in.size(3), w = 2 * r + 1;
    float[] a = floats(n * n, 1), k = floats(w * w, 2), b = new float[n * n];
    Field<Float> fa = in.field(a, n, n), fk = in.field(k, w, w), fb = in.zeros(n, n);
    return Pair.of(
        () ->
            fb.forEach(
                (i, j) -> {
                  float s = 0;
                  for (int u = -r; u <= r; u++) {
                    for (int v = -r; v <= r; v++)
                      s += fk.get(u + r, v + r) * fa.getClamped(i + u, j + v);
                  }
                  fb.set(i, j, s);
                }),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  for (int j = 0; j < n; j++) {
                    float s = 0;
                    for (int u = -r; u <= r; u++) {
                      int row = Math.clamp(i + u, 0, n - 1) * n;
                      for (int v = -r; v <= r; v++)
                        s += k[(u + r) * w + v + r] * a[row + Math.min(Math.max(j + v, 0), n - 1)];
                    }
                    b[i * n + j] = s;
                  }
                }),
        b);
  }

  /** A stencil whose offsets are in a table. */
  static Pair table(Inputs in) {
    int n = in.size(1024);
    float[] a = floats(n * n, 1), b = new float[n * n];
    Field<Float> fa = in.field(a, n, n), fb = in.zeros(n, n);
    return Pair.of(
        () ->
            fb.forEach(
                (i, j) -> {
                  float s = 0;
                  for (int q = 0; q < DI.length; q++)
                    s += fa.get(Math.floorMod(i + DI[q], n), Math.floorMod(j + DJ[q], n));
                  fb.set(i, j, s);
                }),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  for (int j = 0; j < n; j++) {
                    float s = 0;
                    for (int q = 0; q < DI.length; q++)
                      s += a[Math.floorMod(i + DI[q], n) * n + Math.floorMod(j + DJ[q], n)];
                    b[i * n + j] = s;
                  }
                }),
        b);
  }

  /** A stencil on arrays of arrays. */
  static Pair jagged(Inputs in) {
    int n = in.size(1024);
    float[][] a = rows(floats(n * n, 1), n), b = new float[n][n], right = new float[n][n];
    return Pair.ofArrays(
        () ->
            in.device()
                .forEach(
                    n,
                    n,
                    (i, j) -> {
                      if (i > 0 && j > 0 && i < n - 1 && j < n - 1)
                        b[i][j] = 0.25f * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
                    }),
        b,
        () ->
            parallel(
                n - 2,
                i -> {
                  float[] up = a[i], row = a[i + 1], down = a[i + 2], out = right[i + 1];
                  for (int j = 1; j < n - 1; j++)
                    out[j] = 0.25f * (up[j] + down[j] + row[j - 1] + row[j + 1]);
                }),
        right);
  }

  static Pair downsample(Inputs in) {
    int n = in.size(1024);
    float[] a = floats(4 * n * n, 1), b = new float[n * n];
    Field<Float> fa = in.field(a, 2 * n, 2 * n), fb = in.zeros(n, n);
    return Pair.of(
        () ->
            fb.forEach(
                (i, j) ->
                    fb.set(
                        i,
                        j,
                        fa.get(2 * i, 2 * j)
                            + fa.get(2 * i, 2 * j + 1)
                            + fa.get(2 * i + 1, 2 * j)
                            + fa.get(2 * i + 1, 2 * j + 1))),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  for (int j = 0, p = 4 * i * n; j < n; j++, p += 2)
                    b[i * n + j] = a[p] + a[p + 1] + a[p + 2 * n] + a[p + 2 * n + 1];
                }),
        b);
  }

  static Pair upsample(Inputs in) {
    int n = in.size(768);
    float[] a = floats(n * n, 1), b = new float[4 * n * n];
    Field<Float> fa = in.field(a, n, n), fb = in.zeros(2 * n, 2 * n);
    return Pair.of(
        () -> fb.forEach((i, j) -> fb.set(i, j, fa.get(i / 2, j / 2))),
        fb,
        () ->
            parallel(
                2 * n,
                i -> {
                  for (int j = 0, from = i / 2 * n, to = 2 * i * n; j < 2 * n; j++)
                    b[to + j] = a[from + (j >> 1)];
                }),
        b);
  }

  static Pair mirror(Inputs in) {
    int n = in.size(1280);
    float[] a = floats(n * n, 1), b = new float[n * n];
    Field<Float> fa = in.field(a, n, n), fb = in.zeros(n, n);
    return Pair.of(
        () -> fb.forEach((i, j) -> fb.set(i, j, fa.get(i, n - 1 - j))),
        fb,
        () ->
            parallel(
                n,
                i -> {
                  for (int j = 0; j < n; j++) b[i * n + j] = a[i * n + n - 1 - j];
                }),
        b);
  }

  /** From interleaved bytes of red, green and blue. */
  static Pair grey(Inputs in) {
    int n = in.size(1 << 21);
    byte[] rgb = bytes(3 * n, 1), out = new byte[n], right = new byte[n];
    return Pair.ofArrays(
        () -> in.device().forEach(n, i -> out[i] = luma(rgb, i)),
        out,
        () ->
            inChunks(
                n,
                (from, to) -> {
                  for (int i = from; i < to; i++) right[i] = luma(rgb, i);
                }),
        right);
  }

  private static byte luma(byte[] rgb, int i) {
    return (byte)
        ((77 * (rgb[3 * i] & 255) + 150 * (rgb[3 * i + 1] & 255) + 29 * (rgb[3 * i + 2] & 255))
            >> 8);
  }

  /** A saturating sum of two pictures of bytes. */
  static Pair brighten(Inputs in) {
    int n = in.size(1 << 21);
    byte[] a = bytes(n, 1), b = bytes(n, 2), c = new byte[n];
    Field<Byte> fa = in.field(a, n), fb = in.field(b, n), fc = in.field(c, n);
    return Pair.of(
        () ->
            fc.forEach(i -> fc.set(i, (byte) Math.min((fa.get(i) & 255) + (fb.get(i) & 255), 255))),
        fc,
        () ->
            inChunks(
                n,
                (from, to) -> {
                  for (int i = from; i < to; i++)
                    c[i] = (byte) Math.min((a[i] & 255) + (b[i] & 255), 255);
                }),
        c);
  }

  /** Many launches of a thousand iterations. */
  static Pair small(Inputs in) {
    int n = in.size(32);
    float[] a = floats(n * n, 1), b = new float[n * n];
    Field<Float> fa = in.field(a, n, n), fb = in.zeros(n, n);
    return Pair.of(
        () -> {
          for (int t = 0; t < 200; t++) {
            float rate = (float) t;
            fb.forEach(
                (i, j) -> fb.set(i, j, rate * (fa.getClamped(i - 1, j) + fa.getClamped(i, j + 1))));
          }
        },
        fb,
        () -> {
          for (int t = 0; t < 200; t++) {
            for (int i = 0; i < n; i++) {
              for (int j = 0; j < n; j++)
                b[i * n + j] =
                    (float) t * (a[Math.max(i - 1, 0) * n + j] + a[i * n + Math.min(j + 1, n - 1)]);
            }
          }
        },
        b);
  }
}
