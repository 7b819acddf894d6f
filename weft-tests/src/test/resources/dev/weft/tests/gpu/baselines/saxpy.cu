#include "common.cuh"

// A thread takes four cells.
extern "C" __global__ void saxpy(const float4* __restrict__ x, float4* __restrict__ y, long long quads) {
  int i = threadNumber();
  if (i < (int)quads) {
    float4 a = x[i], b = y[i];
    y[i] = make_float4(0.5f * a.x + b.x, 0.5f * a.y + b.y, 0.5f * a.z + b.z, 0.5f * a.w + b.w);
  }
}
