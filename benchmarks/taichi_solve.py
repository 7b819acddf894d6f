"""The twins of SolveBenchmarks' conjugate gradients in Taichi.

That on a matrix is its own SparseCG. That on a stencil is written out, since its MatrixFreeCG
compiles its kernels again at every call.
"""

import argparse

import numpy as np

from harness import Run, choose, measure, scaled
from inputs import noise, weighted
from taichi_dialect import ti

STEPS = 50


def cg_matrix() -> Run:
    n = scaled(40, 1000, 2)
    builder = ti.linalg.SparseMatrixBuilder(n * n, n * n, max_num_triplets=5 * n * n, dtype=ti.f64)

    @ti.kernel
    def assemble(to: ti.types.sparse_matrix_builder()):
        for i, j in ti.ndrange(n, n):
            to[i * n + j, i * n + j] += 4.0
            for di, dj in ti.static(((-1, 0), (1, 0), (0, -1), (0, 1))):
                if 0 <= i + di < n and 0 <= j + dj < n:
                    to[i * n + j, (i + di) * n + j + dj] -= 1.0

    assemble(builder)
    a, b, last = builder.build(), noise(n * n, 1).astype(np.float64), {}

    def step() -> None:
        last["x"] = ti.linalg.SparseCG(a, b, np.zeros(n * n), max_iter=STEPS, atol=0).solve()[0]

    return 6, step, lambda: weighted(last["x"])


def cg_stencil() -> Run:
    n = scaled(40, 1000, 2)
    b, x, r, q = (ti.field(ti.f64, (n, n)) for _ in range(4))
    # A border of zeros saves the tests at the edges.
    p = ti.field(ti.f64, (n + 2, n + 2), offset=(-1, -1))
    b.from_numpy(noise(n * n, 1).astype(np.float64).reshape(n, n))

    @ti.kernel
    def start() -> ti.f64:
        total = 0.0
        for i, j in b:
            x[i, j], r[i, j], p[i, j] = 0.0, b[i, j], b[i, j]
            total += b[i, j] ** 2
        return total

    @ti.kernel
    def iterate(before: ti.f64) -> ti.f64:
        curvature, after = 0.0, 0.0
        for i, j in q:
            q[i, j] = 4 * p[i, j] - p[i - 1, j] - p[i + 1, j] - p[i, j - 1] - p[i, j + 1]
            curvature += p[i, j] * q[i, j]
        for i, j in q:
            x[i, j] += before / curvature * p[i, j]
            r[i, j] -= before / curvature * q[i, j]
            after += r[i, j] ** 2
        for i, j in q:
            p[i, j] = r[i, j] + after / before * p[i, j]
        return after

    def step() -> None:
        squared = start()
        for _ in range(STEPS):
            squared = iterate(squared)

    return 6, step, lambda: weighted(x.to_numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for workload in choose(parser, (cg_matrix, cg_stencil)).workloads:
        ti.init(arch=ti.cpu, default_fp=ti.f64, offline_cache=False, log_level=ti.ERROR)
        measure(workload, ti.sync)


if __name__ == "__main__":
    main()
