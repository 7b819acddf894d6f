"""The table of weft-geometry beside SciPy, Embree, scikit-image and ISPC, building included."""

import sys
from collections.abc import Sequence

import ispc_peer
import sides
import speed

LIBRARIES = sides.Peer(
    (
        *sides.PEERS["numba"].pins,
        "scipy==1.17.1",
        "scikit-image==0.26.0",
        "embreex==4.4.0.post1",
    ),
    sides.PEERS["numba"].pythons,
    "geometry",
)


def report(names: Sequence[str], options: Sequence[str], rounds: int) -> list[str]:
    """Returns a line for each checksum that differs."""
    workloads = [*sides.launcher_java(), "dev.weft.benchmarks.GeometryWorkloads"]
    weft = sides.weft()._replace(workloads=workloads)
    python = sides.installed_python("geometry", LIBRARIES)
    peers = [sides.Side("Library", [python, str(sides.HERE / "geometry_peers.py")], [], [], {})]
    known = weft.names()
    if unknown := set(names) - set(known):
        return [f"unknown workload '{unknown.pop()}'; choose from {', '.join(known)}"]
    if "bins" in (names or known) and not options:
        peers.append(ispc_peer.peer())
    theirs = speed.measure([weft, *peers], names or known, options, rounds)
    ours = theirs.pop(weft.title)
    speed.report(ours, theirs)
    return [
        line for title, each in theirs.items() for line in speed.faults(ours, title, each, 0, 0)
    ]


if __name__ == "__main__":
    small = [word for word in sys.argv[1:] if word == "--small"]
    chosen = [word for word in sys.argv[1:] if word != "--small"]
    sys.exit("\n".join(report(chosen, small, 1 if small else 3)) or None)
