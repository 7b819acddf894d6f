"""The peers' meshes and tables. The Java workloads make the same numbers."""

import itertools
from typing import NamedTuple

import numpy as np

from inputs import Boxes, noise


def outlines(inside: int) -> dict[int, int]:
    """For each edge that the surface crosses, the next one, as in MarchingCubes.outlines."""

    def edge(face: tuple[int, ...], at: int) -> int:
        low, high = sorted((face[at % 4], face[(at + 1) % 4]))
        return 8 * low + high

    following = {}
    for w, u, v in (1, 2, 4), (2, 4, 1), (4, 1, 2):
        for face in (0, v, u + v, u), (w, w + u, w + u + v, w + v):
            within = [inside >> corner & 1 for corner in face] * 2
            for start in range(4):
                if within[start + 1] and not within[start]:
                    following[edge(face, start)] = edge(face, within.index(0, start + 1) - 1)
    return following


def case_table() -> np.ndarray:
    """For each set of a cube's inside corners, the edges of its triangles and then -1."""
    table = np.full((256, 16), -1, np.int32)
    for inside in range(256):
        following, edges = outlines(inside), []
        while following:
            outline = [min(following)]
            while outline[-1] in following:
                outline.append(following.pop(outline[-1]))
            for pair in itertools.pairwise(outline[1:-1]):
                edges += [outline[0], *pair]
        table[inside, : len(edges)] = edges
    return table


class Triangles(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    c: np.ndarray


def ground(side: int) -> tuple[Triangles, Boxes]:
    """The mesh and the bounding volume hierarchy of RigidBodies."""
    i, j = np.indices((side + 1, side + 1), np.float32)
    grid = np.stack([i, noise(i.size, 1, 0.5).reshape(i.shape), j], axis=-1)
    a, c = grid[:-1, :-1], grid[1:, 1:]
    mesh = np.stack([a, grid[:-1, 1:], c, a, c, grid[1:, :-1]], axis=2).reshape(-1, 3, 3)
    spans, boxes = [(0, len(mesh))], []
    for first, held in spans:
        part = mesh[first : first + held]
        low, high = part.min(axis=(0, 1)), part.max(axis=(0, 1))
        if held <= 4:
            boxes.append((low, high, np.int32(first), np.int32(held)))
            continue
        part[:] = part[np.argsort(part[:, :, np.argmax(high - low)].sum(axis=1), kind="stable")]
        boxes.append((low, high, np.int32(len(spans)), np.int32(0)))
        spans.extend([(first, held // 2), (first + held // 2, held - held // 2)])
    return Triangles(*mesh.swapaxes(0, 1).copy()), Boxes(*map(np.array, zip(*boxes)))


def block(n: int) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and the tetrahedra of ImplicitFem."""
    lattice = np.indices((n + 1,) * 3, np.float32).reshape(3, -1).T
    strides = ((n + 1) ** 2, n + 1, 1)
    paths = np.cumsum([(0, *path) for path in itertools.permutations(strides)], axis=1)
    cubes = np.indices((n,) * 3).reshape(3, -1).T @ strides
    tetrahedra = (cubes[:, None, None] + paths).reshape(-1, 4).astype(np.int32)
    return noise(lattice.size, 1, 0.25).reshape(-1, 3) + lattice, tetrahedra
