"""The workloads that make or use meshes, in Taichi. taichi_workloads.py runs them."""

import itertools

import numpy as np

import meshes
from harness import Run, pick, scaled
from inputs import noise, weighted
from taichi_applications import filled
from taichi_dialect import ivec3, ivec4, mat3, ti, vec2, vec3, vec4


def cubes() -> Run:
    # With five blocks a side, Taichi 1.7.4 loses two cells of each block.
    n = scaled(48, 320, 2, 8)
    distance, weight, count = ti.field(ti.f32), ti.field(ti.f32), ti.field(ti.i32, ())
    ti.root.pointer(ti.ijk, n // 8).dense(ti.ijk, 8).place(distance, weight)
    cases = filled(ti.i32, meshes.case_table())
    facet_type, vec8 = ti.types.struct(a=vec3, b=vec3, c=vec3), ti.types.vector(8, ti.f32)
    facets = facet_type.field(shape=6 * n * n)

    @ti.kernel
    def start():
        for i, j, k in ti.ndrange(n, n, n):
            p = vec3(i, j, k) - (0.5 * n - 0.3)
            d = vec2(p.xy.norm() - 0.28 * n, p.z).norm() - 0.11 * n
            if abs(d) < 3:
                distance[i, j, k], weight[i, j, k] = d, 1

    @ti.func
    def corner(number: ti.i32) -> ivec3:
        return ivec3(number & 1, (number >> 1) & 1, number >> 2)

    @ti.func
    def crossing(cell: ivec3, values: ti.template(), edge: ti.i32) -> vec3:
        a, b = edge >> 3, edge & 7
        return cell + ti.math.mix(corner(a), corner(b), values[a] / (values[a] - values[b]))

    @ti.kernel
    def extract(level: ti.f32):
        count[None] = 0
        for cell in ti.grouped(distance):
            values, inside, known = vec8(0), 0, True
            for c in ti.static(range(8)):
                if known:
                    known = weight[cell + corner(c)] != 0
                    values[c] = distance[cell + corner(c)] - level
                    if values[c] < 0:
                        inside |= 1 << c
            if known:
                e = 0
                while cases[inside, e] >= 0:
                    slot = ti.atomic_add(count[None], 1)
                    facets[slot] = facet_type(
                        crossing(cell, values, cases[inside, e]),
                        crossing(cell, values, cases[inside, e + 1]),
                        crossing(cell, values, cases[inside, e + 2]),
                    )
                    e += 3

    @ti.kernel
    def area() -> ti.f64:
        total = ti.f64(0.0)
        for t in range(count[None]):
            total += (facets[t].b - facets[t].a).cross(facets[t].c - facets[t].a).norm() / 2
        return total

    start()
    frames = itertools.count()
    return pick(3, 10), lambda: extract(0.1 * next(frames) - 0.5), area


def rigid() -> Run:
    count, side = scaled(40, 4096), scaled(8, 128, 2)
    dt, reach, stiffness, damping = 0.01, 0.4, 100.0, 5.0
    gravity, inertia = vec3(0, -9.8, 0), vec3(0.13, 0.29, 0.34) / 3
    mesh, tree = meshes.ground(side)
    points = [point for point in itertools.product((-1, 0, 1), repeat=3) if any(point)]
    triangles = ti.types.struct(a=vec3, b=vec3, c=vec3).field(shape=len(mesh.a))
    box_type = ti.types.struct(low=vec3, high=vec3, first=ti.i32, held=ti.i32)
    brick_type = ti.types.struct(position=vec3, orientation=vec4, velocity=vec3, spin=vec3)
    boxes, bricks = box_type.field(shape=len(tree.low)), brick_type.field(shape=count)
    samples, force, torque = (vec3.field(shape=size) for size in (len(points), count, count))
    triangles.from_numpy(mesh._asdict())
    boxes.from_numpy(tree._asdict())
    samples.from_numpy(np.float32(points) * np.float32([0.5, 0.3, 0.2]))
    at = noise(2 * count, 2, side - 2, 1).reshape(count, 2)
    turn = noise(4 * count, 3, 1, -0.5).reshape(count, 4)
    bricks.position.from_numpy(np.insert(at, 1, 1.1, axis=1))
    bricks.orientation.from_numpy(turn / np.linalg.norm(turn, axis=1, keepdims=True))
    bricks.velocity.from_numpy(np.tile(np.float32([0.5, -2, 0]), (count, 1)))

    @ti.func
    def left_of(start: vec3, end: vec3, p: vec3, normal: vec3) -> bool:
        return (end - start).cross(p - start).dot(normal) >= 0

    @ti.func
    def on_segment(start: vec3, end: vec3, p: vec3) -> vec3:
        along = end - start
        return start + along * ti.math.clamp((p - start).dot(along) / along.norm_sqr(), 0, 1)

    @ti.func
    def nearer(p: vec3, a: vec3, b: vec3) -> vec3:
        return a if (p - a).norm_sqr() <= (p - b).norm_sqr() else b

    @ti.func
    def on_triangle(a: vec3, b: vec3, c: vec3, p: vec3) -> vec3:
        normal, closest = (b - a).cross(c - a), vec3(0)
        if left_of(a, b, p, normal) and left_of(b, c, p, normal) and left_of(c, a, p, normal):
            closest = p - normal * ((p - a).dot(normal) / normal.norm_sqr())
        else:
            closest = nearer(p, on_segment(a, b, p), on_segment(b, c, p))
            closest = nearer(p, closest, on_segment(c, a, p))
        return closest

    @ti.func
    def rotate(q: vec4, v: vec3) -> vec3:
        twice = q.xyz.cross(v) * 2
        return v + twice * q.w + q.xyz.cross(twice)

    @ti.func
    def offset_from_ground(p: vec3) -> vec3:
        offset, best = vec3(0), reach * reach
        stack, top = ti.Vector.zero(ti.i32, 32), 1
        while top > 0:
            top -= 1
            box = boxes[stack[top]]
            if (p - ti.math.clamp(p, box.low, box.high)).norm_sqr() >= best:
                continue
            if box.held == 0:
                stack[top], stack[top + 1] = box.first + 1, box.first
                top += 2
            for t in range(box.first, box.first + box.held):
                candidate = p - on_triangle(triangles[t].a, triangles[t].b, triangles[t].c, p)
                if candidate.norm_sqr() < best:
                    offset, best = candidate, candidate.norm_sqr()
        return offset

    @ti.kernel
    def step():
        for b, s in ti.ndrange(count, samples.shape[0]):
            brick = bricks[b]
            arm = rotate(brick.orientation, samples[s])
            offset = offset_from_ground(brick.position + arm)
            distance = offset.norm()
            if distance > 0:
                motion = brick.velocity + brick.spin.cross(arm)
                f = (offset * (stiffness / distance) - motion * damping) * (reach - distance)
                force[b] += f
                torque[b] += arm.cross(f)
        for b in bricks:
            brick = bricks[b]
            q = brick.orientation
            velocity, back = brick.velocity + (force[b] + gravity) * dt, vec4(-q.xyz, q.w)
            own = rotate(back, brick.spin)
            moment = rotate(back, torque[b]) - own.cross(own * inertia)
            spin = rotate(q, own + moment / inertia * dt)
            q += vec4(spin * q.w + spin.cross(q.xyz), -spin.dot(q.xyz)) * (dt / 2)
            bricks[b] = brick_type(brick.position + velocity * dt, q.normalized(), velocity, spin)
            force[b], torque[b] = vec3(0), vec3(0)

    def checksum() -> float:
        return weighted(bricks.velocity.to_numpy()) + weighted(bricks.spin.to_numpy())

    return pick(3, 10), step, checksum


def fem() -> Run:
    n, dt, mu, lam, gravity = scaled(4, 16, 3), 0.05, 400.0, 600.0, vec3(0, -2, 0)
    vertices, mesh = meshes.block(n)
    count, first_free = len(vertices), (n + 1) ** 2
    tetrahedra = ivec4.field(shape=len(mesh))
    rest = ti.types.struct(inverse=mat3, volume=ti.f32).field(shape=len(mesh))
    strain = ti.types.struct(inverse_transpose=mat3, log_volume=ti.f32).field(shape=len(mesh))
    position, velocity, residual, direction, product = (vec3.field(shape=count) for _ in range(5))
    tetrahedra.from_numpy(mesh)
    position.from_numpy(vertices)
    velocity.from_numpy(noise(3 * count, 2, 4, -2).reshape(count, 3))

    @ti.func
    def edges(values: ti.template(), t: ti.i32) -> mat3:
        v = tetrahedra[t]
        last = values[v.w]
        return ti.Matrix.cols([values[v.x] - last, values[v.y] - last, values[v.z] - last])

    @ti.func
    def scatter(target: ti.template(), t: ti.i32, stress: mat3, scale: ti.f32):
        v, h = tetrahedra[t], stress @ rest[t].inverse.transpose() * (scale * rest[t].volume)
        for c in ti.static(range(3)):
            target[v[c]] += h[:, c]
        target[v.w] -= h[:, 0] + h[:, 1] + h[:, 2]

    @ti.kernel
    def start():
        for t in tetrahedra:
            shape = edges(position, t)
            rest[t].inverse, rest[t].volume = shape.inverse(), abs(shape.determinant()) / 6

    # Each kernel returns the dot product that follows it, which saves a launch and a pass.
    @ti.kernel
    def restart() -> ti.f64:
        for v in residual:
            residual[v] = velocity[v] + gravity * dt
        for t in tetrahedra:
            f = edges(position, t) @ rest[t].inverse
            g, log_volume = f.inverse().transpose(), ti.log(f.determinant())
            strain[t].inverse_transpose, strain[t].log_volume = g, log_volume
            scatter(residual, t, (f - g) * mu + g * (lam * log_volume), -dt)
        error = ti.f64(0.0)
        for v in residual:
            if v < first_free:
                residual[v] = vec3(0)
            direction[v], velocity[v] = residual[v], vec3(0)
            error += residual[v].norm_sqr()
        return error

    @ti.kernel
    def multiply() -> ti.f64:
        for v in product:
            product[v] = direction[v]
        for t in tetrahedra:
            df, g = edges(direction, t) @ rest[t].inverse, strain[t].inverse_transpose
            turning = g @ df.transpose() @ g * (mu - lam * strain[t].log_volume)
            scatter(product, t, df * mu + turning + g * (lam * (g * df).sum()), dt * dt)
        curvature = ti.f64(0.0)
        for v in product:
            curvature += direction[v].dot(product[v])
        return curvature

    @ti.kernel
    def descend(alpha: ti.f32) -> ti.f64:
        error = ti.f64(0.0)
        for v in range(first_free, count):
            velocity[v] = velocity[v] + direction[v] * alpha
            residual[v] = residual[v] - product[v] * alpha
            error += residual[v].norm_sqr()
        return error

    @ti.kernel
    def turn(beta: ti.f32):
        for v in direction:
            direction[v] = residual[v] + direction[v] * beta

    @ti.kernel
    def move():
        for v in position:
            position[v] = position[v] + velocity[v] * dt

    def step() -> None:
        error = restart()
        for _ in range(10):
            previous, error = error, descend(error / multiply())
            turn(error / previous)
        move()

    start()
    return pick(3, 10), step, lambda: weighted(velocity.to_numpy())
