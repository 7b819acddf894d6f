// What a CUDA programmer would write for three of the workloads: no checks, fused multiply-adds,
// and plain atomic adds. Every parameter has 64 bits, as those of Weft's own kernels do.
//
// A machine that runs the pack has no compiler, so each kernel's PTX is kept beside it, made as with
//   nvcc -ptx -arch=compute_70 saxpy.cu
// The PTX of CUDA 12.0 runs on NVIDIA's driver 525 and later.

__device__ int threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }
