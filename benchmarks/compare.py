"""Runs the workloads in Weft and in Taichi in turn, and prints how many times faster Weft is.

Each side keeps its best round, since noise only adds time. The exit status is not zero if a
checksum differs or a bound is missed.
"""

from __future__ import annotations

import argparse
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
VENV = HERE.parent / ".cache" / "taichi"
TAICHI_VERSION = "1.7.4"
# The versions of Python for which that release has wheels.
PYTHON_VERSIONS = ("3.13", "3.12", "3.11", "3.10", "3.9")
# Taichi's fast math and the order of atomic adds both move the last digits.
CHECKSUM_TOLERANCE = 1e-3
RESULT_LINE = re.compile(r"^(\w+) ([\d.]+) ([\d.]+) (\S+)$", re.MULTILINE)


class Result(NamedTuple):
    """One run of one workload. Times are in seconds; the first step includes compilation."""

    step: float
    first_step: float
    checksum: float


Rounds = dict[str, list[Result]]


def run(what: str, command: list[str]) -> str:
    """Returns a command's output, or ends the program if the command fails."""
    # Without this variable, importing Taichi calls its makers' server.
    environment = {**os.environ, "TI_SKIP_VERSION_CHECK": "ON"}
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment)
    if done.returncode:
        sys.exit(f"{done.stdout}{what} failed with exit status {done.returncode}")
    return done.stdout


def prints(python: str, code: str) -> str:
    """Returns what a Python interpreter prints for the code: nothing if either is unusable."""
    if not shutil.which(python):
        return ""
    return subprocess.run([python, "-c", code], capture_output=True, text=True).stdout.strip()


def python_for_taichi() -> str:
    for python in (sys.executable, *(f"python{version}" for version in PYTHON_VERSIONS)):
        if prints(python, "import sys; print(*sys.version_info[:2], sep='.')") in PYTHON_VERSIONS:
            return python
    oldest, newest = PYTHON_VERSIONS[-1], PYTHON_VERSIONS[0]
    sys.exit(f"Taichi {TAICHI_VERSION} needs a Python from {oldest} to {newest} on PATH")


def taichi_command() -> list[str]:
    """Returns the command for Taichi's side, installing Taichi first if need be."""
    python = str(VENV / "bin" / "python")
    installed = prints(python, "import importlib.metadata as m; print(m.version('taichi'))")
    if installed != TAICHI_VERSION:
        print(f"installing Taichi {TAICHI_VERSION} in {VENV}", file=sys.stderr)
        run("python -m venv", [python_for_taichi(), "-m", "venv", "--clear", str(VENV)])
        run("pip", [python, "-m", "pip", "install", "--quiet", f"taichi=={TAICHI_VERSION}"])
    return [python, str(HERE / "taichi_workloads.py")]


def weft_command() -> list[str]:
    if "JAVA_HOME" not in os.environ or "CLASSPATH" not in os.environ:
        sys.exit("run this as ./weft bench, which builds Weft and sets JAVA_HOME and CLASSPATH")
    java = Path(os.environ["JAVA_HOME"], "bin", "java")
    return [str(java), "--enable-native-access=ALL-UNNAMED", "dev.weft.benchmarks.Benchmarks"]


def measure(side: str, command: list[str], rounds: Rounds) -> None:
    """Runs one side once and adds its results to the earlier rounds."""
    found = {
        name: Result(*map(float, figures))
        for name, *figures in RESULT_LINE.findall(run(side, command))
    }
    for name, results in rounds.items():
        if name not in found:
            sys.exit(f"{side} printed no result for {name}")
        results.append(found[name])


def report(weft: Rounds, taichi: Rounds, each_at_least: float, mean_at_least: float) -> list[str]:
    """Prints the table and returns what is wrong with it."""
    faults: list[str] = []
    ratios: list[float] = []
    print("workload     Weft ms Taichi ms  faster  Weft first s  Taichi first s")
    for name in weft:
        ours, theirs = min(weft[name]), min(taichi[name])
        ratio = theirs.step / ours.step
        ratios.append(ratio)
        print(
            f"{name:10} {ours.step * 1e3:9.3f} {theirs.step * 1e3:9.3f} {ratio:7.2f}"
            f" {ours.first_step:13.2f} {theirs.first_step:15.2f}"
        )
        # Every round counts here: a race may spoil only a slow one.
        for a, b in zip(weft[name], taichi[name]):
            if not math.isclose(a.checksum, b.checksum, rel_tol=CHECKSUM_TOLERANCE):
                faults.append(f"{name}: checksum {a.checksum:g} in Weft, {b.checksum:g} in Taichi")
                break
        if ratio < each_at_least:
            faults.append(f"{name}: {ratio:.2f}x is below {each_at_least:g}x")
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.2f}x", flush=True)
    if mean < mean_at_least:
        faults.append(f"the geometric mean is below {mean_at_least:g}x")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(prog="./weft bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="workloads to run (default: all)")
    add("--rounds", type=int, default=3, metavar="N", help="runs of each side (default: 3)")
    add("--small", action="store_true", help="tiny inputs, to compare checksums quickly")
    add("--each-at-least", type=float, default=0, metavar="X", help="bound on every ratio")
    add("--mean-at-least", type=float, default=0, metavar="X", help="bound on the geometric mean")
    args = parser.parse_intermixed_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    ours = weft_command()
    known = run("Weft", [*ours, "--list"]).split()
    for name in args.names:
        if name not in known:
            parser.error(f"unknown workload '{name}'; choose from {', '.join(known)}")
    names = [name for name in known if name in args.names or not args.names]
    options = ["--small", *names] if args.small else names

    theirs = taichi_command()
    weft: Rounds = {name: [] for name in names}
    taichi: Rounds = {name: [] for name in names}
    for number in range(1, args.rounds + 1):
        print(f"round {number} of {args.rounds}", file=sys.stderr)
        measure("Weft", ours + options, weft)
        measure("Taichi", theirs + options, taichi)
    if faults := report(weft, taichi, args.each_at_least, args.mean_at_least):
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
