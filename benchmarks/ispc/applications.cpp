// The game of life, conjugate gradients on a sparse matrix, and semi-Lagrangian advection.
#include "applications_ispc.h"
#include "harness.h"

namespace {

// A matrix in compressed sparse rows.
struct Matrix {
  std::vector<int> starts;
  std::vector<int> columns;
  std::vector<double> values;
};

// The Laplacian of a random graph with very uneven degrees, with 0.01 added to the diagonal.
Matrix make_laplacian(int n) {
  float *luck = noise(n, 1, 1);
  std::vector<int> from;
  for (int i = 0; i < n; i++) {
    int degree = 1 + int(luck[i] * luck[i] * luck[i] * luck[i] * 30);
    from.insert(from.end(), degree, i);
  }
  int edges = from.size();
  float *hop = noise(edges, 1, 2);
  float *weight = noise(edges, 1, 3);
  std::vector<int> to(edges);
  std::vector<int> starts(n + 1);
  for (int e = 0; e < edges; e++) {
    to[e] = (from[e] + 1 + int(hop[e] * 4096)) % n;
    starts[from[e] + 1]++;
    starts[to[e] + 1]++;
  }
  for (int i = 0; i < n; i++) {
    starts[i + 1] += starts[i] + 1;
  }

  Matrix matrix{starts, std::vector<int>(starts[n]), std::vector<double>(starts[n])};
  std::vector<int> next = starts;
  auto put = [&](int row, int column, double value) {
    int entry = next[row]++;
    matrix.columns[entry] = column;
    matrix.values[entry] = value;
  };
  for (int i = 0; i < n; i++) {
    put(i, i, 0.01);
  }
  for (int e = 0; e < edges; e++) {
    put(from[e], to[e], -weight[e]);
  }
  for (int e = 0; e < edges; e++) {
    put(to[e], from[e], -weight[e]);
  }
  for (int i = 0; i < n; i++) {
    for (int entry = starts[i] + 1; entry < starts[i + 1]; entry++) {
      matrix.values[starts[i]] -= matrix.values[entry];
    }
  }
  return matrix;
}

}  // namespace

void life() {
  int n = 2048;
  int words = n / 32;
  int stride = words + 2;
  unsigned *a = zeros<unsigned>(stride * (n + 2));
  unsigned *b = zeros<unsigned>(stride * (n + 2));
  auto word_of = [&](int cell) { return (cell / n + 1) * stride + 1 + cell % n / 32; };
  float *chance = noise(n * n, 1, 1);
  for (int cell = 0; cell < n * n; cell++) {
    a[word_of(cell)] |= unsigned(chance[cell] < 0.375f) << cell % 32;
  }
  auto evolve = [&](unsigned *now, unsigned *next) {
    for_shares(n, 1, [&](int lo, int hi) { ispc::evolve(1 + lo, 1 + hi, words, now, next); });
  };
  auto step = [&] {
    evolve(a, b);
    evolve(b, a);
  };
  auto alive = [&](int cell) { return a[word_of(cell)] >> cell % 32 & 1; };
  measure("life", 10, step, [&] { return weighted(n * n, alive); });
}

void spmv() {
  int n = 1 << 17;
  float *b = noise(n, 1, 4, 1, -0.5f);
  Matrix a = make_laplacian(n);
  double *x = zeros<double>(n);
  double *r = zeros<double>(n);
  double *p = zeros<double>(n);
  double *q = zeros<double>(n);
  auto step = [&] {
    double residual = sum_shares(n, [&](int lo, int hi) {
      for (int i = lo; i < hi; i++) {
        x[i] = 0;
        r[i] = b[i];
        p[i] = b[i];
      }
      return ispc::dot_doubles(lo, hi, r, r);
    });
    for (int iteration = 0; iteration < 10; iteration++) {
      double curvature = sum_shares(n, [&](int lo, int hi) {
        ispc::multiply(lo, hi, a.starts.data(), a.columns.data(), a.values.data(), p, q);
        return ispc::dot_doubles(lo, hi, p, q);
      });
      double alpha = residual / curvature;
      double next_residual = sum_shares(n, [&](int lo, int hi) {
        ispc::axpby(lo, hi, alpha, p, 1, x);
        ispc::axpby(lo, hi, -alpha, q, 1, r);
        return ispc::dot_doubles(lo, hi, r, r);
      });
      double beta = next_residual / residual;
      for_shares(n, MAX_LANES, [&](int lo, int hi) { ispc::axpby(lo, hi, 1, r, beta, p); });
      residual = next_residual;
    }
  };
  measure("spmv", 10, step, [&] { return weighted(n, [&](int i) { return x[i]; }); });
}

void advect() {
  int n = 1024;
  // The gap keeps the same cell of each plane out of the same cache set.
  int plane = n * n + 272;
  float *a = zeros<float>(5 * plane);
  float *b = zeros<float>(5 * plane);
  float *velocity = noise(n * n, 2, 1, 1, -0.5f);
  float *dye = noise(n * n, 3, 2, 1, -0.5f);
  for (int cell = 0; cell < n * n; cell++) {
    a[cell] = velocity[cell] + (n / 2 - cell % n) * (8.f / n);
    a[plane + cell] = velocity[n * n + cell] + (cell / n - n / 2) * (8.f / n);
    for (int c = 0; c < 3; c++) {
      a[(2 + c) * plane + cell] = dye[c * n * n + cell];
    }
  }
  auto carry = [&](float *now, float *next) {
    for_shares(n, 1, [&](int lo, int hi) {
      for (int i = lo; i < hi; i++) {
        ispc::advect(i, n, plane, now, next);
      }
    });
  };
  auto step = [&] {
    carry(a, b);
    carry(b, a);
  };
  auto dye_at = [&](int i) { return a[(2 + i % 3) * plane + i / 3]; };
  measure("advect", 10, step, [&] { return weighted(3 * n * n, dye_at); });
}
