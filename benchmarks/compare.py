"""Runs the workloads in Weft and in its peers in turn, and prints how many times faster Weft is.

Each side keeps its best round, since noise only adds time. First steps are from a cold kernel
cache. With several peers, the table also names the best on each row. The exit status is not zero if
a checksum differs or a bound is missed.
"""

import argparse
import sys

import everyday
import files
import gradient
import ispc_peer
import ranks
import scaling
import sides
import speed
import startup
import suites

PEER_NAMES = (*sides.PEERS, ispc_peer.NAME)


def peer_names(text: str) -> list[str]:
    if text in ("all", "java"):
        return [text]
    names = list(dict.fromkeys(text.split(",")))
    for name in names:
        if name not in PEER_NAMES:
            choices = ", ".join(PEER_NAMES)
            raise argparse.ArgumentTypeError(
                f"unknown peer '{name}'; choose from {choices}, all or java"
            )
    return names


def peer(name: str, device: str) -> sides.Side:
    return ispc_peer.peer() if name == ispc_peer.NAME else sides.peer(name, device)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./weft bench", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="workloads to run (default: all)")
    peers = (
        f"all, or some of {','.join(PEER_NAMES)} (default: taichi); or java, for everyday loops."
        " all leaves out ispc with --small, --startup or a device other than cpu"
    )
    add("--peers", type=peer_names, metavar="LIST", help=peers)
    add("--device", default="cpu", choices=["cpu", *sides.PEER_ARCHES], help="where both sides run")
    add("--rounds", type=int, metavar="N", help="runs of each side (default: 3; 7 for --startup)")
    add("--small", action="store_true", help="tiny inputs, to compare checksums quickly")
    add("--odd", action="store_true", help="with --peers java: sizes that are no round numbers")
    add("--each-at-least", type=float, default=0, metavar="X", help="bound on every ratio")
    add("--mean-at-least", type=float, default=0, metavar="X", help="bound on each geometric mean")
    add(
        "--scale",
        type=int,
        metavar="K",
        help="K times the cells; Weft alone without --peers",
    )
    add("--scaling", action="store_true", help="Weft's time and memory at scale 1 and 10, or K")
    add("--startup", action="store_true", help="a one-kernel program, start to finish")
    add("--files", action="store_true", help="saving and loading 1 GiB, beside NumPy")
    add("--gradient", action="store_true", help="the gradient of mpm2d, beside Taichi's tape")
    add("--suite", choices=suites.SUITES, help="other workloads, beside peers of their own")
    add("--ranks", choices=["speed", "traffic"], help="the mpi device, at scale 4 or K")
    return parser


def main() -> None:
    parser = make_parser()
    args = parser.parse_intermixed_args()
    alone = args.scaling or (args.scale is not None and not args.peers)
    bounded = args.each_at_least or args.mean_at_least
    if args.rounds is not None and args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.ranks == "speed":
        return ranks.speed(args.names or ranks.NAMES, args.scale or 4, args.rounds or 3)
    if args.ranks == "traffic":
        return ranks.traffic(args.names or ranks.NAMES, args.scale or 4)
    if alone and (args.peers or bounded):
        parser.error("--scaling runs Weft alone, and --scale has bounds only with --peers")
    if args.scale is not None and (args.startup or set(args.peers or []) - {"taichi", "quadrants"}):
        parser.error("--scale goes with no peers but taichi and quadrants, nor with --startup")
    if args.startup and (alone or bounded or args.names or args.small):
        parser.error("--startup goes only with --peers and --rounds")
    if args.gradient and (
        alone or bounded or args.names or args.peers or args.startup or args.files
    ):
        parser.error("--gradient goes only with --small and --rounds")
    if args.files and (alone or bounded or args.names or args.peers or args.startup):
        parser.error("--files goes only with --small and --rounds")
    if args.suite and (alone or args.peers or args.startup or args.files or args.gradient):
        parser.error("--suite goes only with names, --device, --small, --rounds and bounds")

    ispc_fits = args.device == "cpu" and not (args.small or args.startup)
    if args.peers == ["all"]:
        args.peers = list(PEER_NAMES if ispc_fits else sides.PEERS)
    if ispc_peer.NAME in (args.peers or []) and not ispc_fits:
        parser.error("ispc is for the cpu device, and goes with neither --small nor --startup")
    if args.device != "cpu" and (args.files or args.startup or "numba" in (args.peers or [])):
        parser.error("--files, --startup and numba are for the cpu device")

    if args.peers == ["java"] and not args.startup:
        sizes = ["--small"] if args.small else ["--odd"] if args.odd else []
        options = [*sizes, "--rounds", str(args.rounds or 3), *args.names]
        missed = everyday.report(options, args.device, args.each_at_least, args.mean_at_least)
        sys.exit("\n".join(missed) or None)
    if args.odd or args.peers == ["java"]:
        parser.error("--odd goes only with --peers java, and that not with --startup")

    if args.files:
        files.report(args.rounds or 5, 1 if args.small else 1024)
        return

    weft = suites.weft(args.suite, args.device) if args.suite else sides.weft(args.device)
    known = weft.names()
    for name in args.names:
        if name not in known:
            parser.error(f"unknown workload '{name}'; choose from {', '.join(known)}")
    dense = sides.PEER_ARCHES.get(args.device) == "vulkan" and not (alone or args.suite)
    names = [name for name in known if name in (args.names or (sides.DENSE if dense else known))]
    options = ["--small"] if args.small else []
    if args.suite:
        peers = suites.peers(args.suite, args.device, args.small)
    else:
        peers = [] if alone else [peer(name, args.device) for name in args.peers or ["taichi"]]

    if args.gradient:
        gradient.report([weft, *peers], options, args.rounds or 3)
    elif args.startup:
        startup.report([weft, *peers], args.rounds or 7)
    elif args.scaling:
        scale = 10 if args.scale is None else args.scale
        scaling.report(weft, names, options, args.rounds or 3, scale)
    else:
        options += [] if args.scale is None else ["--scale", str(args.scale)]
        theirs = speed.measure([weft, *peers], names, options, args.rounds or 3)
        ours = theirs.pop(weft.title)
        speed.report(ours, theirs)
        faults = [
            fault
            for title, rounds in theirs.items()
            for fault in speed.faults(ours, title, rounds, args.each_at_least, args.mean_at_least)
        ]
        if faults:
            sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
