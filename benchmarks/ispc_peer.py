"""Builds the workloads in ISPC for this machine, and runs them.

Prints a line each: name, median seconds a step, seconds for the first step, checksum.
Which instruction set and width is best depends on the workload and the processor, so every build
that the processor can run is timed, and the line is that of the fastest.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from sides import CACHE, HERE, RESULT_LINE, Side, run

NAME = "ispc"
VERSION = "1.17.0"
SOURCES = HERE / "ispc"
INSTALLED = CACHE / "ispc" / "env"
BUILT = CACHE / "ispc" / "build"

# Neither compiler fuses a multiply with an add, so floats round as they do in Weft.
ISPC_OPTIONS = ("-O2", "--pic", "--wno-perf", "--opt=disable-fma")
CXX = ("g++", "-std=c++17", "-O2", "-march=native", "-ffp-contract=off", "-fopenmp")

# The macros by which g++ shows an instruction set, and ISPC's targets for it at two widths.
TARGETS = {
    ("__AVX2__",): ("avx2-i32x8", "avx2-i32x16"),
    ("__AVX512VL__", "__AVX512BW__", "__AVX512DQ__"): ("avx512skx-i32x8", "avx512skx-i32x16"),
    ("__ARM_NEON",): ("neon-i32x4", "neon-i32x8"),
}

# Threads keep to their cores and spin between loops. Each has a grid in mpm, so none may be absent.
OPENMP = {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true", "OMP_DYNAMIC": "false"}


def host_macros() -> str:
    """Returns what g++ defines for this processor, or ends the program if g++ is unusable."""
    advice = "the ISPC peer needs g++ with OpenMP on PATH; install it with 'apt install g++'"
    if not shutil.which(CXX[0]):
        sys.exit(advice)
    command = [*CXX, "-dM", "-E", "-x", "c++", "-"]
    done = subprocess.run(command, input="#include <omp.h>\n", capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr + advice)
    return "\n".join(sorted(done.stdout.splitlines()))


def host_targets(macros: str) -> list[str]:
    defined = set(macros.split())
    found = [name for needs, names in TARGETS.items() if defined >= set(needs) for name in names]
    if not found:
        sys.exit("the ISPC peer needs a processor with AVX2, AVX-512 or NEON")
    return found


def installed_compiler() -> str:
    """Returns the ispc on PATH, or else the project's own, installing that first if need be."""
    on_path = shutil.which("ispc")
    if on_path:
        return on_path
    own = INSTALLED / "bin" / "ispc"
    if own.exists() and any(INSTALLED.glob(f"conda-meta/ispc-{VERSION}-*.json")):
        return str(own)
    if not shutil.which("micromamba"):
        sys.exit("the ISPC peer needs ispc on PATH, or micromamba to install it; install either")
    print(f"installing ispc {VERSION} in {INSTALLED}", file=sys.stderr)
    shutil.rmtree(INSTALLED, ignore_errors=True)
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(INSTALLED)]
    command = [*create, "--override-channels", "-c", "conda-forge", f"ispc={VERSION}"]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"micromamba could not install ispc {VERSION}; install ISPC and put it on PATH")
    return str(own)


def fingerprint(*facts: str) -> str:
    """A digest of the facts, the sources, and this file, which holds the compilers' options."""
    digest = hashlib.sha256("\n".join(facts).encode())
    for path in Path(__file__), *sorted(filter(Path.is_file, SOURCES.iterdir())):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def build(ispc: str, targets: list[str]) -> None:
    shutil.rmtree(BUILT, ignore_errors=True)
    for target in targets:
        (BUILT / target).mkdir(parents=True)
        for source in sorted(SOURCES.glob("*.ispc")):
            # The header is the same for every target, so the C++ is compiled only once.
            header = BUILT / f"{source.stem}_ispc.h"
            outputs = ["-o", str(BUILT / target / f"{source.stem}.o"), "-h", str(header)]
            run("ispc", [ispc, *ISPC_OPTIONS, f"--target={target}", str(source), *outputs])
    for source in sorted(SOURCES.glob("*.cpp")):
        run("g++", [*CXX, f"-I{BUILT}", "-c", str(source), "-o", str(BUILT / f"{source.stem}.o")])
    for target in targets:
        objects = sorted([*BUILT.glob("*.o"), *(BUILT / target).glob("*.o")])
        run("g++", [*CXX, *map(str, objects), "-o", str(BUILT / target / "workloads")])


def built_programs() -> list[str]:
    """Returns a program for each of this machine's targets, building them first if need be."""
    macros = host_macros()
    targets = host_targets(macros)
    ispc = installed_compiler()
    programs = [str(BUILT / target / "workloads") for target in targets]
    stamp = BUILT / "stamp"
    wanted = fingerprint(macros, run("ispc", [ispc, "--version"]))
    if not all(map(os.path.exists, [stamp, *programs])) or stamp.read_text() != wanted:
        print(f"building the ISPC workloads for {', '.join(targets)}", file=sys.stderr)
        build(ispc, targets)
        stamp.write_text(wanted)
    return programs


def peer() -> Side:
    # Built now, so that a missing tool is reported before anything is timed.
    built_programs()
    return Side("ISPC", [sys.executable, str(HERE / "ispc_peer.py")], [], [], {})


def fastest_line(programs: list[str], name: str) -> str:
    output = "".join(run(program, [program, name], OPENMP) for program in programs)
    return min(RESULT_LINE.finditer(output), key=lambda line: float(line[2]))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--list", action="store_true")
    args = parser.parse_intermixed_args()
    programs = built_programs()
    known = Side("ISPC", programs[:1], [], [], {}).names()
    if args.list:
        print("workloads:", *known)
        return
    for name in args.names:
        if name not in known:
            parser.error(f"unknown workload '{name}'; choose from {', '.join(known)}")
    for name in args.names or known:
        print(fastest_line(programs, name), flush=True)


if __name__ == "__main__":
    main()
