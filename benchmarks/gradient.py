"""The table of what the gradient of mpm2d costs, in time and in the peak memory of the process."""

import math
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from sides import Side
from table import print_table

# Fast math and the order of atomic adds move the last digits, for 200 steps.
TOLERANCE = 1e-3


class Result(NamedTuple):
    """Seconds for the steps alone and with their gradient, its checksum, and peak bytes."""

    forward: float
    both: float
    checksum: float
    peak: int


def measure(side: Side, options: Sequence[str]) -> Result:
    command, environment = [*side.gradient, *options], {**os.environ, **side.cold}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{output}{side.title} failed")
    forward, both, checksum = map(float, output.rpartition("gradient ")[2].split())
    unit = 1 if sys.platform == "darwin" else 1024
    return Result(forward, both, checksum, usage.ru_maxrss * unit)


def report(sides: Sequence[Side], options: Sequence[str], rounds: int) -> None:
    """The first side is Weft."""
    results = []
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        results.append([measure(side, options) for side in sides])
    best = [Result(*map(min, zip(*column))) for column in zip(*results)]
    rows = [["mpm2d", "forward s", "with gradient s", "forward runs", "of Weft's", "peak MiB"]]
    for side, result in zip(sides, best):
        rows.append(
            [
                side.title,
                f"{result.forward:.3f}",
                f"{result.both:.3f}",
                f"{result.both / result.forward:.1f}",
                f"{result.both / best[0].both:.1f}x",
                f"{result.peak / 2**20:.0f}",
            ]
        )
    print_table(rows)
    for side, result in zip(sides, best):
        if not math.isclose(result.checksum, best[0].checksum, rel_tol=TOLERANCE):
            sys.exit(f"{side.title}'s checksum is {result.checksum}, not {best[0].checksum}")
