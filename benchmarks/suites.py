"""The sets of workloads that have peers of their own, for --suite."""

from collections.abc import Callable
from typing import NamedTuple

import ispc_peer
import sides
from sides import Peer, Side

PYTHONS = ("3.13", "3.12", "3.11")
DEVITO = Peer(("devito==4.8.23",), PYTHONS, "devito")
HALIDE = Peer(("halide==21.0.0", "numpy==2.4.6"), PYTHONS, "halide")
SCIPY = Peer(("scipy==1.17.1", "numpy==2.4.6"), PYTHONS, "scipy")
LIBRARIES = Peer(
    (*sides.PEERS["numba"].pins, "scipy==1.17.1", "scikit-image==0.26.0", "embreex==4.4.0.post1"),
    sides.PEERS["numba"].pythons,
    "libraries",
)


class Suite(NamedTuple):
    """A class of dev.weft.benchmarks, and what makes its peers on the processor."""

    program: str
    peers: Callable[[], list[Side]]
    has_ispc: bool = False


def script(title: str, spec: Peer, suite: str) -> Side:
    python = sides.installed_python(spec.scripts, spec)
    return Side(title, [python, str(sides.HERE / f"{spec.scripts}_{suite}.py")], [], [], {})


SUITES = {
    "batches": Suite(
        "BatchBenchmarks",
        lambda: [script("Devito", DEVITO, "batches"), script("Halide", HALIDE, "batches")],
        has_ispc=True,
    ),
    "geometry": Suite(
        "GeometryBenchmarks", lambda: [script("Library", LIBRARIES, "geometry")], has_ispc=True
    ),
    "solve": Suite(
        "SolveBenchmarks",
        lambda: [script("SciPy", SCIPY, "solve"), script("Taichi", sides.PEERS["taichi"], "solve")],
    ),
}


def weft(name: str, device: str, title: str = "Weft", *options: str) -> Side:
    program = [*sides.launcher_java(), f"dev.weft.benchmarks.{SUITES[name].program}", *options]
    return sides.weft(device)._replace(title=title, workloads=program)


def peers(name: str, device: str, small: bool) -> list[Side]:
    suite = SUITES[name]
    apart = [weft(name, device, "No batch", "--apart")] if name == "batches" else []
    ispc = [ispc_peer.peer()] if suite.has_ispc and device == "cpu" and not small else []
    return [*apart, *suite.peers(), *ispc]
