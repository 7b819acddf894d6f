// The material point method. Each thread scatters to a grid of its own, so no add is atomic.
#include "harness.h"
#include "mpm_ispc.h"

namespace {

constexpr int DENSE_NODES = 256 * 256;
constexpr int MAX_NODES = 1 << 19;
constexpr int BLOCKS = 32 * 32 * 32;
constexpr int BLOCK_NODES = 8 * 8 * 8;

// Gives a place in the grid to each block that a particle touches, and returns the number of nodes.
// For each thread, `wanted` has a word a block, whose eight bytes mark_blocks sets.
int activate_blocks(int count, float *x, const std::vector<uint64_t *> &wanted, int *table) {
  for_shares(count, MAX_LANES, [&](int lo, int hi) {
    uint64_t *own = wanted[omp_get_thread_num()];
    memset(own, 0, BLOCKS * sizeof(uint64_t));
    ispc::mark_blocks(lo, hi, count, x, reinterpret_cast<int8_t *>(own));
  });
  uint64_t *merged = wanted[0];
  for_shares(BLOCKS, MAX_LANES, [&](int lo, int hi) {
    for (size_t thread = 1; thread < wanted.size(); thread++) {
      for (int block = lo; block < hi; block++) {
        if (wanted[thread][block]) {
          merged[block] |= wanted[thread][block];
        }
      }
    }
  });

  memset(table, -1, BLOCKS * sizeof(int));
  int nodes = 0;
  for (int block = 0; block < BLOCKS; block++) {
    if (!merged[block]) {
      continue;
    }
    for (int spill = 0; spill < 8; spill++) {
      if (!reinterpret_cast<unsigned char *>(merged + block)[spill]) {
        continue;
      }
      for (int corner = 0; corner < 8; corner++) {
        int axes = corner & spill;
        int &start = table[block + (axes & 1) * 32 * 32 + (axes >> 1 & 1) * 32 + (axes >> 2)];
        if (start < 0) {
          start = nodes;
          nodes += BLOCK_NODES;
        }
      }
    }
  }
  return nodes;
}

void mpm(const char *name, int dim, int count, float extent) {
  float *x = noise(count, dim, 1, extent, 0.3f);
  float *v = noise(count, dim, 2, 1, -0.5f);
  float *affine = zeros<float>(dim * dim * count);
  float *volume = zeros<float>(count);
  std::fill_n(volume, count, 1.f);

  int threads = omp_get_max_threads();
  std::vector<float *> grids(threads);
  std::generate(grids.begin(), grids.end(), [] { return zeros<float>(4 * MAX_NODES); });
  int *table = zeros<int>(BLOCKS);
  std::vector<uint64_t *> wanted(threads);
  std::generate(wanted.begin(), wanted.end(), [] { return zeros<uint64_t>(BLOCKS); });

  auto scatter = dim == 3 ? ispc::scatter3d : ispc::scatter2d;
  auto gather = dim == 3 ? ispc::gather3d : ispc::gather2d;
  auto step = [&] {
    int nodes = dim == 3 ? activate_blocks(count, x, wanted, table) : DENSE_NODES;
    for_shares(count, MAX_LANES, [&](int lo, int hi) {
      float *own = grids[omp_get_thread_num()];
      memset(own, 0, 4 * sizeof(float) * nodes);
      scatter(lo, hi, count, x, v, affine, volume, own, table);
    });
    for_shares(nodes, MAX_LANES, [&](int lo, int hi) {
      ispc::update_nodes(lo, hi, threads, grids.data());
    });
    for_shares(count, MAX_LANES, [&](int lo, int hi) {
      gather(lo, hi, count, x, v, affine, volume, grids[0], table);
    });
  };
  measure(name, 20, step, [&] { return magnitude(v, dim * count); });
}

}  // namespace

void mpm2d() {
  mpm("mpm2d", 2, 1 << 16, 0.4f);
}

void mpm3d() {
  mpm("mpm3d", 3, 1 << 18, 0.125f);
}
