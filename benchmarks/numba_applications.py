"""The workloads that are small applications, in Numba. numba_workloads.py runs them."""

import itertools
import math

import numpy as np
from numba import parallel_chunksize, prange

import inputs
from harness import Run, pick
from inputs import LAMP, MATTE, METAL, noise, weighted
from numba_settings import f32, helper, kernel

u8, u32 = np.uint8, np.uint32

# Tuples stay in registers, where small arrays would go to the heap.
Vec = tuple[f32, f32, f32]


def life() -> Run:
    n = pick(64, 2048)
    # NumPy has no one-bit type. A margin of dead cells saves testing for the edges.
    a, b = np.pad(inputs.board(n), 1), np.zeros((n + 2, n + 2), u8)

    @kernel
    def evolve(now: np.ndarray, after: np.ndarray) -> None:
        for i in prange(n):
            up, row, down, out = now[i], now[i + 1], now[i + 2], after[i + 1]
            for j in range(n):
                beside = up[j] + row[j] + down[j] + up[j + 2] + row[j + 2] + down[j + 2]
                around = u8(beside + up[j + 1] + down[j + 1])
                out[j + 1] = (around == 3) | ((around == 2) & (row[j + 1] == 1))

    return pick(3, 10), lambda: (evolve(a, b), evolve(b, a)), lambda: weighted(a[1:-1, 1:-1])


@helper
def vec(rows: np.ndarray, i: int) -> Vec:
    return rows[i, 0], rows[i, 1], rows[i, 2]


@helper
def along(a: Vec, b: Vec, t: f32) -> Vec:
    return a[0] + b[0] * t, a[1] + b[1] * t, a[2] + b[2] * t


@helper
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def mul(a: Vec, b: Vec) -> Vec:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@helper
def scaled(a: Vec, t: f32) -> Vec:
    return a[0] * t, a[1] * t, a[2] * t


@helper
def inner(a: Vec, b: Vec) -> f32:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def unit(a: Vec) -> Vec:
    return scaled(a, f32(1) / math.sqrt(inner(a, a)))


@helper
def reflect(ray: Vec, normal: Vec) -> Vec:
    return along(ray, normal, f32(-2) * inner(ray, normal))


@helper
def scramble(seed: int) -> u32:
    h = u32(u32(seed) * u32(0x9E3779B1))
    h = u32((h ^ (h >> u32(15))) * u32(0x85EBCA6B))
    h = u32((h ^ (h >> u32(13))) * u32(0xC2B2AE35))
    return u32(h ^ (h >> u32(16)))


@helper
def draw(dice: int) -> f32:
    return f32(scramble(dice) >> u32(8)) / f32(16777216)


@helper
def direction(dice: int) -> Vec:
    """Takes two draws."""
    z, angle = f32(2) * draw(dice) - f32(1), f32(math.tau) * draw(dice + 1)
    r = math.sqrt(f32(1) - z * z)
    return r * math.cos(angle), r * math.sin(angle), z


@helper
def through_glass(ray: Vec, normal: Vec) -> Vec:
    cosine, eta = inner(ray, normal), f32(1 / 1.5)
    if cosine >= 0:
        cosine, normal, eta = -cosine, scaled(normal, f32(-1)), f32(1.5)
    k = f32(1) - eta * eta * (f32(1) - cosine * cosine)
    if k < 0:
        return reflect(ray, normal)
    return along(scaled(ray, eta), normal, -eta * cosine - math.sqrt(k))


def pathtrace() -> Run:
    n, bounces, near, far = pick(40, 256), 5, f32(1e-2), f32(1e9)
    spheres, boxes = inputs.scene(pick(60, 1000), 1 / pick(2, 5))
    # Numba compiles the arrays that a function closes over as constants, which only helps it.
    centres, radii, colours, materials = spheres
    lows, highs, firsts, held = boxes
    image = np.zeros((n, n, 3), f32)

    @helper
    def nearest(origin: Vec, ray: Vec, stack: np.ndarray) -> tuple[int, f32]:
        inverse = f32(1) / ray[0], f32(1) / ray[1], f32(1) / ray[2]
        found, distance, stack[0], top = -1, far, 0, 1
        while top > 0:
            top -= 1
            box = stack[top]
            a = mul(sub(vec(lows, box), origin), inverse)
            b = mul(sub(vec(highs, box), origin), inverse)
            enter = max(min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2]), f32(0))
            if enter > min(max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2]), distance):
                continue
            if held[box] == 0:
                stack[top], stack[top + 1] = firsts[box] + 1, firsts[box]
                top += 2
            for s in range(firsts[box], firsts[box] + held[box]):
                offset = sub(vec(centres, s), origin)
                middle = inner(offset, ray)
                aside = along(offset, ray, -middle)
                square = radii[s] * radii[s] - inner(aside, aside)
                if square >= 0:
                    half = math.sqrt(square)
                    t = middle - half if middle - half > near else middle + half
                    if near < t < distance:
                        found, distance = s, t
        return found, distance

    @helper
    def radiance(ray: Vec, dice: int, stack: np.ndarray) -> Vec:
        origin, tint = (f32(0), f32(0), f32(-10)), (f32(1), f32(1), f32(1))
        for _ in range(bounces):
            s, distance = nearest(origin, ray, stack)
            if s < 0:
                return scaled(tint, f32(0.6) + f32(0.4) * ray[1])
            tint = mul(tint, vec(colours, s))
            if materials[s] == LAMP:
                return scaled(tint, f32(2))
            origin = along(origin, ray, distance)
            normal = unit(sub(origin, vec(centres, s)))
            if materials[s] == MATTE:
                ray, dice = along(normal, direction(dice), f32(0.999)), dice + 2
            elif materials[s] == METAL:
                ray, dice = along(reflect(ray, normal), direction(dice), f32(0.1)), dice + 2
            else:
                ray = through_glass(ray, normal)
            ray = unit(ray)
        return f32(0), f32(0), f32(0)

    @kernel
    def render(image: np.ndarray, frame: int) -> None:
        for i in prange(n):
            stack = np.empty(16, np.uint32)
            for j in range(n):
                dice = np.int64(scramble((frame * n + i) * n + j))
                x = (f32(i) + draw(dice)) / f32(n) - f32(0.5)
                y = (f32(j) + draw(dice + 1)) / f32(n) - f32(0.5)
                light = radiance(unit((x, y, f32(1))), dice + 2, stack)
                for c in range(3):
                    image[i, j, c] += light[c]

    frames = itertools.count()

    def step() -> None:
        # Rows differ in cost, so threads take a few at a time.
        with parallel_chunksize(4):
            render(image, next(frames))

    return pick(3, 10), step, lambda: weighted(image)


def spmv() -> Run:
    n = pick(300, 1 << 17)
    starts, columns, values = inputs.laplacian(n)
    # Unsigned indices save Numba's test for negative ones.
    matrix = starts.astype(u32), columns.astype(u32), values
    b, vectors = noise(n, 4, 1, -0.5).astype(np.float64), np.zeros((4, n))

    @kernel
    def solve(
        starts: np.ndarray, columns: np.ndarray, values: np.ndarray, b: np.ndarray, work: np.ndarray
    ) -> None:
        x, r, p, q = work[0], work[1], work[2], work[3]
        residual = 0.0
        for i in prange(n):
            x[i], r[i], p[i] = 0, b[i], b[i]
            residual += b[i] * b[i]
        for _ in range(10):
            curvature = 0.0
            for i in prange(n):
                total = 0.0
                for e in range(starts[i], starts[i + 1]):
                    total += values[e] * p[columns[e]]
                q[i] = total
                curvature += p[i] * total
            alpha, remaining = residual / curvature, 0.0
            for i in prange(n):
                x[i] += alpha * p[i]
                r[i] -= alpha * q[i]
                remaining += r[i] * r[i]
            beta, residual = remaining / residual, remaining
            for i in prange(n):
                p[i] = r[i] + beta * p[i]

    return pick(3, 10), lambda: solve(*matrix, b, vectors), lambda: weighted(vectors[0])


def advect() -> Run:
    n = pick(30, 1024)
    a = inputs.swirl(n), noise(3 * n * n, 2, 1, -0.5).reshape(n, n, 3)
    b = np.zeros_like(a[0]), np.zeros_like(a[1])

    @helper
    def straddle(at: f32) -> tuple[u32, u32, f32]:
        cell = math.floor(at)
        return u32(min(max(cell, 0), n - 1)), u32(min(max(cell + 1, 0), n - 1)), at - f32(cell)

    @helper
    def mix(x: f32, y: f32, t: f32) -> f32:
        return x + (y - x) * t

    @kernel
    def carry(v: np.ndarray, dye: np.ndarray, new_v: np.ndarray, new_dye: np.ndarray) -> None:
        for i in prange(n):
            for j in range(n):
                i0, i1, fx = straddle(f32(i) - v[i, j, 0])
                j0, j1, fy = straddle(f32(j) - v[i, j, 1])
                for c in range(2):
                    low = mix(v[i0, j0, c], v[i0, j1, c], fy)
                    new_v[i, j, c] = mix(low, mix(v[i1, j0, c], v[i1, j1, c], fy), fx)
                for c in range(3):
                    low = mix(dye[i0, j0, c], dye[i0, j1, c], fy)
                    new_dye[i, j, c] = mix(low, mix(dye[i1, j0, c], dye[i1, j1, c], fy), fx)

    return pick(3, 10), lambda: (carry(*a, *b), carry(*b, *a)), lambda: weighted(a[1])
