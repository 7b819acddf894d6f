package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.noise;

import java.util.Arrays;

/** A sparse matrix whose row {@code i} is the entries from {@code starts[i]} to the next start. */
@SuppressWarnings("ArrayRecordComponent") // only ever copied to fields
record CsrMatrix(int[] starts, int[] columns, double[] values) {
  /**
   * The Laplacian of a random graph, plus a little on the diagonal to make it positive definite.
   * Most vertices have few edges and some have many, all to vertices with nearby numbers.
   */
  static CsrMatrix laplacian(int n) {
    float[] luck = noise(n, 1);
    int[] fanOut = new int[n];
    Arrays.setAll(fanOut, i -> 1 + (int) (luck[i] * luck[i] * luck[i] * luck[i] * 30));
    int edges = Arrays.stream(fanOut).sum(), reach = Math.min(n - 1, 4096);
    float[] hop = noise(edges, 2), weight = noise(edges, 3);
    int[] from = new int[edges], to = new int[edges], starts = new int[n + 1];
    for (int i = 0, e = 0; i < n; i++)
      for (int k = 0; k < fanOut[i]; k++, e++) {
        from[e] = i;
        to[e] = (i + 1 + (int) (hop[e] * reach)) % n;
        starts[from[e] + 1]++;
        starts[to[e] + 1]++;
      }
    for (int i = 0; i < n; i++) starts[i + 1] += starts[i] + 1;

    var matrix = new CsrMatrix(starts, new int[starts[n]], new double[starts[n]]);
    int[] free = starts.clone();
    for (int i = 0; i < n; i++) matrix.put(free[i]++, i, 0.01);
    for (int e = 0; e < edges; e++) matrix.put(free[from[e]]++, to[e], -weight[e]);
    for (int e = 0; e < edges; e++) matrix.put(free[to[e]]++, from[e], -weight[e]);
    for (int i = 0; i < n; i++)
      for (int e = starts[i] + 1; e < starts[i + 1]; e++)
        matrix.values[starts[i]] -= matrix.values[e];
    return matrix;
  }

  private void put(int entry, int column, double value) {
    columns[entry] = column;
    values[entry] = value;
  }
}
