"""The table of how long a dense field takes to save and to load, beside NumPy."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import sides
from table import print_table


def measure(command: list[str], mebibytes: int) -> tuple[float, float, float]:
    """Returns the seconds to save and to load, and the process's peak memory in MiB."""
    with tempfile.TemporaryDirectory(dir=sides.CACHE) as folder:
        arguments = [*command, str(Path(folder, "field.npy")), str(mebibytes)]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{output}{command[-1]} failed")
    save, load = map(float, output.split()[-2:])
    return save, load, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report(rounds: int, mebibytes: int) -> None:
    """Each round is a new process, and each column keeps its best round."""
    numpy = sides.installed_python("numpy", sides.NUMPY)
    commands = [
        [*sides.launcher_java(), "dev.weft.benchmarks.SaveAndLoad"],
        [numpy, str(sides.HERE / "numpy_save_and_load.py")],
    ]
    results = [[measure(command, mebibytes) for command in commands] for _ in range(rounds)]
    ours, theirs = ([min(column) for column in zip(*side)] for side in zip(*results))
    rows = [[f"{mebibytes} MiB", "save, s", "load, s", "peak MiB"]]
    for title, (*times, peak) in ("Weft", ours), ("NumPy", theirs):
        rows.append([title, *(f"{time:.3f}" for time in times), f"{peak:.0f}"])
    rows.append(["Weft / NumPy", *(f"{a / b:.2f}" for a, b in zip(ours, theirs))])
    print_table(rows)
