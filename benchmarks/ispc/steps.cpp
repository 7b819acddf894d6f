// The stencils in time, a sweep for each step.
#include "harness.h"
#include "steps_ispc.h"

void diffuse() {
  int n = 4096;
  float *a = noise(n * n, 1, 1);
  float *b = noise(n * n, 1, 1);
  auto step = [&] {
    for (int t = 0; t < 32; t++) {
      for_shares(n - 2, 1, [&](int lo, int hi) { ispc::diffuse_rows(1 + lo, 1 + hi, n, a, b); });
      std::swap(a, b);
    }
  };
  measure("diffuse", 12, step, [&] { return magnitude(a, n * n); });
}

void acoustic() {
  int n = 320;
  int band = 64;
  float *a = noise(n * n * n, 1, 1);
  float *b = noise(n * n * n, 1, 1);
  float *speed = noise(n * n * n, 1, 2, 0.1f);
  auto step = [&] {
    for (int t = 0; t < 16; t++) {
      for_shares(n - 4, 1,
                 [&](int lo, int hi) { ispc::sound_planes(2 + lo, 2 + hi, n, band, a, b, speed); });
      std::swap(a, b);
    }
  };
  measure("acoustic", 12, step, [&] { return magnitude(a, n * n * n); });
}
