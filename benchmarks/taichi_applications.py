"""The workloads that are small applications, in Taichi. taichi_workloads.py runs them."""

import itertools
import math

import numpy as np

import inputs
from harness import Run, pick, scaled
from inputs import LAMP, MATTE, METAL, noise, weighted
from taichi_dialect import ivec2, ivec3, ti, vec2, vec3


def filled(dtype: object, values: np.ndarray) -> ti.Field:
    field = ti.field(dtype, values.shape)
    field.from_numpy(values)
    return field


def life() -> Run:
    n = scaled(64, 2048, 2, 32)
    bit = ti.types.quant.int(1, signed=False)
    a, b = ti.field(bit), ti.field(bit)
    # A margin of dead cells saves testing for the edges.
    for field in a, b:
        words = ti.root.dense(ti.ij, (n + 2, n // 32 + 2))
        words.quant_array(ti.j, 32, max_num_bits=32).place(field)
    cells = filled(ti.u8, inputs.board(n))

    @ti.kernel
    def pack():
        for i, j in cells:
            a[i + 1, j + 32] = cells[i, j]

    @ti.kernel
    def unpack():
        for i, j in cells:
            cells[i, j] = ti.cast(a[i + 1, j + 32], ti.u8)

    # With loop_config(bit_vectorize=True), Taichi 1.7.4 and Quadrants 1.3.3 kill every cell.
    @ti.kernel
    def evolve(now: ti.template(), after: ti.template()):
        for i, j in ti.ndrange((1, n + 1), (32, n + 32)):
            around = 0
            for di, dj in ti.static(ti.ndrange((-1, 2), (-1, 2))):
                if ti.static(di != 0 or dj != 0):
                    around += ti.cast(now[i + di, j + dj], ti.i32)
            after[i, j] = (around == 3) | ((around == 2) & (now[i, j] == 1))

    def checksum() -> float:
        unpack()
        return weighted(cells.to_numpy())

    pack()
    return pick(3, 10), lambda: (evolve(a, b), evolve(b, a)), checksum


def pathtrace() -> Run:
    n, bounces, near, far = scaled(40, 256, 2), 5, 1e-2, 1e9
    cloud, tree = inputs.scene(pick(60, 1000), 1 / pick(2, 5))
    sphere_type = ti.types.struct(centre=vec3, radius=ti.f32, colour=vec3, material=ti.i32)
    box_type = ti.types.struct(low=vec3, high=vec3, first=ti.i32, held=ti.i32)
    spheres, boxes = sphere_type.field(shape=len(cloud.radius)), box_type.field(shape=len(tree.low))
    spheres.from_numpy(cloud._asdict())
    boxes.from_numpy(tree._asdict())
    image = vec3.field(shape=(n, n))

    @ti.func
    def scramble(seed: ti.u32) -> ti.u32:
        h = seed * ti.u32(0x9E3779B1)
        h = (h ^ (h >> 15)) * ti.u32(0x85EBCA6B)
        h = (h ^ (h >> 13)) * ti.u32(0xC2B2AE35)
        return h ^ (h >> 16)

    @ti.func
    def draw(dice: ti.template()) -> ti.f32:
        bits = scramble(dice)
        dice += ti.u32(1)
        return ti.f32(bits >> 8) / 16777216

    @ti.func
    def direction(dice: ti.template()) -> vec3:
        z = 2 * draw(dice) - 1
        angle, r = math.tau * draw(dice), ti.sqrt(1 - z * z)
        return vec3(r * ti.cos(angle), r * ti.sin(angle), z)

    @ti.func
    def nearest(origin: vec3, ray: vec3):  # noqa: ANN202 (Taichi has no type for a pair)
        inverse, found, distance = 1 / ray, -1, far
        stack, top = ti.Vector.zero(ti.i32, 16), 1
        while top > 0:
            top -= 1
            box = boxes[stack[top]]
            a, b = (box.low - origin) * inverse, (box.high - origin) * inverse
            if ti.max(ti.min(a, b).max(), 0) > ti.min(ti.max(a, b).min(), distance):
                continue
            if box.held == 0:
                stack[top], stack[top + 1] = box.first + 1, box.first
                top += 2
            for s in range(box.first, box.first + box.held):
                offset = spheres[s].centre - origin
                middle = offset.dot(ray)
                square = spheres[s].radius ** 2 - (offset - ray * middle).norm_sqr()
                if square >= 0:
                    half = ti.sqrt(square)
                    t = middle - half if middle - half > near else middle + half
                    if near < t < distance:
                        found, distance = s, t
        return found, distance

    @ti.func
    def through_glass(ray: vec3, normal: vec3) -> vec3:
        entering = ray.dot(normal) < 0
        bent = ti.math.refract(ray, normal if entering else -normal, 1 / 1.5 if entering else 1.5)
        return bent if bent.norm_sqr() > 0 else ti.math.reflect(ray, normal)

    @ti.kernel
    def render(frame: ti.i32):
        for i, j in image:
            dice = scramble(ti.u32((frame * n + i) * n + j))
            x = (i + draw(dice)) / n - 0.5
            y = (j + draw(dice)) / n - 0.5
            origin, ray = vec3(0, 0, -10), vec3(x, y, 1).normalized()
            tint, light = vec3(1), vec3(0)
            for _ in range(bounces):
                found, distance = nearest(origin, ray)
                if found < 0:
                    light = tint * (0.6 + 0.4 * ray.y)
                    break
                sphere = spheres[found]
                tint *= sphere.colour
                if sphere.material == LAMP:
                    light = tint * 2
                    break
                origin += ray * distance
                normal = (origin - sphere.centre).normalized()
                if sphere.material == MATTE:
                    ray = normal + direction(dice) * 0.999
                elif sphere.material == METAL:
                    ray = ti.math.reflect(ray, normal) + direction(dice) * 0.1
                else:
                    ray = through_glass(ray, normal)
                ray = ray.normalized()
            image[i, j] += light

    frames = itertools.count()
    return pick(3, 10), lambda: render(next(frames)), lambda: weighted(image.to_numpy())


def spmv() -> Run:
    n = scaled(300, 1 << 17)
    starts, columns, values = map(filled, (ti.i32, ti.i32, ti.f64), inputs.laplacian(n))
    b = filled(ti.f64, noise(n, 4, 1, -0.5).astype(np.float64))
    x, r, p, q = (ti.field(ti.f64, n) for _ in range(4))

    @ti.kernel
    def restart():
        for i in range(n):
            x[i], r[i], p[i] = 0, b[i], b[i]

    @ti.kernel
    def multiply():
        for i in range(n):
            total = ti.f64(0.0)
            for e in range(starts[i], starts[i + 1]):
                total += values[e] * p[columns[e]]
            q[i] = total

    @ti.kernel
    def dot(u: ti.template(), v: ti.template()) -> ti.f64:
        total = ti.f64(0.0)
        for i in range(n):
            total += u[i] * v[i]
        return total

    @ti.kernel
    def descend(alpha: ti.f64):
        for i in range(n):
            x[i] = x[i] + alpha * p[i]
            r[i] = r[i] - alpha * q[i]

    @ti.kernel
    def turn(beta: ti.f64):
        for i in range(n):
            p[i] = r[i] + beta * p[i]

    def step() -> None:
        restart()
        residual = dot(r, r)
        for _ in range(10):
            multiply()
            descend(residual / dot(p, q))
            previous, residual = residual, dot(r, r)
            turn(residual / previous)

    return pick(3, 10), step, lambda: weighted(x.to_numpy())


def advect() -> Run:
    n = scaled(30, 1024, 2)
    a, b = ((vec2.field(shape=(n, n)), vec3.field(shape=(n, n))) for _ in range(2))
    a[0].from_numpy(inputs.swirl(n))
    a[1].from_numpy(noise(3 * n * n, 2, 1, -0.5).reshape(n, n, 3))

    @ti.func
    def sample(field: ti.template(), at: vec2):  # noqa: ANN202 (it is the field's type)
        cell = ti.floor(at, ti.i32)
        f = at - cell
        lo, hi = ti.min(ti.max(cell, 0), n - 1), ti.min(ti.max(cell + 1, 0), n - 1)
        low = ti.math.mix(field[lo], field[ivec2(lo.x, hi.y)], f.y)
        high = ti.math.mix(field[ivec2(hi.x, lo.y)], field[hi], f.y)
        return ti.math.mix(low, high, f.x)

    @ti.kernel
    def carry(v: ti.template(), dye: ti.template(), new_v: ti.template(), new_dye: ti.template()):
        for i, j in v:
            upstream = vec2(i, j) - v[i, j]
            new_v[i, j] = sample(v, upstream)
            new_dye[i, j] = sample(dye, upstream)

    return pick(3, 10), lambda: (carry(*a, *b), carry(*b, *a)), lambda: weighted(a[1].to_numpy())


def histogram() -> Run:
    width, n, extent, bins = scaled(40, 1000, 2), scaled(32, 512, 2, 32), 40960, 256
    depth, counts = filled(ti.i32, inputs.depth_image(width, extent // n)), ti.field(ti.i32, bins)
    # Taichi has no hash node.
    hits, top = ti.field(ti.i32), ti.root.pointer(ti.ijk, n // 32)
    top.pointer(ti.ijk, 4).dense(ti.ijk, 8).place(hits)

    # The divisors are arguments because the workload is about dividing by run-time values.
    @ti.kernel
    def fuse(width: ti.i32, voxel: ti.i32, bin_width: ti.i32):
        for p in depth:
            z, u, v = depth[p], p % width - width // 2, p // width - width // 2
            point = ivec3(u * z // width, v * z // width, z)
            hits[point // voxel + ivec3(n // 2, n // 2, 0)] += 1
            counts[z // bin_width] += 1

    @ti.kernel
    def crowding() -> ti.f64:
        total = ti.f64(0.0)
        for i, j, k in hits:
            total += hits[i, j, k] ** 2 * ((i + 2 * j + k) % 7)
        return total

    def step() -> None:
        top.deactivate_all()
        fuse(width, extent // n, extent // bins)

    return pick(3, 10), step, lambda: weighted(counts.to_numpy()) + crowding()
