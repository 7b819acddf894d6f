// The kernels of life, spmv and advect.

// Life at one bit a cell, 32 cells a lane, on a board with a dead word or row all round it.
export void evolve(uniform int lo, uniform int hi, uniform int words, uniform unsigned int now[],
                   uniform unsigned int next[]) {
  uniform int stride = words + 2;
  for (uniform int i = lo; i < hi; i++) {
    foreach (j = 1 ... words + 1) {
      // The bits of each cell's count of neighbours. The last stays set from four up.
      unsigned int ones = 0;
      unsigned int twos = 0;
      unsigned int fours = 0;
      for (uniform int row = -1; row <= 1; row++) {
        int at = (i + row) * stride + j;
        unsigned int neighbours[3] = {
            now[at] << 1 | now[at - 1] >> 31, now[at] >> 1 | now[at + 1] << 31, now[at]};
        for (uniform int k = 0; k < (row == 0 ? 2 : 3); k++) {
          unsigned int carry = ones & neighbours[k];
          ones ^= neighbours[k];
          fours |= twos & carry;
          twos ^= carry;
        }
      }
      next[i * stride + j] = twos & ~fours & (ones | now[i * stride + j]);
    }
  }
}

// Sets q to a sparse matrix times p. Rows are short and uneven, so the code is scalar.
export void multiply(uniform int lo, uniform int hi, uniform int starts[], uniform int columns[],
                     uniform double values[], uniform double p[], uniform double q[]) {
  for (uniform int i = lo; i < hi; i++) {
    uniform double sum = 0;
    for (uniform int entry = starts[i], end = starts[i + 1]; entry < end; entry++) {
      sum += values[entry] * p[columns[entry]];
    }
    q[i] = sum;
  }
}

export uniform double dot_doubles(uniform int lo, uniform int hi, uniform double x[],
                                  uniform double y[]) {
  double sum = 0;
  foreach (i = lo ... hi) {
    sum += x[i] * y[i];
  }
  return reduce_add(sum);
}

export void axpby(uniform int lo, uniform int hi, uniform double a, uniform double x[],
                  uniform double b, uniform double y[]) {
  foreach (i = lo ... hi) {
    y[i] = a * x[i] + b * y[i];
  }
}

// Advects row i of five planes, which start `plane` floats apart: two of velocity, three of dye.
export void advect(uniform int i, uniform int n, uniform int plane, uniform float now[],
                   uniform float next[]) {
  foreach (j = 0 ... n) {
    float x = i - now[i * n + j];
    float y = j - now[plane + i * n + j];
    float floor_x = floor(x);
    float floor_y = floor(y);
    int i0 = clamp((int)floor_x, 0, n - 1) * n;
    int i1 = clamp((int)floor_x + 1, 0, n - 1) * n;
    int j0 = clamp((int)floor_y, 0, n - 1);
    int j1 = clamp((int)floor_y + 1, 0, n - 1);
    float fx = x - floor_x;
    float fy = y - floor_y;
    for (uniform int c = 0; c < 5; c++) {
      uniform float *uniform src = now + c * plane;
      float low = src[i0 + j0] * (1 - fy) + src[i0 + j1] * fy;
      float high = src[i1 + j0] * (1 - fy) + src[i1 + j1] * fy;
      next[c * plane + i * n + j] = low * (1 - fx) + high * fx;
    }
  }
}
