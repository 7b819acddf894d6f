"""The command line and the timing that the peers' workload programs share."""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable, Sequence

SMALL = "--small" in sys.argv
SCALE = int(sys.argv[sys.argv.index("--scale") + 1]) if "--scale" in sys.argv else 1

# The number of steps, one step, and the checksum of the state after them.
Run = tuple[int, Callable[[], object], Callable[[], float]]
Workload = Callable[[], Run]


def pick(small: int, full: int) -> int:
    return small if SMALL else full


def scaled(small: int, full: int, dimensions: int = 1, block: int = 1) -> int:
    """A count, or the side in whole blocks of a grid, that grows as in WorkloadSize."""
    return block * math.floor(pick(small, full) * SCALE ** (1 / dimensions) / block + 0.5)


def choose(parser: argparse.ArgumentParser, workloads: Sequence[Workload]) -> argparse.Namespace:
    """Parses the command line. The result's `workloads` are those to run."""
    known = {workload.__name__: workload for workload in workloads}
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--scale", type=int)
    parser.add_argument("--list", action="store_true")
    args = parser.parse_intermixed_args()
    if args.list:
        print("workloads:", *known)
        sys.exit()
    for name in args.names:
        if name not in known:
            parser.error(f"unknown workload '{name}'; choose from {', '.join(known)}")
    args.workloads = [known[name] for name in args.names or known]
    return args


def measure(workload: Workload, sync: Callable[[], object] = lambda: None) -> None:
    """Prints the name, median seconds a step, seconds for the first step, and checksum."""
    steps, step, checksum = workload()
    times = []
    for _ in range(steps):
        start = time.perf_counter()
        step()
        sync()
        times.append(time.perf_counter() - start)
    median = statistics.median(times[1:])
    print(f"{workload.__name__} {median:.9f} {times[0]:.3f} {checksum():.6e}", flush=True)
