"""The image pipelines in Halide, scheduled by hand with strips and sliding line buffers."""

import argparse

import halide as hl
import numpy as np

from harness import Run, choose, measure, scaled
from inputs import noise

GAUSSIAN = (0.036, 0.111, 0.217, 0.272, 0.217, 0.111, 0.036)

# The quickest of those tried: strips of 32 to 512 rows, and one to four vectors at a time.
STRIP = 32
VECTORS = 4

x, y, row = hl.Var("x"), hl.Var("y"), hl.Var("row")


def picture(n: int) -> hl.Buffer:
    return hl.Buffer(noise(n * n, 1).reshape(n, n))


def in_strips(out: hl.Func, stored: list[hl.Func], n: int) -> Run:
    """Runs strips of rows in parallel, and keeps of each stored stage only the rows in use."""
    width = VECTORS * hl.get_jit_target_from_environment().natural_vector_size(hl.Float(32))
    out.split(y, y, row, min(STRIP, n)).parallel(y).vectorize(x, min(width, n))
    for stage in stored:
        stage.store_at(out, y).compute_at(out, row).vectorize(x, min(width, n))
    for stage in stored[1:]:
        stage.compute_with(stored[0], x)
    target = hl.get_jit_target_from_environment()
    run = out.compile_to_callable([], target.with_feature(hl.TargetFeature.NoAsserts))
    result = hl.Buffer(hl.Float(32), [n, n])
    return 60, lambda: run(result), lambda: float(np.abs(np.array(result)).sum(dtype=np.float64))


def harris() -> Run:
    n = scaled(40, 4096, 2)
    a, dx, dy, out = picture(n + 4), hl.Func("dx"), hl.Func("dy"), hl.Func("out")
    across = [a[x + 2, y + k] - a[x, y + k] for k in range(3)]
    down = [a[x + k, y + 2] - a[x + k, y] for k in range(3)]
    dx[x, y] = (across[0] + 2 * across[1] + across[2]) * hl.f32(0.125)
    dy[x, y] = (down[0] + 2 * down[1] + down[2]) * hl.f32(0.125)
    xx, yy, xy = (
        sum(p[x + j, y + i] * q[x + j, y + i] for i in range(3) for j in range(3))
        for p, q in ((dx, dx), (dy, dy), (dx, dy))
    )
    out[x, y] = xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy)
    return in_strips(out, [dx, dy], n)


def unsharp() -> Run:
    n = scaled(40, 4096, 2)
    a, down, out = picture(n + 6), hl.Func("down"), hl.Func("out")
    down[x, y] = sum(hl.f32(weight) * a[x, y + k] for k, weight in enumerate(GAUSSIAN))
    blurred = sum(hl.f32(weight) * down[x + k, y] for k, weight in enumerate(GAUSSIAN))
    out[x, y] = 2 * a[x + 3, y + 3] - blurred
    return in_strips(out, [down], n)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for workload in choose(parser, (harris, unsharp)).workloads:
        measure(workload)


if __name__ == "__main__":
    main()
