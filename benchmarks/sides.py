"""Weft and its peers as programs: installs them, runs them and reads what they print."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent / ".cache"
RESULT_LINE = re.compile(r"^(\w+) ([\d.]+) ([\d.]+) (\S+)(?: (\d+))?$", re.MULTILINE)


class Result(NamedTuple):
    """One run of one workload. Times are in seconds; the first step includes compilation."""

    step: float
    first_step: float
    checksum: float
    bytes_in_use: float


Rounds = dict[str, list[Result]]


class Side(NamedTuple):
    """The commands that run a library's workloads, from a cold cache, and its other programs."""

    title: str
    workloads: list[str]
    one_kernel: list[str]
    gradient: list[str]
    cold: dict[str, str]

    def names(self) -> list[str]:
        listing = run(self.title, [*self.workloads, "--list"])
        return listing.rpartition("workloads:")[2].split()

    def measure(self, options: Sequence[str], rounds: Rounds) -> None:
        """Runs the workloads named in `rounds` once and adds the results to it."""
        if not rounds:
            return
        output = run(self.title, [*self.workloads, *options, *rounds], self.cold)
        found = {
            name: Result(*(float(figure or 0) for figure in figures))
            for name, *figures in RESULT_LINE.findall(output)
        }
        for name, results in rounds.items():
            if name not in found:
                sys.exit(f"{self.title} printed no result for {name}")
            results.append(found[name])


class Peer(NamedTuple):
    pins: tuple[str, ...]
    # The versions of Python for which the pinned releases have wheels, newest first.
    pythons: tuple[str, ...]
    # The start of its scripts' names, and what to pass them.
    scripts: str
    options: tuple[str, ...] = ()


PEERS = {
    "taichi": Peer(("taichi==1.7.4",), ("3.13", "3.12", "3.11", "3.10", "3.9"), "taichi"),
    "numba": Peer(
        ("numba==0.68.1", "llvmlite==0.50.0", "numpy==2.4.6"), ("3.13", "3.12", "3.11"), "numba"
    ),
    "quadrants": Peer(
        ("quadrants==1.3.3", "numpy==2.4.6"), ("3.13", "3.12", "3.11"), "taichi", ("--quadrants",)
    ),
}

# Taichi's OpenGL back end needs a display, so its Vulkan one is the peer of both shader devices.
PEER_ARCHES = {"cuda": "cuda", "vulkan": "vulkan", "opengl": "vulkan"}

# What Taichi's Vulkan back end can run: it has no sparse nodes and no packed types.
DENSE = ("saxpy", "dot", "jacobi", "julia", "nbody", "raymarch", "mpm2d", "pathtrace", "advect")

# A peer for files only.
NUMPY = Peer(("numpy==2.4.6",), ("3.14", "3.13", "3.12", "3.11"), "numpy")


def run(what: str, command: Sequence[str], variables: dict[str, str] | None = None) -> str:
    """Returns a command's output, or ends the program if the command fails."""
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}{what} failed with exit status {done.returncode}")
    return done.stdout


def prints(python: str, code: str) -> str:
    """Returns what a Python interpreter prints for the code: nothing if either is unusable."""
    if not shutil.which(python):
        return ""
    return subprocess.run([python, "-c", code], capture_output=True, text=True).stdout.strip()


def base_python(spec: Peer) -> str:
    versions = spec.pythons
    for python in (sys.executable, *(f"python{version}" for version in versions)):
        if prints(python, "import sys; print(*sys.version_info[:2], sep='.')") in versions:
            return python
    sys.exit(f"{spec.pins[0]} needs a Python from {versions[-1]} to {versions[0]} on PATH")


def installed_python(name: str, spec: Peer) -> str:
    """Returns the interpreter of a peer's own environment, making that first if need be."""
    pins, venv = spec.pins, (CACHE / name).resolve()
    python = str(venv / "bin" / "python")
    packages, versions = zip(*(pin.split("==") for pin in pins))
    found = prints(python, f"import importlib.metadata as m; print(*map(m.version, {packages}))")
    if found != " ".join(versions):
        print(f"installing {' '.join(pins)} in {venv}", file=sys.stderr)
        run("python -m venv", [base_python(spec), "-m", "venv", "--clear", str(venv)])
        run("pip", [python, "-m", "pip", "install", "--quiet", *pins])
    return python


def peer(name: str, device: str = "cpu") -> Side:
    spec = PEERS[name]
    python = installed_python(name, spec)
    workloads, one_kernel, gradient = (
        [python, str(HERE / f"{spec.scripts}_{script}.py"), *spec.options]
        for script in ("workloads", "one_kernel", "gradient")
    )
    workloads += [] if device == "cpu" else ["--arch", PEER_ARCHES[device]]
    # The peers' workload programs turn their caches off themselves.
    return Side(name.capitalize(), workloads, one_kernel, gradient, {})


def launcher_java() -> list[str]:
    if "WEFT_JAVA" not in os.environ:
        sys.exit("run this as ./weft bench, which builds Weft and says how to start it")
    return os.environ["WEFT_JAVA"].splitlines()


def weft(device: str = "cpu") -> Side:
    return weft_started_by("Weft", launcher_java(), device)


def weft_on_plain_java() -> Side:
    """Weft without the JVM's ahead-of-time cache, which the launcher makes."""
    java = str(Path(os.environ["JAVA_HOME"], "bin", "java"))
    return weft_started_by("Weft, plain java", [java, "--enable-native-access=ALL-UNNAMED"])


def weft_started_by(title: str, java: list[str], device: str = "cpu") -> Side:
    return Side(
        title,
        [*java, "dev.weft.benchmarks.Benchmarks"],
        [*java, "dev.weft.benchmarks.OneKernel"],
        [*java, "dev.weft.benchmarks.MpmGradient"],
        {"WEFT_DEVICE": os.environ.get("WEFT_DEVICE") or f"{device}:cache=off"},
    )
