"""The table of how long a one-kernel program takes as a whole process, with warm caches."""

import os
import sys
import time
from collections.abc import Sequence

from sides import Side, run, weft_on_plain_java
from table import print_table

EXPECTED = str(999 * 999)


def seconds(side: Side) -> float:
    device = {"WEFT_DEVICE": os.environ.get("WEFT_DEVICE") or "cpu"}
    start = time.perf_counter()
    output = run(side.title, side.one_kernel, device)
    elapsed = time.perf_counter() - start
    if EXPECTED not in output.split():
        sys.exit(f"{output}{side.title} did not print {EXPECTED}")
    return elapsed


def report(sides: Sequence[Side], rounds: int) -> None:
    """Compares each side with the first peer, which is the second side."""
    sides = [*sides, weft_on_plain_java()]
    # The round that fills the caches is dropped.
    times = [[seconds(side) for side in sides] for _ in range(1 + rounds)][1:]
    best = [min(column) for column in zip(*times)]
    rows = [["one kernel", "seconds", f"of {sides[1].title}'s"]]
    rows += [[side.title, f"{t:.3f}", f"{t / best[1]:.0%}"] for side, t in zip(sides, best)]
    print_table(rows)
