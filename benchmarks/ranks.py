"""The tables of the mpi device: its speed beside threads, and what its processes hold and send."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import sides
from table import print_table

NAMES = ("jacobi", "shell", "mpm3d")
COUNTS = (2, 4, 8, 16)
# A step of jacobi is so short that it takes more of them to warm the JVM up.
TIMED_STEPS = {"jacobi": 400}
USUAL_STEPS = 25
COUNTED_STEPS = 4
TOLERANCE = 1e-5


class Result(NamedTuple):
    """Seconds for a step, and the most that any process holds, or does in a step."""

    step: float
    checksum: float
    bytes_in_use: float
    sent: float
    messages: float
    meetings: float


def measure(processes: int, threads: int, arguments: Sequence[str]) -> dict[str, Result]:
    """Zero processes stands for the cpu device."""
    command = [*sides.launcher_java(), "dev.weft.benchmarks.RankBenchmarks", *arguments]
    job = [str(sides.HERE.parent / "weft"), "ranks", str(processes), "run"] if processes else []
    output = sides.run("Weft", [*job, *command], {"WEFT_DEVICE": f"cpu:threads={threads}"})
    lines = (line.split() for line in output.splitlines())
    return {name: Result(*map(float, figures)) for name, *figures in lines}


def require_same(results: dict[str, Result], expected: dict[str, Result]) -> None:
    for name, result in results.items():
        if not math.isclose(result.checksum, expected[name].checksum, rel_tol=TOLERANCE):
            sys.exit(f"{name}'s checksum is {result.checksum}, not {expected[name].checksum}")


def speed(names: Sequence[str], scale: int, rounds: int) -> None:
    rows = [["workload", "2 threads ms", "2 processes ms", "speed"]]
    for name in names:
        print(f"timing {name}", file=sys.stderr)
        arguments = [str(scale), str(TIMED_STEPS.get(name, USUAL_STEPS)), name]
        pairs = [(measure(0, 2, arguments), measure(2, 1, arguments)) for _ in range(rounds)]
        for threads, processes in pairs:
            require_same(processes, threads)
        one, two = (min(each[name].step for each in side) for side in zip(*pairs))
        rows.append([name, f"{one * 1e3:.2f}", f"{two * 1e3:.2f}", f"{one / two:.2f}x"])
    print_table(rows)


def traffic(names: Sequence[str], scale: int) -> None:
    arguments = [str(scale), str(COUNTED_STEPS), *names]
    whole = measure(0, 1, arguments)
    split = {count: measure(count, 1, arguments) for count in COUNTS}
    rows = [["workload", "processes", "memory", "bytes a step", "messages", "meetings"]]
    for results in split.values():
        require_same(results, whole)
    for name in names:
        for count, results in split.items():
            own = results[name]
            share = own.bytes_in_use / whole[name].bytes_in_use
            counts = [f"{own.sent:,.0f}", f"{own.messages:g}", f"{own.meetings:g}"]
            rows.append([name, str(count), f"{share:.2f}", *counts])
    print_table(rows)
