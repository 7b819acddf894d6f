"""The workloads that simulate fluids, in Taichi. taichi_workloads.py runs them."""

import math

import numpy as np

from harness import Run, pick, scaled
from inputs import noise, weighted
from taichi_dialect import ivec3, ti, vec2, vec3


def lbm() -> Run:
    height = scaled(18, 512, 2)
    width, relaxation, inflow = 2 * height, 1.7, vec2(0.1, 0.02)
    dx, dy = (0, 1, 0, -1, 0, 1, -1, -1, 1), (0, 0, 1, 0, -1, 1, 1, -1, -1)
    opposite, weight = (0, 3, 4, 1, 2, 7, 8, 5, 6), (4 / 9, *[1 / 9] * 4, *[1 / 36] * 4)
    vec9 = ti.types.vector(9, ti.f32)
    solid, velocity = ti.field(ti.u8, (width, height)), vec2.field(shape=(width, height))
    even, odd = (vec9.field(shape=(width, height)) for _ in range(2))

    @ti.func
    def equilibrium(density: ti.f32, u: vec2) -> vec9:
        along = vec9(dx) * u.x + vec9(dy) * u.y
        return vec9(weight) * density * (1 + 3 * along + 4.5 * along * along - 1.5 * u.dot(u))

    @ti.kernel
    def start():
        for i, j in solid:
            x, y = i - height // 2, j - height // 2
            solid[i, j] = ti.u8(1 if x * x + y * y < (height // 6) ** 2 else 0)
            even[i, j] = equilibrium(1, inflow)
            odd[i, j] = equilibrium(1, inflow)

    @ti.kernel
    def stream_and_collide(src: ti.template(), dst: ti.template()):
        for i, j in ti.ndrange((1, width - 1), height):
            if solid[i, j] == 0:
                f = vec9(0)
                for q in ti.static(range(9)):
                    x, y = i - dx[q], (j - dy[q]) % height
                    if solid[x, y] != 0:
                        f[q] = src[i, j][opposite[q]]
                    else:
                        f[q] = src[x, y][q]
                density = f.sum()
                u = vec2(f.dot(vec9(dx)), f.dot(vec9(dy))) / density
                velocity[i, j] = u
                dst[i, j] = f + relaxation * (equilibrium(density, u) - f)

    def step() -> None:
        stream_and_collide(even, odd)
        stream_and_collide(odd, even)

    start()
    return pick(3, 10), step, lambda: weighted(velocity.to_numpy())


def sph() -> Run:
    side = scaled(6, 26, 3)
    count, cells = side**3, side // 2 + 4
    dt, mass, stiffness, viscosity, wall_stiffness = 0.01, 0.125, 15.0, 0.05, 500.0
    poly6, spiky = 315 / (64 * math.pi), 45 / math.pi
    position, velocity, acceleration = (vec3.field(shape=count) for _ in range(3))
    density, pressure, members = ti.field(ti.f32, count), ti.field(ti.f32, count), ti.field(ti.i32)
    ti.root.dense(ti.ijk, cells).dynamic(ti.l, 128, chunk_size=16).place(members)
    lattice = np.indices((side,) * 3, np.float32).reshape(3, count).T * 0.5 + 0.875
    position.from_numpy(noise(3 * count, 1, 0.125).reshape(count, 3) + lattice)
    velocity.from_numpy(noise(3 * count, 2, 1, -0.5).reshape(count, 3))

    @ti.func
    def cell_of(place: vec3) -> ivec3:
        return ti.min(ti.max(ti.floor(place, ti.i32), 1), cells - 2)

    @ti.func
    def push(p: ti.i32, q: ti.i32, offset: vec3) -> vec3:
        r = offset.norm()
        squeeze = pressure[p] / density[p] ** 2 + pressure[q] / density[q] ** 2
        drag = (velocity[q] - velocity[p]) * (viscosity / density[q])
        return (offset * (squeeze * (1 - r) / r) + drag) * (mass * spiky * (1 - r))

    @ti.kernel
    def step():
        for i, j, k in ti.ndrange(cells, cells, cells):
            members[i, j, k].deactivate()
        for p in position:
            cell = cell_of(position[p])
            members[cell.x, cell.y, cell.z].append(p)
        for p in position:
            here, total = position[p], 0.0
            cell = cell_of(here)
            for i in range(cell.x - 1, cell.x + 2):
                for j in range(cell.y - 1, cell.y + 2):
                    for k in range(cell.z - 1, cell.z + 2):
                        for slot in range(members[i, j, k].length()):
                            gap = 1 - (here - position[members[i, j, k, slot]]).norm_sqr()
                            if gap > 0:
                                total += gap * gap * gap
            rho = mass * poly6 * total
            density[p], pressure[p] = rho, stiffness * ti.max(rho**7 - 1, 0)
        for p in position:
            here, total = position[p], vec3(0, -1, 0)
            cell = cell_of(here)
            for i in range(cell.x - 1, cell.x + 2):
                for j in range(cell.y - 1, cell.y + 2):
                    for k in range(cell.z - 1, cell.z + 2):
                        for slot in range(members[i, j, k].length()):
                            q = members[i, j, k, slot]
                            offset = here - position[q]
                            if 0 < offset.norm_sqr() < 1:
                                total += push(p, q, offset)
            acceleration[p] = total
        for p in position:
            here = position[p]
            wall = (ti.math.clamp(here, 1, cells - 1) - here) * wall_stiffness
            v = velocity[p] + (acceleration[p] + wall) * dt
            velocity[p], position[p] = v, here + v * dt

    return pick(3, 10), step, lambda: weighted(velocity.to_numpy())
