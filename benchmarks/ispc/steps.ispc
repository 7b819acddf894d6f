// The kernels of diffuse and acoustic.

export void diffuse_rows(uniform int lo, uniform int hi, uniform int n, uniform float from[],
                         uniform float to[]) {
  for (uniform int i = lo; i < hi; i++) {
    foreach (j = 1 ... n - 1) {
      int cell = i * n + j;
      float around = from[cell - n] + from[cell + n] + from[cell - 1] + from[cell + 1];
      to[cell] = 0.2f * (from[cell] + around);
    }
  }
}

static inline float ring(uniform float u[], int cell, uniform int n, uniform int d) {
  return u[cell - d * n * n] + u[cell + d * n * n] + u[cell - d * n] + u[cell + d * n] +
         u[cell - d] + u[cell + d];
}

// Goes through the planes in bands of rows, so that the five planes in use stay in the cache.
export void sound_planes(uniform int lo, uniform int hi, uniform int n, uniform int band,
                         uniform float now[], uniform float other[], uniform float speed[]) {
  for (uniform int first = 2; first < n - 2; first += band) {
    for (uniform int i = lo; i < hi; i++) {
      for (uniform int j = first; j < min(first + band, n - 2); j++) {
        foreach (k = 2 ... n - 2) {
          int cell = (i * n + j) * n + k;
          float curve = -7.5f * now[cell] + 4.0f / 3 * ring(now, cell, n, 1) -
                        1.0f / 12 * ring(now, cell, n, 2);
          other[cell] = 2 * now[cell] - other[cell] + speed[cell] * curve;
        }
      }
    }
  }
}
