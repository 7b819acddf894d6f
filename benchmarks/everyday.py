"""Times ordinary loops in Weft and in plain Java, on a JVM with its default options."""

import os
import statistics
from collections.abc import Sequence
from pathlib import Path

import sides
from table import print_table


def report(options: Sequence[str], device: str, each: float, mean: float) -> list[str]:
    """Prints the table, and returns the bounds that are missed."""
    java = str(Path(os.environ["JAVA_HOME"], "bin", "java"))
    command = [java, "--enable-native-access=ALL-UNNAMED", "dev.weft.benchmarks.everyday.Everyday"]
    output = sides.run("Weft", [*command, *options], {"WEFT_DEVICE": device})
    rows = [["job", "Weft ms", "Java ms", "faster"]]
    ratios = {}
    for name, ours, theirs in map(str.split, output.splitlines()):
        ratios[name] = float(theirs) / float(ours)
        times = (f"{1e3 * float(seconds):.3f}" for seconds in (ours, theirs))
        rows.append([name, *times, f"{ratios[name]:.2f}"])
    overall = statistics.geometric_mean(ratios.values())
    print_table([*rows, ["geometric mean", "", "", f"{overall:.2f}"]])
    missed = [
        f"{name} is {x:.2f} times Java, below {each}" for name, x in ratios.items() if x < each
    ]
    if overall < mean:
        missed.append(f"the mean is {overall:.2f} times Java, below {mean}")
    return missed
