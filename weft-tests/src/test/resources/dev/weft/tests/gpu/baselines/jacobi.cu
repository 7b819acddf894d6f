#include "common.cuh"

// A thread takes four cells of a row. The side is a power of two, and the border stays as it is.
extern "C" __global__ void jacobi(const float4* __restrict__ from, float4* __restrict__ to, long long sideBits) {
  int rowBits = (int)sideBits - 2, row = 1 << rowBits, side = 4 * row;
  int at = threadNumber(), i = at >> rowBits, j = at & (row - 1);
  if (i == 0 || i >= side - 1) return;
  float4 up = from[at - row], here = from[at], down = from[at + row];
  float left = from[at - 1].w, right = from[at + 1].x;
  float4 mean = make_float4(0.25f * (up.x + down.x + left + here.y), 0.25f * (up.y + down.y + here.x + here.z),
                            0.25f * (up.z + down.z + here.y + here.w), 0.25f * (up.w + down.w + here.z + right));
  if (j == 0) mean.x = to[at].x;
  if (j == row - 1) mean.w = to[at].w;
  to[at] = mean;
}
