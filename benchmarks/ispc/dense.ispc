// The kernels of saxpy, dot, jacobi, julia, nbody and raymarch.
#include "vectors.isph"

export void saxpy(uniform int lo, uniform int hi, uniform float x[], uniform float y[]) {
  foreach (i = lo ... hi) {
    y[i] = 0.5f * x[i] + y[i];
  }
}

export uniform double dot_floats(uniform int lo, uniform int hi, uniform float x[],
                                 uniform float y[]) {
  double sum = 0;
  foreach (i = lo ... hi) {
    sum += (double)(x[i] * y[i]);
  }
  return reduce_add(sum);
}

export void relax(uniform int lo, uniform int hi, uniform int n, uniform float src[],
                  uniform float dst[]) {
  for (uniform int i = lo; i < hi; i++) {
    foreach (j = 1 ... n - 1) {
      int cell = i * n + j;
      dst[cell] = 0.25f * (src[cell - n] + src[cell + n] + src[cell - 1] + src[cell + 1]);
    }
  }
}

export void julia(uniform int i, uniform int n, uniform int escape[]) {
  foreach (j = 0 ... n) {
    float x = i * (3.f / n) - 1.5f;
    float y = j * (2.f / n) - 1.f;
    int count = 0;
    for (; count < 200; count++) {
      if (x * x + y * y >= 4) {
        break;
      }
      float next_x = x * x - y * y - 0.75f;
      float next_y = 2 * x * y + 0.05f;
      // A lane that has escaped needs only its count, so these are spared their blends.
      unmasked {
        x = next_x;
        y = next_y;
      }
    }
    escape[i * n + j] = count;
  }
}

// Positions and forces are three planes of n.
export void nbody(uniform int lo, uniform int hi, uniform int n, uniform float x[],
                  uniform float force[]) {
  foreach (i = lo ... hi) {
    Vec3 position = vec3(x[i], x[n + i], x[2 * n + i]);
    Vec3 pull = 0;
    for (uniform int j = 0; j < n; j++) {
      Vec3 offset = vec3(x[j], x[n + j], x[2 * n + j]) - position;
      float r2 = dot3(offset, offset) + 1e-3f;
      pull += offset * (1 / (r2 * sqrt(r2)));
    }
    force[i] = pull.x;
    force[n + i] = pull.y;
    force[2 * n + i] = pull.z;
  }
}

export void raymarch(uniform int i, uniform int n, uniform float depth[]) {
  foreach (j = 0 ... n) {
    Vec3 ray = unit(vec3((uniform float)i / n - 0.5f, (float)j / n - 0.5f, 1));
    float t = 0;
    for (int hop = 0; hop < 64; hop++) {
      Vec3 p = vec3(0, 0, -3) + ray * t;
      float to_ball = sqrt(dot3(p, p)) - 1 + 0.05f * sin(8 * p.x) * sin(8 * p.y) * sin(8 * p.z);
      float distance = min(to_ball, p.y + 1.2f);
      if ((distance < 1e-3f) | (t > 10)) {
        break;
      }
      t += 0.8f * distance;
    }
    depth[i * n + j] = min(t, 10.f);
  }
}
