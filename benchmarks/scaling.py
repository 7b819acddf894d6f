"""The table of how Weft's time and memory grow with the number of cells or particles."""

import sys
from collections.abc import Sequence

from sides import Rounds, Side
from table import print_table

# Every body attracts every other.
QUADRATIC = {"nbody"}


def report(
    weft: Side, names: Sequence[str], options: Sequence[str], rounds: int, scale: int
) -> None:
    usual: Rounds = {name: [] for name in names}
    scaled: Rounds = {name: [] for name in names}
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        weft.measure([*options, "--memory", "--scale", str(scale)], scaled)
        weft.measure([*options, "--memory"], usual)
    rows = [
        ["workload", "work", "ms", f"ms at {scale}", "time", "MiB", f"MiB at {scale}", "memory"]
    ]
    for name in names:
        before, after = min(usual[name]), min(scaled[name])
        rows.append(
            [
                name,
                f"{scale**2 if name in QUADRATIC else scale}x",
                f"{before.step * 1e3:.3f}",
                f"{after.step * 1e3:.3f}",
                f"{after.step / before.step:.1f}x",
                f"{before.bytes_in_use / 2**20:.2f}",
                f"{after.bytes_in_use / 2**20:.2f}",
                f"{after.bytes_in_use / before.bytes_in_use:.1f}x",
            ]
        )
    print_table(rows)
