// The workloads that are one loop over dense arrays.
#include "dense_ispc.h"
#include "harness.h"

void saxpy() {
  int n = 1 << 24;
  float *x = noise(n, 1, 1);
  float *y = zeros<float>(n);
  auto step = [&] { for_shares(n, MAX_LANES, [&](int lo, int hi) { ispc::saxpy(lo, hi, x, y); }); };
  measure("saxpy", 30, step, [&] { return magnitude(y, n); });
}

void dot() {
  int n = 1 << 21;
  float *x = noise(n, 1, 1);
  float *y = noise(n, 1, 2);
  double total = 0;
  auto step = [&] {
    total += sum_shares(n, [&](int lo, int hi) { return ispc::dot_floats(lo, hi, x, y); });
  };
  measure("dot", 100, step, [&] { return total; });
}

void jacobi() {
  int n = 1024;
  float *a = noise(n * n, 1, 1);
  float *b = zeros<float>(n * n);
  auto relax = [&](float *src, float *dst) {
    for_shares(n - 2, 1, [&](int lo, int hi) { ispc::relax(1 + lo, 1 + hi, n, src, dst); });
  };
  auto step = [&] {
    relax(a, b);
    relax(b, a);
  };
  measure("jacobi", 50, step, [&] { return magnitude(a, n * n); });
}

void julia() {
  int n = 1024;
  int *escape = zeros<int>(n * n);
  auto step = [&] { for_balanced(n, [&](int i) { ispc::julia(i, n, escape); }); };
  measure("julia", 10, step, [&] { return magnitude(escape, n * n); });
}

void nbody() {
  int n = 4096;
  int batch = 32;
  float *x = noise(n, 3, 1);
  float *force = zeros<float>(3 * n);
  auto step = [&] {
    for_balanced(n / batch, [&](int i) { ispc::nbody(batch * i, batch * (i + 1), n, x, force); });
  };
  measure("nbody", 10, step, [&] { return magnitude(force, 3 * n); });
}

void raymarch() {
  int n = 512;
  float *depth = zeros<float>(n * n);
  auto step = [&] { for_balanced(n, [&](int i) { ispc::raymarch(i, n, depth); }); };
  measure("raymarch", 10, step, [&] { return magnitude(depth, n * n); });
}
