"""The peers' inputs and checksums. The Java workloads make the same numbers."""

from typing import NamedTuple

import numpy as np

MATTE, METAL, GLASS, LAMP = range(4)


def noise(count: int, stream: int, scale: float = 1, shift: float = 0) -> np.ndarray:
    """Floats in [0, 1), times scale, plus shift, which Data.noise reproduces bit for bit."""
    h = (np.arange(count, dtype=np.uint32) + np.uint32(stream * 1000003)) * np.uint32(0x9E3779B1)
    h = (h ^ (h >> 15)) * np.uint32(0x85EBCA6B)
    h = (h ^ (h >> 13)) * np.uint32(0xC2B2AE35)
    unit = ((h ^ (h >> 16)) >> 8).astype(np.float32) / np.float32(1 << 24)
    return unit * np.float32(scale) + np.float32(shift)


def weighted(values: np.ndarray) -> float:
    """A sum of magnitudes that changes when values change places."""
    flat = np.abs(values.astype(np.float64)).ravel()
    return float((flat * (1 + np.arange(flat.size) % 7)).sum())


def board(n: int) -> np.ndarray:
    return (noise(n * n, 1) < 0.375).astype(np.uint8).reshape(n, n)


def swirl(n: int) -> np.ndarray:
    """A rotation about the middle of the grid, with noise, in cells a step."""
    i, j = np.indices((n, n))
    rotation = np.stack([n // 2 - j, i - n // 2], axis=-1).astype(np.float32) * np.float32(8 / n)
    return noise(2 * n * n, 1, 1, -0.5).reshape(n, n, 2) + rotation


def depth_image(width: int, voxel: int) -> np.ndarray:
    """A sloping, corrugated wall, which noise makes four voxels thick."""
    row, column = np.divmod(np.arange(width * width, dtype=np.int32), width)
    error = noise(width * width, 1, 4 * voxel).astype(np.int32)
    return 15000 + column * 10000 // width + row * 40000 // width % 7000 + error


def laplacian(n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row starts, columns and values of CsrMatrix.laplacian."""
    luck, vertices = noise(n, 1), np.arange(n)
    tails = np.repeat(vertices, 1 + (luck * luck * luck * luck * np.float32(30)).astype(int))
    heads = (tails + 1 + noise(tails.size, 2, min(n - 1, 4096)).astype(int)) % n
    weights = noise(tails.size, 3).astype(np.float64)
    diagonal = 0.01 + np.bincount(tails, weights, n) + np.bincount(heads, weights, n)
    rows = np.concatenate([vertices, tails, heads])
    order = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[order], np.arange(n + 1))
    columns = np.concatenate([vertices, heads, tails])[order]
    values = np.concatenate([diagonal, -weights, -weights])[order]
    return starts.astype(np.int32), columns.astype(np.int32), values


class Spheres(NamedTuple):
    centre: np.ndarray
    radius: np.ndarray
    colour: np.ndarray
    material: np.ndarray


class Boxes(NamedTuple):
    """Each holds `held` spheres from `first` on or, if none, two boxes from there on."""

    low: np.ndarray
    high: np.ndarray
    first: np.ndarray
    held: np.ndarray


def scene(count: int, radius: float) -> tuple[Spheres, Boxes]:
    """The spheres and bounding volume hierarchy of Scene.random."""
    spheres = Spheres(
        noise(3 * count, 1, 8, -4).reshape(count, 3),
        noise(count, 3, radius, radius / 2),
        noise(3 * count, 2, 0.5, 0.5).reshape(count, 3),
        np.arange(count, dtype=np.int32) % 7 % 4,
    )
    spans, boxes = [(0, count)], []
    for first, held in spans:
        part = slice(first, first + held)
        centres, radii = spheres.centre[part], spheres.radius[part, None]
        low, high = (centres - radii).min(axis=0), (centres + radii).max(axis=0)
        if held <= 2:
            boxes.append((low, high, np.int32(first), np.int32(held)))
            continue
        order = np.argsort(centres[:, np.argmax(high - low)], kind="stable")
        for column in spheres:
            column[part] = column[part][order]
        boxes.append((low, high, np.int32(len(spans)), np.int32(0)))
        spans.extend([(first, held // 2), (first + held // 2, held - held // 2)])
    return spheres, Boxes(*map(np.array, zip(*boxes)))
