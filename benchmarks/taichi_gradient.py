"""The gradient of mpm2d by Taichi's tape, which MpmGradient.java also finds.

The tape lets nothing be overwritten, so every field has an axis for time. Prints the best seconds
for the steps alone, the same with the gradient, and the gradient's checksum.
"""

import time
from collections.abc import Callable

from harness import pick
from inputs import noise, weighted
from taichi_dialect import mat2, ti, vec2

ti.init(arch=ti.cpu, offline_cache=False, log_level=ti.ERROR)
count, n, steps = pick(300, 1 << 16), pick(32, 256), pick(20, 200)
dt, stiffness = 1e-5, 400.0

particles, grids = (steps + 1, count), (steps, n, n)
x, v = (vec2.field(shape=particles, needs_grad=True) for _ in range(2))
affine = mat2.field(shape=particles, needs_grad=True)
volume = ti.field(ti.f32, particles, needs_grad=True)
momentum, velocity = (vec2.field(shape=grids, needs_grad=True) for _ in range(2))
mass = ti.field(ti.f32, grids, needs_grad=True)
x0, v0 = vec2.field(shape=count), vec2.field(shape=count, needs_grad=True)
loss = ti.field(ti.f32, (), needs_grad=True)
x0.from_numpy(noise(2 * count, 1, 0.4, 0.3).reshape(count, 2))
v0.from_numpy(noise(2 * count, 2, 1, -0.5).reshape(count, 2))


@ti.func
def spline(f: vec2) -> ti.types.matrix(3, 2, ti.f32):
    return ti.Matrix.rows([0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2])


@ti.kernel
def start():
    for p in x0:
        x[0, p], v[0, p], volume[0, p] = x0[p], v0[p], 1


@ti.kernel
def scatter(t: int):
    for p in range(count):
        base = ti.cast(x[t, p] * n - 0.5, ti.i32)
        f = x[t, p] * n - base
        w = spline(f)
        stress = -dt * 4 * stiffness * n * n * (volume[t, p] - 1)
        q = affine[t, p] + ti.Matrix.identity(ti.f32, 2) * stress
        vp = v[t, p]
        for i, j in ti.static(ti.ndrange(3, 3)):
            weight = w[i, 0] * w[j, 1]
            momentum[t, base.x + i, base.y + j] += (vp + q @ ((vec2(i, j) - f) * (1 / n))) * weight
            mass[t, base.x + i, base.y + j] += weight


@ti.kernel
def update(t: int):
    for i, j in ti.ndrange(n, n):
        if mass[t, i, j] > 0:
            u = momentum[t, i, j] / mass[t, i, j] - vec2(0, dt * 9.8)
            velocity[t, i, j] = vec2(u.x, ti.select(j < 3 and u.y < 0, 0, u.y))


@ti.kernel
def gather(t: int):
    for p in range(count):
        base = ti.cast(x[t, p] * n - 0.5, ti.i32)
        f = x[t, p] * n - base
        w = spline(f)
        u, c = vec2(0), mat2(0)
        for i, j in ti.static(ti.ndrange(3, 3)):
            g = velocity[t, base.x + i, base.y + j] * (w[i, 0] * w[j, 1])
            u += g
            c += g.outer_product(vec2(i, j) - f)
        c *= 4 * n
        v[t + 1, p], affine[t + 1, p] = u, c
        x[t + 1, p] = x[t, p] + u * dt
        volume[t + 1, p] = volume[t, p] * (1 + dt * c.trace())


@ti.kernel
def finish():
    for p in range(count):
        loss[None] += (x[steps, p] - 0.25).norm_sqr()


def simulate() -> None:
    start()
    for t in range(steps):
        scatter(t)
        update(t)
        gather(t)
    finish()


def differentiate() -> None:
    with ti.ad.Tape(loss):
        simulate()


def best_seconds(work: Callable[[], None]) -> float:
    """The first run compiles, and so is never the best."""
    times = []
    for _ in range(3):
        begin = time.perf_counter()
        momentum.fill(0)
        mass.fill(0)
        work()
        ti.sync()
        times.append(time.perf_counter() - begin)
    return min(times)


forward, both = best_seconds(simulate), best_seconds(differentiate)
print(f"gradient {forward:.6f} {both:.6f} {weighted(v0.grad.to_numpy()):.6e}")
