"""The table of how many times faster Weft runs each workload than each peer."""

from __future__ import annotations

import math
import statistics
import sys
from collections.abc import Sequence

from sides import Rounds, Side
from table import print_table

# The peers' fast math and the order of atomic adds both move the last digits.
CHECKSUM_TOLERANCE = 1e-3


def measure(
    sides: Sequence[Side], names: Sequence[str], options: Sequence[str], rounds: int
) -> dict[str, Rounds]:
    """Takes the sides in turn, so that a busy spell falls on all of them."""
    results: dict[str, Rounds] = {}
    for side in sides:
        offered = side.names()
        results[side.title] = {name: [] for name in names if name in offered}
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        for side in sides:
            side.measure(options, results[side.title])
    return results


def speedups(weft: Rounds, peer: Rounds) -> dict[str, float]:
    return {name: min(theirs).step / min(weft[name]).step for name, theirs in peer.items()}


def best_peers(ratios: dict[str, dict[str, float]]) -> dict[str, str]:
    """For each workload that any peer ran, the title of the peer that was fastest."""
    best: dict[str, str] = {}
    for title, each in ratios.items():
        for name, ratio in each.items():
            if name not in best or ratio < ratios[best[name]][name]:
                best[name] = title
    return best


def print_mean(title: str, ratios: dict[str, float]) -> None:
    if not ratios:
        return
    mean = statistics.geometric_mean(ratios.values())
    line = f"geometric mean {mean:.2f}x {title} over {len(ratios)}"
    # That workload times a call from the host language, not a kernel.
    kernels = [ratio for name, ratio in ratios.items() if name != "launch"]
    if 0 < len(kernels) < len(ratios):
        line += f", {statistics.geometric_mean(kernels):.2f}x without launch"
    print(line, flush=True)


def report(weft: Rounds, peers: dict[str, Rounds]) -> None:
    ratios = {title: speedups(weft, peer) for title, peer in peers.items()}
    best = best_peers(ratios) if len(peers) > 1 else {}
    over_best = {name: ratios[title][name] for name, title in best.items()}
    heading = ["workload", "Weft ms"]
    for title in peers:
        heading += [f"{title} ms", "faster"]
    if best:
        heading += ["best peer", "faster"]
    rows = [heading + [f"{title} first s" for title in ("Weft", *peers)]]
    for name in weft:
        row = [name, f"{min(weft[name]).step * 1e3:.3f}"]
        for title, peer in peers.items():
            if name in peer:
                row += [f"{min(peer[name]).step * 1e3:.3f}", f"{ratios[title][name]:.2f}"]
            else:
                row += ["-", "-"]
        if best:
            row += [best[name], f"{over_best[name]:.2f}"] if name in best else ["-", "-"]
        for side in weft, *peers.values():
            row.append(f"{min(r.first_step for r in side[name]):.2f}" if name in side else "-")
        rows.append(row)
    print_table(rows)
    for title, each in ratios.items():
        print_mean(title, each)
    print_mean("the best peer", over_best)


def faults(
    weft: Rounds, title: str, peer: Rounds, each_at_least: float, mean_at_least: float
) -> list[str]:
    found: list[str] = []
    ratios = speedups(weft, peer)
    for name, ratio in ratios.items():
        # Every round counts here: a race may spoil only a slow one.
        for a, b in zip(weft[name], peer[name]):
            if not math.isclose(a.checksum, b.checksum, rel_tol=CHECKSUM_TOLERANCE):
                found.append(f"{name}: checksum {a.checksum:g} in Weft, {b.checksum:g} in {title}")
                break
        if ratio < each_at_least:
            found.append(f"{name}: {ratio:.2f}x {title} is below {each_at_least:g}x")
    if ratios and statistics.geometric_mean(ratios.values()) < mean_at_least:
        found.append(f"the geometric mean against {title} is below {mean_at_least:g}x")
    return found
