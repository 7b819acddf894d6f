"""The dense benchmark workloads in Numba, in parallel and with fast math.

Prints a line each: name, median seconds a step, seconds for the first step, checksum.
Numba has no sparse grids or lists, and nobody would start threads for the 16 cells of `launch`.
"""

import argparse
import math

import numpy as np
from numba import get_num_threads, parallel_chunksize, prange

from harness import Run, choose, measure, pick
from inputs import noise
from numba_applications import advect, life, pathtrace, spmv
from numba_settings import f32, helper, kernel


def magnitude(values: np.ndarray) -> float:
    return float(np.abs(values.astype(np.float64)).sum())


def saxpy() -> Run:
    n = pick(1000, 1 << 24)
    x, y = noise(n, 1), np.zeros(n, f32)

    @kernel
    def step(x: np.ndarray, y: np.ndarray) -> None:
        for i in prange(n):
            y[i] = f32(0.5) * x[i] + y[i]

    return 30, lambda: step(x, y), lambda: magnitude(y)


def dot() -> Run:
    n = pick(1000, 1 << 21)
    x, y, totals = noise(n, 1), noise(n, 2), []

    @kernel
    def step(x: np.ndarray, y: np.ndarray) -> float:
        total = 0.0
        for i in prange(n):
            total += x[i] * y[i]
        return total

    return 100, lambda: totals.append(step(x, y)), lambda: sum(totals)


def jacobi() -> Run:
    n = pick(20, 1024)
    a, b = noise(n * n, 1).reshape(n, n), np.zeros((n, n), f32)

    @kernel
    def relax(src: np.ndarray, dst: np.ndarray) -> None:
        for i in prange(n - 2):
            above, row, below, out = src[i], src[i + 1], src[i + 2], dst[i + 1]
            for j in range(1, n - 1):
                out[j] = f32(0.25) * (above[j] + below[j] + row[j - 1] + row[j + 1])

    return 50, lambda: (relax(a, b), relax(b, a)), lambda: magnitude(a)


def julia() -> Run:
    n = pick(64, 1024)
    escape = np.zeros((n, n), np.int32)

    @kernel
    def iterate(escape: np.ndarray) -> None:
        for i in prange(n):
            for j in range(n):
                x, y = f32(i) * f32(3 / n) - f32(1.5), f32(j) * f32(2 / n) - f32(1)
                count = 0
                while count < 200 and x * x + y * y < f32(4):
                    x, y = x * x - y * y - f32(0.75), f32(2) * x * y + f32(0.05)
                    count += 1
                escape[i, j] = count

    def step() -> None:
        # Rows differ in cost, so threads take a few at a time.
        with parallel_chunksize(4):
            iterate(escape)

    return 10, step, lambda: magnitude(escape)


def nbody() -> Run:
    n = pick(50, 4096)
    # An array for each coordinate lets the inner loop vectorise.
    at, force = noise(3 * n, 1).reshape(n, 3).T.copy(), np.zeros((n, 3), f32)

    @kernel
    def step(x: np.ndarray, y: np.ndarray, z: np.ndarray, force: np.ndarray) -> None:
        for i in prange(n):
            fx = fy = fz = f32(0)
            for j in range(n):
                dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
                r2 = dx * dx + dy * dy + dz * dz + f32(1e-3)
                pull = f32(1) / (r2 * math.sqrt(r2))
                fx += dx * pull
                fy += dy * pull
                fz += dz * pull
            force[i, 0], force[i, 1], force[i, 2] = fx, fy, fz

    return 10, lambda: step(*at, force), lambda: magnitude(force)


def raymarch() -> Run:
    n = pick(24, 512)
    depth = np.zeros((n, n), f32)

    @helper
    def scene(x: f32, y: f32, z: f32) -> f32:
        ripple = math.sin(f32(8) * x) * math.sin(f32(8) * y) * math.sin(f32(8) * z)
        return min(math.sqrt(x * x + y * y + z * z) - f32(1) + f32(0.05) * ripple, y + f32(1.2))

    @kernel
    def march(depth: np.ndarray) -> None:
        for i in prange(n):
            for j in range(n):
                x, y = f32(i) / f32(n) - f32(0.5), f32(j) / f32(n) - f32(0.5)
                z = f32(1) / math.sqrt(x * x + y * y + f32(1))
                x, y, t = x * z, y * z, f32(0)
                for _ in range(64):
                    d = scene(x * t, y * t, z * t - f32(3))
                    if d < f32(1e-3) or t > f32(10):
                        break
                    t += f32(0.8) * d
                depth[i, j] = min(t, f32(10))

    def step() -> None:
        with parallel_chunksize(4):
            march(depth)

    return 10, step, lambda: magnitude(depth)


def mpm2d() -> Run:
    count, n, dt, stiffness = pick(300, 1 << 16), pick(32, 256), 1e-5, 400.0
    x, v = (noise(2 * count, *how).reshape(count, 2) for how in ((1, 0.4, 0.3), (2, 1, -0.5)))
    affine, volume = np.zeros((count, 2, 2), f32), np.ones(count, f32)
    # Numba has no atomic add on the CPU, so each thread scatters to a grid of its own.
    threads = get_num_threads()
    shares, grid = np.zeros((threads, n, n, 3), f32), np.zeros((n, n, 2), f32)

    @helper
    def locate(at: f32) -> tuple[np.uint32, f32, tuple[f32, f32, f32]]:
        """The first of three nodes, the distance from it in cells, and their weights."""
        base = np.uint32(at * f32(n) - f32(0.5))
        f = at * f32(n) - f32(base)
        a, b, c = f32(1.5) - f, f - f32(1), f - f32(0.5)
        return base, f, (f32(0.5) * a * a, f32(0.75) - b * b, f32(0.5) * c * c)

    @kernel
    def scatter(
        x: np.ndarray, v: np.ndarray, affine: np.ndarray, volume: np.ndarray, shares: np.ndarray
    ) -> None:
        for thread in prange(threads):
            share = shares[thread]
            share.fill(0)
            for p in range(count * np.int64(thread) // threads, count * (thread + 1) // threads):
                bi, fx, wx = locate(x[p, 0])
                bj, fy, wy = locate(x[p, 1])
                stress = f32(-dt * 4 * stiffness * n * n) * (volume[p] - f32(1))
                q00, q01 = affine[p, 0, 0] + stress, affine[p, 0, 1]
                q10, q11 = affine[p, 1, 0], affine[p, 1, 1] + stress
                vx, vy = v[p, 0], v[p, 1]
                for i in range(3):
                    for j in range(3):
                        dx, dy = (f32(i) - fx) * f32(1 / n), (f32(j) - fy) * f32(1 / n)
                        weight = wx[i] * wy[j]
                        share[bi + i, bj + j, 0] += (vx + q00 * dx + q01 * dy) * weight
                        share[bi + i, bj + j, 1] += (vy + q10 * dx + q11 * dy) * weight
                        share[bi + i, bj + j, 2] += weight

    @kernel
    def update(shares: np.ndarray, grid: np.ndarray) -> None:
        for i in prange(n):
            for j in range(n):
                ux = uy = mass = f32(0)
                for thread in range(threads):
                    ux += shares[thread, i, j, 0]
                    uy += shares[thread, i, j, 1]
                    mass += shares[thread, i, j, 2]
                if mass > 0:
                    ux, uy = ux / mass, uy / mass - f32(dt * 9.8)
                    if j < 3 and uy < 0:
                        uy = f32(0)
                grid[i, j, 0], grid[i, j, 1] = ux, uy

    @kernel
    def gather(
        x: np.ndarray, v: np.ndarray, affine: np.ndarray, volume: np.ndarray, grid: np.ndarray
    ) -> None:
        for p in prange(count):
            bi, fx, wx = locate(x[p, 0])
            bj, fy, wy = locate(x[p, 1])
            ux = uy = c00 = c01 = c10 = c11 = f32(0)
            for i in range(3):
                for j in range(3):
                    weight, dx, dy = wx[i] * wy[j], f32(i) - fx, f32(j) - fy
                    gx, gy = grid[bi + i, bj + j, 0] * weight, grid[bi + i, bj + j, 1] * weight
                    ux, uy = ux + gx, uy + gy
                    c00, c01, c10, c11 = c00 + gx * dx, c01 + gx * dy, c10 + gy * dx, c11 + gy * dy
            v[p, 0], v[p, 1] = ux, uy
            affine[p, 0, 0], affine[p, 0, 1] = c00 * f32(4 * n), c01 * f32(4 * n)
            affine[p, 1, 0], affine[p, 1, 1] = c10 * f32(4 * n), c11 * f32(4 * n)
            x[p, 0] += ux * f32(dt)
            x[p, 1] += uy * f32(dt)
            volume[p] *= f32(1) + f32(dt * 4 * n) * (c00 + c11)

    def step() -> None:
        scatter(x, v, affine, volume, shares)
        update(shares, grid)
        gather(x, v, affine, volume, grid)

    return pick(3, 20), step, lambda: magnitude(v)


WORKLOADS = (saxpy, dot, jacobi, julia, nbody, raymarch, mpm2d, life, pathtrace, spmv, advect)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for workload in choose(parser, WORKLOADS).workloads:
        measure(workload)


if __name__ == "__main__":
    main()
