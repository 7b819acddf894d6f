// The workloads that use Weft's sparse nodes and lists, with a table of blocks and a counting sort.
#include "harness.h"
#include "sparse_ispc.h"

void shell() {
  constexpr int n = 512;
  constexpr int side = n / 8;
  constexpr int cells = 8 * 8 * 8;
  // A block holds two copies of its cells, which take turns as the source.
  std::vector<float *> blocks(side * side * side);
  std::vector<int> active;
  float *empty = zeros<float>(2 * cells);
  auto square = [](int x) { return x * x; };
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) {
        int r2 = square(i - n / 2) + square(j - n / 2) + square(k - n / 2);
        if (r2 <= square(198) || r2 >= square(202)) {
          continue;
        }
        int block = (i / 8 * side + j / 8) * side + k / 8;
        if (!blocks[block]) {
          blocks[block] = zeros<float>(2 * cells);
          active.push_back(block);
        }
        blocks[block][i % 8 * 64 + j % 8 * 8 + k % 8] = 1;
      }
    }
  }
  std::sort(active.begin(), active.end());

  auto diffuse = [&](int src, int dst) {
#pragma omp parallel for schedule(static)
    for (int block : active) {
      constexpr int strides[6] = {-side * side, side * side, -side, side, -1, 1};
      float *beside[6];
      for (int face = 0; face < 6; face++) {
        float *other = blocks[block + strides[face]];
        beside[face] = (other ? other : empty) + src;
      }
      ispc::diffuse(blocks[block] + src, blocks[block] + dst, beside);
    }
  };
  auto step = [&] {
    diffuse(0, cells);
    diffuse(cells, 0);
  };
  auto checksum = [&] {
    double sum = 0;
    for (int block : active) {
      for (int cell = 0; cell < cells; cell++) {
        sum += blocks[block][cell] * blocks[block][cell];
      }
    }
    return sum;
  };
  measure("shell", 10, step, checksum);
}

void bins() {
  constexpr int count = 1 << 18;
  constexpr int n = 256;
  int *starts = zeros<int>(n * n + 2);
  int *ids = zeros<int>(count);
  int *neighbours = zeros<int>(count);
  float *x = noise(count, 2, 1);
  float *y = x + count;
  float *sorted_x = zeros<float>(count);
  float *sorted_y = zeros<float>(count);
  auto cell_of = [&](int p) { return int(x[p] * n) * n + int(y[p] * n); };
  auto step = [&] {
    // A cell is counted two places up, so that after the sum and the filling its start is in place.
    memset(starts, 0, (n * n + 2) * sizeof(int));
    for (int p = 0; p < count; p++) {
      starts[cell_of(p) + 2]++;
    }
    for (int cell = 0; cell < n * n; cell++) {
      starts[cell + 2] += starts[cell + 1];
    }
    for (int p = 0; p < count; p++) {
      int at = starts[cell_of(p) + 1]++;
      ids[at] = p;
      sorted_x[at] = x[p];
      sorted_y[at] = y[p];
    }
    for_balanced(n, [&](int i) {
      ispc::count_neighbours(i, n, starts, sorted_x, sorted_y, ids, neighbours);
    });
  };
  measure("bins", 10, step, [&] { return magnitude(neighbours, count); });
}
