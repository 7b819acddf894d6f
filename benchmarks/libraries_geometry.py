"""What GeometryBenchmarks.java does, in the usual library for each job.

SciPy's queries and Embree run on all cores. SciPy's build and scikit-image can use only one.
"""

import argparse
import ctypes
from ctypes import c_int, c_size_t, c_void_p
from pathlib import Path

import embreex
import numba
import numpy as np
from scipy.spatial import cKDTree
from skimage.measure import marching_cubes

from harness import Run, choose, measure, pick
from inputs import noise

# The package's own wrapper casts on one thread, so Numba calls the library that it ships.
EMBREE = ctypes.CDLL(
    str(next(Path(embreex.__file__).parent.parent.glob("embreex*/**/libembree4*")))
)
VERTEX_BUFFER, INDEX_BUFFER, FLOAT3, UINT3 = 1, 0, 0x9003, 0x5003


def embree(name: str, result: type | None, *arguments: type) -> ctypes._CFuncPtr:
    function = getattr(EMBREE, name)
    function.restype, function.argtypes = result, arguments
    return function


new_device = embree("rtcNewDevice", c_void_p, c_void_p)
new_scene = embree("rtcNewScene", c_void_p, c_void_p)
new_geometry = embree("rtcNewGeometry", c_void_p, c_void_p, c_int)
new_buffer = embree(
    "rtcSetNewGeometryBuffer", c_void_p, c_void_p, c_int, c_int, c_int, c_size_t, c_size_t
)
commit_geometry = embree("rtcCommitGeometry", None, c_void_p)
attach_geometry = embree("rtcAttachGeometry", c_int, c_void_p, c_void_p)
release_geometry = embree("rtcReleaseGeometry", None, c_void_p)
commit_scene = embree("rtcCommitScene", None, c_void_p)
release_scene = embree("rtcReleaseScene", None, c_void_p)
intersect = embree("rtcIntersect1", None, c_size_t, c_size_t, c_size_t)


def cloud(count: int, stream: int, rank: int = 3) -> np.ndarray:
    return noise(rank * count, stream).reshape(count, rank)


def tree_of(points: np.ndarray) -> cKDTree:
    """These options make the build, and the whole step, quickest."""
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def counting(points: np.ndarray, reach: float) -> Run:
    x, counts = points.astype(np.float64), np.zeros(len(points), int)

    def step() -> None:
        tree = tree_of(x)
        # As in Weft, points that are close are asked about together.
        order = tree.indices
        counts[order] = tree.query_ball_point(x[order], reach, workers=-1, return_length=True)

    return pick(2, 4), step, lambda: counts.sum()


def bins() -> Run:
    return counting(cloud(pick(300, 1 << 18), 1, 2), 1 / pick(8, 256))


def radius() -> Run:
    return counting(cloud(pick(1000, 1_000_000), 1), 1 / pick(5, 50))


def nearest() -> Run:
    x = cloud(pick(1000, 1_000_000), 1).astype(np.float64)
    gaps = np.zeros((len(x), 8))

    def step() -> None:
        tree = tree_of(x)
        gaps[tree.indices] = tree.query(x[tree.indices], 8, workers=-1)[0]

    return pick(2, 4), step, lambda: gaps.sum()


@numba.njit(parallel=True)
def cast(scene: int, origins: np.ndarray, ways: np.ndarray, depths: np.ndarray) -> None:
    """Threads take runs of 1,024 rays in turn, so that each gets some of the costly ones."""
    threads = numba.get_num_threads()
    for thread in numba.prange(threads):
        # An RTCRayHit.
        ray = np.zeros(32, np.float32)
        words = ray.view(np.int32)
        for start in range(thread * 1024, len(depths), threads * 1024):
            for r in range(start, start + 1024):
                for axis in range(3):
                    ray[axis], ray[4 + axis] = origins[r, axis], ways[r, axis]
                ray[8], words[9], words[18] = 100, -1, -1
                intersect(scene, ray.ctypes.data, 0)
                depths[r] = 0 if words[18] == -1 else ray[8]


def ring(n: int) -> tuple[np.ndarray, np.ndarray]:
    v = np.arange(n * n)
    i, j = np.divmod(v, n)
    a, b, ahead, up = 2 * np.pi * i / n, 2 * np.pi * j / n, (i + 1) % n * n, (j + 1) % n
    tube = 0.12 + 0.02 * np.sin(9 * a) * np.sin(5 * b)
    out = 0.33 + tube * np.cos(b)
    vertices = np.stack([out * np.cos(a), out * np.sin(a), tube * np.sin(b)], 1) + 0.5
    corners = np.stack([v, ahead + j, ahead + up, v, ahead + up, i * n + up], 1)
    return vertices.astype(np.float32), corners.reshape(-1, 3).astype(np.uint32)


def rays(origins: np.ndarray, ways: np.ndarray) -> Run:
    vertices, triangles = ring(pick(16, 256))
    device, depths = new_device(None), np.zeros(len(ways), np.float32)

    def step() -> None:
        scene, mesh = new_scene(device), new_geometry(device, 0)
        for kind, form, rows in (VERTEX_BUFFER, FLOAT3, vertices), (INDEX_BUFFER, UINT3, triangles):
            buffer = new_buffer(mesh, kind, 0, form, 12, len(rows))
            ctypes.memmove(buffer, rows.ctypes.data, rows.nbytes)
        commit_geometry(mesh)
        attach_geometry(scene, mesh)
        release_geometry(mesh)
        commit_scene(scene)
        cast(scene, origins, ways, depths)
        release_scene(scene)

    return pick(2, 20), step, lambda: depths.sum(dtype=np.float64)


def camera() -> Run:
    side, eye = pick(32, 1024), np.float32([0.5, -0.3, 1.5])
    i, j = np.divmod(np.arange(side * side), side)
    pixels = np.float32([(i + 0.5) / side, (j + 0.5) / side, np.full(i.shape, 0.5)]).T.copy()
    return rays(np.tile(eye, (len(pixels), 1)), pixels - eye)


def scatter() -> Run:
    count = pick(32, 1024) ** 2
    return rays(cloud(count, 1), cloud(count, 2) - np.float32(0.5))


def gyroid() -> Run:
    n = pick(24, 256)
    x, y, z = np.indices((n, n, n), np.float32, sparse=True)
    x, y, z = (axis * np.float32(20 / n) for axis in (x, y, z))
    grid = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)

    def step() -> np.ndarray:
        # The classic method, which is Weft's, and the quicker of the two.
        return marching_cubes(grid, 0.1, method="lorensen")[0]

    return pick(2, 4), step, lambda: step().sum(dtype=np.float64)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for workload in choose(parser, [bins, camera, gyroid, nearest, radius, scatter]).workloads:
        measure(workload)
