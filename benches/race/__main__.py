"""Races verete against Drools and CLIPS. See README.md.

Exit status: 0 all counts agree; 1 counts differ, or verete failed or timed out; 2 bad usage, or a peer is missing.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import chart
import cliffs
import loading
import matching
import workloads
from cache import HERE, SetUpError, call
from engines import Settings
from peers import drools
from process import RunError

PARTS = [*workloads.RACED, "loading", "cliffs"]


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def size(text: str) -> float:
    return workloads.SIZES.get(text) or positive(text)


def generate(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="race generate", description="Writes the files of one workload.")
    parser.add_argument("workload", choices=workloads.ALL)
    parser.add_argument("size", type=size, help="usual, large, or a multiple of usual such as 0.1")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    workloads.generate(options.workload, options.size, options.folder, options.seed)
    return 0


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    epilog = "`race generate ...` writes a workload, and `race drools ...` runs Drools."
    parser = argparse.ArgumentParser(prog="race", description=__doc__, epilog=epilog)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--bin", help="the verete to race (default: build this one)")
    parser.add_argument("--size", choices=[*workloads.SIZES, "both"], default="usual")
    parser.add_argument("--peers", default="drools,clips", help=f"of {', '.join(matching.PEERS)}; or none")
    parser.add_argument("--reuse", action="store_true", help="take the peers' last results on this machine, if any")
    parser.add_argument("--repeat", type=int, help="runs of each engine, of which the best counts")
    parser.add_argument("--timeout", type=positive, default=600, help="seconds per process (default: %(default)s)")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios as SVG")
    options = parser.parse_intermixed_args(arguments)
    options.peers = [] if options.peers == "none" else options.peers.split(",")
    for what, names, known in (("part", options.parts, PARTS), ("peer", options.peers, list(matching.PEERS))):
        for name in names:
            if name not in known:
                parser.error(f"unknown {what} {name!r}; choose from {', '.join(known)}")
    if options.repeat is not None and options.repeat < 1:
        parser.error("--repeat must be positive")
    return options


def binary(given: str | None) -> Path:
    if given is None:
        root = HERE.parents[1]
        target = os.environ.get("CARGO_TARGET_DIR") or root / "target"
        call("cargo", "build", "--release", "--manifest-path", root / "Cargo.toml", "--target-dir", target)
        given = str(Path(target) / "release" / "verete")
    found = shutil.which(given)
    if not found:
        raise SetUpError(f"no executable at {given}")
    return Path(found).resolve()


def race(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    settings = Settings(binary(options.bin), options.peers, options.reuse, options.repeat, options.timeout)
    parts = options.parts or PARTS
    raced = [part for part in parts if part in workloads.RACED]
    sizes = list(workloads.SIZES) if options.size == "both" else [options.size]
    by_size = matching.race(raced, sizes, settings) if raced else {}
    speeds = {
        size: {name: speed for name, heat in heats.items() if (speed := heat.speed())}
        for size, heats in by_size.items()
    }
    problems = [
        f"{name} ({size}): {problem}"
        for size, heats in by_size.items()
        for name, heat in heats.items()
        for problem in heat.problems
    ]
    if options.chart and any(speeds.values()):
        options.chart.write_text(chart.draw(speeds))
    elif options.chart:
        problems.append("no chart, because no workload has a ratio")
    for part, run in (("cliffs", cliffs.probe), ("loading", loading.race)):
        try:
            if part in parts:
                run(settings)
        except RunError as error:
            problems.append(f"{part}: {error}")
    for problem in problems:
        print(f"FAILED {problem}")
    return 1 if problems else 0


def main(arguments: Sequence[str]) -> int:
    try:
        match arguments:
            case ["generate", *rest]:
                return generate(rest)
            case ["drools", *rest]:
                return subprocess.call([*drools.command(tuned=False), *rest])
            case _:
                return race(arguments)
    except (SetUpError, OSError) as error:
        print(f"race: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
