"""The stencils in time, in Devito, with OpenMP and its own search for the best block sizes."""

import argparse

import numpy as np
from devito import Buffer, Eq, Function, Grid, Operator, TimeFunction, configuration

from harness import Run, choose, measure, scaled
from inputs import noise

configuration["language"] = "openmp"
configuration["log-level"] = "ERROR"


def stepper(update: Eq, u: TimeFunction, steps: int, border: int) -> Run:
    operator = Operator(update, opt="advanced")
    box = {}
    for axis, size in zip(u.grid.dimensions, u.grid.shape):
        box |= {f"{axis.name}_m": border, f"{axis.name}_M": size - 1 - border}
    # The search runs on copies, and only once; so does the checking of the arguments.
    arguments = operator.arguments(
        time_m=0, time_M=steps - 1, autotune=("aggressive", "preemptive"), **box
    )
    values = [arguments[parameter.name] for parameter in operator.parameters]
    return (
        12,
        lambda: operator.cfunction(*values),
        lambda: float(np.abs(np.array(u.data[0])).sum(dtype=np.float64)),
    )


def diffuse() -> Run:
    n = scaled(40, 4096, 2)
    grid = Grid(shape=(n, n))
    u = TimeFunction(name="u", grid=grid, space_order=1)
    u.data[:] = noise(n * n, 1).reshape(n, n)
    t, (x, y) = grid.stepping_dim, grid.dimensions
    around = u[t, x - 1, y] + u[t, x + 1, y] + u[t, x, y - 1] + u[t, x, y + 1]
    return stepper(Eq(u.forward, 0.2 * (u + around)), u, 32, 1)


def acoustic() -> Run:
    n = scaled(20, 320, 3)
    grid = Grid(shape=(n, n, n), extent=(n - 1,) * 3)
    # Two buffers rather than three: each step replaces the one before the last.
    u = TimeFunction(name="u", grid=grid, time_order=2, space_order=4, save=Buffer(2))
    speed = Function(name="speed", grid=grid, space_order=4)
    u.data[:] = noise(n**3, 1).reshape(n, n, n)
    speed.data[:] = noise(n**3, 2, 0.1).reshape(n, n, n)
    curve = u.laplace.evaluate.subs(grid.spacing_map)
    return stepper(Eq(u.forward, 2 * u - u.backward + speed * curve), u, 16, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for workload in choose(parser, (diffuse, acoustic)).workloads:
        measure(workload)


if __name__ == "__main__":
    main()
