"""The benchmark workloads in Taichi, with its default settings (fast math on, no bounds checks).

Prints a line each: name, median seconds a step, seconds for the first step, checksum.
The Java package dev.weft.benchmarks does the same work on the same inputs.
"""

import argparse

import numpy as np

from harness import Run, choose, measure, pick, scaled
from inputs import noise
from taichi_applications import advect, histogram, life, pathtrace, spmv
from taichi_dialect import ivec3, mat2, mat3, ti, vec2, vec3
from taichi_fluids import lbm, sph
from taichi_meshes import cubes, fem, rigid


def magnitude(field: ti.Field) -> float:
    return float(np.abs(field.to_numpy().astype(np.float64)).sum())


def saxpy() -> Run:
    n = scaled(1000, 1 << 24)
    x, y = ti.field(ti.f32, n), ti.field(ti.f32, n)
    x.from_numpy(noise(n, 1))

    @ti.kernel
    def step():
        for i in range(n):
            y[i] = 0.5 * x[i] + y[i]

    return 30, step, lambda: magnitude(y)


def dot() -> Run:
    n = scaled(1000, 1 << 21)
    x, y, total = ti.field(ti.f32, n), ti.field(ti.f32, n), ti.field(ti.f64, ())
    x.from_numpy(noise(n, 1))
    y.from_numpy(noise(n, 2))

    @ti.kernel
    def step():
        for i in range(n):
            total[None] += ti.f64(x[i] * y[i])

    return 100, step, lambda: total[None]


def jacobi() -> Run:
    n = scaled(20, 1024, 2)
    a, b = ti.field(ti.f32, (n, n)), ti.field(ti.f32, (n, n))
    a.from_numpy(noise(n * n, 1).reshape(n, n))

    @ti.kernel
    def relax(src: ti.template(), dst: ti.template()):
        for i, j in src:
            if i > 0 and j > 0 and i < n - 1 and j < n - 1:
                dst[i, j] = 0.25 * (src[i - 1, j] + src[i + 1, j] + src[i, j - 1] + src[i, j + 1])

    return 50, lambda: (relax(a, b), relax(b, a)), lambda: magnitude(a)


def julia() -> Run:
    n = scaled(64, 1024, 2)
    escape = ti.field(ti.i32, (n, n))

    @ti.kernel
    def step():
        for i, j in escape:
            z = vec2(i * (3.0 / n) - 1.5, j * (2.0 / n) - 1.0)
            count = 0
            while count < 200 and z.dot(z) < 4:
                z = vec2(z.x * z.x - z.y * z.y - 0.75, 2 * z.x * z.y + 0.05)
                count += 1
            escape[i, j] = count

    return 10, step, lambda: magnitude(escape)


def nbody() -> Run:
    n = scaled(50, 4096)
    x, force = vec3.field(shape=n), vec3.field(shape=n)
    x.from_numpy(noise(3 * n, 1).reshape(n, 3))

    @ti.kernel
    def step():
        for i in range(n):
            p, f = x[i], vec3(0)
            for j in range(n):
                d = x[j] - p
                r2 = d.dot(d) + 1e-3
                f += d * (1 / (r2 * ti.sqrt(r2)))
            force[i] = f

    return 10, step, lambda: magnitude(force)


def raymarch() -> Run:
    n = scaled(24, 512, 2)
    depth = ti.field(ti.f32, (n, n))

    @ti.func
    def scene(p: vec3) -> ti.f32:
        ball = p.norm() - 1 + 0.05 * ti.sin(8 * p.x) * ti.sin(8 * p.y) * ti.sin(8 * p.z)
        return ti.min(ball, p.y + 1.2)

    @ti.kernel
    def step():
        for i, j in depth:
            ray = vec3(i / n - 0.5, j / n - 0.5, 1).normalized()
            t = 0.0
            for _ in range(64):
                d = scene(vec3(0, 0, -3) + ray * t)
                if d < 1e-3 or t > 10:
                    break
                t += 0.8 * d
            depth[i, j] = ti.min(t, 10)

    return 10, step, lambda: magnitude(depth)


def mpm(dim: int, count: int, n: int, sparse: bool) -> Run:
    """Weakly compressible fluid by the moving-least-squares material point method."""
    vec, mat, axes = (vec2, mat2, ti.ij) if dim == 2 else (vec3, mat3, ti.ijk)
    dt, stiffness = 1e-5, 400.0
    x, v, affine = vec.field(shape=count), vec.field(shape=count), mat.field(shape=count)
    volume = ti.field(ti.f32, count)
    momentum, mass = vec.field(), ti.field(ti.f32)
    top = ti.root.pointer(axes, n // 8) if sparse else ti.root
    top.dense(axes, 8 if sparse else n).place(momentum, mass)
    side = 0.4 if dim == 2 else 0.125
    x.from_numpy(noise(dim * count, 1).reshape(count, dim) * np.float32(side) + np.float32(0.3))
    v.from_numpy(noise(dim * count, 2).reshape(count, dim) - np.float32(0.5))
    volume.fill(1)

    @ti.func
    def spline(f: vec) -> ti.types.matrix(3, dim, ti.f32):
        return ti.Matrix.rows([0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2])

    @ti.kernel
    def advance():
        if ti.static(not sparse):
            for cell in ti.grouped(mass):
                momentum[cell], mass[cell] = vec(0), 0
        for p in x:
            base = ti.cast(x[p] * n - 0.5, ti.i32)
            f = x[p] * n - base
            w = spline(f)
            stress = -dt * 4 * stiffness * n * n * (volume[p] - 1)
            q = affine[p] + ti.Matrix.identity(ti.f32, dim) * stress
            vp = v[p]
            for o in ti.static(ti.grouped(ti.ndrange(*[3] * dim))):
                weight = 1.0
                for a in ti.static(range(dim)):
                    weight *= w[o[a], a]
                momentum[base + o] += (vp + q @ ((o - f) * (1 / n))) * weight
                mass[base + o] += weight
        for cell in ti.grouped(mass):
            if mass[cell] > 0:
                u = momentum[cell] / mass[cell]
                u.y -= dt * 9.8
                if cell[1] < 3 and u.y < 0:
                    u.y = 0
                momentum[cell] = u
        for p in x:
            base = ti.cast(x[p] * n - 0.5, ti.i32)
            f = x[p] * n - base
            w = spline(f)
            u, c = vec(0), mat(0)
            for o in ti.static(ti.grouped(ti.ndrange(*[3] * dim))):
                weight = 1.0
                for a in ti.static(range(dim)):
                    weight *= w[o[a], a]
                g = momentum[base + o] * weight
                u += g
                c += g.outer_product(o - f)
            c *= 4 * n
            v[p], affine[p] = u, c
            x[p] += u * dt
            volume[p] *= 1 + dt * c.trace()

    def step() -> None:
        if sparse:
            top.deactivate_all()
        advance()

    return pick(3, 20), step, lambda: magnitude(v)


def mpm2d() -> Run:
    return mpm(2, scaled(300, 1 << 16), scaled(32, 256, 2), sparse=False)


def mpm3d() -> Run:
    return mpm(3, scaled(200, 1 << 18), scaled(32, 256, 3, 8), sparse=True)


def shell() -> Run:
    n = scaled(64, 512, 2, 32)
    a, b, total = ti.field(ti.f32), ti.field(ti.f32), ti.field(ti.f64, ())
    block = ti.root.pointer(ti.ijk, n // 32).pointer(ti.ijk, 4)
    block.dense(ti.ijk, 8).place(a)
    block.dense(ti.ijk, 8).place(b)
    radius = scaled(9, 200, 2)

    @ti.kernel
    def seed():
        # At a large scale, one range of all three would not fit in 32 bits.
        for i, j in ti.ndrange(n, n):
            for k in range(n):
                d = ivec3(i, j, k) - n // 2
                if (radius - 2) ** 2 < d.dot(d) < (radius + 2) ** 2:
                    a[i, j, k] = 1

    @ti.kernel
    def diffuse(src: ti.template(), dst: ti.template()):
        for i, j, k in src:
            around = (
                src[i - 1, j, k]
                + src[i + 1, j, k]
                + src[i, j - 1, k]
                + src[i, j + 1, k]
                + src[i, j, k - 1]
                + src[i, j, k + 1]
            )
            dst[i, j, k] = 0.4 * src[i, j, k] + 0.1 * around

    @ti.kernel
    def energy():
        for i, j, k in a:
            total[None] += ti.f64(a[i, j, k] * a[i, j, k])

    seed()
    return pick(3, 10), lambda: (diffuse(a, b), diffuse(b, a)), lambda: (energy(), total[None])[1]


def splat() -> Run:
    count, n = scaled(500, 1 << 20), scaled(64, 1024, 2, 32)
    x, hits, occupied = vec2.field(shape=count), ti.field(ti.i32), ti.field(ti.i64, ())
    top = ti.root.pointer(ti.ijk, n // 32)
    top.pointer(ti.ijk, 4).bitmasked(ti.ijk, 8).place(hits)
    x.from_numpy(noise(2 * count, 1).reshape(count, 2))

    @ti.kernel
    def scan():
        for p in x:
            i, j = int(x[p].x * n), int(x[p].y * n)
            hits[i, j, i * j // n] += 1
        for _i, _j, _k in hits:
            occupied[None] += 1

    return pick(3, 10), lambda: (top.deactivate_all(), scan()), lambda: occupied[None]


def bins() -> Run:
    count, n = scaled(300, 1 << 18), scaled(8, 256, 2)
    x, near, members = vec2.field(shape=count), ti.field(ti.i32, count), ti.field(ti.i32)
    ti.root.dense(ti.ij, n).dynamic(ti.k, 1024, chunk_size=16).place(members)
    x.from_numpy(noise(2 * count, 1).reshape(count, 2))

    @ti.kernel
    def step():
        for i, j in ti.ndrange(n, n):
            members[i, j].deactivate()
        for p in x:
            members[int(x[p].x * n), int(x[p].y * n)].append(p)
        for p in x:
            here, found = x[p], 0
            ci, cj = int(here.x * n), int(here.y * n)
            for i in range(ti.max(ci - 1, 0), ti.min(ci + 2, n)):
                for j in range(ti.max(cj - 1, 0), ti.min(cj + 2, n)):
                    for slot in range(members[i, j].length()):
                        d = (x[members[i, j, slot]] - here) * n
                        if d.dot(d) < 1:
                            found += 1
            near[p] = found

    return pick(2, 10), step, lambda: magnitude(near)


def launch() -> Run:
    x = ti.field(ti.f32, scaled(16, 16))

    @ti.kernel
    def bump(by: ti.f32):
        for i in x:
            x[i] += by

    def step() -> None:
        for _ in range(pick(10, 1000)):
            bump(1.0)

    return 50, step, lambda: magnitude(x)


WORKLOADS = (
    *(saxpy, dot, jacobi, julia, nbody, raymarch, mpm2d, mpm3d, shell, splat, bins, launch),
    *(life, pathtrace, spmv, advect, histogram),
    *(lbm, sph, cubes, rigid, fem),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--quadrants", action="store_true", help="run them in Taichi's fork")
    parser.add_argument("--arch", default="cpu", choices=["cpu", "cuda", "vulkan", "opengl"])
    args = choose(parser, WORKLOADS)
    # Quadrants has a second cache, in front of the one it inherited.
    cold = {"offline_cache": False, **({"src_ll_cache": False} if args.quadrants else {})}
    for workload in args.workloads:
        # By default, saxpy would have more groups than a Vulkan driver has to allow.
        large = {"default_gpu_block_dim": 512} if (workload, args.arch) == (saxpy, "vulkan") else {}
        arch = getattr(ti, args.arch)
        ti.init(arch=arch, enable_fallback=False, log_level=ti.ERROR, **cold, **large)
        measure(workload, ti.sync)


if __name__ == "__main__":
    main()
