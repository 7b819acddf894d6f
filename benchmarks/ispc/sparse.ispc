// The kernels of shell and bins.

// Copies layer k of a block of 8^3 cells, and a border from the six blocks `beside` it: the lower
// and the upper along i, then j, then k.
static inline void pad(int k, uniform float src[], uniform float *uniform beside[],
                       uniform float padded[10][10][16]) {
  for (uniform int i = 0; i < 8; i++) {
    for (uniform int j = 0; j < 8; j++) {
      padded[i + 1][j + 1][k + 1] = src[i * 64 + j * 8 + k];
    }
  }
  for (uniform int i = 0; i < 8; i++) {
    padded[0][i + 1][k + 1] = beside[0][7 * 64 + i * 8 + k];
    padded[9][i + 1][k + 1] = beside[1][i * 8 + k];
    padded[i + 1][0][k + 1] = beside[2][i * 64 + 7 * 8 + k];
    padded[i + 1][9][k + 1] = beside[3][i * 64 + k];
    for (uniform int j = 0; j < 8; j++) {
      padded[i + 1][j + 1][0] = beside[4][i * 64 + j * 8 + 7];
      padded[i + 1][j + 1][9] = beside[5][i * 64 + j * 8];
    }
  }
}

static inline void diffuse_layer(int k, uniform float padded[10][10][16], uniform float dst[]) {
  for (uniform int i = 1; i < 9; i++) {
    for (uniform int j = 1; j < 9; j++) {
      dst[(i - 1) * 64 + (j - 1) * 8 + k] =
          0.4f * padded[i][j][k + 1] +
          0.1f * (padded[i - 1][j][k + 1] + padded[i + 1][j][k + 1] + padded[i][j - 1][k + 1] +
                  padded[i][j + 1][k + 1] + padded[i][j][k] + padded[i][j][k + 2]);
    }
  }
}

// Diffuses one block. Each lane takes a layer, or two where there are only four lanes.
export void diffuse(uniform float src[], uniform float dst[], uniform float *uniform beside[]) {
  uniform float padded[10][10][16];
  if (programIndex < 8) {
    pad(programIndex, src, beside, padded);
    if (programCount == 4) {
      pad(programIndex + 4, src, beside, padded);
      diffuse_layer(programIndex + 4, padded, dst);
    }
    diffuse_layer(programIndex, padded, dst);
  }
}

// Counts the neighbours of the particles in row i of the cells. The particles are sorted by cell,
// so those of three cells in a row lie end to end, and lanes run along them.
export void count_neighbours(uniform int i, uniform int n, uniform int starts[], uniform float x[],
                             uniform float y[], uniform int ids[], uniform int neighbours[]) {
  for (uniform int j = 0; j < n; j++) {
    for (uniform int p = starts[i * n + j]; p < starts[i * n + j + 1]; p++) {
      int found = 0;
      for (uniform int row = max(i - 1, 0); row < min(i + 2, n); row++) {
        uniform int end = starts[row * n + min(j + 2, n)];
        for (uniform int at = starts[row * n + max(j - 1, 0)]; at < end; at += programCount) {
          int q = at + programIndex;
          float dx = (x[q] - x[p]) * n;
          float dy = (y[q] - y[p]) * n;
          found += (q < end) & (dx * dx + dy * dy < 1) ? 1 : 0;
        }
      }
      neighbours[ids[p]] = reduce_add(found);
    }
  }
}
