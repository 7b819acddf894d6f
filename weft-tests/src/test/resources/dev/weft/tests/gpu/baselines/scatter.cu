#include "common.cuh"

// Particles to a dense grid of momentum and mass, as in mpm3d. Each scalar of the particles has an
// array of its own: three of position, three of velocity, nine of the affine matrix, and the volume.
extern "C" __global__ void scatter(const float* __restrict__ particles, float4* grid, long long particleCount, long long side) {
  int p = threadNumber(), count = (int)particleCount, n = (int)side;
  if (p >= count) return;
  const float* own = particles + p;
  float stress = -1e-5f * 4 * 400 * n * n * (own[15 * count] - 1), cellSize = 1.0f / n;
  int base[3];
  float f[3], v[3], q[3][3], w[3][3];
#pragma unroll
  for (int a = 0; a < 3; a++) {
    float x = own[a * count] * n;
    base[a] = (int)(x - 0.5f);
    f[a] = x - base[a];
    v[a] = own[(3 + a) * count];
#pragma unroll
    for (int b = 0; b < 3; b++) q[a][b] = own[(6 + 3 * a + b) * count] + (a == b ? stress : 0);
    w[a][0] = 0.5f * (1.5f - f[a]) * (1.5f - f[a]);
    w[a][1] = 0.75f - (f[a] - 1) * (f[a] - 1);
    w[a][2] = 0.5f * (f[a] - 0.5f) * (f[a] - 0.5f);
  }
#pragma unroll
  for (int node = 0; node < 27; node++) {
    int i = node / 9, j = node / 3 % 3, k = node % 3;
    float weight = w[0][i] * w[1][j] * w[2][k];
    float dx = (i - f[0]) * cellSize, dy = (j - f[1]) * cellSize, dz = (k - f[2]) * cellSize;
    float* cell = &grid[((base[0] + i) * n + base[1] + j) * n + base[2]].x + 4 * k;
#pragma unroll
    for (int a = 0; a < 3; a++) atomicAdd(cell + a, weight * (v[a] + q[a][0] * dx + q[a][1] * dy + q[a][2] * dz));
    atomicAdd(cell + 3, weight);
  }
}
